"""A model's reply, from the provider's stream to the socket and the stored chat."""

import io

import pytest
from PIL import Image

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, ask, conversation, send
from harness.client import models
from harness.client.sockets import Socket
from harness.fakes.media import samples
from harness.instance.http import ok


@pytest.mark.smoke
def test_a_streamed_reply_is_stored_below_its_question(user, upstream):
    upstream.queue(reply.text("Good ", "morning"))

    answer = ask(user.client(), "Hello")

    history = ok(user.client().get(answer.chat_url))["chat"]["history"]
    question = history["messages"][answer.message["parentId"]]
    assert (answer.content, answer.message["done"], answer.message["model"]) == ("Good morning", True, MODEL)
    assert (question["content"], question["childrenIds"]) == ("Hello", [answer.id])
    assert history["currentId"] == answer.id
    assert conversation(upstream.chat_requests()[0]) == [("user", "Hello")]


@pytest.mark.since("0.11.0")
def test_a_stored_reply_has_its_text_beside_its_output_items(user, upstream):
    upstream.queue(reply.text("Good ", "morning"))

    answer = ask(user.client(), "Hello")

    assert answer.message["content"] == "Good morning"


def test_the_start_of_a_reply_reaches_the_tab_before_the_rest_is_written(user, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Once upon", hold, " a time"))

    turn = send(user.client(), "A story, please")

    turn.wait_for_event("", containing="Once upon")
    assert turn.stored().message["done"] is False
    hold.release()
    assert turn.wait().content == "Once upon a time"


def test_a_reply_reaches_the_other_tabs_of_its_owner_and_nobody_else(user, admin, upstream):
    second_tab, admins_tab = Socket(user.client()), Socket(admin.client())
    upstream.queue(reply.text("For the user"), reply.text("For the admin"))

    ask(user.client(), "Hello")
    ask(admin.client(), "Hello", socket=admins_tab)

    second_tab.wait_for("events", lambda event: "For the user" in str(event))
    assert "For the admin" in str(admins_tab.received)
    assert "For the user" not in str(admins_tab.received)


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param(["Grüße ", "你好 ", "🙂"], id="not-ascii"),
        pytest.param(["```py\n", "if a < b:\n", "    pass\n", "```"], id="code"),
        pytest.param(["data: [DONE]", "\n\n", "more"], id="words-of-the-protocol"),
        pytest.param(["<b>", "&amp;", "</b>"], id="markup"),
        pytest.param(["a\u2028b", "\x85c"], id="unicode-line-breaks"),
        pytest.param(["x" * 200_000], id="one-huge-chunk", marks=pytest.mark.regression(25664, fixed_in="0.11.1")),
    ],
)
def test_a_reply_is_stored_as_it_was_written(user, upstream, parts):
    upstream.queue(reply.text(*parts))

    answer = ask(user.client(), "Hello")

    assert answer.content == "".join(parts)


def test_a_null_character_does_not_lose_the_reply(user, upstream):
    upstream.queue(reply.text("Before", "\0", "After"))

    answer = ask(user.client(), "Hello")

    assert answer.content.replace("\0", "") == "BeforeAfter"
    assert answer.message["done"]


@pytest.mark.parametrize(
    "event",
    [
        pytest.param("{not json", id="broken-json"),
        pytest.param({"choices": []}, id="no-choices"),
        pytest.param({"choices": [{"index": 0, "delta": {"content": None}}]}, id="null-content"),
        pytest.param({"choices": [{"index": 0, "delta": {"tool_calls": None}}]}, id="null-tool-calls"),
    ],
)
def test_an_empty_or_broken_event_does_not_end_a_reply(user, upstream, event):
    upstream.queue(reply.text("One", reply.raw(event), " two"))

    answer = ask(user.client(), "Count")

    assert (answer.content, answer.error) == ("One two", None)


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param([reply.reasoning("Let me "), reply.reasoning("see"), "Yes"], id="reasoning_content"),
        pytest.param([reply.raw({"choices": [{"delta": {"reasoning": "Let me see"}}]}), "Yes"], id="reasoning"),
        pytest.param(["<think>", "Let me see", "</think>", "Yes"], id="think-tag"),
        pytest.param(["<thi", "nk>Let me", " see</th", "ink>Yes"], id="split-tag"),
        pytest.param(["<thinking>Let me see</thinking>Yes"], id="one-chunk"),
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(user, upstream, parts):
    upstream.queue(reply.text(*parts))

    answer = ask(user.client(), "Is it?")

    assert (answer.reasoning, answer.content) == ("Let me see", "Yes")


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        pytest.param(["[[", "]]"], ("Hm", "Yes"), id="its-own"),
        pytest.param(False, ("", "<think>Hm</think>Yes"), id="none"),
    ],
)
def test_a_chat_chooses_its_reasoning_tags(user, upstream, tags, expected):
    start, end = tags or ("<think>", "</think>")
    upstream.queue(reply.text(start, "Hm", end, "Yes"))

    answer = ask(user.client(), "Is it?", params={"reasoning_tags": tags})

    assert (answer.reasoning, answer.content) == expected


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_usage_is_stored_with_the_reply(user, upstream, stream):
    upstream.queue(reply.text("Hi", usage=(7, 3)))

    answer = ask(user.client(), "Hello", stream=stream)

    usage = answer.message["usage"]
    assert answer.content == "Hi"
    assert (usage["input_tokens"], usage["output_tokens"], usage["total_tokens"]) == (7, 3, 10)
    assert upstream.chat_requests()[0]["stream"] is stream


@pytest.mark.since("0.11.1")
def test_a_model_with_the_usage_capability_asks_its_provider_for_counts(admin, upstream):
    preset = models.create(admin, meta={"capabilities": {"usage": True}})
    upstream.queue(reply.text("Hi"), reply.text("Hi"))

    ask(admin.client(), "Hello", model=preset.id)
    ask(admin.client(), "Hello")

    options = [request.get("stream_options") for request in upstream.chat_requests()]
    assert options == [{"include_usage": True}, None]


@pytest.mark.smoke
def test_a_later_question_is_sent_with_the_conversation_so_far(user, upstream):
    upstream.queue(reply.text("Paris"), reply.text("Rome"))
    first = ask(user.client(), "France?")

    second = ask(user.client(), "Italy?", after=first, model=SECOND_MODEL)

    sent = upstream.chat_requests()[1]
    assert (second.chat_id, second.content, sent["model"]) == (first.chat_id, "Rome", SECOND_MODEL)
    assert conversation(sent) == [("user", "France?"), ("assistant", "Paris"), ("user", "Italy?")]


def test_a_branch_is_sent_without_its_sibling(user, upstream):
    upstream.queue(reply.text("Paris"), reply.text("Rome"), reply.text("Madrid"))
    first = ask(user.client(), "France?")
    sibling = ask(user.client(), "Italy?", after=first)

    ask(user.client(), "Spain?", after=first)

    sent = upstream.chat_requests()[2]
    assert conversation(sent) == [("user", "France?"), ("assistant", "Paris"), ("user", "Spain?")]
    messages = ok(user.client().get(first.chat_url))["chat"]["history"]["messages"]
    assert len(messages[first.id]["childrenIds"]) == 2
    assert sibling.id in messages


def ask_again(person, answer, **fields):
    """Send the question of an answer once more, as the buttons under the answer do."""
    question = ok(person.client().get(answer.chat_url))["chat"]["history"]["messages"][answer.message["parentId"]]
    return ask(person.client(), question["content"], chat_id=answer.chat_id, user_message=question, **fields)


def test_continuing_a_reply_adds_to_it(user, upstream):
    upstream.queue(reply.text("One, two", finish_reason="length"), reply.text(", three"))
    first = ask(user.client(), "Count")

    continued = ask_again(user, first, id=first.id, assistant_message_id=first.id)

    assert continued.content.replace("\n", "") == "One, two, three"
    assert conversation(upstream.chat_requests()[1]) == [("user", "Count"), ("assistant", "One, two")]


def test_continuing_a_reply_without_streaming_adds_to_it(user, upstream):
    upstream.queue(reply.text("One, two", finish_reason="length"), reply.text(", three"))
    first = ask(user.client(), "Count")

    continued = ask_again(user, first, id=first.id, assistant_message_id=first.id, stream=False)

    assert continued.content.replace("\n", "") == "One, two, three"


@pytest.mark.regression(33083, fixed_in="0.12.4")
def test_a_model_that_is_asked_to_revise_a_reply_is_shown_that_reply(user, upstream):
    upstream.queue(reply.text("It is Paris, of course"), reply.text("Paris"))
    first = ask(user.client(), "France?")

    ask_again(user, first, regeneration_prompt="More concise", regeneration_message_id=first.id)

    sent = conversation(upstream.chat_requests()[1])
    assert sent == [("user", "France?"), ("assistant", "It is Paris, of course"), ("user", "More concise")]


@pytest.mark.regression(28840, fixed_in="0.11.1")
def test_a_number_in_place_of_text_is_kept(user, upstream):
    upstream.queue(
        reply.text(reply.reasoning("Try "), reply.delta(reasoning_content=41), "It is ", reply.delta(content=42), ".")
    )

    answer = ask(user.client(), "How many?")

    assert (answer.reasoning, answer.content) == ("Try 41", "It is 42.")


@pytest.mark.regression(31438, fixed_in="0.12.0")
def test_a_space_in_the_chunk_that_ends_the_reasoning_is_kept(user, upstream):
    upstream.queue(reply.text("<think>", "Hm", "</think>The answer ", "is 4."))

    assert ask(user.client(), "2 + 2?").content == "The answer is 4."


@pytest.mark.regression(31436, fixed_in="0.12.0")
def test_the_markers_around_a_solution_are_not_shown(user, upstream):
    upstream.queue(reply.text("<|begin_of_solution|>", "Four", "<|end_of_solution|>", "Bye"))

    assert ask(user.client(), "2 + 2?").content.split() == ["Four", "Bye"]


THOUGHT = {"reasoning": "Let me see", "reasoning_details": [{"type": "reasoning.encrypted", "data": "sealed"}]}


@pytest.mark.since("0.10.0")
@pytest.mark.regression(29035, fixed_in="0.11.3", broken_in="0.11.1")  # Fixed in 0.11.2, which does not start.
def test_reasoning_that_comes_with_details_reaches_the_tab_before_the_end(user, upstream):
    upstream.queue(reply.text(reply.delta(**THOUGHT), "Yes", hold := reply.Hold()))

    turn = send(user.client(), "Is it?")

    turn.wait_for_event("", containing="Yes")
    assert "Let me see" in str(turn.events())
    hold.release()
    assert turn.wait().reasoning == "Let me see"


@pytest.mark.since("0.10.0")
@pytest.mark.regression(28240, fixed_in="0.11.1")
def test_the_details_of_reasoning_go_back_only_to_the_model_that_wrote_them(user, upstream):
    upstream.queue(reply.text(reply.delta(**THOUGHT), "Yes"), reply.text("Sure"), reply.text("Sure"))
    first = ask(user.client(), "Is it?")

    for model in MODEL, SECOND_MODEL:
        ask(user.client(), "Sure?", after=first, model=model)

    assert ["sealed" in str(request["messages"]) for request in upstream.chat_requests()[1:]] == [True, False]


def picture(content, kind="image/png"):
    return reply.delta(images=[{"type": "image_url", "image_url": {"url": samples.data_url(content, kind)}}])


@pytest.mark.regression(32054, fixed_in="0.12.0")
def test_each_picture_in_a_stream_is_kept_once(user, upstream):
    drawn = [samples.png(shade=shade) for shade in range(3)]
    upstream.queue(reply.text(*map(picture, drawn), "Here"))

    answer = ask(user.client(), "Draw three")

    assert [user.client().get(file["url"]).content for file in answer.message["files"]] == drawn


@pytest.mark.regression(31975, fixed_in="0.12.0")
@pytest.mark.parametrize("kind", ["jpeg", "webp"])
def test_a_picture_of_any_format_is_stored_as_a_file_and_not_in_the_chat(user, upstream, kind):
    drawn = io.BytesIO()
    Image.new("RGB", (8, 8)).save(drawn, kind)
    upstream.queue(reply.text(picture(drawn.getvalue(), f"image/{kind}"), "Here"))

    answer = ask(user.client(), "Draw one")

    assert "base64" not in user.client().get(answer.chat_url).text
    assert user.client().get(answer.message["files"][0]["url"]).content == drawn.getvalue()
