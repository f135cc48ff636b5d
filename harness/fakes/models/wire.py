"""What the protocols share: sending a scripted reply piece by piece, with its pauses and breaks."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from harness.fakes.failures import Hangup
from harness.fakes.models.script import Cut, Hold, Part, Raw, Reasoning, Reply, ToolCall

Json = dict[str, Any]
Event = Json | Raw | Hold | Cut


class Wire(ABC):
    """One reply in one protocol. The defaults are those of OpenAI's."""

    stream_type = "text/event-stream"
    streams_by_default = False

    def __init__(self, reply: Reply, request: Json) -> None:
        self.reply, self.request, self.model = reply, request, request["model"]
        self.text = "".join(part for part in reply.parts if isinstance(part, str))
        self.reasoning = "".join(part.text for part in reply.parts if isinstance(part, Reasoning))
        self.calls = [part for part in reply.parts if isinstance(part, ToolCall)]
        self.read, self.written = reply.usage or (0, 0)

    @abstractmethod
    def whole(self) -> Json: ...

    @abstractmethod
    def stream(self) -> Iterator[Event]: ...

    @classmethod
    def objection(cls, request: Json) -> str | None:
        """Why the real service would turn this request down, if it would."""
        return None

    @classmethod
    def error(cls, status: int, message: str, headers: dict[str, str] | None = None) -> Response:
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return JSONResponse({"error": {"message": message, "type": kind, "param": None, "code": None}}, status, headers)

    def framed(self, data: Json | str) -> str:
        return f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"

    def is_fatal(self, data: Json) -> bool:
        """Whether the real service would send nothing after this event."""
        return False

    def response(self, pace: float) -> ASGIApp:
        if self.request.get("stream", self.streams_by_default):
            return in_pieces(self.stream_type, self._frames(), pace)
        stops = [part for part in self.reply.parts if isinstance(part, Hold | Cut)]
        return in_pieces("application/json", [*stops, json.dumps(self.whole())], pace)

    def _frames(self) -> Iterator[str | Hold | Cut]:
        for event in self.stream():
            data = event.data if isinstance(event, Raw) else event
            yield data if isinstance(data, Hold | Cut) else self.framed(data)
            if isinstance(data, dict) and self.is_fatal(data):
                return


@dataclass(frozen=True)
class Block:
    """A run of text, a run of reasoning or one tool call, with the pauses and raw events in it."""

    parts: list[Part]

    @property
    def text(self) -> str:
        return "".join(part for part in self.pieces() if isinstance(part, str))

    def pieces(self) -> Iterator[str | Raw | Hold | Cut]:
        for part in self.parts:
            if isinstance(part, ToolCall):
                yield from fragments(part)
            else:
                yield part.text if isinstance(part, Reasoning) else part


class BlockWire(Wire):
    """A protocol whose replies are a list of blocks, and whose events have names."""

    def blocks(self) -> list[Block]:
        found: list[Block] = []
        for part in self.reply.parts:
            same_kind = found and type(part) is type(found[-1].parts[0]) and not isinstance(part, ToolCall)
            if same_kind or (found and isinstance(part, Raw | Hold | Cut)):
                found[-1].parts.append(part)
            else:
                found.append(Block([part]))
        return found

    def framed(self, data: Json | str) -> str:
        return ("" if isinstance(data, str) else f"event: {data['type']}\n") + super().framed(data)

    def is_fatal(self, data: Json) -> bool:
        return data["type"] in ("error", "response.failed")


def fragments(call: ToolCall) -> tuple[str, str]:
    """Real providers send a call's arguments bit by bit."""
    half = len(call.arguments) // 2
    return call.arguments[:half], call.arguments[half:]


def in_pieces(content_type: str, pieces: Iterable[str | Hold | Cut], pace: float = 0) -> ASGIApp:
    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        headers = [(b"content-type", content_type.encode())]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        for piece in pieces:
            if isinstance(piece, Cut):
                # Bytes that arrive together with the end of the connection may never be read.
                await asyncio.sleep(0.05)
                raise Hangup
            if isinstance(piece, Hold):
                if not await _hold(piece, receive):
                    return
            else:
                await send({"type": "http.response.body", "body": piece.encode(), "more_body": True})
                await asyncio.sleep(pace)
        await send({"type": "http.response.body"})

    return respond


async def _hold(hold: Hold, receive: Receive) -> bool:
    """Wait for the release. False if the client hung up first."""
    hold.reached.set()
    hung_up = asyncio.ensure_future(receive())
    while not hold.released.is_set():
        await asyncio.wait([hung_up], timeout=0.005)
        if hung_up.done():
            hold.dropped.set()
            return False
    hung_up.cancel()
    return True
