"""The browser's clipboard, used by keyboard in a tab of its own, since a LAN page has no clipboard API."""

from playwright.sync_api import Page


class Clipboard:
    def __init__(self, page: Page) -> None:
        page.set_content("<textarea></textarea>")
        self._box = page.locator("textarea")
        self.write("(nothing has been copied)")

    def read(self) -> str:
        self._box.fill("")
        self._box.press("ControlOrMeta+v")
        return self._box.input_value()

    def write(self, text: str) -> None:
        self._box.fill(text)
        self._box.press("ControlOrMeta+a")
        self._box.press("ControlOrMeta+c")
