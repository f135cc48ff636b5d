"""Speaking instead of typing, into the browser's fake microphone. The listener plays the transcription engine."""

import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.channel import ChannelPage
from harness.browser.chat import ChatPage
from harness.browser.widgets import toast
from harness.client import channels
from harness.wait import wait_for

TRANSCRIPTIONS = "/audio/transcriptions"
SAID = "See you at noon"


@pytest.fixture
def engine(configure, listener):
    listener.route("POST", TRANSCRIPTIONS, {"text": SAID})
    configure("audio", stt={"OPENAI_API_BASE_URL": listener.url, "MODEL": "test-ears"})
    return listener


def dictate(page):
    page.get_by_role("button", name="Voice Input").click()
    # Any length will do, once the recorder has begun.
    page.get_by_text(re.compile(r"^\s*0:(?!00)\d\d\s*$")).wait_for()
    page.get_by_role("button", name="Confirm recording").click()


@pytest.mark.journey
@pytest.mark.secure_context
def test_a_dictated_message_is_transcribed_and_goes_to_the_model(user, engine, page_for, upstream):
    upstream.queue(reply.text("Until then"))
    chat = ChatPage(page_for(user))

    dictate(chat.page)
    expect(chat.input).to_have_text(SAID)
    chat.send_button.click()

    expect(chat.replies).to_have_text(["Until then"])
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == SAID
    upload = engine.wait_for(TRANSCRIPTIONS).body
    assert b"test-ears" in upload
    assert b'name="file"' in upload


@pytest.mark.secure_context
@pytest.mark.known_bug("A channel's message box comes back with its destroyed editor, throws, and stays a recorder")
def test_a_dictated_message_appears_in_a_channels_message_box(
    admin, user, configure, engine, page_for, allow_page_error
):
    allow_page_error("reading 'cached'", because="this is the bug, which the assertion below reports")
    configure("admin", ENABLE_CHANNELS=True)
    channel = channels.create(admin, writers=[user])
    screen, errors = ChannelPage(page_for(user, f"/channels/{channel.id}")), []
    screen.page.on("pageerror", lambda error: errors.append(error.message))

    dictate(screen.page)

    wait_for(lambda: screen.input.is_visible() or errors, what="the recorder to end", error=TimeoutError)
    assert errors == []
    expect(screen.input).to_have_text(SAID)


def test_outside_a_secure_context_dictation_says_that_it_has_no_microphone(user, page_for):
    chat = ChatPage(page_for(user))

    chat.page.get_by_role("button", name="Voice Input").click()

    expect(toast(chat.page, "Permission denied when accessing microphone")).to_be_visible()
    expect(chat.input).to_be_editable()
