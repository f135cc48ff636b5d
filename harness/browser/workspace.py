"""The lists and editors of models, knowledge, prompts, skills, tools and functions, which share one layout."""

import re

from playwright.sync_api import Locator, Page

from harness.browser.widgets import choose, dialog, icon_button, wait_until_toasts_are_gone
from harness.target.model import Target
from harness.wait import wait_for

# The fields that have another name, or none, in an earlier release.
_EARLIER_FIELDS = {
    "Code Editor": ".cm-content",
    "Folder name": "[placeholder='Directory name']",
    "Prompt": "[aria-label=Content]",
    "Prompt Content": "[placeholder^='Write a summary']",
    "Prompt Name": "[placeholder=Name]",
    "Rename": "#collection-container [role=listitem] input",
    "System Prompt": "[placeholder^='Write your model system prompt']",
}


def wait_for_text(part: Locator, text: str) -> None:
    """For what is a text area in one release, and a code editor or plain text in another."""
    wait_for(lambda: part.evaluate("part => part.value ?? part.textContent"), text.__eq__, what=f"the text {text!r}")


def setting_button(within: Page | Locator, label: str) -> Locator:
    """The button of a model's setting or parameter. In earlier releases it stands beside a label that names nothing."""
    named = within.get_by_role("button", name=label)
    return named.or_(within.get_by_text(label, exact=True).locator("xpath=following-sibling::button"))


class Listing:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.search = page.get_by_role("main").get_by_placeholder("Search")
        # Before 0.12.4, a row is a button.
        self.rows = page.get_by_role("main").locator("div.group:is([role=presentation], [role=button])")

    def row(self, name: str) -> Locator:
        return self.rows.filter(has=self.page.get_by_text(name, exact=True))

    def open_menu(self, name: str) -> None:
        self.row(name).hover()
        icon_button(self.row(name), "More").click()

    def act(self, name: str, entry: str) -> None:
        """Choose an entry of a row's menu."""
        self.open_menu(name)
        choose(self.page, entry)

    def try_in_chat(self, name: str) -> None:
        """Follow a model's link to a new chat. Before 0.12.0, that link is its name."""
        self.row(name).locator("a[href^='/?model=']").click()

    def import_json(self, content: bytes, entry: str = "Import JSON") -> None:
        wait_until_toasts_are_gone(self.page)
        self.page.get_by_label("Open create menu").click()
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
        self.version_button = page.get_by_role("button").and_(
            page.get_by_label(re.compile("^(Select version|History)$"))
        )

    def field(self, name: str) -> Locator:
        named = self.page.get_by_role("textbox", name=name, exact=True)
        if earlier := _EARLIER_FIELDS.get(name):
            return named.or_(self.page.locator(earlier).filter(visible=True))
        return named

    def write_code(self, name: str, text: str) -> None:
        """Replace the text of a code editor, which draws only the lines in view and so cannot be filled."""
        self.field(name).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def restore_previous_version(self) -> None:
        self.version_button.click()
        self.page.get_by_role("menuitemradio", checked=False).first.click()
        self.page.get_by_role("button", name="Set as Production").click()


class PromptEditor(Editor):
    """Before 0.12.0, a stored prompt shows as plain text beside its versions, and is edited in a dialog."""

    def __init__(self, page: Page, target: Target) -> None:
        super().__init__(page)
        self._is_plain = not target.has("0.12.0")
        self.text = page.get_by_role("main").locator("pre") if self._is_plain else self.field("Prompt Content")

    def start_editing(self) -> None:
        if self._is_plain:
            self.page.get_by_role("main").get_by_role("button", name="Edit", exact=True).click()

    def restore_previous_version(self) -> None:
        if self._is_plain:
            self.page.get_by_role("main").locator("button.group").filter(has_not_text="Live").first.click()
            self.page.get_by_role("button", name="Set as Production").click()
        else:
            super().restore_previous_version()


class KnowledgePage:
    def __init__(self, page: Page) -> None:
        self.page = page
        # Before 0.12.0, an entry is the whole row, with a menu that has no name.
        self.entries = page.locator("[data-knowledge-entry], #collection-container [role=list] > [draggable]")

    def entry(self, name: str) -> Locator:
        return self.entries.filter(has_text=name)

    def add(self, entry: str) -> None:
        """Choose an entry of the Add Content menu."""
        self.page.get_by_label("Add Content").click()
        choose(self.page, entry)

    def act(self, name: str, entry: str) -> None:
        """Choose an entry of a file's or a folder's menu."""
        self.entry(name).hover()
        beside = self.entry(name).locator("..").get_by_label("More", exact=True)
        beside.or_(self.entry(name).locator("[aria-haspopup] > button")).click()
        choose(self.page, entry)
