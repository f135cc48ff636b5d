import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import expect_thread, messages
from harness.wait import wait_for


@pytest.mark.journey
def test_a_provider_error_is_shown_and_regenerating_recovers(user, page_for, upstream):
    upstream.queue(reply.error(429, "Slow down, please"), reply.text("Paris"))
    chat = ChatPage(page_for(user))

    chat.send("France?")

    expect(chat.replies).to_contain_text(["Slow down, please"])
    wait_for(lambda: "Slow down, please" in str(messages(user, chat.chat_id)), what="the error to be stored")
    chat.regenerate("Slow down, please")
    expect(chat.replies).to_have_text(["Paris"])
    expect_thread(user, chat.chat_id, "France?", "Paris")


def test_an_error_in_the_stream_is_shown_below_what_had_arrived(user, page_for, upstream, target):
    preface = "" if target.has("0.12.0") else "Uh-oh!.*"
    upstream.queue(reply.text("The capital is", reply.raw({"error": {"message": "Out of credit"}})))
    chat = ChatPage(page_for(user))

    chat.send("France?")

    shown = re.compile(rf"The capital is\s*{preface}Out of credit")
    expect(chat.replies_with_errors).to_have_text([shown], use_inner_text=True)
    expect(chat.stop_button).to_be_hidden()
    expect_thread(user, chat.chat_id, "France?", "The capital is")


def test_a_broken_stream_ends_the_reply_with_an_error(user, page_for, upstream, instance):
    instance.allow_traceback("ClientPayloadError|TransferEncodingError", because="the provider hangs up")
    hold = reply.Hold()
    upstream.queue(reply.text("The capital is", hold, reply.CUT))
    chat = ChatPage(page_for(user))
    chat.send("France?")
    expect(chat.replies).to_have_text(["The capital is"])

    hold.release()

    chat.wait_until_finished()
    expect(chat.stop_button).to_be_hidden()
    expect(chat.replies_with_errors).to_have_text([re.compile(r"The capital is\s*\S")], use_inner_text=True)
    wait_for(
        lambda: any(message.get("error") for message in messages(user, chat.chat_id).values()),
        what="the error to be stored",
    )
