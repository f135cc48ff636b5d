"""What holds for OpenAPI and MCP connections alike."""

import json
from types import SimpleNamespace

import pytest

from harness import reply
from harness.chat import SECOND_MODEL, ask, offered_tools, use_tool
from harness.client import groups, models, tool_servers
from harness.client.tool_servers import KITCHEN, LIBRARY, listed
from harness.fakes.tools.openapi import SPEC
from harness.fakes.tools.script import Silence

IMPATIENT = {"AIOHTTP_CLIENT_TIMEOUT_TOOL_SERVER": 2, "AIOHTTP_CLIENT_TIMEOUT_TOOL_SERVER_DATA": 1}
FORWARDING = {"ENABLE_FORWARD_USER_INFO_HEADERS": True}


@pytest.fixture(params=["openapi", "mcp"])
def kind(request, library, kitchen):
    """A server that wants no key, one of its tools, and the headers of the calls that it got."""
    library.key = None
    if request.param == "openapi":
        return SimpleNamespace(
            connection=lambda **options: tool_servers.openapi(library, **options),
            id=LIBRARY,
            tool="opening_hours",
            operation="opening_hours",
            headers=lambda: [each.headers for each in library.calls()],
        )
    return SimpleNamespace(
        connection=lambda **options: tool_servers.mcp(kitchen, **options),
        id=KITCHEN,
        tool="kitchen_cook",
        operation="cook",
        headers=lambda: [each.headers for each in kitchen.messages("tools/call")],
    )


def try_tool(upstream, person, kind):
    """The model calls the tool whether or not it was offered. Gives whether it was."""
    upstream.queue(reply.tool_call(kind.tool), reply.text("Done"))
    ask(person.client(), "Go ahead", tool_ids=[kind.id])
    return kind.tool in offered_tools(upstream.chat_requests()[-2])


@pytest.mark.parametrize("via", ["user", "group"])
def test_a_server_is_listed_and_called_only_for_those_it_is_shared_with(
    upstream, admin, user, make_user, kind, connect, via
):
    stranger = make_user()
    connect(kind.connection(readers=[user if via == "user" else groups.create(admin, members=[user])]))

    offered = [try_tool(upstream, person, kind) for person in (user, stranger)]

    assert offered == [True, False]
    assert len(kind.headers()) == 1
    assert [list(listed(person)) for person in (user, stranger)] == [[kind.id], []]


def test_a_server_that_is_shared_with_nobody_is_for_admins(upstream, admin, user, kind, connect):
    connect(kind.connection(readers=[]))

    offered = [try_tool(upstream, person, kind) for person in (admin, user)]

    assert offered == [True, False]


def test_the_list_has_the_admins_name_for_a_server_and_not_its_key(user, kind, connect):
    connect(kind.connection(key="top-secret", info={"name": "Downstairs", "description": "Ask first"}))

    shown = user.client().get("/api/v1/tools/")

    assert [(each["name"], each["meta"]["description"]) for each in shown.json()] == [("Downstairs", "Ask first")]
    assert "top-secret" not in shown.text


@pytest.mark.parametrize(
    "kind", ["openapi", pytest.param("mcp", marks=pytest.mark.regression(31880, fixed_in="0.12.0"))], indirect=True
)
def test_a_server_that_is_switched_off_is_not_called(upstream, user, kind, connect):
    connect(kind.connection())
    assert try_tool(upstream, user, kind)

    connect(kind.connection(config={"enable": False}))

    assert not try_tool(upstream, user, kind)
    assert len(kind.headers()) == 1
    assert listed(user) == {}


@pytest.mark.parametrize(
    ("filters", "allowed"), [("other,{}", True), ("other", False), ("!{}", False)], ids=["named", "unnamed", "blocked"]
)
def test_a_filter_decides_which_tools_can_be_called(upstream, user, kind, connect, filters, allowed):
    connect(kind.connection(config={"function_name_filter_list": filters.format(kind.operation)}))

    offered = try_tool(upstream, user, kind)

    assert (offered, len(kind.headers())) == (allowed, int(allowed))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        pytest.param({"auth_type": "bearer", "key": "secret"}, "Bearer secret", id="bearer"),
        pytest.param({"auth_type": "bearer"}, None, id="bearer without a key"),
        pytest.param({"auth_type": "none", "key": "left over"}, None, id="none"),
        pytest.param({"auth_type": "session", "key": "left over"}, "Bearer {token}", id="session"),
        pytest.param({"key": "secret", "headers": {"Authorization": "Token own"}}, "Token own", id="own header"),
    ],
)
def test_a_call_carries_the_chosen_credentials(upstream, user, kind, connect, options, expected):
    connect(kind.connection(**options))

    use_tool(upstream, user, kind.tool, tool_ids=[kind.id])

    [headers] = kind.headers()
    assert headers.get("authorization") == (expected and expected.format(token=user.token))
    assert not [name for name in headers if name.startswith("x-openwebui-")]


def test_each_of_two_servers_gets_its_own_key(upstream, user, library, listener, connect):
    listener.route("GET", "/openapi.json", {"paths": {"/post": {"get": {"operationId": "fetch_post"}}}})
    listener.route("GET", "/post", "No letters")
    connect(tool_servers.openapi(library), tool_servers.connection(listener.url, "office", key="office-key"))
    upstream.queue(reply.text(reply.call("opening_hours"), reply.call("fetch_post")), reply.text("Done"))

    ask(user.client(), "Both", tool_ids=[LIBRARY, "server:office"])

    assert {each.headers["authorization"] for each in library.requests()} == {f"Bearer {library.key}"}
    assert [each.headers["authorization"] for each in listener.requests("/post")] == ["Bearer office-key"]


@pytest.mark.since("0.11.4")
@pytest.mark.parametrize("forwarded", [True, False])
def test_cookies_are_forwarded_only_on_request(upstream, user, library, connect, forwarded):
    connect(tool_servers.openapi(library, forward_cookies=forwarded))
    upstream.queue(reply.tool_call("opening_hours"), reply.text("Done"))
    browser = user.client()
    browser.headers["Cookie"] = "proxy_session=abc"

    ask(browser, "When?", tool_ids=[LIBRARY])

    assert library.calls()[0].headers.get("cookie") == ("proxy_session=abc" if forwarded else None)


def test_custom_headers_name_the_person_and_the_chat(upstream, user, kind, connect):
    connect(kind.connection(headers={"X-Who": "{{USER_EMAIL}} as {{USER_ROLE}}", "X-Chat": "{{CHAT_ID}}"}))
    upstream.queue(reply.tool_call(kind.tool), reply.text("Done"))

    answer = ask(user.client(), "Go ahead", tool_ids=[kind.id])

    assert [(each["x-who"], each["x-chat"]) for each in kind.headers()] == [(f"{user.email} as user", answer.chat_id)]


@pytest.mark.since("0.12.2")
def test_a_custom_header_names_the_workspace_model(upstream, admin, user, kind, connect):
    connect(kind.connection(headers={"X-Model": "{{MODEL_ID}}"}))
    preset = models.create(admin, readers=[user])

    for model in preset.id, SECOND_MODEL:
        use_tool(upstream, user, kind.tool, tool_ids=[kind.id], model=model)

    assert [each["x-model"] for each in kind.headers()] == [preset.id, SECOND_MODEL]


def test_user_info_is_forwarded_when_that_is_turned_on(instance_with, upstream, make_user, kind, connect):
    server = instance_with(FORWARDING)
    person = make_user(name="Väinö Test", on=server)
    connect(kind.connection(), on=server)
    upstream.queue(reply.tool_call(kind.tool), reply.text("Done"))

    answer = ask(person.client(), "Go ahead", tool_ids=[kind.id])

    [headers] = kind.headers()
    sent = [headers[f"x-openwebui-{name}"] for name in ("user-id", "user-name", "user-role", "chat-id", "message-id")]
    assert sent == [person.id, "V%C3%A4in%C3%B6 Test", "user", answer.chat_id, answer.id]


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", ["openapi", pytest.param("mcp", marks=pytest.mark.regression(31640, fixed_in="0.12.0"))], indirect=True
)
def test_a_call_that_hangs_ends_as_an_error(instance_with, upstream, make_user, library, kitchen, kind, connect):
    server = instance_with(IMPATIENT)
    connect(kind.connection(spec_type="json", spec=json.dumps(SPEC)), on=server)
    kitchen.offer("cook", Silence())
    if kind.id == LIBRARY:
        library.fail("hang", "/hours")

    told = use_tool(upstream, make_user(on=server), kind.tool, tool_ids=[kind.id])

    assert list(told) == ["error"]


@pytest.mark.slow
def test_verifying_gives_up_on_a_description_that_never_comes(instance_with, library):
    server = instance_with(IMPATIENT)
    library.fail("hang", "/openapi.json")

    verified = server.client().post("/api/v1/configs/tool_servers/verify", json=tool_servers.openapi(library))

    assert verified.status_code == 400


@pytest.mark.since("0.12.0")
def test_with_tool_servers_turned_off_none_is_contacted(instance_with, upstream, make_user, library, kitchen, connect):
    server = instance_with({"ENABLE_TOOL_SERVERS": False})
    admin = make_user("admin", on=server)
    connect(tool_servers.openapi(library), tool_servers.mcp(kitchen), on=server)
    upstream.queue(reply.text("Hello"))

    ask(admin.client(), "Hi", tool_ids=[LIBRARY, KITCHEN])
    verified = admin.client().post("/api/v1/configs/tool_servers/verify", json=tool_servers.openapi(library))

    assert (verified.status_code, tool_servers.register(admin, kitchen).status_code) == (403, 403)
    assert listed(admin) == {}
    assert library.requests() == kitchen.messages("tools/list") == []
