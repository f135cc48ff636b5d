"""What a chat plays aloud, and the panel of a voice call."""

from playwright.sync_api import Locator, Page

from harness.wait import wait_for

# A clip's address is a blob. The app also plays a moment of silence, from a data URL, to be allowed to play at all.
_LISTEN = """player => {
    player.heard = [];
    const note = () => {
        if (player.src.startsWith("blob:")) player.heard.push({rate: player.playbackRate, muted: player.muted});
    };
    player.addEventListener("ended", note, {capture: true});
}"""


class Speaker:
    """Notes each clip that the chat's player plays to its end, from now on."""

    def __init__(self, page: Page) -> None:
        self._player = page.locator("#audioElement")
        self._player.evaluate(_LISTEN)

    def wait_for_clips(self, count: int) -> list[dict[str, object]]:
        """The speed of each clip so far, and whether it was muted."""
        heard: list[dict[str, object]] = wait_for(
            lambda: self._player.evaluate("player => player.heard"),
            lambda clips: len(clips) >= count,
            what=f"{count} clips to be played",
        )
        return heard


class CallPanel:
    """Starts a call from the message box."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.button("Voice mode").click()

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)
