"""Chats on a connection that speaks the Responses API. The route for programs is tested under api/."""

import json
from contextlib import suppress

import httpx
import pytest
from starlette.responses import Response

from harness import reply
from harness.chat import ask, send
from harness.client import connections, functions, models, sdks, tools
from harness.fakes.models.openai import ResponsesProvider

MODEL = "responder"
HELLO = {"model": MODEL, "messages": [{"role": "user", "content": "Hello"}]}
WEATHER = {"name": "weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}
TOOLS = [{"type": "function", "function": WEATHER}]


@pytest.fixture
def provider(instance, fake):
    connections.add(instance, fake(ResponsesProvider))
    return fake(ResponsesProvider)


def test_a_reply_shows_while_it_is_written_and_keeps_its_reasoning_apart(user, provider):
    provider.queue(reply.text(reply.reasoning("A greeting"), "Good ", hold := reply.Hold(), "morning"))
    turn = send(user.client(), "Hello", model=MODEL)
    turn.wait_for_event("", containing="Good ")

    hold.release()

    answer = turn.wait()
    [thought] = answer.output("reasoning")
    assert (answer.content, thought["summary"][0]["text"]) == ("Good morning", "A greeting")


def test_a_later_question_is_sent_with_the_conversation_and_without_chat_only_parameters(user, provider):
    provider.queue(reply.text("Hi"), reply.text("Bye"))
    first = ask(user.client(), "Hello", model=MODEL)
    params = {"stop": ["END"], "frequency_penalty": 1, "temperature": 0.2}

    answer = ask(user.client(), "Goodbye", model=MODEL, after=first, params=params)

    sent = provider.chat_requests()[1]
    assert (answer.content, sent["temperature"]) == ("Bye", 0.2)
    assert [(item["role"], *item["content"][0].values()) for item in sent["input"]] == [
        ("user", "input_text", "Hello"),
        ("assistant", "output_text", "Hi"),
        ("user", "input_text", "Goodbye"),
    ]


def test_text_before_a_round_of_calls_is_kept_and_usage_is_summed(admin, provider):
    calls = reply.call("add", {"a": 1, "b": 2}), reply.call("add", {"a": 3, "b": 4})
    provider.queue(reply.text("Let me see.", *calls, usage=(5, 2)), reply.text("3 and 7", usage=(9, 1)))

    answer = ask(admin.client(), "Add", model=MODEL, tool_ids=[tools.create(admin).id])

    told = {item["call_id"]: item["output"] for item in provider.chat_requests()[1]["input"] if "output" in item}
    assert told == {calls[0].id: "The sum is 3", calls[1].id: "The sum is 7"}
    assert (answer.content, answer.message["usage"]["total_tokens"]) == ("Let me see.\n3 and 7", 17)


def test_a_stateful_provider_is_pointed_at_its_last_response(instance_with, make_user, fake):
    server, provider = instance_with({"ENABLE_RESPONSES_API_STATEFUL": True}), fake(ResponsesProvider)
    admin = make_user("admin", on=server)
    connections.add(server, provider)
    provider.queue(reply.tool_call("add", {"a": 1, "b": 2}), reply.text("3"))

    ask(admin.client(), "Add", model=MODEL, tool_ids=[tools.create(admin).id])

    told = provider.chat_requests()[1]
    assert told["previous_response_id"].startswith("resp_")
    assert (told["input"][-1]["output"], "user" in [item.get("role") for item in told["input"]]) == (
        "The sum is 3",
        False,
    )


@pytest.mark.regression(31433, fixed_in="0.12.0")
@pytest.mark.parametrize(
    "event",
    [
        {"type": "response.failed", "response": {"error": {"code": "server_error", "message": "It broke"}}},
        {"type": "error", "code": "server_error", "message": "It broke"},
    ],
    ids=["failed", "error"],
)
def test_an_error_event_is_stored(user, provider, event):
    provider.queue(reply.text("Half", reply.raw(event)))

    assert "It broke" in str(ask(user.client(), "Hello", model=MODEL).error)


@pytest.mark.regression(30085, fixed_in="0.11.4")
def test_a_forced_call_is_asked_for_in_the_providers_shape_and_comes_back(user, provider):
    provider.queue(reply.tool_call("weather", {"city": "Oslo"}))
    forced = {"type": "function", "function": {"name": "weather"}}

    made = user.client().post("/api/chat/completions", json=HELLO | {"tools": TOOLS, "tool_choice": forced})

    assert provider.chat_requests()[0]["tool_choice"] == {"type": "function", "name": "weather"}
    [call] = made.json()["choices"][0]["message"]["tool_calls"]
    assert call["function"] == {"name": "weather", "arguments": '{"city": "Oslo"}'}


@pytest.mark.regression(27750, fixed_in="0.11.4")
def test_a_tool_is_strict_only_if_it_asks_to_be(user, provider):
    provider.queue(reply.text("Hi"))
    exact = {"type": "function", "function": WEATHER | {"name": "exact", "strict": True}}

    sdks.openai_client(user).chat.completions.create(**HELLO, tools=[*TOOLS, exact])

    assert [tool.get("strict") for tool in provider.chat_requests()[0]["tools"]] == [False, True]


@pytest.mark.since("0.11.1")
def test_images_and_files_become_input_parts(user, provider):
    image, file = "data:image/gif;base64,R0lGODlhAQABAAAAACw=", {"filename": "a.pdf", "file_data": "JVBERg=="}
    parts = [{"type": "image_url", "image_url": {"url": image, "detail": "low"}}, {"type": "file", "file": file}]
    provider.queue(reply.text("A dot"))

    sdks.openai_client(user, "/openai").chat.completions.create(
        model=MODEL, messages=[{"role": "user", "content": parts}]
    )

    assert provider.chat_requests()[0]["input"][0]["content"] == [
        {"type": "input_image", "image_url": image, "detail": "low"},
        {"type": "input_file", **file},
    ]


@pytest.mark.regression(28574, fixed_in="0.11.1")
def test_a_prefix_is_taken_off_on_the_responses_route(instance, user, fake):
    provider = fake(ResponsesProvider)
    connections.add(instance, provider, prefix_id="lab")
    provider.queue(reply.text("Hi"))

    answered = user.client().post("/openai/responses", json={"model": f"lab.{MODEL}", "input": "Hello"})

    assert (provider.chat_requests()[0]["model"], answered.status_code) == (MODEL, 200)


@pytest.mark.regression(28872, fixed_in="0.11.1")
def test_a_reply_that_is_all_reasoning_ends_without_an_error(user, provider):
    provider.queue(reply.text(reply.reasoning("A greeting")))

    answer = ask(user.client(), "Hello", model=MODEL)

    assert (answer.error, answer.message["done"], len(answer.output("reasoning"))) == (None, True, 1)


MESSAGE = {"id": "msg_1", "type": "message", "role": "assistant", "status": "in_progress", "content": []}
ADDED = {"type": "response.output_item.added", "output_index": 0, "item": MESSAGE}
DELTA = {"type": "response.output_text.delta", "output_index": 0, "content_index": 0, "delta": "Hi"}
WHOLE = MESSAGE | {"status": "completed", "content": [{"type": "output_text", "text": "Hi"}]}
DONE = {"type": "response.output_item.done", "output_index": 0, "item": WHOLE}


def completed(**response):
    return {"type": "response.completed", "response": {"id": "resp_1", **response}}


@pytest.fixture
def streaming(admin, configure, listener):
    """Connect a provider that sends exactly these events."""

    def connect(*events):
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        listener.route("POST", "/v1/responses", lambda _: Response(stream, media_type="text/event-stream"))
        configure("openai", **models.connection(f"{listener.url}/v1", api_type="responses", model_ids=[MODEL]))
        models.listed(admin)

    return connect


@pytest.mark.parametrize(
    "events",
    [
        pytest.param(
            [ADDED, DELTA, DONE, completed(output=[])],
            id="empty at the end",
            marks=pytest.mark.regression(27800, fixed_in="0.11.1"),
        ),
        pytest.param(
            [ADDED, DONE, completed()],
            id="only the finished item",
            marks=pytest.mark.regression(28310, fixed_in="0.11.1"),
        ),
        pytest.param([completed(output=[WHOLE])], id="only the end"),
    ],
)
def test_a_reply_is_kept_though_the_provider_leaves_parts_of_the_stream_out(admin, streaming, events):
    streaming(*events)

    assert ask(admin.client(), "Hello", model=MODEL).content == "Hi"


@pytest.mark.regression(28312, fixed_in="0.11.1")
def test_a_program_gets_the_whole_stream_though_a_piece_comes_too_early(admin, streaming):
    functions.create(admin, "class Filter:\n    def outlet(self, body): return body", everywhere=True)
    streaming(DELTA, ADDED, DONE, completed(output=[WHOLE]))
    received = []

    with (
        admin.client().stream("POST", "/api/chat/completions", json=HELLO | {"stream": True}) as response,
        suppress(httpx.RemoteProtocolError),
    ):
        received.extend(response.iter_lines())

    assert "response.completed" in "".join(received)
