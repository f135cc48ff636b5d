"""Terminals that belong to one chat."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.terminal import TerminalPane
from harness.client import chats
from harness.client.terminals import PER_CHAT

pytestmark = pytest.mark.since("0.11.1")


def test_files_are_previewed_and_saved_in_the_chats_own_terminal(user, page_for, connect_terminals):
    managed, chat = connect_terminals(user, config=PER_CHAT), chats.create(user, "Site", "Hello", "Hi")
    own = managed.of(user, chat.id)
    own.write("page.html", "<h1>Draft</h1>")
    own.write("list.txt", "Buy milk")
    pane = TerminalPane(page_for(user, f"/c/{chat.id}"))
    pane.pick(managed.name)

    pane.entry("page.html").click()
    expect(pane.preview.get_by_role("heading")).to_have_text("Draft")
    pane.button("Back").click()
    pane.entry("list.txt").click()
    pane.rewrite("Buy bread")

    assert own.read("list.txt") == "Buy bread"
    assert "list.txt" not in managed.of(user).names()


def test_a_page_shown_in_a_reply_comes_from_the_chats_own_terminal(user, page_for, connect_terminals, upstream):
    managed = connect_terminals(user, config=PER_CHAT)
    upstream.queue(
        reply.tool_call("write_file", {"path": "page.html", "content": "<h1>Draft</h1>"}),
        reply.tool_call("display_file", {"path": "page.html", "inline": True}),
        reply.text("Here it is"),
    )
    pane = TerminalPane(page_for(user))
    pane.pick(managed.name)

    ChatPage(pane.page).ask("Make a page")

    expect(pane.preview_in_reply.get_by_role("heading")).to_have_text("Draft")


@pytest.mark.since("0.12.4")
def test_a_file_attached_to_a_first_message_lands_in_that_chats_terminal(user, page_for, connect_terminals, upstream):
    managed = connect_terminals(user, config=PER_CHAT | {"chat_uploads": "filesystem"})
    upstream.queue(reply.text("Got it"))
    chat = ChatPage.load(page_for(user, None))
    TerminalPane(chat.page).pick(managed.name)
    chat.upload("report.txt", b"All well")
    expect(chat.composer).to_contain_text("report.txt")

    chat.ask("Read this")

    assert managed.of(user, chat.chat_id).read("report.txt") == "All well"
    assert "report.txt" in str(upstream.chat_requests()[0]["messages"])
    assert "report.txt" not in managed.of(user).names()
