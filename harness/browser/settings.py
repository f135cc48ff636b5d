"""The settings dialog, which holds a person's own tabs and those of the admin."""

import re

from playwright.sync_api import Locator, Page, expect

from harness.browser.widgets import icon_button, toast

SAVED = "Settings saved successfully!"
# Before 0.12.4, the label of a row is a div, and names nothing.
_OLD_ROW_LABEL = ".justify-between > div.text-xs:first-child"


def path_of(tab: str) -> str:
    """The new-chat screen with the dialog open on a tab, such as "account" or "admin:db"."""
    return f"/?settings={tab}"


class Settings:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.dialog = page.get_by_role("dialog").filter(has=page.locator("#settings-tabs-container"))
        self.search = self.dialog.get_by_role("navigation").get_by_role("textbox")
        self.archived_titles = self.dialog.locator("#tab-archived-chats").get_by_role("link")

    def tabs(self, group: str = "Personal") -> Locator:
        # Before 0.12.4, no list holds a group's tabs.
        of_admin = "[aria-controls^=tab-admin-]"
        in_group = {"Personal": f":not({of_admin})", "Admin": of_admin}[group]
        return self.dialog.get_by_role("navigation").locator(f"[role=tab]{in_group}")

    def tab(self, name: str, group: str = "Personal") -> Locator:
        return self.tabs(group).filter(has_text=_whole(name))

    def switch(self, label: str) -> Locator:
        return self.dialog.get_by_role("switch", name=label, exact=True)

    def button(self, name: str) -> Locator:
        """Before 0.12.4, a button may have only a tooltip or its row's label, and a menu's wrapper shares its name."""
        named = self.dialog.get_by_role("button", name=name, exact=True)
        unwrapped = named.and_(self.dialog.locator(":not(span[aria-haspopup]:has(button))"))
        icon = icon_button(self.dialog, name).and_(self.dialog.locator("button:not([aria-label])"))
        label = self.dialog.locator(_OLD_ROW_LABEL).filter(has_text=_whole(name))
        in_row = label.locator("xpath=following-sibling::*[1]/descendant-or-self::button")
        return unwrapped.or_(icon.filter(has_not_text=re.compile(r"\S"))).or_(in_row)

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

    def archived(self, title: str) -> Locator:
        """A row of the Archived Chats tab. Before 0.12.4, it has no role."""
        return self.archived_titles.filter(has_text=title).locator("xpath=ancestor::div[.//button][1]")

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
        labels = self.dialog.locator(f"label:not(.sr-only), {_OLD_ROW_LABEL}.min-w-0:has(+ div.min-w-0)")
        return labels.filter(has_text=_whole(text))


def _whole(text: str) -> re.Pattern[str]:
    return re.compile(rf"^\s*{re.escape(text)}\s*$")
