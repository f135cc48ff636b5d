"""The providers that speak other protocols, as OpenAI's and Anthropic's own clients see them."""

import anthropic
import openai
import pytest
from openai.types import Completion

from harness import reply
from harness.fakes.models.anthropic import Anthropic
from harness.fakes.models.azure import API_VERSION, DEPLOYMENTS, Azure, AzureV1
from harness.fakes.models.ollama import LLAMA, Ollama
from harness.fakes.models.openai import ResponsesProvider

HI = [{"role": "user", "content": "Hi"}]
RICH = reply.text(reply.reasoning("Hm"), "Hel", "lo", reply.call("add", {"a": 1}), reply.call("now"), usage=(3, 2))
STRICT = {"max_retries": 0, "_strict_response_validation": True}
both_ways = pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])


def openai_for(provider):
    if type(provider) is Azure:
        return openai.AzureOpenAI(azure_endpoint=provider.url, api_key=provider.key, api_version=API_VERSION, **STRICT)
    return openai.OpenAI(base_url=provider.url + (provider.root or "/v1"), api_key=provider.key or "any", **STRICT)


def anthropic_for(provider):
    return anthropic.Anthropic(base_url=provider.base_url.removesuffix("/v1"), api_key=provider.key or "any", **STRICT)


@both_ways
@pytest.mark.parametrize("kind", [ResponsesProvider, Azure, AzureV1, Ollama])
def test_a_response_has_its_reasoning_text_calls_and_usage(fake, kind, stream):
    fake(kind).queue(RICH)
    responses, form = openai_for(fake(kind)).responses, {"model": kind.MODELS[0], "input": "Hi"}

    if stream:
        with responses.stream(**form) as events:
            assert [event.snapshot for event in events if event.type == "response.output_text.delta"] == [
                "Hel",
                "Hello",
            ]
            response = events.get_final_response()
    else:
        response = responses.create(**form)

    thought, _, *calls = response.output
    assert (thought.summary[0].text, response.output_text, response.usage.total_tokens) == ("Hm", "Hello", 5)
    assert [(call.name, call.arguments) for call in calls] == [("add", '{"a": 1}'), ("now", "{}")]


def test_a_request_in_the_shape_of_chat_completions_gets_no_response(fake):
    with pytest.raises(openai.BadRequestError, match="max_tokens"):
        openai_for(fake(ResponsesProvider)).responses.create(
            model="responder", input="Hi", extra_body={"max_tokens": 1}
        )


@both_ways
@pytest.mark.parametrize("kind", [Anthropic, Ollama])
def test_a_message_has_its_thinking_text_calls_and_usage(fake, kind, stream):
    fake(kind).queue(RICH)
    messages, form = anthropic_for(fake(kind)).messages, {"model": kind.MODELS[0], "max_tokens": 9, "messages": HI}

    if stream:
        with messages.stream(**form) as events:
            message = events.get_final_message()
    else:
        message = messages.create(**form)

    thought, text, *calls = message.content
    assert (thought.thinking, text.text, [call.input for call in calls]) == ("Hm", "Hello", [{"a": 1}, {}])
    assert (message.stop_reason, message.usage.input_tokens, message.usage.output_tokens) == ("tool_use", 3, 2)


def test_anthropics_models_come_in_pages(fake):
    listed = [model.id for model in anthropic_for(fake(Anthropic)).models.list()]

    assert (listed, len(fake(Anthropic).requests())) == (list(Anthropic.MODELS), 2)


def test_a_wrong_key_is_a_problem():
    with Anthropic() as provider:
        client = anthropic.Anthropic(base_url=provider.base_url.removesuffix("/v1"), api_key="sk-other")

        with pytest.raises(anthropic.BadRequestError):
            client.models.list()

        assert "was not given its key" in provider.problems()[0]


@pytest.mark.parametrize("kind", [Azure, AzureV1])
def test_azure_lists_chats_and_embeds(fake, kind):
    fake(kind).queue(reply.text("Hello", model="o3"))
    client = openai_for(fake(kind))

    assert tuple(model.id for model in client.models.list()) == DEPLOYMENTS
    assert client.chat.completions.create(model="o3", messages=HI).choices[0].message.content == "Hello"
    assert len(client.embeddings.create(model=DEPLOYMENTS[2], input=["a", "b"], encoding_format="float").data) == 2


def test_a_text_is_completed(fake):
    fake(Ollama).queue(reply.text("Hel", "lo"))

    made = openai_for(fake(Ollama)).post("/completions", body={"model": LLAMA, "prompt": "Hi"}, cast_to=Completion)

    assert made.choices[0].text == "Hello"
