import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import expect_thread, sent, titles
from harness.client import chats


@pytest.mark.journey
def test_a_temporary_chat_remembers_its_turns_and_is_not_stored(user, page_for, upstream):
    chats.create(user, "Kept")
    upstream.queue(reply.text("Paris"), reply.text("Rome"))
    chat = ChatPage(page_for(user))

    chat.page.get_by_role("button", name="Temporary Chat").click()
    expect(chat.page).to_have_url(re.compile("temporary-chat=true"))
    chat.ask("France?")
    chat.ask("Italy?")

    expect(chat.replies).to_have_text(["Paris", "Rome"])
    assert sent(upstream.chat_requests()[1]) == ["France?", "Paris", "Italy?"]
    assert titles(user) == ["Kept"]


def test_a_temporary_chat_can_be_saved_after_all(user, page_for, upstream):
    upstream.queue(reply.text("Paris"))
    chat = ChatPage(page_for(user, "/?temporary-chat=true"))
    chat.ask("France?")
    assert titles(user) == []

    chat.page.get_by_role("button", name="Save Chat").click()

    expect_thread(user, chat.chat_id, "France?", "Paris")
    expect(chat.replies).to_have_text(["Paris"])


def test_enforced_temporary_chats_are_not_stored(user, page_for, upstream, configure):
    chats.create(user, "Kept")
    configure("permissions", chat={"temporary_enforced": True})
    upstream.queue(reply.text("Paris"))
    chat = ChatPage(page_for(user))

    expect(chat.ask("France?")).to_have_text("Paris")

    expect(chat.page.get_by_role("button", name="Save Chat")).to_have_count(0)
    assert titles(user) == ["Kept"]


def test_a_link_gives_no_temporary_chat_to_someone_who_may_not_have_one(user, page_for, upstream, configure):
    configure("permissions", chat={"temporary": False})
    upstream.queue(reply.text("Paris"))
    chat = ChatPage(page_for(user, "/?temporary-chat=true"))

    chat.ask("France?")

    expect_thread(user, chat.chat_id, "France?", "Paris")


@pytest.mark.regression(32833, fixed_in="0.12.4")
def test_a_temporary_chat_offers_a_fork_only_once_it_is_saved(user, page_for, upstream):
    upstream.queue(reply.text("Paris"))
    chat = ChatPage.load(page_for(user, None), "/?temporary-chat=true")

    chat.ask("France?")

    assert chat.button("Fork chat").count() == 0
    chat.page.get_by_role("button", name="Save Chat").click()
    expect(chat.button("Fork chat")).to_be_attached()
