"""A scripted reply in Ollama's own protocol, which streams one JSON object on each line."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime

from starlette.responses import JSONResponse, Response

from harness.fakes.models.script import Reasoning, ToolCall
from harness.fakes.models.wire import Event, Json, Wire

NDJSON = "application/x-ndjson"
_SECOND = 10**9


def line(data: Json | str) -> str:
    return f"{data if isinstance(data, str) else json.dumps(data)}\n"


class OllamaChat(Wire):
    stream_type = NDJSON
    streams_by_default = True

    @classmethod
    def objection(cls, request: Json) -> str | None:
        for message in request.get("messages", []):
            if not isinstance(message.get("content", ""), str):
                return "json: cannot unmarshal a message's content into a string"
            if not all(isinstance(call["function"]["arguments"], dict) for call in message.get("tool_calls", [])):
                return "json: cannot unmarshal a tool call's arguments into an object"
            if any(image.startswith("data:") for image in message.get("images", [])):
                return "illegal base64 data at input byte 4"
        return None

    @classmethod
    def error(cls, status: int, message: str, headers: dict[str, str] | None = None) -> Response:
        return JSONResponse({"error": message}, status, headers)

    def framed(self, data: Json | str) -> str:
        return line(data)

    def is_fatal(self, data: Json) -> bool:
        return "error" in data

    def whole(self) -> Json:
        calls = {"tool_calls": [self._call(call) for call in self.calls]} if self.calls else {}
        return self._chunk(self.text, **({"thinking": self.reasoning} if self.reasoning else {}), **calls) | self._end()

    def stream(self) -> Iterator[Event]:
        for part in self.reply.parts:
            match part:
                case str():
                    yield self._chunk(part)
                case Reasoning(text):
                    yield self._chunk("", thinking=text)
                case ToolCall():
                    yield self._chunk("", tool_calls=[self._call(part)])
                case _:
                    yield part
        yield self._chunk("") | self._end()

    def _said(self, text: str, **fields: object) -> Json:
        return {"message": {"role": "assistant", "content": text, **fields}}

    def _chunk(self, text: str, **fields: object) -> Json:
        head = {"model": self.model, "created_at": datetime.now(UTC).isoformat(), "done": False}
        return head | self._said(text, **fields)

    def _call(self, call: ToolCall) -> Json:
        function = {"index": self.calls.index(call), "name": call.name, "arguments": json.loads(call.arguments)}
        return {"id": call.id, "function": function}

    def _end(self) -> Json:
        """Reading takes one second and writing two, so that rates are easy to expect."""
        return {
            "done": True,
            "done_reason": self.reply.finish_reason or "stop",
            "prompt_eval_count": self.read,
            "prompt_eval_duration": _SECOND,
            "eval_count": self.written,
            "eval_duration": 2 * _SECOND,
            "total_duration": 3 * _SECOND,
        }


class OllamaGeneration(OllamaChat):
    def _said(self, text: str, **fields: object) -> Json:
        return {"response": text, **fields}
