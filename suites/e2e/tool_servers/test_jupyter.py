import pytest
from playwright.sync_api import expect

from harness.browser.chat import ChatPage
from harness.client import chats
from harness.services.jupyter import start_jupyter

# Each run of code starts a kernel.
KERNEL_MS = 60_000


@pytest.mark.journey
@pytest.mark.slow
def test_python_in_a_reply_runs_on_jupyter(user, page_for, service, configure):
    configure("code_execution", **service(start_jupyter).settings("CODE_EXECUTION"))
    saved = chats.create(user, "Code", "Write it", "```python\nprint(type(get_ipython()).__name__)\n```")
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))
    expect(chat.code).to_contain_text("get_ipython")

    chat.button("Run").click()

    expect(chat.replies.first).to_contain_text("ZMQInteractiveShell", timeout=KERNEL_MS)
