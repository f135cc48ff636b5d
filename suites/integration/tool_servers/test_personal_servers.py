"""A person's own tool server is called by their browser, which a socket stands in for here."""

import pytest

from harness import reply
from harness.chat import ask, offered_tools, use_tool
from harness.client import groups, tool_servers
from harness.client.sockets import Socket

READ_BOOK = {"name": "read_book", "parameters": {"type": "object", "properties": {"title": {"type": "string"}}}}


@pytest.fixture
def own(library):
    return [{"url": library.url, "specs": [READ_BOOK]}]


def test_the_call_goes_to_the_persons_tab_and_not_to_the_server(instance, upstream, user, library, own):
    tool_servers.allow_personal(instance)
    groups.permit(user, "features.direct_tool_servers")
    tab = Socket(user.client())
    tab.answer("events", lambda _: [{"pages": 412}, {"content-type": "application/json"}])

    told = use_tool(upstream, user, "read_book", {"title": "Dune"}, socket=tab, tool_servers=own)

    assert told == {"pages": 412}
    call = tab.wait_for("events", lambda each: each["data"]["type"] == "execute:tool")["data"]["data"]
    assert (call["name"], call["params"], call["server"]["url"]) == ("read_book", {"title": "Dune"}, library.url)
    assert library.requests() == []


@pytest.mark.parametrize(
    ("enabled", "permitted"),
    [
        pytest.param(True, False, id="without the permission"),
        pytest.param(False, True, id="direct integrations off", marks=pytest.mark.since("0.12.4")),
    ],
)
def test_a_persons_own_tools_need_the_feature_and_the_permission(instance, upstream, user, own, enabled, permitted):
    tool_servers.allow_personal(instance, enabled)
    groups.permit(user, *["features.direct_tool_servers"] * permitted)
    upstream.queue(reply.text("Hello"))

    ask(user.client(), "Hi", tool_servers=own)

    assert "read_book" not in offered_tools(upstream.chat_requests()[0])
