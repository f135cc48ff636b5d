import re

import pytest
from playwright.sync_api import expect

from harness.browser.auth import AuthPage
from harness.browser.chat import ChatPage
from harness.client import chats


def test_the_address_of_someone_elses_chat_leads_to_a_new_chat(user, make_user, page_for):
    private = chats.create(make_user(), "Private", "The code?", "7421")

    chat = ChatPage(page_for(user, f"/c/{private.id}"))

    expect(chat.page).to_have_url("/")
    expect(chat.input).to_be_visible()
    expect(chat.replies).to_have_count(0)


@pytest.mark.journey
def test_the_address_of_a_chat_leads_there_after_signing_in(user, page_for):
    saved = chats.create(user, "Private", "The code?", "7421")
    page = page_for(None, f"/c/{saved.id}")
    expect(page).to_have_url(re.compile("/auth"))

    AuthPage(page).sign_in(user.email, user.password)

    expect(ChatPage(page).replies).to_have_text(["7421"])


def test_an_admin_can_read_a_users_chat_but_not_write_in_it(admin, user, page_for):
    saved = chats.create(user, "Private", "The code?", "7421")

    chat = ChatPage(page_for(admin, f"/c/{saved.id}"))

    expect(chat.replies).to_have_text(["7421"])
    expect(chat.input).to_have_count(0)
    expect(chat.button("Edit")).to_have_count(0)


def test_a_pending_account_is_told_to_wait_and_cannot_chat(make_user, page_for):
    chat = ChatPage(page_for(make_user("pending")))

    expect(chat.page.get_by_text("Account Activation Pending")).to_be_visible()
    expect(chat.input).to_have_count(0)
