"""A tab's socket to the server, which a test can cut while HTTP goes on working."""

from playwright.sync_api import Page, WebSocketRoute


class SocketLine:
    def __init__(self, page: Page) -> None:
        """Call this before the page loads the app."""
        self._up = True
        self._ends: list[WebSocketRoute] = []
        page.route_web_socket("**/ws/socket.io/**", self._connect)

    def cut(self) -> None:
        """Close the socket, and turn away each attempt to reconnect."""
        self._up = False
        while self._ends:
            self._ends.pop().close()

    def mend(self) -> None:
        self._up = True

    def _connect(self, socket: WebSocketRoute) -> None:
        if self._up:
            self._ends += [socket, socket.connect_to_server()]
        else:
            socket.close()
