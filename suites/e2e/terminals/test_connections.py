"""Connecting terminals: the admin's, and a person's own."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.terminal import TerminalPane, add_connection
from harness.browser.widgets import switch_after, toast
from harness.chat import conversation
from harness.client.terminals import URL, Workspace, saved
from harness.instance.http import ok
from harness.wait import wait_for

pytestmark = pytest.mark.since("0.11.0")


def test_an_admin_adds_a_terminal_on_a_page_without_https(instance, admin, page_for, open_terminal, preserve):
    preserve("terminal_servers")
    page = page_for(admin, path_of("admin:integrations"))
    form = add_connection(page)
    form.get_by_label("Name", exact=True).fill("Lab")
    form.get_by_label("URL", exact=True).fill(open_terminal.url)
    form.get_by_placeholder("API Key").fill(f" {open_terminal.key} ")
    form.get_by_role("button", name="Verify Connection").click()
    expect(toast(page, "Connected (Terminal)")).to_be_visible()

    form.get_by_role("button", name="Save", exact=True).click()

    [added] = wait_for(lambda: saved(instance), what="the new connection")
    assert (added["name"], added["key"]) == ("Lab", open_terminal.key)
    # A new connection starts switched off.
    switch_after(Settings(page).dialog.get_by_text("Lab", exact=True)).click()
    wait_for(lambda: ok(admin.client().get(f"{URL}/")), what="the connection to be on")
    assert Workspace(admin, f"{URL}/{added['id']}").run("pwd") == str(open_terminal.home)


@pytest.mark.since("0.11.4")
def test_a_personal_terminal_serves_the_model_through_the_browser(admin, page_for, open_terminal, configure, upstream):
    configure("connections", ENABLE_DIRECT_INTEGRATIONS=True)
    mine = {"name": "Laptop", "url": open_terminal.url, "key": open_terminal.key, "enabled": False}
    ok(admin.client().post("/api/v1/users/user/settings/update", json={"ui": {"terminalServers": [mine]}}))
    (open_terminal.home / "AGENTS.md").write_text("Use tabs")
    upstream.queue(reply.tool_call("write_file", {"path": "plan.txt", "content": "Step one"}), reply.text("Written"))
    page = page_for(admin)
    with page.expect_request_finished(lambda request: request.url == f"{open_terminal.url}/system"):
        TerminalPane(page).pick("Laptop")
    expect(TerminalPane(page).entry("AGENTS.md")).to_be_visible()

    answer = ChatPage(page).ask("Make a plan")

    expect(answer).to_contain_text("Written")
    assert (open_terminal.home / "plan.txt").read_text() == "Step one"
    assert "Use tabs" in str(conversation(upstream.chat_requests()[0]))
