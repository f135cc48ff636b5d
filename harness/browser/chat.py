"""The chat screen."""

from playwright.sync_api import Locator, Page


class ChatPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.input = page.locator("#chat-input")
        self.send_button = page.get_by_role("button", name="Send message")
        self.stop_button = page.get_by_role("button", name="Stop", exact=True)
        # Questions and replies, with their buttons, in the order shown.
        self.messages = page.get_by_role("log").locator("> [role=listitem], > * > [role=listitem]")
        # The text of each reply.
        self.replies = page.locator("#response-content-container")

    @property
    def chat_id(self) -> str:
        self.page.wait_for_url("**/c/*")
        return self.page.url.rpartition("/")[2]

    def send(self, text: str) -> None:
        self.input.fill(text)
        self.send_button.click()

    def ask(self, text: str) -> Locator:
        """Send a message, wait until its reply is finished, and return that reply's text."""
        reply = self.replies.nth(self.replies.count())
        self.send(text)
        reply.wait_for(state="attached")
        self.messages.last.get_by_role("button", name="Regenerate").last.wait_for()
        return reply
