"""Open WebUI as a server of Anthropic's Messages API, through Anthropic's own client."""

import anthropic
import pytest

from harness import reply
from harness.chat import MODEL, UNLISTED_MODEL, conversation
from harness.client import models, sdks

HELLO = {"model": MODEL, "max_tokens": 50, "messages": [{"role": "user", "content": "Hello there"}]}
WEATHER = {"name": "weather", "description": "The weather", "input_schema": {"type": "object"}}


@pytest.fixture(params=["whole", "streamed"])
def create(request, user):
    def call(**options):
        messages = sdks.anthropic_client(user).messages
        if request.param == "whole":
            return messages.create(**HELLO | options)
        with messages.stream(**HELLO | options) as stream:
            return stream.get_final_message()

    return call


def test_a_message_is_translated_both_ways(create, upstream):
    upstream.queue(reply.text("Good ", "morning", usage=(2, 3)))

    message = create(system="Be brief.", stop_sequences=["END"])

    assert [(block.type, block.text) for block in message.content] == [("text", "Good morning")]
    assert (message.stop_reason, message.usage.input_tokens, message.usage.output_tokens) == ("end_turn", 2, 3)
    [sent] = upstream.chat_requests()
    assert conversation(sent) == [("system", "Be brief."), ("user", "Hello there")]
    assert (sent["max_tokens"], sent["stop"]) == (50, ["END"])


def test_running_out_of_tokens_is_the_stop_reason(create, upstream):
    upstream.queue(reply.text("Good", finish_reason="length"))

    assert create().stop_reason == "max_tokens"


@pytest.mark.since("0.11.0")
def test_reasoning_becomes_a_thinking_block(create, upstream):
    upstream.queue(reply.text(reply.reasoning("Hm"), "Yes"))

    thinking, text = create().content

    assert (thinking.thinking, text.text) == ("Hm", "Yes")


def test_tool_calls_become_tool_use_blocks(create, upstream):
    upstream.queue(reply.text("Looking", *(reply.call("weather", {"city": c}, id=c) for c in ("Oslo", "Rome"))))

    message = create(tools=[WEATHER], tool_choice={"type": "any"})

    text, *uses = message.content
    assert (text.text, message.stop_reason) == ("Looking", "tool_use")
    assert [(use.id, use.name, use.input) for use in uses] == [(c, "weather", {"city": c}) for c in ("Oslo", "Rome")]
    [sent] = upstream.chat_requests()
    assert (sent["tools"][0]["function"]["parameters"], sent["tool_choice"]) == ({"type": "object"}, "required")


def test_a_tool_result_follows_its_call(user, upstream):
    upstream.queue(reply.text("Cold"))
    use = {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "-5"}
    later = [
        {"role": "assistant", "content": [use]},
        {"role": "user", "content": [result, {"type": "text", "text": "Be brief"}]},
    ]

    sdks.anthropic_client(user).messages.create(**HELLO | {"messages": HELLO["messages"] + later})

    [sent] = upstream.chat_requests()
    assert conversation(sent)[1:] == [("assistant", ""), ("tool", "-5"), ("user", "Be brief")]
    assert sent["messages"][1]["tool_calls"][0]["id"] == sent["messages"][2]["tool_call_id"] == "toolu_1"


@pytest.mark.regression(28938, fixed_in="0.12.0")
def test_a_providers_rate_limit_reaches_the_caller(create, upstream):
    upstream.queue(reply.error(429, "Slow down"))

    with pytest.raises(anthropic.APIStatusError, match="Slow down") as raised:
        create()

    assert raised.value.status_code == 429


@pytest.mark.regression(31403, fixed_in="0.12.0")
def test_a_stream_that_fails_partway_ends_with_an_error(user, upstream):
    upstream.queue(reply.text("Half", reply.raw({"error": {"message": "Overloaded"}})))

    streamed = user.client().post("/api/v1/messages", json=HELLO | {"stream": True})

    events = [line.removeprefix("event: ") for line in streamed.text.splitlines() if line.startswith("event: ")]
    assert events[-1] == "error"


def test_a_closed_model_is_refused(instance, create):
    instance.allow_traceback("Model not found", because="the refused token count is logged with its traceback")

    with pytest.raises(anthropic.APIStatusError, match="Model not found"):
        create(model=UNLISTED_MODEL)


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize("path", ["/api/v1/messages/count_tokens", "/api/message/count_tokens"])
def test_tokens_are_counted_by_the_provider(user, path):
    counted = user.client().post(path, json=HELLO)

    assert counted.json() == {"input_tokens": 2}


def test_the_older_path_answers_too(user, upstream):
    upstream.queue(reply.text("Hi"))

    message = user.client().post("/api/message", json=HELLO)

    assert message.json()["content"] == [{"type": "text", "text": "Hi"}]


@pytest.mark.since("0.11.0")
def test_a_provider_that_speaks_the_protocol_gets_the_request_untranslated(admin, configure, listener):
    listener.route("POST", "/v1/messages/count_tokens", {"input_tokens": 2})
    listener.route("POST", "/v1/messages", {"type": "message", "content": [{"type": "text", "text": "Hi"}]})
    configure("openai", **models.connection(f"{listener.url}/v1", provider="litellm", model_ids=[MODEL]))

    message = sdks.anthropic_client(admin).messages.create(**HELLO, system="Be brief.")

    assert message.content[0].text == "Hi"
    assert listener.wait_for("/v1/messages").json() == HELLO | {"system": "Be brief."}
