"""The lists and editors of models, knowledge, prompts, skills, tools and functions, which share one layout."""

import re

from playwright.sync_api import Locator, Page

from harness.browser.widgets import choose, dialog, wait_until_toasts_are_gone

_MENU = re.compile(r"^More: |^More Options$| Menu$")


class Listing:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.search = page.get_by_role("main").get_by_placeholder("Search")
        self.rows = page.get_by_role("main").locator("div[role=presentation].group")

    def row(self, name: str) -> Locator:
        return self.rows.filter(has=self.page.get_by_text(name, exact=True))

    def open_menu(self, name: str) -> None:
        self.row(name).hover()
        self.row(name).get_by_label(_MENU).click()

    def act(self, name: str, entry: str) -> None:
        """Choose an entry of a row's menu."""
        self.open_menu(name)
        choose(self.page, entry)

    def import_json(self, content: bytes, entry: str = "Import JSON") -> None:
        wait_until_toasts_are_gone(self.page)
        self.page.get_by_role("button", name="Open create menu").click()
        with self.page.expect_file_chooser() as chooser:
            choose(self.page, entry)
        chooser.value.set_files({"name": "import.json", "mimeType": "application/json", "buffer": content})

    def set_valve(self, name: str, valve: str, value: str) -> None:
        """Give a row's only valve a value of its own, and save."""
        self.row(name).hover()
        self.row(name).get_by_role("button", name="Valves").click()
        valves = dialog(self.page)
        valves.get_by_role("button", name="Default").click()
        valves.get_by_placeholder(valve).fill(value)
        valves.get_by_role("button", name="Save").click()


class Editor:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.save_button = page.get_by_role("button", name=re.compile(r"^Save( & (Create|Update))?$"))

    def field(self, name: str) -> Locator:
        return self.page.get_by_role("textbox", name=name, exact=True)

    def write_code(self, name: str, text: str) -> None:
        """Replace the text of a code editor, which draws only the lines in view and so cannot be filled."""
        self.field(name).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def restore_previous_version(self) -> None:
        self.page.get_by_role("button", name=re.compile("^(Select version|History)$")).click()
        self.page.get_by_role("menuitemradio", checked=False).first.click()
        self.page.get_by_role("button", name="Set as Production").click()


class KnowledgePage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.entries = page.locator("[data-knowledge-entry]")

    def entry(self, name: str) -> Locator:
        return self.entries.filter(has_text=name)

    def add(self, entry: str) -> None:
        """Choose an entry of the Add Content menu."""
        self.page.get_by_label("Add Content").click()
        choose(self.page, entry)

    def act(self, name: str, entry: str) -> None:
        """Choose an entry of a file's or a folder's menu."""
        self.entry(name).hover()
        self.entry(name).locator("..").get_by_label("More", exact=True).click()
        choose(self.page, entry)
