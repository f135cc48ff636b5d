import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.client import chats
from harness.instance.http import ok

QUESTION, ANSWER = "מה השעה?", "השעה שתיים."


def side(block):
    """The side of a block at which its text starts on the screen."""
    return block.evaluate(
        """block => {
            const range = document.createRange();
            range.selectNodeContents(block);
            const text = range.getBoundingClientRect(), box = block.getBoundingClientRect();
            return text.left - box.left < box.right - text.right ? "left" : "right";
        }"""
    )


@pytest.mark.journey
def test_a_hebrew_browser_gets_a_hebrew_app_and_a_reply_that_starts_on_the_right(user, page_for, upstream):
    upstream.queue(reply.text(ANSWER))
    chat = ChatPage(page_for(user, locale="he-IL"))
    expect(chat.page.locator("html")).to_have_attribute("lang", "he-IL")

    chat.input.fill(QUESTION)
    assert side(chat.input.get_by_role("paragraph")) == "right"
    chat.input.press("Enter")

    expect(chat.replies).to_have_text([ANSWER])
    expect(chat.page.get_by_role("link", name="צ'אט חדש")).to_be_visible()
    assert side(chat.replies.get_by_role("paragraph")) == "right"
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == QUESTION


def test_each_paragraph_of_a_reply_has_its_own_direction_and_code_stays_left_to_right(user, page_for):
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"chatDirection": "RTL"}}))
    stored = chats.create(user, "Time", QUESTION, f"{ANSWER}\n\nIt is two.\n\n```\nhour = 2\n```")

    chat = ChatPage(page_for(user, f"/c/{stored.id}"))

    paragraphs = chat.replies.get_by_role("paragraph")
    expect(paragraphs).to_have_text([ANSWER, "It is two."])
    assert [side(each) for each in paragraphs.all()] == ["right", "left"]
    expect(chat.code).to_have_css("direction", "ltr")
