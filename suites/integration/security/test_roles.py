"""Every operation of the API, sent as every kind of caller, against roles.toml. See docs/api-checks.md."""

import warnings
from pathlib import Path

import pytest

from harness.client.roles import Sweep, read_table
from harness.instance.environment import UNMEASURED
from harness.instance.http import ok
from harness.measure.routes import area_of, operations
from harness.plugin.markers import not_applicable

TABLE = read_table(Path(__file__).with_name("roles.toml"))

# A feature that is off refuses everybody, which would hide a missing check.
FEATURES = [
    "ENABLE_API_KEYS",
    "ENABLE_APPS",
    "ENABLE_CHANNELS",
    "ENABLE_IMAGE_EDIT",
    "ENABLE_IMAGE_GENERATION",
    "ENABLE_OPENAI_API_PASSTHROUGH",
    "ENABLE_USER_WEBHOOKS",
    "ENABLE_WEB_SEARCH",
]
# Left alone, these name services on the internet or on this machine.
ADDRESSES = [
    "AUDIO_REALTIME_OPENAI_API_BASE_URL",
    "AUDIO_TTS_OPENAI_API_BASE_URL",
    "IMAGES_EDIT_OPENAI_API_BASE_URL",
    "IMAGES_OPENAI_API_BASE_URL",
    "OLLAMA_BASE_URL",
]


@pytest.fixture
def server(instance_with, listener):
    return instance_with(UNMEASURED | dict.fromkeys(FEATURES, True) | dict.fromkeys(ADDRESSES, listener.url))


@pytest.fixture
def description(server):
    return ok(server.anonymous().get("/openapi.json"))


def test_every_operation_has_a_row_in_the_table(description, target):
    served = set(operations(description))

    unlisted = sorted(served - TABLE.keys())

    if target.is_pinned_release:
        assert unlisted == []
        assert sorted(TABLE.keys() - served) == []
    else:
        assert served & TABLE.keys()
        if unlisted:
            warnings.warn(f"roles.toml has no row for these, so they were not swept: {unlisted}", stacklevel=1)


@pytest.mark.parametrize("area", sorted({area_of(operation) for operation in TABLE}))
def test_operations_admit_only_the_callers_in_the_table(area, server, description, target, upstream, listener):
    rows = {
        operation: row
        for operation in sorted(operations(description))
        if area_of(operation) == area and (row := TABLE.get(operation)) and (not row.since or target.has(row.since))
    }
    if not rows:
        not_applicable("the target has no operation of this area")
    server.allow_traceback("", because="a made-up request may fail in any way once it is admitted")
    sweep = Sweep(server, description, listener.url)

    faults = [fault for operation, row in rows.items() for fault in sweep.faults(operation, row)]

    # The fakes turned away whatever admitted requests sent them, and that is not what is tested here.
    upstream.reset()
    listener.reset()
    assert not faults, "\n".join(faults)
