"""A browser tab's end of a realtime voice call."""

from typing import Any

import aiohttp

from harness import loop
from harness.client.actors import Actor
from harness.errors import SetupError
from harness.fakes.models.openai import MODEL
from harness.wait import wait_for

Event = dict[str, Any]


class Call:
    """Dials at once. `first` is the server's first event. `auth` changes the fields of the opening message."""

    def __init__(self, person: Actor, **auth: Any) -> None:
        client = person.client()
        self.received: list[Event] = []
        self._session, self._socket = loop.submit(
            _connect(f"{client.base_url.join('/api/v1/audio/realtime')}")
        ).result()
        self._reading = loop.submit(self._read())
        client.instance.until_test_ends.callback(self.hang_up)
        self.send("auth", **{"token": person.token, "model_id": MODEL, **auth})
        self.first = wait_for(lambda: self.received[:], what="an answer to the call")[0]

    def send(self, kind: str, **fields: Any) -> None:
        loop.submit(self._socket.send_json({"type": kind, **fields})).result()

    def events(self, kind: str) -> list[Event]:
        return [event for event in self.received if event["type"] == kind]

    def wait_for(self, kind: str) -> Event:
        wait_for(lambda: self.received[::-1], lambda _: self.events(kind), what=f"a {kind} event")
        return self.events(kind)[0]

    def wait_until_ended(self) -> None:
        wait_for(self._reading.done, what="the server to end the call")

    def hang_up(self) -> None:
        loop.submit(self._socket.close()).result()
        loop.submit(self._session.close()).result()

    async def _read(self) -> None:
        async for message in self._socket:
            self.received.append(message.json())


def start(person: Actor, **auth: Any) -> Call:
    """A call that is ready."""
    call = Call(person, **auth)
    if call.first["type"] != "bridge.ready":
        raise SetupError(f"The call of {person.name} did not start: {call.first}")
    return call


async def _connect(url: str) -> tuple[aiohttp.ClientSession, aiohttp.ClientWebSocketResponse]:
    session = aiohttp.ClientSession()
    try:
        return session, await session.ws_connect(url)
    except aiohttp.ClientError as error:
        await session.close()
        raise SetupError(f"Cannot open {url}: {error}") from None
