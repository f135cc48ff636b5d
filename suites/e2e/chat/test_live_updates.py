import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.sidebar import Sidebar
from harness.browser.socket_line import SocketLine
from harness.browser.transcripts import expect_thread, thread
from harness.chat import send
from harness.client import chats


def test_a_second_tab_follows_a_reply_that_the_first_asked_for(user, page_for, upstream):
    saved = chats.create(user, "Capitals", "France?", "Paris")
    hold = reply.Hold()
    upstream.queue(reply.text("Ro", hold, "me"))
    first = ChatPage(page_for(user, f"/c/{saved.id}"))
    first.send("Italy?")
    expect(first.replies).to_have_text(["Paris", "Ro"])

    second = ChatPage(first.page.context.new_page())
    second.page.goto(f"/c/{saved.id}")
    expect(second.replies).to_have_text(["Paris", "Ro"])
    hold.release()

    expect(second.replies).to_have_text(["Paris", "Rome"])
    expect(first.replies).to_have_text(["Paris", "Rome"])


def test_a_reply_is_finished_although_its_tab_was_closed(user, page_for, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Ro", hold, "me"))
    chat = ChatPage(page_for(user))
    chat.send("Italy?")
    expect(chat.replies).to_have_text(["Ro"])
    chat_id = chat.chat_id

    chat.page.close()
    hold.release()

    expect_thread(user, chat_id, "Italy?", "Rome")


def test_a_reply_that_was_started_elsewhere_can_be_stopped(user, page_for, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Ro", hold, "me"))
    turn = send(user.client(), "Italy?")
    hold.wait_until_reached()
    chat = ChatPage(page_for(user, f"/c/{turn.chat_id}"))
    expect(chat.replies).to_have_text(["Ro"])

    chat.stop_button.click()

    hold.wait_until_dropped()
    expect(chat.stop_button).to_be_hidden()
    expect_thread(user, turn.chat_id, "Italy?", "Ro")


@pytest.mark.journey
def test_a_reply_stays_in_its_chat_when_another_is_opened(user, page_for, upstream):
    streaming = chats.create(user, "Capitals", "France?", "Paris")
    other = chats.create(user, "Lunch", "Food?", "Soup")
    hold = reply.Hold()
    upstream.queue(reply.text("Ro", hold, "me"))
    chat = ChatPage(page_for(user, f"/c/{streaming.id}"))
    sidebar = Sidebar.open(chat.page)
    chat.send("Italy?")
    expect(chat.replies).to_have_text(["Paris", "Ro"])

    sidebar.chat("Lunch").click()
    expect(chat.replies).to_have_text(["Soup"])
    hold.release()

    expect_thread(user, streaming.id, "France?", "Paris", "Italy?", "Rome")
    expect(chat.replies).to_have_text(["Soup"])
    sidebar.chat("Capitals").click()
    expect(chat.replies).to_have_text(["Paris", "Rome"])
    assert thread(user, other.id) == ["Food?", "Soup"]


@pytest.mark.journey
def test_a_reply_that_ended_while_the_socket_was_down_appears_on_reconnecting(user, page_for, upstream):
    saved = chats.create(user, "Capitals", "France?", "Paris")
    hold = reply.Hold()
    upstream.queue(reply.text("Ro", hold, "me"))
    chat = ChatPage(page_for(user, None))
    line = SocketLine(chat.page)
    chat.page.goto(f"/c/{saved.id}")
    chat.send("Italy?")
    expect(chat.replies).to_have_text(["Paris", "Ro"])

    line.cut()
    hold.release()
    expect_thread(user, saved.id, "France?", "Paris", "Italy?", "Rome")
    expect(chat.replies).to_have_text(["Paris", "Ro"])
    line.mend()

    expect(chat.replies).to_have_text(["Paris", "Rome"])
    expect(chat.stop_button).to_be_hidden()
