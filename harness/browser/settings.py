"""The settings dialog, which holds a person's own tabs and those of the admin."""

import re

from playwright.sync_api import Locator, Page, expect

from harness.browser.widgets import toast

SAVED = "Settings saved successfully!"


def path_of(tab: str) -> str:
    """The new-chat screen with the dialog open on a tab, such as "account" or "admin:db"."""
    return f"/?settings={tab}"


class Settings:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.dialog = page.get_by_role("dialog").filter(has=page.locator("#settings-tabs-container"))
        self.search = self.dialog.get_by_role("navigation").get_by_role("textbox")

    def tabs(self, group: str = "Personal") -> Locator:
        return self.dialog.get_by_role("tablist", name=group).get_by_role("tab")

    def tab(self, name: str, group: str = "Personal") -> Locator:
        return self.tabs(group).filter(has_text=_whole(name))

    def switch(self, label: str) -> Locator:
        return self.dialog.get_by_role("switch", name=label, exact=True)

    def button(self, name: str) -> Locator:
        return self.dialog.get_by_role("button", name=name, exact=True)

    def field(self, label: str) -> Locator:
        """The input, text area or list after a label. Many labels are not tied to theirs."""
        control = "xpath=following::*[self::input or self::textarea or self::select][1]"
        return self._label(label).locator(control)

    def row(self, label: str) -> Locator:
        """A label together with the value beside it."""
        return self._label(label).locator("..")

    def model(self, model_id: str) -> Locator:
        """A row of the admin's Models tab."""
        return self.dialog.locator(f'[id="model-item-{model_id}"]')

    def save(self) -> None:
        self.button("Save").click()
        expect(toast(self.page, SAVED)).to_be_visible()

    def close(self) -> None:
        self.dialog.get_by_role("navigation").get_by_role("button", name="Back").click()
        expect(self.dialog).to_be_hidden()

    def load_again(self) -> None:
        """Leave the open tab and come back. An admin's tab then shows what the server has, as after a reload."""
        current = self.dialog.get_by_role("tab", selected=True).get_attribute("aria-controls")
        self.dialog.get_by_role("tab", name="About", exact=True).click()
        expect(self.dialog.get_by_role("heading", name="About", exact=True)).to_be_visible()
        self.dialog.locator(f'[role=tab][aria-controls="{current}"]').click()

    def _label(self, text: str) -> Locator:
        # Before 0.12.4, the label of an admin's row is a div.
        labels = self.dialog.locator("label:not(.sr-only), div[id^=admin-setting-]:not([id$=-control])")
        return labels.filter(has_text=_whole(text))


def _whole(text: str) -> re.Pattern[str]:
    return re.compile(rf"^\s*{re.escape(text)}\s*$")
