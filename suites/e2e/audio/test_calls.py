"""Voice calls: the standard kind, which reads the chat model's replies aloud, and those with a realtime voice model."""

import json

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.voice import CallPanel
from harness.browser.widgets import toast
from harness.client import chats
from harness.fakes.media.realtime import Realtime
from harness.fakes.models.tasks import TITLE
from harness.wait import wait_for

pytestmark = pytest.mark.secure_context

SENTENCES = [
    "The ferry to the island leaves from the old harbour at nine.",
    "Bring a warm coat, because the wind is cold on the open deck.",
    "Tickets are sold on board, and they cost four pounds for each.",
]


@pytest.fixture
def realtime(fake, configure):
    engine = fake(Realtime)
    configure("audio", realtime=engine.settings())
    return engine


@pytest.fixture
def muted_call(user, speech, page_for):
    """A chat in a standard call. The browser's fake microphone never stops beeping, which would interrupt a reply."""
    speech.words = ""
    chat = ChatPage(page_for(user))
    panel = CallPanel(chat.page)
    panel.button("Mute").click()
    panel.button("Unmute").wait_for()
    return chat


@pytest.mark.regression(19861, fixed_in="0.11.1")
def test_a_standard_call_speaks_every_sentence_of_a_reply_that_came_in_one_piece(muted_call, speech, upstream):
    upstream.queue(reply.text(" ".join(SENTENCES)))

    muted_call.send("When does it leave?")

    wait_for(lambda: {each.text for each in speech.spoken}, set(SENTENCES).__eq__, what="each sentence to be spoken")


@pytest.mark.regression(30052, fixed_in="0.12.0")
def test_a_standard_call_says_that_its_voice_failed_and_listens_again(instance, muted_call, speech, upstream):
    instance.allow_traceback("_tts_openai", because="the engine fails")
    speech.fail("error", "/speech")
    upstream.queue(reply.text(SENTENCES[0]))

    muted_call.send("When does it leave?")

    expect(toast(muted_call.page, "External")).to_be_visible()
    muted_call.wait_until_finished()
    expect(muted_call.page.get_by_text("Listening...")).to_be_visible()


@pytest.mark.journey
@pytest.mark.since("0.12.0")
def test_a_spoken_question_goes_to_the_chat_model_and_its_answer_to_the_voice(user, realtime, page_for, upstream):
    realtime.will_call("generate_chat_completion", {"request": "The ferry's time"})
    upstream.queue(reply.text("At nine"))
    realtime.will_say("It leaves at nine")
    chat = ChatPage(page_for(user))
    panel = CallPanel(chat.page)
    realtime.wait_for_event("input_audio_buffer.append")

    realtime.hear("When does the ferry leave?")

    expect(chat.replies.first).to_contain_text("At nine")
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == "When does the ferry leave?"
    result = realtime.wait_for_event("conversation.item.create", lambda event: "output" in event["item"])
    assert json.loads(result["item"]["output"]) == {"status": "completed", "answer": "At nine"}
    stored = f"/api/v1/chats/{chat.chat_id}"
    wait_for(lambda: user.client().get(stored).text, lambda text: "It leaves at nine" in text, what="the spoken words")
    panel.button("End call").click()
    wait_for(lambda: not realtime.calls, what="the engine's socket to close")


@pytest.mark.since("0.12.0")
@pytest.mark.regression(32258, fixed_in="0.12.1")
def test_a_chat_that_begins_with_small_talk_gets_a_title(user, realtime, page_for):
    realtime.will_say("Good morning to you")
    chat = ChatPage(page_for(user))
    CallPanel(chat.page)
    realtime.wait_for_event("input_audio_buffer.append")

    realtime.hear("Good morning")

    expect(chat.replies).to_have_text(["Good morning to you"])
    wait_for(lambda: chats.titles(user.client().get("/api/v1/chats/")), [TITLE].__eq__, what="a title")


@pytest.mark.since("0.12.0")
def test_a_call_that_the_engine_ends_says_so_and_can_be_made_again(user, realtime, page_for):
    panel = CallPanel(page_for(user))
    realtime.wait_for_event("input_audio_buffer.append")

    realtime.hang_up()

    expect(toast(panel.page, "Voice provider connection closed")).to_be_visible()
    panel.button("Retry").click()
    wait_for(lambda: len(realtime.events("session.update")) == 2, what="a second session")
