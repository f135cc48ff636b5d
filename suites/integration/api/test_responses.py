"""A provider that speaks OpenAI's Responses API."""

import json

import openai
import pytest
from starlette.responses import Response

from harness.chat import MODEL, UNLISTED_MODEL, ask
from harness.client import models, sdks, tools

TEXT = {"type": "output_text", "text": "Good morning", "annotations": []}
MESSAGE = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [TEXT]}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "add", "arguments": '{"a": 1, "b": 2}'}


def answer_with(item, request):
    usage = {"input_tokens": 5, "output_tokens": 2, "total_tokens": 7}
    response = {"id": "resp_1", "object": "response", "status": "completed", "output": [item], "usage": usage}
    if not request.json().get("stream"):
        return response
    place = {"output_index": 0, "content_index": 0, "item_id": item["id"]}
    if item is MESSAGE:
        empty = {"content": []}
        filling = [
            ("content_part.added", place | {"part": TEXT | {"text": ""}}),
            ("output_text.delta", place | {"delta": TEXT["text"]}),
        ]
    else:
        empty = {"arguments": ""}
        filling = [("function_call_arguments.delta", place | {"delta": item["arguments"]})]
    events = [
        ("created", {"response": response | {"status": "in_progress", "output": [], "usage": None}}),
        ("output_item.added", {"output_index": 0, "item": item | empty | {"status": "in_progress"}}),
        *filling,
        ("output_item.done", {"output_index": 0, "item": item}),
        ("completed", {"response": response}),
    ]
    lines = (
        f"event: response.{kind}\ndata: {json.dumps({'type': f'response.{kind}', **data})}\n\n" for kind, data in events
    )
    return Response("".join(lines), media_type="text/event-stream")


@pytest.fixture
def provide(admin, configure, listener):
    """Connect the listener, which answers each request with the next of these items."""

    def connect(*items):
        left = iter(items)
        listener.route("POST", "/v1/responses", lambda request: answer_with(next(left), request))
        configure("openai", **models.connection(f"{listener.url}/v1", api_type="responses", model_ids=[MODEL]))
        models.listed(admin)

    return connect


def test_a_response_is_passed_on_whole(user, provide, listener):
    provide(MESSAGE)

    response = sdks.openai_client(user, "/openai").responses.create(model=MODEL, input="Hello", store=False)

    assert (response.output_text, response.usage.total_tokens) == ("Good morning", 7)
    assert listener.wait_for("/v1/responses").json() == {"model": MODEL, "input": "Hello", "store": False}


def test_a_response_is_passed_on_as_a_stream(user, provide):
    provide(MESSAGE)

    with sdks.openai_client(user, "/openai").responses.stream(model=MODEL, input="Hello") as stream:
        assert stream.get_final_response().output_text == "Good morning"


def test_a_closed_model_gives_no_response(user):
    with pytest.raises(openai.PermissionDeniedError):
        sdks.openai_client(user, "/openai").responses.create(model=UNLISTED_MODEL, input="Hello")


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_a_chat_is_translated_for_the_provider(user, provide, listener, stream):
    provide(MESSAGE)

    answer = ask(user.client(), "Hello", system="Be brief.", params={"max_tokens": 50}, stream=stream)

    assert (answer.content, answer.message["usage"]["total_tokens"]) == ("Good morning", 7)
    sent = listener.wait_for("/v1/responses").json()
    assert (sent["instructions"], sent["max_output_tokens"]) == ("Be brief.", 50)
    assert [(item["role"], item["content"]) for item in sent["input"]] == [
        ("user", [{"type": "input_text", "text": "Hello"}])
    ]


def test_a_function_call_is_run_and_its_output_sent_back(admin, provide, listener):
    provide(CALL, MESSAGE)

    answer = ask(admin.client(), "1 + 2?", tool_ids=[tools.create(admin).id])

    *_, call, output = listener.requests("/v1/responses")[1].json()["input"]
    assert (call["type"], call["call_id"], answer.content) == ("function_call", "call_1", "Good morning")
    assert output == {"type": "function_call_output", "call_id": "call_1", "output": "The sum is 3"}


UNTRANSLATED = pytest.mark.known_bug("The provider's Responses events are streamed to the caller untranslated")


@pytest.mark.parametrize("stream", [False, pytest.param(True, marks=UNTRANSLATED)], ids=["whole", "streamed"])
def test_a_caller_of_chat_completions_gets_chat_completions(user, provide, stream):
    provide(MESSAGE)

    made = sdks.openai_client(user).chat.completions.create(
        model=MODEL, messages=[{"role": "user", "content": "Hello"}], stream=stream
    )

    parts = [c.delta for chunk in made for c in chunk.choices or []] if stream else [made.choices[0].message]
    assert "".join(part.content or "" for part in parts) == "Good morning"
