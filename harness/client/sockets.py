"""A Socket.IO connection like a browser tab's, that keeps every event in the order it came."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Self

import socketio

from harness import loop
from harness.errors import SetupError
from harness.instance.http import Client
from harness.wait import TIMEOUT, wait_for


class Socket:
    """Connects at once, as the client's account, and closes with the test at the latest.

    `join=False` leaves out the "user-join" with which the web client enters its channels' rooms.
    """

    def __init__(self, client: Client, *, join: bool = True) -> None:
        self.received: list[tuple[str, Any]] = []
        self._answers: dict[str, Callable[[Any], Any]] = {}
        # The threaded client would handle each event in a thread of its own, and lose their order.
        self._io = socketio.AsyncClient(reconnection=False, handle_sigint=False)
        self._io.on("*", self._record)
        client.instance.until_test_ends.callback(self.close)
        auth = {"token": client.token} if client.token else {}
        transport = "websocket" if _has_websockets(client) else "polling"
        try:
            self._wait(
                self._io.connect(
                    str(client.base_url),
                    socketio_path="/ws/socket.io",
                    auth=auth,
                    transports=[transport],
                    wait_timeout=TIMEOUT,
                )
            )
        except socketio.exceptions.ConnectionError as error:
            raise SetupError(f"The socket of {client.name} did not connect: {error}") from None
        self.id: str = self._io.get_sid()
        # The server accepts a connection before it has put it in any room. This answer comes after that.
        if join and auth:
            self.call("user-join", {"auth": auth})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def connected(self) -> bool:
        return bool(self._io.connected)

    def emit(self, event: str, data: Any = None) -> None:
        self._wait(self._io.emit(event, data))

    def call(self, event: str, data: Any = None) -> Any:
        """Emit, and return the server's acknowledgement, which it sends when its handler has finished."""
        return self._wait(self._io.call(event, data, timeout=TIMEOUT))

    def answer(self, event: str, handler: Callable[[Any], Any]) -> None:
        """Acknowledge each such event with what `handler` makes of its data, as a tab answers the server."""
        self._answers[event] = handler

    def events(self, event: str, where: Callable[[Any], object] = lambda _: True, *, since: int = 0) -> list[Any]:
        """The data of the events of that name so far. `since` is an earlier `len(received)`."""
        return [data for name, data in self.received[since:] if name == event and where(data)]

    def wait_for(self, event: str, where: Callable[[Any], object] = lambda _: True, *, since: int = 0) -> Any:
        """The data of the first such event that `where` accepts, as soon as there is one."""
        wait_for(
            lambda: self.received[::-1],
            lambda _: self.events(event, where, since=since),
            what=f"a matching {event!r} event",
            longest_pause=0.005,
        )
        return self.events(event, where, since=since)[0]

    def close(self) -> None:
        self._wait(self._disconnect())

    async def _disconnect(self) -> None:
        engine = self._io.eio
        polling = engine.state == "connected" and engine.current_transport == "polling"
        closing = asyncio.ensure_future(self._io.disconnect())
        if polling:
            # The library would sit out the open poll, which takes most of a minute.
            await engine.write_loop_task
            if engine.http:
                await engine.http.close()
        await closing

    async def _record(self, event: str, data: Any = None, *_: Any) -> Any:
        self.received.append((event, data))
        return self._answers[event](data) if event in self._answers else None

    @staticmethod
    def _wait(coroutine: Coroutine[Any, Any, Any]) -> Any:
        return loop.submit(coroutine).result()


def _has_websockets(client: Client) -> bool:
    return str(client.instance.env.get("ENABLE_WEBSOCKET_SUPPORT", True)).lower() == "true"
