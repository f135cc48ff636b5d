import json

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import expect_thread, sent
from harness.client import chats
from harness.wait import wait_for

# Compiling Python in the browser takes far longer than anything else that a page does.
PYODIDE_MS = 120_000


def open_reply(user, page_for, *texts):
    turns = [part for text in texts for part in ("Write it", text)]
    return ChatPage.load(page_for(user, None), f"/c/{chats.create(user, 'Code', *turns).id}")


def test_a_code_block_is_copied_exactly(user, page_for, clipboard):
    code = 'if a < b && c:\n    echo "$HOME" **not bold**'
    chat = open_reply(user, page_for, f"Try:\n\n```sh\n{code}\n```")
    expect(chat.code).to_contain_text("**not bold**")

    chat.replies.get_by_role("button", name="Copy").click()

    wait_for(clipboard.read, code.__eq__, what="the code to be on the clipboard")


@pytest.mark.regression(31385, fixed_in="0.12.0")
def test_an_edited_code_block_is_saved_with_its_dollar_signs(user, page_for):
    chat = open_reply(user, page_for, "Try:\n\n```sh\necho 1\n```")
    expect(chat.code).to_have_text("echo 1")

    chat.code.fill("echo $$ $&")
    chat.button("Save").click()

    expect_thread(user, chat.chat_id, "Write it", "Try:\n\n```sh\necho $$ $&\n```")


@pytest.mark.slow
def test_python_in_a_reply_runs_in_the_browser(user, page_for):
    chat = open_reply(user, page_for, "```python\nprint(6 * 7 * 101)\n```")
    expect(chat.code).to_have_text("print(6 * 7 * 101)")

    chat.button("Run").click()

    expect(chat.replies.first).to_contain_text("4242", timeout=PYODIDE_MS)


@pytest.mark.slow
@pytest.mark.journey
def test_the_code_interpreter_hands_the_output_back_to_the_model(user, page_for, upstream):
    upstream.queue(reply.tool_call("execute_code", {"code": "print(6 * 7 * 101)"}), reply.text("Worked out"))
    chat = ChatPage.load(page_for(user, None))

    chat.switch_on("Code Interpreter")
    chat.send("Multiply")

    expect(chat.replies.first).to_contain_text("Worked out", timeout=PYODIDE_MS)
    assert json.loads(sent(upstream.chat_requests()[1])[-1])["stdout"].strip() == "4242"
