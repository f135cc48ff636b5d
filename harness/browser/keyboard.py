"""Moving the focus as someone does who has no mouse."""

from playwright.sync_api import Locator

_MOST_PRESSES = 60


def has_focus_within(element: Locator) -> bool:
    return bool(element.evaluate("element => element.contains(document.activeElement)"))


def tab_to(element: Locator, *, key: str = "Tab") -> None:
    """Press a key until the element has the focus. That it never does is a failed assertion."""
    for _ in range(_MOST_PRESSES):
        if has_focus_within(element):
            return
        element.page.keyboard.press(key)
    raise AssertionError(f"{_MOST_PRESSES} presses of {key} did not reach {element}")
