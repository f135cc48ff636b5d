import json

import pytest
from starlette.responses import JSONResponse

from harness import reply
from harness.chat import ask, offered_tools, use_tool
from harness.client import tool_servers
from harness.client.tool_servers import LIBRARY, listed, openapi
from harness.fakes.failures import MESSAGE
from harness.fakes.tools.openapi import FLOOR_PLAN, HOURS, PICTURE, SPEC
from harness.sandbox.ports import HOST, claim_port

VERIFY = "/api/v1/configs/tool_servers/verify"
IN_YAML = """
openapi: 3.1.0
info: {title: Library, version: "1"}
paths:
  /hours:
    get:
      operationId: opening_hours
"""


@pytest.fixture
def use(upstream, user, library, connect):
    connect(openapi(library))
    return lambda name, arguments=None: use_tool(upstream, user, name, arguments, tool_ids=[LIBRARY])


def test_verifying_gives_the_servers_description_and_saves_nothing(admin, library):
    verified = admin.client().post(VERIFY, json=openapi(library, headers={"X-Checked-By": "{{USER_EMAIL}}"}))

    assert verified.json() == SPEC
    assert library.requests("/openapi.json")[0].headers["x-checked-by"] == admin.email
    assert listed(admin) == {}


@pytest.mark.parametrize(
    "failure",
    [
        "error",
        "refused",
        "cut",
        pytest.param("malformed", marks=pytest.mark.known_bug("Any text passes the check, read as YAML")),
        pytest.param("empty", marks=pytest.mark.known_bug("Any text passes the check, read as YAML")),
    ],
)
def test_verifying_fails_without_a_description(instance, admin, library, failure):
    instance.allow_traceback("get_tool_server_data|TransferEncodingError", because="the description cannot be fetched")
    library.fail(failure, "/openapi.json")

    verified = admin.client().post(VERIFY, json=openapi(library))

    assert verified.status_code == 400


def test_each_operation_is_offered_with_its_parameters(upstream, user, library, connect):
    connect(openapi(library))
    upstream.queue(reply.text("Hello"))

    ask(user.client(), "Hi", tool_ids=[LIBRARY])

    offered = {tool["function"]["name"]: tool["function"] for tool in upstream.chat_requests()[0]["tools"]}
    assert offered["shelve_book"]["description"] == "Put a book on a shelf"
    shelving = offered["shelve_book"]["parameters"]
    assert sorted(shelving["required"]) == ["shelf", "title"]
    assert shelving["properties"]["series"]["properties"] == {"name": {"type": "string"}}
    assert offered["read_book"]["parameters"]["properties"] == {"title": {"type": "string", "description": "The title"}}
    assert offered["find_books"]["parameters"]["properties"]["tags"]["items"] == {"type": "string"}


@pytest.mark.parametrize("source", ["pasted", "yaml", "other host"])
def test_the_description_may_come_from_elsewhere(upstream, user, library, listener, connect, source):
    if source == "pasted":
        connect(openapi(library, spec_type="json", spec=json.dumps(SPEC)))
    else:
        path, body = ("/tools.yaml", IN_YAML) if source == "yaml" else ("/tools.json", SPEC)
        connect(openapi(library, path=listener.route("GET", path, body)))

    told = use_tool(upstream, user, "opening_hours", tool_ids=[LIBRARY])

    assert told == HOURS
    assert [each.path for each in library.requests()] == ["/hours"]


@pytest.mark.parametrize(
    ("name", "method", "expected"),
    [("read_book", "GET", "title"), ("discard_book", "DELETE", "discarded")],
    ids=["get", "delete"],
)
def test_a_path_parameter_stays_one_piece_of_text(use, library, name, method, expected):
    title = "../Who? Me & 100% #1 ä"

    told = use(name, {"title": title})

    assert told[expected] == title
    assert [(each.method, str(each.query)) for each in library.calls()] == [(method, "")]


@pytest.mark.regression(32676, fixed_in="0.12.4")
def test_a_list_in_a_query_is_sent_as_repeated_values(use, library):
    told = use("find_books", {"tags": ["sea", "salt & sand"]})

    assert library.calls()[0].query.multi_items() == [("tags", "sea"), ("tags", "salt & sand")]
    assert told == {"results": ["A book on sea", "A book on salt & sand"]}


def test_empty_and_made_up_arguments_are_left_out(use, library):
    use("find_books", {"language": "fi"})
    use("find_books", {"language": "", "tags": None, "colour": "red"})

    assert [str(each.query) for each in library.calls()] == ["language=fi", ""]


@pytest.mark.regression(29717, fixed_in="0.11.4")
def test_a_body_holds_only_what_belongs_in_it(use):
    book = {"title": "Dune", "series": {"name": "Dune"}}

    told = use("shelve_book", {"shelf": "top", **book})

    assert told == {"shelf": "top", "book": book}


def test_a_picture_reaches_the_model_as_a_picture(use, upstream):
    told = use("show_cover")

    assert PICTURE not in told
    assert f"data:image/png;base64,{PICTURE}" in json.dumps(upstream.chat_requests()[1]["messages"])


def test_an_inline_page_goes_to_the_person_and_not_to_the_model(upstream, user, library, connect):
    connect(openapi(library))
    upstream.queue(reply.tool_call("show_floor_plan"), reply.text("There"))

    answer = ask(user.client(), "Where?", tool_ids=[LIBRARY])

    assert FLOOR_PLAN in json.dumps(answer.message)
    assert FLOOR_PLAN not in json.dumps(upstream.chat_requests()[1])


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        pytest.param("error", MESSAGE, id="error"),
        pytest.param("refused", "HTTP error 401", id="refused"),
    ],
)
def test_a_failed_call_is_explained_to_the_model_and_not_repeated(use, library, failure, cause):
    library.fail(failure, "/hours")

    told = use("opening_hours")

    assert cause in told["error"]
    assert len(library.calls()) == 1


@pytest.mark.parametrize("failure", ["malformed", "empty", "cut"])
def test_a_chat_carries_on_after_a_useless_answer(upstream, user, library, connect, failure):
    connect(openapi(library))
    library.fail(failure, "/hours")
    upstream.queue(reply.tool_call("opening_hours"), reply.text("No idea"))

    answer = ask(user.client(), "When?", tool_ids=[LIBRARY])

    assert (answer.content, answer.error) == ("No idea", None)


def test_a_server_that_is_no_tool_server_leaves_the_others_working(upstream, user, library, listener, connect):
    listener.route("GET", "/openapi.json", {"mcpServers": {}})
    connect(tool_servers.connection(listener.url, "broken"), openapi(library))

    told = use_tool(upstream, user, "opening_hours", tool_ids=["server:broken", LIBRARY])

    assert told == HOURS
    assert list(listed(user)) == [LIBRARY]


@pytest.mark.regression(27751, fixed_in="0.11.1")
def test_an_unreachable_server_is_logged_without_a_traceback(instance, user, connect):
    with claim_port() as unused:
        connect(tool_servers.connection(f"http://{HOST}:{unused}", "gone"))

        assert listed(user) == {}

    assert f"{HOST}:{unused}" in instance.log_since()
    assert "Traceback" not in instance.log_since()


@pytest.mark.regression(29573, fixed_in="0.12.3")
def test_with_redis_the_tools_come_back_after_an_outage(instance_with, redis, make_user, upstream, library, connect):
    server = instance_with(redis.env)
    person = make_user(on=server)
    library.fail(JSONResponse({"detail": "Starting"}, 503), "/openapi.json", times=1)
    server.allow_traceback("Starting", because="the tool server is down while it is saved")
    connect(openapi(library), on=server)
    upstream.queue(reply.text("Hello"))

    ask(person.client(), "Hi", tool_ids=[LIBRARY])

    assert "opening_hours" in offered_tools(upstream.chat_requests()[0])
