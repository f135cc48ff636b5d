import json

import pytest

from harness.chat import call_tools


def parsed(result):
    return json.loads(result) if result.startswith(("{", "[")) else result


@pytest.fixture
def use_tools(upstream):
    """As `use_tool`, for several (name, arguments) in one reply, which runs them in order."""
    return lambda person, *calls, **options: list(map(parsed, call_tools(upstream, person, *calls, **options)))


@pytest.fixture
def shell_server(package_instance_with):
    """A server on which a model reads knowledge with commands."""
    return package_instance_with({"ENABLE_KB_EXEC": "true"})
