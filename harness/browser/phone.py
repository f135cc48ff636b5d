"""A finger on a phone's screen. Playwright can tap, but only the browser's own protocol can swipe."""

import time

from playwright.sync_api import Locator, Page

_STEPS = 8


def swipe(start: Locator, *, right: float = 0, down: float = 0) -> None:
    """Put a finger on the middle of an element, move it by that many pixels, and lift it."""
    start.tap(trial=True)  # Waits until the element is at rest and uncovered.
    x, y = start.evaluate(
        "element => { const box = element.getBoundingClientRect();"
        " return [box.x + box.width / 2, box.y + box.height / 2] }"
    )
    devtools = start.page.context.new_cdp_session(start.page)
    # The finger rests before it lifts. Otherwise the page flings, and the next tap only stops that.
    began = time.time() - 0.2
    for step in range(_STEPS + 1):
        point = {"x": x + right * step / _STEPS, "y": y + down * step / _STEPS}
        kind = "touchMove" if step else "touchStart"
        touch = {"type": kind, "touchPoints": [point], "timestamp": began + step / 100}
        devtools.send("Input.dispatchTouchEvent", touch)
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    devtools.detach()


def resize(page: Page, width: int, height: int) -> None:
    """Turn the phone, or let a keyboard take part of its screen."""
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_function("width => innerWidth === width", arg=width)


def sideways_overflow(page: Page) -> int:
    """By how many pixels the page is wider than the screen."""
    return int(page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth"))
