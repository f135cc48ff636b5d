import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import expect_thread, expect_titles, sent, titles
from harness.browser.widgets import confirm, dialog
from harness.client import chats
from harness.wait import wait_for


@pytest.fixture
def saved(user):
    return chats.create(user, "Capitals", "France?", "Paris", "Italy?", "It is **Rome**")


@pytest.fixture
def chat(user, saved, page_for):
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))
    chat.wait_until_finished()
    return chat


def test_the_new_chat_shortcut_leaves_the_old_chat_behind(user, saved, chat, upstream):
    upstream.queue(reply.text("Hello"))

    chat.input.press("Control+Shift+O")
    expect(chat.replies).to_have_count(0)
    chat.ask("Hi")

    assert sent(upstream.chat_requests()[0]) == ["Hi"]
    assert chat.chat_id != saved.id


def test_the_delete_shortcut_asks_and_then_deletes(user, chat):
    chat.input.press("Control+Shift+Backspace")
    expect(dialog(chat.page)).to_contain_text("Capitals")
    assert titles(user) == ["Capitals"]
    confirm(chat.page)

    expect(chat.replies).to_have_count(0)
    expect_titles(user)


def test_the_regenerate_shortcut_redoes_the_last_reply(user, saved, chat, upstream):
    upstream.queue(reply.text("Roma"))

    chat.input.press("Control+r")

    expect(chat.replies).to_have_text(["Paris", "Roma"])
    expect_thread(user, saved.id, "France?", "Paris", "Italy?", "Roma")


def test_arrow_up_edits_the_last_question(chat):
    chat.input.press("ArrowUp")

    expect(chat.log.get_by_role("textbox")).to_have_value("Italy?")


def test_escape_stops_the_reply(chat, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Mad", hold, "rid"))
    chat.send("Spain?")
    expect(chat.replies.last).to_have_text("Mad")

    chat.input.press("Escape")

    expect(chat.stop_button).to_be_hidden()
    hold.wait_until_dropped()


def test_the_copy_shortcut_takes_the_last_reply(chat, clipboard):
    chat.input.press("Control+Shift+C")

    wait_for(clipboard.read, "It is **Rome**".__eq__, what="the last reply to be on the clipboard")
