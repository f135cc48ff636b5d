"""A scripted reply in Anthropic's Messages protocol."""

import json
import uuid
from collections.abc import Iterator

from starlette.responses import JSONResponse, Response

from harness.fakes.models.script import Reasoning, ToolCall
from harness.fakes.models.wire import Block, BlockWire, Event, Json

_ERRORS = {400: "invalid_request_error", 404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error"}
# For each type of block: the field that a stream fills, the type of its deltas, and their field.
_SHAPES = {
    "text": ("text", "text_delta", "text"),
    "thinking": ("thinking", "thinking_delta", "thinking"),
    "tool_use": ("input", "input_json_delta", "partial_json"),
}


class Message(BlockWire):
    @classmethod
    def objection(cls, request: Json) -> str | None:
        return None if "max_tokens" in request else "max_tokens: Field required"

    @classmethod
    def error(cls, status: int, message: str, headers: dict[str, str] | None = None) -> Response:
        error = {"type": _ERRORS.get(status, "api_error"), "message": message}
        return JSONResponse({"type": "error", "error": error}, status, headers)

    def whole(self) -> Json:
        ended = "max_tokens" if self.reply.finish_reason == "length" else "end_turn"
        return {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": [_content(block) for block in self.blocks()],
            "stop_reason": "tool_use" if self.calls else ended,
            "usage": {"input_tokens": self.read, "output_tokens": self.written},
        }

    def stream(self) -> Iterator[Event]:
        message = self.whole()
        yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
        for index, (block, content) in enumerate(zip(self.blocks(), message["content"], strict=True)):
            field, kind, carrier = _SHAPES[content["type"]]
            empty = content | {field: type(content[field])()}
            yield {"type": "content_block_start", "index": index, "content_block": empty}
            for piece in block.pieces():
                delta = {"type": "content_block_delta", "index": index, "delta": {"type": kind, carrier: piece}}
                yield delta if isinstance(piece, str) else piece
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
        yield {"type": "message_stop"}


def _content(block: Block) -> Json:
    match block.parts[0]:
        case ToolCall(name, arguments, call_id):
            return {"type": "tool_use", "id": call_id, "name": name, "input": json.loads(arguments)}
        case Reasoning():
            return {"type": "thinking", "thinking": block.text, "signature": "scripted"}
    return {"type": "text", "text": block.text}
