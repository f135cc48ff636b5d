import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.chat import ask
from harness.client import chats
from harness.wait import wait_for


@pytest.mark.parametrize("context", ["lan", pytest.param("loopback", marks=pytest.mark.secure_context)])
def test_a_reply_is_copied_as_markdown_without_its_reasoning(user, page_for, upstream, clipboard, context):
    upstream.queue(reply.text(reply.reasoning("Not Milan"), "It is **Rome**"))
    chat = ChatPage(page_for(user, f"/c/{ask(user.client(), 'Italy?').chat_id}"))

    chat.press("It is Rome", "Copy")

    wait_for(clipboard.read, "It is **Rome**".__eq__, what="the reply to be on the clipboard")


def test_a_whole_chat_is_copied_with_who_said_what(user, page_for, clipboard):
    chat = ChatPage(page_for(user, f"/c/{chats.create(user, 'Capitals', 'Italy?', 'Rome').id}"))

    chat.act("Copy")

    transcript = "### USER\nItaly?\n\n### ASSISTANT\nRome"
    wait_for(clipboard.read, transcript.__eq__, what="the chat to be on the clipboard")


@pytest.mark.regression(32960, fixed_in="0.12.4")
def test_a_whole_chat_can_be_copied_or_downloaded_only_with_the_export_permission(user, page_for, configure):
    saved, exports = chats.create(user), re.compile(r"^\s*(Download|Copy)\s*$")

    def open_menu():
        chat = ChatPage.load(page_for(user, None), f"/c/{saved.id}")
        chat.act()
        return chat.page.get_by_role("menu")

    expect(open_menu().get_by_text(exports)).to_have_text(["Download", "Copy"])

    configure("permissions", chat={"export": False})
    menu = open_menu()

    expect(menu).to_contain_text("Archive")
    assert menu.get_by_text(exports).all_inner_texts() == []
