"""A chat's terminal: its picker, its file browser and its shell; and the dialog that connects one."""

import re

from playwright.sync_api import Locator, Page, expect

from harness.browser.widgets import choose, dialog, icon_button


def add_connection(page: Page) -> Locator:
    """Open the dialog for a new terminal from the Integrations tab, whose lists all have the same button."""
    icon_button(page.get_by_text("Open Terminal", exact=True).locator(".."), "Add Connection").click()
    return dialog(page)


class TerminalPane:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.files = page.get_by_role("region", name="File browser")
        self.preview = self.files.frame_locator("iframe[title='HTML Preview']")
        self.preview_in_reply = page.get_by_role("log").frame_locator("iframe[title='HTML Preview']")
        self.screen = page.locator(".xterm-rows:visible")

    def pick(self, name: str) -> None:
        icon_button(self.page.locator("#message-input-container"), "Terminal").first.click()
        choose(self.page, name)

    def entry(self, name: str) -> Locator:
        """A file or a folder in the list."""
        return self.files.get_by_text(name, exact=True)

    def button(self, name: str) -> Locator:
        return self.files.get_by_label(name, exact=True)

    def upload(self, name: str, content: bytes) -> None:
        self.button("Actions").click()
        with self.page.expect_file_chooser() as chooser:
            choose(self.page, "Upload")
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def rewrite(self, text: str) -> None:
        """Edit the open text file, and wait until it is saved."""
        self.button("Edit").click()
        self.files.locator(".cm-content, textarea").first.fill(text)
        self.button("Save").click()
        expect(self.button("Edit")).to_be_visible()

    def open_shell(self) -> None:
        self.page.get_by_label("Expand terminal").click()
        expect(self.screen).to_contain_text(re.compile(r"[$#]"))

    def enter(self, line: str) -> None:
        self.page.locator(".xterm-screen:visible").click()
        self.page.keyboard.type(f"{line}\n")
