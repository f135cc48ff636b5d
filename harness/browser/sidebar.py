"""The sidebar's chats and folders, and the search window."""

from playwright.sync_api import Locator, Page

from harness.browser.widgets import choose, icon_button, wait_until_at_rest

_TITLE = "#sidebar-chat-group a [dir=auto]"
_FOLDER = "[id^=folder-][id$=-button]"


class Sidebar:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.root = page.get_by_role("navigation", name="Chat history")
        self._rows = self.root.locator("#sidebar-chat-group")
        # The titles of all chats that are shown, and of those in one part.
        self.titles = self.root.locator(_TITLE)
        pinned_heading = self.root.locator("#sidebar-folder-button").filter(has_text="Pinned")
        self.pinned = pinned_heading.locator("../../../..").locator(_TITLE)
        # "Today", "Yesterday" and so on. Before 0.12.4 they are no headings.
        above_a_row = self.root.locator("div:not(#sidebar-chat-group):has(+ #sidebar-chat-group)")
        self.ages = self.root.get_by_role("heading", level=3).or_(above_a_row)
        self.user_menu = self.root.get_by_label("User menu")
        self.chats_heading = self.root.get_by_role("button", name="Chats", exact=True)
        self.folders_heading = self.root.get_by_role("button", name="Folders", exact=True)
        self.hover_card = page.locator("[data-bits-floating-content-wrapper]")
        self.name_box = self.root.get_by_role("textbox")

    @classmethod
    def open(cls, page: Page) -> Sidebar:
        """It is closed in a new browser."""
        page.get_by_role("button", name="Open Sidebar", exact=True).click()
        wait_until_at_rest(page.locator("body"))
        return cls(page)

    def chat(self, title: str) -> Locator:
        return self._rows.filter(has=self.page.get_by_text(title, exact=True))

    def chat_menu(self, title: str, *entries: str) -> Locator:
        """Open a chat's menu, and follow a path through it."""
        self.chat(title).wait_for()
        wait_until_at_rest(self.root)  # The button shows only while the row is under the pointer.
        self.chat(title).hover()
        self.chat(title).get_by_label("Chat Menu").click()
        return self._follow(entries)

    def rename(self, title: str, new_title: str, key: str = "Enter") -> None:
        self.chat_menu(title, "Rename")
        self.name_box.fill(new_title)
        self.name_box.press(key)

    def folder(self, name: str) -> Locator:
        return self.root.locator(_FOLDER).filter(has=self.page.get_by_text(name, exact=True))

    def branch(self, folder: str) -> Locator:
        """A folder with all that is shown inside it."""
        return self.folder(folder).locator("xpath=ancestor::*[@draggable][1]")

    def titles_in(self, folder: str) -> Locator:
        return self.branch(folder).locator(_TITLE)

    def show_folders(self) -> Sidebar:
        """Their section is folded in a new browser."""
        self.folders_heading.click()
        wait_until_at_rest(self.root)
        return self

    def expand(self, folder: str) -> None:
        self.folder(folder).get_by_role("button").first.click()
        wait_until_at_rest(self.root)

    def folder_menu_button(self, name: str) -> Locator:
        return icon_button(self.folder(name), "More").first

    def folder_menu(self, name: str, *entries: str) -> Locator:
        # Over the folder's name, the pointer would open a card that covers the menu's button.
        self.folder(name).get_by_role("button").first.hover()
        self.folder_menu_button(name).click()
        return self._follow(entries)

    def new_folder(self) -> None:
        self.folders_heading.hover()
        self.root.get_by_label("New Folder").click()

    def drag(self, row: Locator, target: Locator) -> None:
        """Folders load after the chats and push them down, so both must be in place before the button goes down."""
        row.wait_for()
        target.wait_for()
        wait_until_at_rest(self.root)
        row.drag_to(target)

    def _follow(self, entries: tuple[str, ...]) -> Locator:
        for entry in entries:
            choose(self.page, entry)
        return self.page.get_by_role("menu")


class SearchWindow:
    def __init__(self, page: Page) -> None:
        """Opens it."""
        page.get_by_role("navigation", name="Chat history").get_by_role("button", name="Search", exact=True).click()
        self.root = page.get_by_role("dialog", name="Search workspace")
        self.box = self.root.get_by_role("combobox")
        self.results = self.root.get_by_role("option")
        self.preview = self.root.get_by_role("region", name="Result preview")
