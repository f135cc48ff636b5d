"""The file browser and the shell beside a chat."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.terminal import TerminalPane
from harness.browser.widgets import toast
from harness.client.terminals import connect


@pytest.fixture
def pane(instance, user, page_for, open_terminal):
    """The file browser of a terminal that holds one folder and one file."""
    workshop = connect(instance, open_terminal, user)
    workshop.of(user).write("project/plan.txt", "Step one")
    workshop.of(user).write("readme.txt", "Start here")
    pane = TerminalPane(page_for(user))
    pane.pick(workshop.name)
    expect(pane.entry("readme.txt")).to_be_visible()
    return pane


def sets_the_chats_folder(answer):
    """The page sends this when a chat begins and when a folder is opened, and does not wait for it."""
    return answer.request.method == "POST" and "/files/cwd" in answer.url and "x-session-id" in answer.request.headers


@pytest.mark.journey
def test_a_file_is_uploaded_and_then_edited(pane, open_terminal):
    pane.upload("list.txt", b"Buy milk")
    pane.entry("list.txt").click()
    expect(pane.files).to_contain_text("Buy milk")

    pane.rewrite("Buy bread")

    assert (open_terminal.home / "list.txt").read_text() == "Buy bread"


@pytest.mark.regression(29015, fixed_in="0.11.1")
def test_a_file_is_copied_on_a_page_without_https(pane, clipboard):
    pane.entry("readme.txt").click()

    pane.button("Copy").click()

    expect(toast(pane.page, "Copied to clipboard")).to_be_visible()
    assert clipboard.read() == "Start here"


@pytest.mark.since("0.11.4")
def test_a_command_typed_in_the_shell_runs(pane, open_terminal):
    pane.open_shell()

    pane.enter("echo $((6 * 7)) > answer; echo wrote-$(cat answer)")

    expect(pane.screen).to_contain_text("wrote-42")
    assert (open_terminal.home / "answer").read_text() == "42\n"


@pytest.mark.regression(31878, fixed_in="0.12.0")
def test_the_file_browser_stays_in_its_folder_when_the_model_runs_a_command(pane, open_terminal, upstream):
    chat = ChatPage(pane.page)
    upstream.queue(reply.text("Hello"), reply.tool_call("run_command", {"command": "touch made.txt", "wait": 50}))
    upstream.queue(reply.text("Made"))
    with pane.page.expect_response(sets_the_chats_folder):
        chat.ask("Hello")
    with pane.page.expect_response(sets_the_chats_folder):
        pane.entry("project").click()
    expect(pane.entry("plan.txt")).to_be_visible()

    chat.ask("Make a file")

    assert (open_terminal.home / "project/made.txt").exists()
    expect(pane.entry("made.txt")).to_be_visible()
    expect(pane.entry("readme.txt")).to_be_hidden()
