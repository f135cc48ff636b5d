"""The dialogs that share a chat and a folder: the usual access list under titles of their own."""

from playwright.sync_api import Page

from harness.browser.sharing import AccessDialog


class ShareDialog(AccessDialog):
    def __init__(self, page: Page, title: str) -> None:
        super().__init__(page)
        self.dialog = page.get_by_role("dialog").filter(has_text=title)
