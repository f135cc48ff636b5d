"""The list of notes, and the note editor."""

import re
from typing import Literal

from playwright.sync_api import Locator, Page

from harness.browser.widgets import choose

# Until the server has sent the shared document, the editor throws away what is typed, and shows no sign.
_IS_READY = """({ editor: { state, isEditable } }) => !isEditable || state.plugins.every(
    plugin => plugin.spec.filterTransaction?.call(plugin, state.tr.insertText("x"), state) ?? true
)"""


def listed_notes(page: Page, text: str | re.Pattern[str]) -> Locator:
    """The titles in the list that hold `text`. Before 0.12.4 they are no links."""
    in_a_button = page.get_by_label("Open note", exact=True).locator("[dir=auto]")
    return page.get_by_role("link", name=text).or_(in_a_button.filter(has_text=text))


class NotePage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.root = page.locator("#note-editor")
        self.title = self.root.get_by_placeholder("Title")
        self.text = page.locator("#note-content-container").locator(".ProseMirror")
        self.chat_button = self.root.get_by_role("button", name="Chat", exact=True)
        # These two have no name before 0.12.4.
        self.undo_button = self.chat_button.locator("xpath=preceding::button[2]")
        self._menu_button = self.chat_button.locator("xpath=../following-sibling::span[last()]/*")

    def append(self, text: str) -> None:
        """Type at the end of a note whose last line is short. A newline is the Enter key."""
        self.page.wait_for_function(_IS_READY, arg=self.text.element_handle())
        self.text.get_by_role("paragraph").last.click()
        self.page.keyboard.press("End")
        self._wait_for_caret("end")
        self.page.keyboard.type(text)

    def click_at_start(self) -> None:
        self.text.get_by_role("paragraph").first.click(position={"x": 1, "y": 8})
        self._wait_for_caret("start")

    def choose(self, *entries: str) -> None:
        """Go through the note's menu."""
        self._menu_button.click()
        for entry in entries:
            choose(self.page, entry)

    def _wait_for_caret(self, edge: Literal["start", "end"]) -> None:
        """The editor hears of a moved caret a moment later, and until then types at the old place."""
        is_there = "([box, edge]) => { const { $to } = box.editor.state.selection; return $to.pos === $to[edge]() }"
        self.page.wait_for_function(is_there, arg=[self.text.element_handle(), edge])
