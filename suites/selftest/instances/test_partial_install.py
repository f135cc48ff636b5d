"""A server that sees only some of the installed packages."""

import subprocess

import pytest

from harness.errors import SetupError
from harness.instance.partial import Install

PROBE = """
import sys
from importlib import metadata, util
print(*sorted(each.name.lower() for each in metadata.distributions() if "webui" not in each.name))
print(*(name for name in ("google.protobuf", "google.auth", "idna", "fastapi") if util.find_spec(name)))
print(type(sys.meta_path[0]).__module__)
"""


def test_hidden_packages_are_gone_from_a_shared_namespace_too_and_the_guard_stays(pool, target):
    with Install(pool.site).only({"protobuf", "idna"}) as env:
        seen = subprocess.run([target.python, "-P", "-c", PROBE], env=env, capture_output=True, text=True, check=True)

    assert seen.stdout.splitlines() == ["idna protobuf", "google.protobuf idna", "owui_tests_inside.guard"]


def test_requirements_bring_their_dependencies_and_only_the_extras_that_are_named(pool):
    install = Install(pool.site)

    plain, with_extra = (install.needed_by(f"# Web\r\n\r\nHTTPX{extra}  # pinned\r\n") for extra in ("", "[http2]"))

    assert {"httpx", "httpcore", "h11"} <= plain
    assert with_extra - plain == {"h2", "hpack", "hyperframe"}
    with pytest.raises(SetupError, match="not-installed"):
        install.needed_by("not-installed")
