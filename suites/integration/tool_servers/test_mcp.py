import json

import pytest

from harness import reply
from harness.chat import ask, conversation, offered_tools, use_tool
from harness.client.sockets import Socket
from harness.client.tool_servers import KITCHEN, mcp
from harness.fakes.tools.openapi import PICTURE
from harness.fakes.tools.script import Question, text
from harness.instance.http import ok

VERIFY = "/api/v1/configs/tool_servers/verify"
SNAPSHOT = {"content": [{"type": "image", "mimeType": "image/png", "data": PICTURE}]}
GUESTS = Question("How many?", {"type": "object", "properties": {"guests": {"type": "integer"}}})


@pytest.fixture
def use(upstream, user, kitchen, connect):
    connect(mcp(kitchen))
    return lambda name, arguments=None, **options: use_tool(
        upstream, user, f"kitchen_{name}", arguments, tool_ids=[KITCHEN], **options
    )


def test_verifying_lists_the_tools(admin, kitchen):
    kitchen.key = "kitchen-key"

    verified = admin.client().post(VERIFY, json=mcp(kitchen))

    [tool] = verified.json()["specs"]
    assert (tool["name"], tool["description"]) == ("cook", "The cook tool")
    assert tool["parameters"] == {"type": "object", "properties": {"dish": {"type": "string"}}}


@pytest.mark.parametrize("failure", ["error", "refused", "malformed", "empty"])
def test_verifying_fails_when_the_server_does(instance, admin, kitchen, failure):
    instance.allow_traceback("mcp/client|ValidationError", because="the SDK logs an answer that it cannot read")
    kitchen.fail(failure)

    verified = admin.client().post(VERIFY, json=mcp(kitchen))

    assert verified.status_code == 400


@pytest.mark.parametrize("dialect", ["handshake", pytest.param("stateless", marks=pytest.mark.since("0.12.4"))])
def test_a_tool_is_called_with_the_models_arguments(use, kitchen, dialect):
    kitchen.speaks = dialect

    told = use("cook", {"dish": "Lohikeitto ä"})

    assert told == "Soup is ready"
    assert kitchen.calls() == [("cook", {"dish": "Lohikeitto ä"})]


def test_a_session_is_ended_with_the_reply(use, kitchen):
    kitchen.speaks = "handshake"

    use("cook")

    session = kitchen.messages("tools/call")[0].headers["mcp-session-id"]
    kitchen.wait_for("/mcp", lambda each: each.method == "DELETE" and each.headers["mcp-session-id"] == session)


def test_every_page_of_a_long_list_of_tools_is_offered(use, upstream, kitchen):
    kitchen.script.page_size = 2
    for name in "bake", "boil", "fry", "wash":
        kitchen.offer(name)

    use("wash")

    assert len([name for name in offered_tools(upstream.chat_requests()[0]) if name.startswith("kitchen_")]) == 5


@pytest.mark.since("0.12.0")
def test_a_servers_instructions_join_the_system_prompt(use, upstream, kitchen):
    kitchen.script.instructions = "Wash your hands first."

    use("cook", system="Be brief.")

    role, prompt = conversation(upstream.chat_requests()[0])[0]
    assert role == "system"
    assert prompt.startswith("Be brief.")
    assert "Wash your hands first." in prompt


@pytest.mark.regression(31821, fixed_in="0.12.0")
def test_long_names_are_shortened_for_the_model_and_stay_apart(upstream, user, kitchen, connect):
    names = [f"{'simmer_' * 9}{ending}" for ending in ("gently", "briskly")]
    for name in names:
        kitchen.offer(name)
    connect(mcp(kitchen))
    upstream.queue(reply.text("Hello"))

    ask(user.client(), "Hi", tool_ids=[KITCHEN])

    shortened = [name for name in offered_tools(upstream.chat_requests()[0]) if "simmer" in name]
    assert [len(name) <= 64 for name in shortened] == [True, True]
    for name in shortened:
        use_tool(upstream, user, name, tool_ids=[KITCHEN])
    assert {name for name, _ in kitchen.calls()} == set(names)


@pytest.mark.regression(32898, fixed_in="0.12.4")
def test_a_tool_with_alternative_inputs_gets_its_arguments(use, kitchen):
    either = [{"properties": {name: {"type": "string"}}, "required": [name]} for name in ("id", "title")]
    kitchen.offer("recipe", schema={"type": "object", "oneOf": either})

    use("recipe", {"title": "Soup"})

    assert kitchen.calls() == [("recipe", {"title": "Soup"})]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        pytest.param(text("One", '{"two": 2}'), {"results": ["One", {"two": 2}]}, id="two blocks"),
        pytest.param(
            {"content": [{"type": "resource", "resource": {"uri": "file:///menu.txt", "text": "Soup"}}]},
            "Soup",
            id="embedded resource",
        ),
        pytest.param(text('{"left": 3}', structuredContent={"left": 3}), {"left": 3}, id="data that repeats the text"),
        pytest.param(
            text("Counted", structuredContent={"left": 3}),
            {"results": ["Counted", {"left": 3}]},
            id="data beside the text",
            marks=pytest.mark.regression(28926, fixed_in="0.12.0"),
        ),
        pytest.param(
            text('["rye", "oat"]', structuredContent={"result": ["rye", "oat"]}),
            {"results": ["rye", "oat"]},
            id="a list as FastMCP sends it",
            marks=pytest.mark.regression(32719, fixed_in="0.12.4"),
        ),
        pytest.param(
            text('No "salt" left', isError=True),
            {"error": 'No "salt" left'},
            id="error",
            marks=pytest.mark.regression(32918, fixed_in="0.12.4"),
        ),
    ],
)
def test_a_result_reaches_the_model_whole_and_once(use, kitchen, result, expected):
    kitchen.offer("look", result)

    told = use("look")

    assert told == expected


@pytest.mark.regression(30327, fixed_in="0.12.0")
def test_a_picture_reaches_the_model(use, upstream, kitchen):
    kitchen.offer("look", SNAPSHOT)

    use("look")

    assert f"data:image/png;base64,{PICTURE}" in json.dumps(upstream.chat_requests()[1]["messages"])


@pytest.mark.regression(30411, fixed_in="0.12.0")
def test_a_picture_is_stored_as_a_file_and_not_again_in_its_record(use, user, kitchen):
    kitchen.offer("look", SNAPSHOT)

    use("look")

    [record] = ok(user.client().get("/api/v1/files/"))["items"]
    assert user.client().get(f"/api/v1/files/{record['id']}/content").content.startswith(b"\x89PNG")
    assert PICTURE not in user.client().get(f"/api/v1/files/{record['id']}").text


@pytest.mark.since("0.12.0")
@pytest.mark.parametrize(
    ("dialect", "answer", "passed_on"),
    [
        pytest.param("handshake", {"action": "accept", "content": {"guests": 4}}, "accept", id="accepted"),
        pytest.param("handshake", {"action": "decline", "content": {"guests": 4}}, "decline", id="declined"),
        pytest.param("handshake", {"action": "accept", "content": {"guests": "four"}}, "cancel", id="does not fit"),
        pytest.param(
            "stateless",
            {"action": "accept", "content": {"guests": 4}},
            "accept",
            id="accepted without a session",
            marks=pytest.mark.since("0.12.4"),
        ),
    ],
)
def test_a_tool_asks_the_person_for_input(use, user, kitchen, dialect, answer, passed_on):
    kitchen.speaks = dialect
    kitchen.offer("book", GUESTS)
    tab = Socket(user.client())
    tab.answer("events", lambda _: answer)

    told = use("book", socket=tab)

    assert told == {"action": passed_on, "content": {"guests": 4} if passed_on == "accept" else None}
    asked = tab.wait_for("events", lambda each: each["data"]["type"] == "request:elicitation")["data"]["data"]
    assert (asked["server_name"], asked["message"]) == ("kitchen", "How many?")


@pytest.mark.since("0.12.0")
def test_the_tools_dialog_lists_a_servers_tools_for_those_who_may_use_it(user, make_user, kitchen, connect):
    connect(mcp(kitchen, readers=[user]))

    allowed, stranger = (each.client().get(f"/api/v1/tools/id/{KITCHEN}/specs") for each in (user, make_user()))

    assert allowed.json() == {"specs": [{"name": "cook", "description": "The cook tool"}]}
    assert stranger.status_code == 404


@pytest.fixture
def outage(instance, kitchen, connect):
    instance.allow_traceback("mcp/|ExceptionGroup", because="the MCP server is out of order")
    connect(mcp(kitchen))
    kitchen.fail("error")


@pytest.mark.since("0.12.0")
@pytest.mark.usefixtures("outage")
def test_a_reply_carries_on_without_a_server_that_is_down(upstream, user):
    upstream.queue(reply.text("No soup today"))

    answer = ask(user.client(), "Soup?", tool_ids=[KITCHEN])

    assert (answer.content, answer.error) == ("No soup today", None)
    assert [each["description"] for each in answer.message["statusHistory"]] == [
        "Failed to connect to MCP server 'kitchen'"
    ]
    assert user.client().get(f"/api/v1/tools/id/{KITCHEN}/specs").status_code == 502


@pytest.mark.regression(32213, fixed_in="0.12.1")
@pytest.mark.usefixtures("outage")
def test_a_failure_to_connect_is_logged_as_an_error(instance, upstream, user):
    upstream.queue(reply.text("No soup today"))

    ask(user.client(), "Soup?", tool_ids=[KITCHEN])

    assert [line for line in instance.log_since().splitlines() if "ERROR" in line and "kitchen" in line]
