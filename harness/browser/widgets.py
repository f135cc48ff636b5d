"""Parts that appear on every screen."""

from playwright.sync_api import Locator, Page

# The selector engine `tooltip=TEXT`. A tooltip's text is not in the document until the pointer rests on it.
TOOLTIP_ENGINE = """{
    queryAll: (root, text) => [...root.querySelectorAll("*")].filter(each => each._tippy?.props.content === text),
}"""


def toast(page: Page, text: str) -> Locator:
    return page.locator("[data-sonner-toast]").filter(has_text=text).first


def dialog(page: Page) -> Locator:
    """The topmost dialog."""
    return page.get_by_role("dialog").last


def icon_button(within: Page | Locator, tooltip: str) -> Locator:
    """A button by its tooltip, for those that have no name in some release."""
    return within.locator(f"tooltip={tooltip}").locator("button")


def confirm(page: Page, button: str = "Confirm") -> None:
    dialog(page).get_by_role("button", name=button, exact=True).click()


def choose(page: Page, item: str) -> None:
    """Click an entry of the menu that is open."""
    page.get_by_role("menu").last.get_by_text(item, exact=True).click()
