"""Chatting with an Ollama model, whose protocol Open WebUI translates both ways."""

import pytest

from harness import reply
from harness.chat import ask, conversation, offered_tools, send
from harness.client import connections, models, sdks, tools
from harness.fakes.models.ollama import LLAMA, Ollama
from harness.instance.http import ok
from harness.wait import wait_for

HELLO = {"model": LLAMA, "messages": [{"role": "user", "content": "Hello"}]}
both_ways = pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])


@pytest.mark.parametrize(
    "stream", [True, pytest.param(False, marks=pytest.mark.since("0.10.0"))], ids=["streamed", "whole"]
)
def test_a_reply_is_stored_with_its_reasoning_and_counts(user, ollama, stream):
    ollama.queue(reply.text(reply.reasoning("A greeting"), "Good ", "morning", usage=(12, 8)))

    answer = ask(user.client(), "Hello", model=LLAMA, system="Be brief.", stream=stream)

    assert (answer.content, answer.reasoning) == ("Good morning", "A greeting")
    usage = answer.message["usage"]
    assert (usage["total_tokens"], usage["prompt_token/s"], usage["response_token/s"]) == (20, 12, 4)
    [sent] = ollama.chat_requests()
    assert (sent["stream"], conversation(sent)) == (stream, [("system", "Be brief."), ("user", "Hello")])


def test_a_reply_shows_while_it_is_written_and_stopping_hangs_up_on_ollama(user, ollama):
    ollama.queue(reply.text("Once upon", hold := reply.Hold(), " a time"))
    turn = send(user.client(), "A story", model=LLAMA)
    turn.wait_for_event("", containing="Once upon")

    ok(user.client().post(f"/api/tasks/chat/{turn.chat_id}/stop"))

    hold.wait_until_dropped()


@pytest.mark.parametrize("place", ["chat", "preset"])
def test_parameters_become_options_except_those_of_the_request_itself(admin, ollama, place):
    params = {"temperature": 0.2, "max_tokens": 50, "num_ctx": 4096, "stop": ["END"], "custom_params": {"top_k": "7"}}
    params |= {"think": False, "keep_alive": "5m", "format": '{"type": "object"}'}
    preset = models.create(admin, base=LLAMA, params=params if place == "preset" else {})
    ollama.queue(reply.text("{}"))

    ask(admin.client(), "Hello", model=preset.id, params=params if place == "chat" else {})

    [sent] = ollama.chat_requests()
    assert sent["options"] == {"temperature": 0.2, "num_predict": 50, "num_ctx": 4096, "stop": ["END"], "top_k": 7}
    assert (sent["model"], sent["think"], sent["keep_alive"]) == (LLAMA, False, "5m")
    assert sent["format"] == {"type": "object"}


def test_an_attached_image_is_sent_as_bare_base64(user, ollama):
    image = {"type": "image", "url": "data:image/gif;base64,R0lGODlhAQABAAAAACw="}
    question = {"id": "q", "parentId": None, "role": "user", "content": "What is it?", "files": [image]}
    ollama.queue(reply.text("A dot"))

    answer = ask(user.client(), "What is it?", model=LLAMA, user_message=question)

    assert answer.content == "A dot"
    [sent] = ollama.chat_requests()[0]["messages"]
    assert (sent["content"], sent["images"]) == ("What is it?", ["R0lGODlhAQABAAAAACw="])


def test_calls_made_together_are_run_and_sent_back_with_their_arguments_as_objects(admin, ollama):
    calls = reply.call("add", {"a": 1, "b": 2}), reply.call("add", {"a": 3, "b": 4})
    ollama.queue(reply.text(*calls), reply.text("3 and 7"))

    answer = ask(admin.client(), "Add", model=LLAMA, tool_ids=[tools.create(admin).id])

    asked, told = ollama.chat_requests()
    assert "add" in offered_tools(asked)
    _, calling, *results = told["messages"]
    assert [call["function"]["arguments"] for call in calling["tool_calls"]] == [{"a": 1, "b": 2}, {"a": 3, "b": 4}]
    assert [(each["tool_call_id"], each["content"]) for each in results] == [
        (calls[0].id, "The sum is 3"),
        (calls[1].id, "The sum is 7"),
    ]
    assert answer.content == "3 and 7"


@pytest.mark.regression(30161, fixed_in="0.12.0")
def test_a_presets_system_prompt_stays_after_a_tool_call(admin, ollama):
    preset = models.create(admin, base=LLAMA, params={"system": "Talk like a pirate."})
    ollama.queue(reply.tool_call("add", {"a": 1, "b": 2}), reply.text("Arr, 3"))

    ask(admin.client(), "Add", model=preset.id, tool_ids=[tools.create(admin).id])

    prompts = [[text for role, text in conversation(sent) if role == "system"] for sent in ollama.chat_requests()]
    assert prompts == [["Talk like a pirate."]] * 2


def test_earlier_reasoning_goes_back_in_ollamas_own_field(user, ollama):
    ollama.queue(reply.text(reply.reasoning("A greeting"), "Hi"), reply.text("Bye"))
    first = ask(user.client(), "Hello", model=LLAMA)

    ask(user.client(), "Goodbye", model=LLAMA, after=first)

    earlier = ollama.chat_requests()[1]["messages"][1]
    assert (earlier["thinking"], earlier["content"]) == ("A greeting", "Hi")


@pytest.mark.regression(31540, fixed_in="0.12.0")
def test_an_answer_may_mention_a_thinking_tag(user, ollama):
    ollama.queue(reply.text(reply.reasoning("About tags"), "Models open with ", "<think>", " and go on."))

    answer = ask(user.client(), "Which tag?", model=LLAMA)

    assert (answer.content, answer.reasoning) == ("Models open with <think> and go on.", "About tags")


def test_ollama_writes_the_chats_title(user, ollama):
    ollama.queue(reply.text("Soup"), reply.task("title", "Lunch"))

    answer = ask(user.client(), "What is for lunch?", model=LLAMA, tasks=True)

    wait_for(lambda: ok(user.client().get(answer.chat_url))["title"] == "Lunch", what="the title")
    assert "max_tokens" not in ollama.task_requests("title")[0].get("options", {})


def test_a_prefix_is_taken_off_before_ollama_is_asked(instance, user, fake):
    ollama = fake(Ollama)
    connections.add(instance, ollama, prefix_id="attic")
    ollama.queue(reply.text("Hi", model=LLAMA))

    assert ask(user.client(), "Hello", model=f"attic.{LLAMA}").content == "Hi"


@pytest.mark.known_bug("A line of Ollama's stream that holds an error is read as an empty chunk")
def test_an_error_inside_ollamas_stream_is_stored(user, ollama):
    ollama.queue(reply.text("Half", reply.raw({"error": "the runner ran out of memory"})))

    answer = ask(user.client(), "Hello", model=LLAMA)

    assert "out of memory" in str(answer.error)


@pytest.mark.regression(31432, fixed_in="0.12.0")
def test_an_api_callers_token_limit_overrides_the_presets(admin, ollama):
    preset = models.create(admin, base=LLAMA, params={"max_tokens": 500})
    ollama.queue(reply.text("Hi"))

    sdks.openai_client(admin).chat.completions.create(**HELLO | {"model": preset.id}, max_tokens=5)

    assert ollama.chat_requests()[0]["options"]["num_predict"] == 5


@pytest.mark.parametrize(
    ("given", "place", "expected"),
    [
        pytest.param({"stop": ["END"]}, "options", {"stop": ["END"]}, id="stop"),
        pytest.param(
            {"response_format": {"type": "json_schema", "json_schema": {"name": "n", "schema": {"type": "array"}}}},
            "format",
            {"type": "array"},
            id="schema",
        ),
        pytest.param(
            {"response_format": {"type": "json_object"}},
            "format",
            "json",
            id="json-mode",
            marks=pytest.mark.known_bug("JSON mode is dropped on the way to Ollama"),
        ),
        pytest.param(
            {"temperature": 0.2, "seed": 7},
            "options",
            {"temperature": 0.2, "seed": 7},
            id="sampling",
            marks=pytest.mark.known_bug("An API caller's sampling parameters are dropped on the way to Ollama"),
        ),
    ],
)
def test_an_api_callers_parameters_reach_ollama(user, ollama, given, place, expected):
    ollama.queue(reply.text("[]"))

    sdks.openai_client(user).chat.completions.create(**HELLO, **given)

    assert ollama.chat_requests()[0].get(place) == expected


@pytest.mark.regression(32079, fixed_in="0.12.0")
@both_ways
def test_an_api_caller_learns_that_a_reply_hit_the_limit(user, ollama, stream):
    ollama.queue(reply.text("One, two", finish_reason="length"))

    made = sdks.openai_client(user).chat.completions.create(**HELLO, stream=stream)

    assert (list(made)[-1] if stream else made).choices[0].finish_reason == "length"


@both_ways
def test_an_api_caller_gets_ollamas_tool_call(user, ollama, stream):
    ollama.queue(reply.tool_call("weather", {"city": "Oslo"}))
    offered = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]

    made = sdks.openai_client(user).chat.completions.create(**HELLO, tools=offered, stream=stream)

    choices = [chunk.choices[0] for chunk in made] if stream else made.choices
    [call] = (choices[0].delta if stream else choices[0].message).tool_calls
    assert (call.function.name, call.function.arguments.replace(" ", "")) == ("weather", '{"city":"Oslo"}')
    assert (choices[-1].finish_reason, ollama.chat_requests()[0]["tools"]) == ("tool_calls", offered)
