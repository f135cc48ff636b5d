"""A fake that hands HTTP and the shell's WebSocket on to a real service, and so can record and fail them."""

import asyncio
import json
from typing import Any

import aiohttp
import httpx
from starlette.responses import Response
from starlette.websockets import WebSocket

from harness.fakes.base import WEBSOCKET, Fake, Received, route

_PASSED_ON = ("content-type", "x-user-id", "x-session-id", "x-terminal-context-id")
_OF_ONE_HOP = {"connection", "content-encoding", "content-length", "date", "server", "transfer-encoding"}


async def forward(request: Received, url: str, authorization: str) -> Response:
    headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
    async with aiohttp.request(
        request.method,
        url,
        params=request.query.multi_items(),
        headers={**headers, "authorization": authorization},
        data=request.body or None,
        allow_redirects=False,
    ) as answer:
        kept = {name: value for name, value in answer.headers.items() if name.lower() not in _OF_ONE_HOP}
        return Response(await answer.read(), answer.status, kept)


async def bridge(near: WebSocket, url: str, greeting: dict[str, Any]) -> None:
    """Join an accepted socket to the one at `url`, until either ends. `greeting` is the message that signs in."""
    headers = {name: near.headers[name] for name in _PASSED_ON if name in near.headers}

    async def outwards() -> None:
        while (message := await near.receive())["type"] != "websocket.disconnect":
            await (far.send_str(message["text"]) if message.get("text") else far.send_bytes(message["bytes"]))
        await far.close()

    async with aiohttp.ClientSession() as session:
        try:
            far = await session.ws_connect(url, params=near.query_params.multi_items(), headers=headers)
        except aiohttp.WSServerHandshakeError:
            return await near.close(4004)
        await far.send_str(json.dumps(greeting))
        sending = asyncio.ensure_future(outwards())
        try:
            async for reply in far:
                await (near.send_text if reply.type is aiohttp.WSMsgType.TEXT else near.send_bytes)(reply.data)
            if near.client_state is near.application_state:
                await near.close()
        finally:
            sending.cancel()
            await asyncio.gather(sending, return_exceptions=True)


class Orchestrator(Fake):
    """What the fixture `terminals` gives in either tier."""

    name = "orchestrator"
    key: str


class Relay(Orchestrator):
    """Stands before a real orchestrator, and changes nothing."""

    def __init__(self, service_url: str, key: str) -> None:
        super().__init__()
        self._service_url, self.key = service_url, key

    def answer(self, request: Received) -> Any:
        return forward(request, self._service_url + request.path, request.headers.get("authorization", ""))

    @route(WEBSOCKET, "/{path:path}")
    async def shell(self, socket: WebSocket, path: str) -> None:
        await socket.accept()
        await bridge(socket, f"{self._service_url}/{path}", await socket.receive_json())

    def reset(self) -> None:
        """Ends the test's terminals. Only by policy: the engine may also hold terminals that are not ours."""
        policies = {each.path.split("/")[2] for each in self.received if each.path.startswith("/p/")}
        super().reset()
        headers = {"Authorization": f"Bearer {self.key}"}
        with httpx.Client(base_url=self._service_url, headers=headers, timeout=120, trust_env=False) as client:
            for policy in policies:
                form = {"policy_id": policy, "only_idle": False, "reset": True}
                client.post("/api/v1/terminals/refresh", json=form).raise_for_status()
