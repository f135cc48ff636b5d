"""The loop in which a model calls tools and is given their results."""

import pytest

from harness import reply
from harness.chat import ask, conversation
from harness.client import tools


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


def test_usage_is_summed_over_the_rounds(admin, upstream, adder):
    upstream.queue(reply.text(reply.call("add", {"a": 1, "b": 2}), usage=(10, 2)), reply.text("3", usage=(20, 1)))

    usage = ask(admin.client(), "1 + 2?", tool_ids=adder).message["usage"]

    assert (usage["input_tokens"], usage["output_tokens"], usage["total_tokens"]) == (30, 3, 33)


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
