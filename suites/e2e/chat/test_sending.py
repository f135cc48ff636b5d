import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.instance.http import ok


@pytest.mark.smoke
def test_a_message_gets_a_reply_that_is_shown_and_stored(user, page_for, upstream):
    upstream.queue(reply.text("Hello ", "there"))
    chat = ChatPage(page_for(user))

    answer = chat.ask("Good morning")

    expect(answer).to_have_text("Hello there")
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == "Good morning"
    assert "Hello there" in str(ok(user.client().get(f"/api/v1/chats/{chat.chat_id}"))["chat"]["history"])
