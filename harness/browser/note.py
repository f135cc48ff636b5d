"""The note editor."""

from playwright.sync_api import Page

from harness.browser.widgets import choose


class NotePage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.root = page.locator("#note-editor")
        self.title = self.root.get_by_placeholder("Title")
        self.text = page.locator("#note-content-container").get_by_role("textbox")

    def append(self, text: str) -> None:
        """Type at the end of a note whose last line is short. A newline is the Enter key."""
        self.text.get_by_role("paragraph").last.click()
        # The editor hears of a moved caret a moment later, and until then types at the old place.
        at_end = "box => { const { $to } = box.editor.state.selection; return $to.pos === $to.end() }"
        self.page.keyboard.press("End")
        self.page.wait_for_function(at_end, arg=self.text.element_handle())
        self.page.keyboard.type(text)

    def click_at_start(self) -> None:
        self.text.get_by_role("paragraph").first.click(position={"x": 1, "y": 8})

    def choose(self, *entries: str) -> None:
        """Go through the note's menu."""
        self.root.get_by_role("button", name="Note Menu").click()
        for entry in entries:
            choose(self.page, entry)
