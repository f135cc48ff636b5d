"""The dialog that says who may use a thing."""

from playwright.sync_api import Page

from harness.browser.widgets import dialog


class AccessDialog:
    def __init__(self, page: Page, title: str = "Access Control") -> None:
        self.page = page
        self.dialog = page.get_by_role("dialog").filter(has_text=title)
        # Read or Write, for each group and person on the list.
        self.levels = self.dialog.get_by_role("combobox", name="Access level")
        # Before 0.12.4, a wrapper around it has the same role and name.
        self.visibility_button = self.dialog.get_by_role("button", name="Visibility").and_(page.locator("button"))

    def set_visibility(self, visibility: str) -> None:
        self.visibility_button.click()
        self.page.get_by_role("menuitemradio", name=visibility).click()

    def add(self, name: str) -> None:
        """Let a person or a group read."""
        self.dialog.get_by_role("button", name="Add Access").click()
        picker = dialog(self.page)
        picker.get_by_text(name).click()
        picker.get_by_role("button", name="Add", exact=True).click()

    def remove_first(self) -> None:
        # The button has no name.
        self.levels.first.locator("xpath=following::button[1]").click()
