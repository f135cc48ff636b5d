"""The scripted provider, as OpenAI's own client sees it."""

import math
import uuid

import openai
import pytest

from harness import reply
from harness.fakes.models.openai import API_KEY, MODEL, Provider


@pytest.fixture
def provider():
    with Provider() as fake:
        yield fake


@pytest.fixture
def client(provider):
    return openai.OpenAI(base_url=provider.base_url, api_key=API_KEY, max_retries=0, _strict_response_validation=True)


def complete(client, text="Hi", **options):
    return client.chat.completions.create(model=MODEL, messages=[{"role": "user", "content": text}], **options)


def test_a_whole_reply_has_its_text_reasoning_and_usage(provider, client):
    provider.queue(reply.text(reply.reasoning("Hm"), "Hel", "lo", usage=(3, 2)))

    completion = complete(client)

    choice = completion.choices[0]
    assert (choice.message.content, choice.message.reasoning_content, choice.finish_reason) == ("Hello", "Hm", "stop")
    assert (completion.usage.prompt_tokens, completion.usage.total_tokens) == (3, 5)
    assert provider.problems() == []


def test_a_stream_adds_up_to_its_text_tool_calls_and_usage(provider, client):
    provider.queue(reply.text("Let me ", "see", reply.call("add", {"a": 1}), reply.call("now"), usage=(3, 2)))

    with client.chat.completions.stream(model=MODEL, messages=[{"role": "user", "content": "Hi"}]) as stream:
        completion = stream.get_final_completion()

    choice = completion.choices[0]
    calls = [(call.function.name, call.function.arguments) for call in choice.message.tool_calls]
    assert calls == [("add", '{"a": 1}'), ("now", "{}")]
    assert (choice.message.content, choice.finish_reason, completion.usage.total_tokens) == (
        "Let me see",
        "tool_calls",
        5,
    )


def test_an_error_reaches_the_client_as_its_own_kind(provider, client):
    provider.queue(reply.error(429, "Slow down"))

    with pytest.raises(openai.RateLimitError) as refusal:
        complete(client)

    assert refusal.value.body["message"] == "Slow down"


def test_a_held_stream_goes_on_when_released(provider, client):
    provider.queue(reply.text("one", hold := reply.Hold(), "two"))
    texts = (chunk.choices[0].delta.content for chunk in complete(client, stream=True))
    assert [next(texts), next(texts)] == ["", "one"]
    hold.wait_until_reached()

    hold.release()

    assert list(texts) == ["two", None]


def test_a_held_stream_notices_a_client_that_hangs_up(provider, client):
    provider.queue(reply.text("one", hold := reply.Hold()))
    stream = complete(client, stream=True)
    hold.wait_until_reached()
    assert not hold.dropped.is_set()

    stream.close()

    hold.wait_until_dropped()


def test_a_cut_stream_breaks_after_its_text(provider, client):
    provider.queue(reply.text("one", reply.CUT, "two"))
    chunks = iter(complete(client, stream=True))
    assert [next(chunks).choices[0].delta.content for _ in range(2)] == ["", "one"]

    with pytest.raises(Exception, match=r"incomplete chunked read|Connection error"):
        next(chunks)


def test_a_tied_reply_waits_for_its_prompt(provider, client):
    provider.queue(reply.text("anything"), reply.text("cats", when="cat"), reply.text("dogs", when="dog"))

    answers = [complete(client, prompt).choices[0].message.content for prompt in ("a dog", "a cow", "a cat")]

    assert answers == ["dogs", "anything", "cats"]


def test_an_unscripted_request_and_an_unused_reply_are_problems(provider, client):
    provider.queue(reply.text("cats", when="cat"))

    with pytest.raises(openai.BadRequestError):
        complete(client, "a dog")

    unscripted, unused = provider.problems()
    assert "no reply queued for 'a dog'" in unscripted
    assert "never asked" in unused


def test_the_models_are_listed(client):
    assert [model.id for model in client.models.list()] == ["scripted", "second", "unlisted"]


@pytest.mark.parametrize("encoding", [openai.omit, "float"], ids=["base64", "float"])
def test_texts_that_share_words_are_close(provider, encoding):
    client = openai.OpenAI(base_url=provider.base_url, api_key=API_KEY)
    texts = ["otters eat fish", f"Otters eat fish! {uuid.uuid4()}", "what do otters eat", "rockets burn fuel"]

    first, *others = (
        each.embedding for each in client.embeddings.create(model="e", input=texts, encoding_format=encoding).data
    )

    same, near, far = (math.dist(first, other) for other in others)
    assert same == 0
    assert near < 1.1 < 1.3 < far
