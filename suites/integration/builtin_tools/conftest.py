import json

import pytest

from harness import reply
from harness.chat import ask, conversation, offered_tools
from harness.errors import SetupError


def parsed(result):
    return json.loads(result) if result.startswith(("{", "[")) else result


@pytest.fixture
def use_tools(upstream):
    """As `use_tool`, for several (name, arguments) in one reply, which runs them in order."""

    def use(person, *calls, **options):
        upstream.queue(reply.text(*(reply.call(*call) for call in calls)), reply.text("Done"))
        ask(person.client(), "Go ahead", **options)
        asked, told = upstream.chat_requests()[-2:]
        if missing := {name for name, _ in calls} - offered_tools(asked):
            raise SetupError(f"{person.name} was not offered {', '.join(sorted(missing))}")
        return [parsed(text) for role, text in conversation(told) if role == "tool"]

    return use


@pytest.fixture
def shell_server(package_instance_with):
    """A server on which a model reads knowledge with commands."""
    return package_instance_with({"ENABLE_KB_EXEC": "true"})
