"""A channel or a direct message, with its thread."""

from playwright.sync_api import Locator, Page

from harness.browser.widgets import icon_button, wait_until_at_rest
from harness.client.actors import Actor
from harness.client.channels import Channel
from harness.client.sockets import Socket
from harness.errors import SetupError
from harness.wait import wait_for

# These buttons of a message have a tooltip but no name. The number is their place from the left.
_UNNAMED_BUTTONS = {"Add Reaction": 0, "Pin": 2, "Edit": -2, "Delete": -1}


class Conversation:
    """Messages above a message box."""

    def __init__(self, root: Locator) -> None:
        self.root = root
        self.input = root.locator("#chat-input")
        self.send_button = root.locator("#send-message-button")
        self.messages = root.locator(".swipe-reply-wrapper > [id^=message-]")
        # What each message says, without its author and the message that it quotes.
        self.texts = self.messages.locator("> [id^=message-] .markdown-prose")

    def message(self, text: str) -> Locator:
        says_it = self.root.page.locator("[id^=message-] .markdown-prose").filter(has_text=text)
        return self.messages.filter(has=says_it)

    def send(self, text: str) -> None:
        self.input.fill(text)
        self.send_button.click()

    def act_on(self, text: str, action: str) -> None:
        """Use one of the buttons that appear over a message."""
        message = self.message(text)
        message.hover()
        buttons = message.locator("> div").first
        if action in _UNNAMED_BUTTONS:
            buttons.locator("button").nth(_UNNAMED_BUTTONS[action]).click()
        else:
            icon_button(buttons, action).click()


class ChannelPage(Conversation):
    def __init__(self, page: Page) -> None:
        super().__init__(page.locator("#channel-container nav").locator(".."))
        self.page = page
        self.thread = Conversation(page.locator(".sticky").get_by_text("Thread", exact=True).locator("../.."))

    def wait_until_live(self, channel: Channel, other: Actor) -> ChannelPage:
        """Wait until the tab hears of what others do. It asks for that some time after loading, and shows no sign."""
        self.input.wait_for()
        notice = self.root.get_by_text("is typing...")
        with Socket(other.client()) as socket:

            def is_shown_after(typing: bool) -> bool:
                data = {"type": "typing", "data": {"typing": typing}}
                socket.call("events:channel", {"channel_id": channel.id, "message_id": None, "data": data})
                return notice.is_visible()

            wait_for(lambda: is_shown_after(True), what="the tab to join the channel", error=SetupError)
            is_shown_after(False)
        notice.wait_for(state="hidden")
        return self

    def show_channels(self) -> None:
        """Open the sidebar, and its list of channels."""
        self.page.get_by_role("button", name="Open Sidebar", exact=True).first.click()
        wait_until_at_rest(self.page.locator("body"))
        self.page.get_by_role("button", name="Channels", exact=True).click()
        wait_until_at_rest(self.page.locator("body"))

    def link(self, name: str) -> Locator:
        """A channel in the sidebar."""
        return self.page.locator("#sidebar-channel-item").get_by_role("link", name=name)

    def options(self, name: str) -> Locator:
        """The button beside a channel in the sidebar, brought into view. Before 0.12.1 it has no name and no menu."""
        self.link(name).hover()
        return self.link(name).locator("+ div button")


class EncryptedPage(Conversation):
    def __init__(self, page: Page) -> None:
        super().__init__(page.get_by_role("main"))
        self.page = page
        self.log = page.get_by_role("log", name="Encrypted messages")
        self.ended = page.get_by_role("heading", name="Encrypted chat ended")
