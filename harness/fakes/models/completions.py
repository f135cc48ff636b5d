"""A scripted reply as OpenAI's Chat Completions protocol carries it, streamed or whole."""

import asyncio
import json
import time
import uuid
from collections.abc import Iterator
from typing import Any

from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from harness.fakes.failures import Hangup
from harness.fakes.models.script import Cut, Hold, Raw, Reasoning, Reply, ToolCall

Json = dict[str, Any]


def error_response(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return JSONResponse({"error": {"message": message, "type": kind, "param": None, "code": None}}, status, headers)


class Completion(Response):
    def __init__(self, reply: Reply, request: Json, pace: float) -> None:
        self._reply, self._streamed, self._pace = reply, bool(request.get("stream")), pace
        self._calls = [part for part in reply.parts if isinstance(part, ToolCall)]
        self._finish = reply.finish_reason or ("tool_calls" if self._calls else "stop")
        self._head = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": request["model"],
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        kind = b"text/event-stream" if self._streamed else b"application/json"
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", kind)]})
        for piece in self._stream() if self._streamed else self._whole():
            if isinstance(piece, Cut):
                # Bytes that arrive together with the end of the connection may never be read.
                await asyncio.sleep(0.05)
                raise Hangup
            if isinstance(piece, Hold):
                if not await _hold(piece, receive):
                    return
            else:
                await send({"type": "http.response.body", "body": piece.encode(), "more_body": True})
                await asyncio.sleep(self._pace)
        await send({"type": "http.response.body"})

    def _whole(self) -> Iterator[str | Hold | Cut]:
        parts = self._reply.parts
        yield from (part for part in parts if isinstance(part, Hold | Cut))
        text = "".join(part for part in parts if isinstance(part, str))
        message: Json = {"role": "assistant", "content": text or (None if self._calls else "")}
        if reasoning := "".join(part.text for part in parts if isinstance(part, Reasoning)):
            message["reasoning_content"] = reasoning
        if self._calls:
            message["tool_calls"] = [_call(call, call.arguments) for call in self._calls]
        choice = {"index": 0, "message": message, "finish_reason": self._finish}
        yield json.dumps({**self._head, "object": "chat.completion", "choices": [choice], **self._usage()})

    def _stream(self) -> Iterator[str | Hold | Cut]:
        yield self._delta({"role": "assistant", "content": ""})
        for part in self._reply.parts:
            match part:
                case str():
                    yield self._delta({"content": part})
                case Reasoning(text):
                    yield self._delta({"reasoning_content": text})
                case ToolCall(arguments=arguments):
                    # As real providers do: the name first, then the arguments in fragments.
                    index, half = self._calls.index(part), len(arguments) // 2
                    yield self._delta({"tool_calls": [{"index": index, **_call(part, "")}]})
                    for fragment in arguments[:half], arguments[half:]:
                        yield self._delta({"tool_calls": [{"index": index, "function": {"arguments": fragment}}]})
                case Raw(data):
                    yield _event(data)
                case _:
                    yield part
        yield self._delta({}, self._finish)
        if self._reply.usage:
            yield self._chunk(choices=[], **self._usage())
        yield _event("[DONE]")

    def _delta(self, delta: Json, finish_reason: str | None = None) -> str:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    def _chunk(self, **fields: Any) -> str:
        return _event({**self._head, "object": "chat.completion.chunk", **fields})

    def _usage(self) -> Json:
        if not self._reply.usage:
            return {}
        read, written = self._reply.usage
        return {"usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}}


def _event(data: Json | str) -> str:
    return f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"


def _call(call: ToolCall, arguments: str) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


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
