"""The loop in which a model calls tools and is given their results."""

import json

import pytest

from harness import reply
from harness.chat import MODEL, ask, conversation, offered_tools
from harness.client import functions, tools


def calls_in(messages):
    return [call for message in messages for call in message.get("tool_calls", [])]


@pytest.fixture
def adder(admin):
    return [tools.create(admin).id]


@pytest.mark.smoke
def test_a_tools_result_goes_back_to_the_model(admin, upstream, adder):
    upstream.queue(reply.text(reply.call("add", {"a": 1, "b": 2}, id="call_1")), reply.text("It is 3"))

    answer = ask(admin.client(), "1 + 2?", tool_ids=adder)

    _, call, result = upstream.chat_requests()[1]["messages"]
    assert [(each["id"], each["function"]["name"]) for each in call["tool_calls"]] == [("call_1", "add")]
    assert (result["role"], result["tool_call_id"], result["content"]) == ("tool", "call_1", "The sum is 3")
    assert (answer.content, answer.tool_results) == ("It is 3", ["The sum is 3"])


def test_calls_made_together_each_get_their_own_result(admin, upstream, adder):
    calls = [reply.call("add", {"a": n, "b": n}, id=f"call_{n}") for n in (1, 2)]
    upstream.queue(reply.text(*calls), reply.text("Done"))

    ask(admin.client(), "Double them", tool_ids=adder)

    results = upstream.chat_requests()[1]["messages"][-2:]
    assert [(each["tool_call_id"], each["content"]) for each in results] == [
        ("call_1", "The sum is 2"),
        ("call_2", "The sum is 4"),
    ]


def test_rounds_of_calls_are_replayed_in_order_in_the_next_turn(admin, upstream, adder):
    upstream.queue(
        reply.text("First", reply.call("add", {"a": 1, "b": 2})),
        reply.text("Second", reply.call("add", {"a": 3, "b": 4})),
        reply.text("It is 7"),
        reply.text("Welcome"),
    )
    first = ask(admin.client(), "1 + 2 + 4?", tool_ids=adder)

    ask(admin.client(), "Thanks", after=first, tool_ids=adder)

    assert conversation(upstream.chat_requests()[3]) == [
        ("user", "1 + 2 + 4?"),
        ("assistant", "First"),
        ("tool", "The sum is 3"),
        ("assistant", "Second"),
        ("tool", "The sum is 7"),
        ("assistant", "It is 7"),
        ("user", "Thanks"),
    ]


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        pytest.param("subtract", {}, "not found", id="unknown-tool"),
        pytest.param("add", '{"a": 1, "b"', "could not be parsed", id="broken-json"),
        pytest.param("add", {"a": 1}, "'b'", id="missing-argument"),
    ],
)
def test_the_model_is_told_of_a_bad_call_and_goes_on(admin, upstream, adder, name, arguments, told):
    upstream.queue(reply.tool_call(name, arguments), reply.text("Sorry"))

    answer = ask(admin.client(), "1 + 2?", tool_ids=adder)

    role, result = conversation(upstream.chat_requests()[1])[-1]
    assert (role, answer.content) == ("tool", "Sorry")
    assert told in result


@pytest.mark.parametrize(
    ("arguments", "results"),
    [
        pytest.param('{"a": 1, "b": 2} {"a": 3, "b": 4}', ["The sum is 3", "The sum is 7"], id="two-in-one"),
        pytest.param("{'a': 1, 'b': 2}", ["The sum is 3"], id="python"),
        pytest.param('{"a": "1", "b": "2"}', ["The sum is 3"], id="numbers-as-text"),
        pytest.param({"a": 1, "b": 2}, ["The sum is 3"], id="object", marks=pytest.mark.since("0.11.0")),
    ],
)
def test_arguments_are_understood_as_models_really_write_them(admin, upstream, adder, arguments, results):
    call = {"index": 0, "id": "call_0", "type": "function", "function": {"name": "add", "arguments": arguments}}
    upstream.queue(reply.text(reply.raw({"choices": [{"delta": {"tool_calls": [call]}}]})), reply.text("Done"))

    ask(admin.client(), "Add", tool_ids=adder)

    assert [text for role, text in conversation(upstream.chat_requests()[1]) if role == "tool"] == results


def test_the_model_is_told_how_a_tools_page_fared(admin, upstream):
    source = """
        from fastapi.responses import HTMLResponse

        class Tools:
            def page(self, status: int, shown: str = "inline", note: str = ""):
                page = HTMLResponse("<b>Chart</b>", status, headers={"Content-Disposition": shown})
                return (page, note) if note else page
    """
    pages = [
        {"status": 200, "note": "It rises"},
        {"status": 200, "shown": "attachment"},
        {"status": 404},
        {"status": 500},
    ]
    upstream.queue(reply.text(*(reply.call("page", page) for page in pages)), reply.text("Done"))

    answer = ask(admin.client(), "Chart it", tool_ids=[tools.create(admin, source).id])

    noted, not_embedded, *failed = answer.tool_results
    assert (noted, not_embedded) == ("It rises", "<b>Chart</b>")
    assert [json.loads(result) for result in failed] == [
        {"status": "error", "code": "ui_component", "message": f"page: {problem} from embedded UI result."}
        for problem in ("Client error 404", "Server error 500")
    ]


@pytest.mark.since("0.11.2")
def test_a_request_filter_sees_every_round_of_calls(admin, upstream, adder):
    source = """
        class Filter:
            def request(self, body):
                return body | {"seed": len(body["messages"])}
    """
    functions.create(admin, source, everywhere=True)
    upstream.queue(reply.tool_call("add", {"a": 1, "b": 2}), reply.text("It is 3"))

    ask(admin.client(), "1 + 2?", tool_ids=adder)

    assert [request.get("seed") for request in upstream.chat_requests()] == [1, 3]


def test_usage_is_summed_over_the_rounds(admin, upstream, adder):
    upstream.queue(reply.text(reply.call("add", {"a": 1, "b": 2}), usage=(10, 2)), reply.text("3", usage=(20, 1)))

    usage = ask(admin.client(), "1 + 2?", tool_ids=adder).message["usage"]

    assert (usage["input_tokens"], usage["output_tokens"], usage["total_tokens"]) == (30, 3, 33)


@pytest.mark.regression(28633, fixed_in="0.11.1")
def test_a_providers_error_after_a_call_keeps_the_result(admin, upstream, adder):
    upstream.queue(reply.tool_call("add", {"a": 1, "b": 2}), reply.error(429, "Slow down"))

    answer = ask(admin.client(), "1 + 2?", tool_ids=adder)

    assert "Slow down" in str(answer.error)
    assert answer.tool_results == ["The sum is 3"]


def test_in_legacy_mode_a_separate_request_chooses_the_tool(admin, upstream, adder):
    upstream.queue(
        reply.text('{"tool_calls": [{"name": "add", "parameters": {"a": 1, "b": 2}}]}'), reply.text("It is 3")
    )

    answer = ask(admin.client(), "1 + 2?", tool_ids=adder, params={"function_calling": "legacy"})

    choosing, answering = upstream.chat_requests()
    assert "Add two numbers." in str(choosing["messages"])
    assert "The sum is 3" in str(answering["messages"])
    assert "tools" not in answering
    assert answer.content == "It is 3"


@pytest.mark.regression(28016, fixed_in="0.11.1")
def test_a_call_that_fails_is_stored_as_failed(admin, upstream, adder):
    upstream.queue(reply.text(reply.call("add", {"a": 1, "b": 2}), reply.call("add", {"a": 1})), reply.text("Half"))

    answer = ask(admin.client(), "Add", tool_ids=adder)

    assert [call["status"] for call in answer.output("function_call")] == ["completed", "failed"]


@pytest.mark.regression(31887, fixed_in="0.12.0")
def test_calls_that_reuse_an_id_each_keep_their_arguments_and_result(admin, upstream, adder):
    rounds = [reply.text("Adding", reply.call("add", {"a": n, "b": n}, id="call_0")) for n in (1, 2)]
    upstream.queue(*rounds, reply.text("Done"))

    ask(admin.client(), "Double them", tool_ids=adder)

    messages = upstream.chat_requests()[2]["messages"]
    results = {message["tool_call_id"]: message["content"] for message in messages if message["role"] == "tool"}
    pairs = [(json.loads(call["function"]["arguments"])["a"], results[call["id"]]) for call in calls_in(messages)]
    assert pairs == [(1, "The sum is 2"), (2, "The sum is 4")]


@pytest.mark.regression(31593, fixed_in="0.12.0")
def test_each_round_of_calls_only_adds_to_the_request_before_it(admin, upstream, adder):
    upstream.queue(*(reply.tool_call("add", {"a": n, "b": n}) for n in (1, 2)), reply.text("Done"))

    ask(admin.client(), "Double them", tool_ids=adder)

    _, second, third = (request["messages"] for request in upstream.chat_requests())
    assert third[: len(second)] == second


@pytest.mark.regression(31431, fixed_in="0.12.0")
def test_a_call_without_its_result_is_left_out_though_a_later_one_has_its_id(user, upstream):
    call = {"id": "call_0", "type": "function", "function": {"name": "add", "arguments": "{}"}}
    asked, called = {"role": "user", "content": "Add"}, {"role": "assistant", "content": "", "tool_calls": [call]}
    result = {"role": "tool", "tool_call_id": "call_0", "content": "3"}
    upstream.queue(reply.text("It is 3"))

    form = {"model": MODEL, "messages": [asked, called, asked, called, result]}
    user.client().post("/api/chat/completions", json=form)

    assert [role for role, _ in conversation(upstream.chat_requests()[0])] == ["user", "user", "assistant", "tool"]


@pytest.mark.regression(29690, fixed_in="0.11.4")
def test_a_call_without_a_name_fails_and_no_null_goes_back_to_the_provider(user, upstream):
    nameless = {"index": 0, "id": "call_0", "type": "function", "function": {"name": None, "arguments": "{}"}}
    upstream.queue(reply.text(reply.raw({"choices": [{"delta": {"tool_calls": [nameless]}}]})), reply.text("Sorry"))

    answer = ask(user.client(), "Go")

    assert [call["function"]["name"] for call in calls_in(upstream.chat_requests()[1]["messages"])] == [""]
    assert "not found" in answer.tool_results[0]


@pytest.mark.regression(32083, fixed_in="0.12.0")
def test_a_reply_that_is_not_streamed_ends_though_it_calls_a_tool(admin, upstream, adder):
    upstream.queue(reply.tool_call("add", {"a": 1, "b": 2}))

    answer = ask(admin.client(), "1 + 2?", tool_ids=adder, stream=False)

    assert answer.message["done"] is True


@pytest.mark.regression(32670, fixed_in="0.12.4")
def test_functions_of_one_name_in_two_tools_can_both_be_called(admin, upstream, adder):
    other = tools.create(admin, tools.ADDER.replace("The sum is", "Together"))
    numbers = {"a": 1, "b": 2}
    upstream.queue(reply.text(reply.call("add", numbers), reply.call(f"{other.id}_add", numbers)), reply.text("3"))

    answer = ask(admin.client(), "1 + 2?", tool_ids=[*adder, other.id])

    assert {"add", f"{other.id}_add"} <= offered_tools(upstream.chat_requests()[0])
    assert answer.tool_results == ["The sum is 3", "Together 3"]
