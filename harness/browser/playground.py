"""The playground's chat, completions and images."""

from playwright.sync_api import Locator, Page


class Playground:
    def __init__(self, page: Page) -> None:
        self.page = page
        # These two have no name in earlier releases.
        self.model = page.get_by_role("combobox")
        self.instructions_button = page.get_by_text("System Instructions").locator("xpath=following::button[1]")
        self.messages = page.locator("#messages-container").get_by_role("textbox")
        self.input = page.get_by_placeholder("message here").last
        self.images = page.locator("#images-container img")

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def run(self, text: str) -> None:
        self.input.fill(text)
        self.button("Run").click()
