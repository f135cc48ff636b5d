"""The admin panel's lists of users and groups, and its tables."""

import re

from playwright.sync_api import Locator, Page

from harness.browser.widgets import dialog


def table_rows(within: Page | Locator) -> Locator:
    """The rows below a table's heading."""
    return within.locator("tbody").get_by_role("row")


def members(count: int) -> re.Pattern[str]:
    """How a group's row gives its size. Before 0.12.0, all members are direct ones."""
    return re.compile(f"{count} (direct )?members")


class UsersPage:
    PATH = "/admin/users/overview"

    def __init__(self, page: Page) -> None:
        self.page = page
        self.rows = table_rows(page)
        self.search = page.get_by_role("textbox", name="Search", exact=True)

    def row(self, email: str) -> Locator:
        return self.rows.filter(has_text=email)

    def act(self, email: str, button: str) -> Locator:
        """Click a button of a person's row, and return the dialog that it opens."""
        self.row(email).get_by_role("button", name=button, exact=True).click()
        return dialog(self.page)


class GroupsPage:
    PATH = "/admin/users/groups"

    def __init__(self, page: Page) -> None:
        self.page = page

    def row(self, name: str) -> Locator:
        rows = self.page.get_by_role("button", name=re.compile(r"\d (direct )?members"))
        return rows.filter(has=self.page.get_by_text(name, exact=True))

    def edit(self, name: str, tab: str = "General") -> Locator:
        """Open a group's dialog on a tab, and return it."""
        self.row(name).click()
        editor = self.page.get_by_role("dialog").filter(has_text="Edit User Group")
        editor.get_by_role("button", name=tab, exact=True).click()
        return editor
