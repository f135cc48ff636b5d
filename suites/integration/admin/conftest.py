"""A subscriber to a server's events, and a way to put its settings back."""

import json

import pytest

from harness.client import actors, automations, functions, prompts
from harness.fakes.identity.oidc import OpenIdProvider
from harness.instance.http import ok
from harness.wait import wait_for

# It writes to a file, since putting the settings back after a test raises events too, and no fake expects those.
RECORDER = """
import json

class Event:
    def event(self, event):
        with open({path!r}, "a") as file:
            file.write(json.dumps(event) + "\\n")
"""


class Subscriber:
    """Hears every event of a server, in no set order. Each check uses up the event that it is about."""

    def __init__(self, server, file):
        self._owner, self._file, self._checked = actors.owner_of(server), file, set()
        file.touch()
        functions.create(self._owner, RECORDER.format(path=str(file)))

    def take(self, name, subject):
        """The next event of that name about that id, as soon as there is one."""

        def fitting(events):
            return [each for each in events if (each["subject"] or {}).get("id") == subject]

        event = fitting(wait_for(lambda: self.unchecked(name), fitting, what=f"{name} about {subject}"))[0]
        self._checked.add(event["id"])
        return event

    def that(self, actor, name, subject, data=None, *, kind=None, source="api", **envelope):
        """Check the next such event. It may carry more data, as a later release's might.

        `actor` is a person, an id or None. The subject's `kind` is by default the event's name without its last part.
        """
        event, data = self.take(name, subject), data or {}
        assert (event["actor"] or {}).get("id") == (actor.id if isinstance(actor, actors.Actor) else actor)
        assert event["subject"] == {"type": kind or name.rpartition(".")[0], "id": subject}
        assert {key: value for key, value in event["data"].items() if key in data} == data
        assert {key: event[key] for key in ("source", *envelope)} == {"source": source, **envelope}
        return event

    def unchecked(self, *beginnings):
        # What follows the last line break is still being written.
        events = map(json.loads, self._file.read_text().split("\n")[:-1])
        return [each for each in events if each["id"] not in self._checked and each["event"].startswith(beginnings)]

    def others(self, *beginnings):
        """The names of the unchecked events that begin so, once a later event has arrived."""
        self.take("prompt.created", prompts.create(self._owner).id)
        return [each["event"] for each in self.unchecked(*beginnings)]


@pytest.fixture
def keep_settings(instance):
    """Puts back settings that belong to no section, which spares a restart."""
    before = ok(instance.client().get("/api/v1/configs/export"))
    instance.until_test_ends.callback(instance.client().post, "/api/v1/configs/import", json={"config": before})


@pytest.fixture
def heard(instance, tmp_path):
    return Subscriber(instance, tmp_path / "events.jsonl")


@pytest.fixture
def equipped(package_instance_with, fake):
    """One server with the sources of events that only the environment can turn on."""
    scim = {"ENABLE_SCIM": True, "SCIM_TOKEN": "token-for-scim", "SCIM_AUTH_PROVIDER": "oidc"}
    passthrough = {"ENABLE_OPENAI_API_PASSTHROUGH": True}
    return package_instance_with(fake(OpenIdProvider).env | scim | passthrough | automations.QUICK_SCHEDULER)


@pytest.fixture
def heard_there(equipped, tmp_path):
    return Subscriber(equipped, tmp_path / "events.jsonl")
