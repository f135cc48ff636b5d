"""Parts that appear on every screen."""

from playwright.sync_api import Locator, Page


def toast(page: Page, text: str) -> Locator:
    return page.locator("[data-sonner-toast]").filter(has_text=text).first


def dialog(page: Page) -> Locator:
    """The topmost dialog."""
    return page.get_by_role("dialog").last


def confirm(page: Page, button: str = "Confirm") -> None:
    dialog(page).get_by_role("button", name=button, exact=True).click()


def choose(page: Page, item: str) -> None:
    """Click an entry of the menu that is open."""
    page.get_by_role("menu").last.get_by_text(item, exact=True).click()
