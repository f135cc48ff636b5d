"""The chat screen."""

import re
from typing import Self

from playwright.sync_api import Locator, Page

from harness.browser.widgets import choose, icon_button

_REPLY = "#response-content-container"
# Before 0.12.1 a reply holds the hidden buttons for a selection, and their words would count as its text.
_WITH_BUTTONS = ":has(> [id^=floating-buttons-])"
_BEFORE_MENU = "div.truncate:has(+ * [aria-label='Chat actions'])"


class ChatPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.input = page.locator("#chat-input")
        self.send_button = page.locator("#send-message-button")  # It has no name before 0.12.4.
        self.stop_button = page.get_by_role("button", name="Stop", exact=True)
        # The message box with its attachments and buttons.
        self.composer = page.locator("#message-input-container")
        self.model_button = page.get_by_role("button", name=re.compile("^Selected model:"))
        # Before 0.12.4 the title is no heading.
        self.title = page.get_by_role("heading", level=1).or_(page.locator(_BEFORE_MENU))
        self.log = page.get_by_role("log")
        # Questions and replies, with their buttons, in the order shown.
        self.messages = self.log.locator("> [role=listitem], > * > [role=listitem]")
        # The text of each reply.
        self.replies = page.locator(f"{_REPLY}:not({_WITH_BUTTONS}), {_REPLY}{_WITH_BUTTONS} > :first-child")
        # Each reply with the error below it. Read its inner text, which leaves out the hidden buttons.
        self.replies_with_errors = page.locator(_REPLY)
        self.merge_button = icon_button(self.log, "Merge Responses")
        self.formulas = self.replies.locator(".katex annotation")
        self.code = self.replies.locator(".cm-content")
        self.artifacts = page.locator("#artifacts-container")
        self.artifact = self.artifacts.frame_locator("iframe")

    @classmethod
    def load(cls, page: Page, path: str = "/") -> Self:
        """Load the app at `path`, and wait until the screen has fetched its defaults, the skills last.

        The message box shows earlier, but only now does the screen apply `?tools=` and take the focus once more.
        A stored chat for which this tab has kept a draft fetches no defaults, so do not load one twice this way.
        """
        with page.expect_request_finished(lambda request: "/api/v1/skills/" in request.url):
            page.goto(path, wait_until="domcontentloaded")
        return cls(page)

    @property
    def chat_id(self) -> str:
        self.page.wait_for_url("**/c/*")
        return self.page.url.rpartition("/")[2]

    def send(self, text: str) -> None:
        self.input.fill(text)
        self.send_button.click()

    def ask(self, text: str) -> Locator:
        """Send a message, wait until its reply is finished, and return that reply's text."""
        self.input.fill(text)  # The box appears with the earlier messages, so only now can they be counted.
        reply = self.replies.nth(self.replies.count())
        self.send_button.click()
        reply.wait_for(state="attached")
        self.wait_until_finished()
        return reply

    def wait_until_finished(self) -> None:
        """Wait for the buttons that the last reply gets at its end."""
        self.messages.last.get_by_role("button", name="Regenerate").last.wait_for()

    def message(self, text: str) -> Locator:
        return self.messages.filter(has_text=text)

    def button(self, name: str) -> Locator:
        """The buttons of that name in the conversation, including those that show only under the pointer."""
        return self.log.get_by_role("button", name=name, exact=True, include_hidden=True)

    def press(self, text: str, button: str) -> None:
        """Click a button of the message that holds `text`."""
        self.message(text).hover()
        self.message(text).get_by_label(button, exact=True).click()

    def edit(self, text: str, new_text: str, then: str) -> None:
        """Rewrite a message, and end with the button `then`: "Send", "Save", "Save As Copy" or "Cancel"."""
        self.press(text, "Edit")
        self.log.locator("textarea").fill(new_text)
        self.log.get_by_role("button", name=then, exact=True).click()

    def regenerate(self, text: str, how: str = "Try Again") -> None:
        self.press(text, "Regenerate")
        choose(self.page, how)

    def choose_model(self, name: str, *, compare: bool = False) -> None:
        """With `compare`, the model joins the one that is selected."""
        self.model_button.click()
        if compare:
            self.page.get_by_role("button", name="Compare", exact=True).click()
        self.page.get_by_role("option", name=f"Select {name} model").click()
        if compare:
            self.page.keyboard.press("Escape")

    def add(self, *entries: str) -> None:
        """Follow a path through the + menu."""
        self._follow(self.composer.get_by_label("More", exact=True), entries)

    def switch_on(self, *entries: str) -> None:
        """Follow a path through the Integrations menu, and close it.

        Open the screen with `load`: if the message box takes the focus meanwhile, Escape switches everything off.
        """
        self.composer.get_by_label("Integrations", exact=True).click()
        for entry in entries:
            # The name of a submenu is followed by the number of its entries.
            self.page.get_by_role("menu").get_by_text(re.compile(rf"^\s*{re.escape(entry)}[\s\d]*$")).click()
        self.page.keyboard.press("Escape")

    def act(self, *entries: str) -> None:
        """Follow a path through the menu beside the chat's title."""
        self._follow(self.page.get_by_label("Chat actions"), entries)

    def upload(self, name: str, content: bytes, kind: str = "text/plain") -> None:
        with self.page.expect_file_chooser() as chooser:
            self.add("Upload Files")
        chooser.value.set_files({"name": name, "mimeType": kind, "buffer": content})

    def wait_until_uploaded(self, name: str) -> None:
        """Wait until the server has read that attachment."""
        attachment = self.composer.get_by_role("button", name=name)
        attachment.filter(has_not=self.page.locator("[class^=spinner]")).wait_for()

    def _follow(self, opener: Locator, entries: tuple[str, ...]) -> None:
        opener.click()
        for entry in entries:
            choose(self.page, entry)
