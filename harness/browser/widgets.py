"""Parts that appear on every screen."""

from playwright.sync_api import Locator, Page

# The selector engine `tooltip=TEXT`. A tooltip's text is not in the document until the pointer rests on it.
TOOLTIP_ENGINE = """{
    queryAll: (root, text) => [...root.querySelectorAll("*")].filter(each => each._tippy?.props.content === text),
}"""
# Svelte's transitions are plain animations. Those of the style sheet, such as a spinner's, may never end.
_AT_REST = "root => root.getAnimations({ subtree: true }).every(each => each.constructor !== Animation)"


def wait_until_at_rest(part: Locator) -> None:
    """Wait for what slides in there. On a busy machine a slide can pause, so that a click is aimed and then misses."""
    part.page.wait_for_function(_AT_REST, arg=part.element_handle())


def toast(page: Page, text: str) -> Locator:
    return page.locator("[data-sonner-toast]").filter(has_text=text).first


def wait_until_toasts_are_gone(page: Page) -> None:
    """For a click in their corner. A toast that slides under the pointer stays, and covers the target for good."""
    toast(page, "").wait_for(state="detached")


def dialog(page: Page) -> Locator:
    """The topmost dialog."""
    return page.get_by_role("dialog").last


def icon_button(within: Page | Locator, tooltip: str) -> Locator:
    """A button by its tooltip, for those that have no name in some release."""
    return within.locator(f"tooltip={tooltip}").locator("button")


def switch_after(part: Locator) -> Locator:
    """The next switch, for those that have no name in some release."""
    return part.locator("xpath=following::*[@role='switch'][1]")


def confirm(page: Page, button: str = "Confirm") -> None:
    dialog(page).get_by_role("button", name=button, exact=True).click()


def choose(page: Page, item: str) -> None:
    """Click an entry of the menu that is open."""
    page.get_by_role("menu").last.get_by_text(item, exact=True).click()
