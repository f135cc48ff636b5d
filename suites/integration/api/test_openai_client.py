"""Open WebUI as an OpenAI-compatible server, through OpenAI's own client."""

import openai
import pytest

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, UNLISTED_MODEL, conversation
from harness.client import models, sdks
from harness.fakes.models.embeddings import embed
from harness.instance.http import ok

HELLO = [{"role": "user", "content": "Hello"}]
WEATHER = {"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}
everywhere = pytest.mark.parametrize("root", ["/api", "/api/v1", "/openai"])


@everywhere
def test_a_user_lists_the_models_open_to_them(user, root):
    listed = sdks.openai_client(user, root).models.list()

    assert {model.id for model in listed} == {MODEL, SECOND_MODEL}


@everywhere
def test_a_completion_comes_back_whole_and_stores_no_chat(user, upstream, root):
    upstream.queue(reply.text("Hi", usage=(5, 1), finish_reason="length"))

    completion = sdks.openai_client(user, root).chat.completions.create(model=MODEL, messages=HELLO, seed=0)

    [choice] = completion.choices
    assert (choice.message.content, choice.finish_reason, completion.usage.total_tokens) == ("Hi", "length", 6)
    assert upstream.chat_requests() == [{"model": MODEL, "messages": HELLO, "seed": 0}]
    assert ok(user.client().get("/api/v1/chats/")) == []


@everywhere
def test_a_stream_arrives_while_it_is_written(user, upstream, root):
    hold = reply.Hold()
    upstream.queue(reply.text("Good", hold, " morning", usage=(5, 2)))

    stream = sdks.openai_client(user, root).chat.completions.create(
        model=MODEL, messages=HELLO, stream=True, stream_options={"include_usage": True}
    )

    assert next(filter(None, (chunk.choices[0].delta.content for chunk in stream))) == "Good"
    hold.release()
    text, end, usage = stream
    assert (text.choices[0].delta.content, end.choices[0].finish_reason) == (" morning", "stop")
    assert usage.usage.total_tokens == 7


def test_closing_a_stream_hangs_up_on_the_provider(user, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Good", hold, " morning"))
    stream = sdks.openai_client(user).chat.completions.create(model=MODEL, messages=HELLO, stream=True)
    hold.wait_until_reached()

    stream.close()

    hold.wait_until_dropped()


def test_a_callers_tools_are_left_for_the_caller_to_run(user, upstream):
    upstream.queue(reply.tool_call("weather", {"city": "Oslo"}), reply.text("Cold"))
    chat = sdks.openai_client(user).chat.completions

    with chat.stream(model=MODEL, messages=HELLO, tools=[WEATHER]) as stream:
        [call] = stream.get_final_completion().choices[0].message.tool_calls
    function = {"name": call.function.name, "arguments": call.function.arguments}
    messages = [
        *HELLO,
        {"role": "assistant", "content": "", "tool_calls": [{"id": call.id, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": call.id, "content": "-5"},
    ]
    chat.create(model=MODEL, messages=messages, tools=[WEATHER])

    assert function == {"name": "weather", "arguments": '{"city": "Oslo"}'}
    assert [request["tools"] for request in upstream.chat_requests()] == [[WEATHER]] * 2
    assert upstream.chat_requests()[1]["messages"] == messages


@everywhere
def test_a_preset_fills_in_what_the_caller_leaves_out(admin, upstream, root):
    preset = models.create(admin, params={"system": "Cook.", "temperature": 0.9, "seed": 1})
    upstream.queue(reply.text("Soup"))

    sdks.openai_client(admin, root).chat.completions.create(model=preset.id, messages=HELLO, temperature=0)

    [sent] = upstream.chat_requests()
    assert (sent["model"], sent["temperature"], sent["seed"]) == (MODEL, 0, 1)
    assert conversation(sent) == [("system", "Cook."), ("user", "Hello")]


@pytest.mark.regression(28938, fixed_in="0.12.0")
@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
def test_a_providers_rate_limit_reaches_the_caller(user, upstream, stream):
    upstream.queue(reply.error(429, "Slow down", headers={"Retry-After": "7"}))

    with pytest.raises(openai.APIStatusError, match="Slow down") as raised:
        sdks.openai_client(user).chat.completions.create(model=MODEL, messages=HELLO, stream=stream)

    assert (raised.value.status_code, raised.value.response.headers.get("retry-after")) == (429, "7")


@everywhere
def test_a_closed_model_is_refused(user, root):
    with pytest.raises(openai.APIStatusError) as raised:
        sdks.openai_client(user, root).chat.completions.create(model=UNLISTED_MODEL, messages=HELLO)

    assert raised.value.response.json() == {"detail": "Model not found"}


@pytest.mark.parametrize("root", ["/api", "/api/v1"])
def test_texts_are_embedded_in_order(user, root):
    made = sdks.openai_client(user, root).embeddings.create(model=MODEL, input=["soup", "bread"])

    assert [each.embedding for each in made.data] == [pytest.approx(embed(text)) for text in ("soup", "bread")]


def test_a_closed_model_embeds_nothing(instance, user, upstream):
    instance.allow_traceback("Model not found", because="the refusal is an uncaught exception")

    embedded = user.client().post("/api/embeddings", json={"model": UNLISTED_MODEL, "input": "soup"})

    assert embedded.is_error
    assert upstream.embedded_texts() == []


@pytest.mark.known_bug("An unknown model raises an uncaught exception, which is answered with 500")
def test_an_unknown_embedding_model_is_the_callers_error(instance, user):
    instance.allow_traceback("Model not found", because="the refusal is an uncaught exception")

    embedded = user.client().post("/api/embeddings", json={"model": "missing", "input": "soup"})

    assert embedded.status_code in (400, 404)
