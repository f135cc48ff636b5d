"""A scripted reply in OpenAI's Responses protocol."""

import time
import uuid
from collections.abc import Iterator

from harness.fakes.models.script import Reasoning, Reply, ToolCall
from harness.fakes.models.wire import Block, BlockWire, Event, Json

_CHAT_ONLY = ("messages", "max_tokens", "max_completion_tokens", "stop", "logit_bias", "frequency_penalty")


class ModelResponse(BlockWire):
    def __init__(self, reply: Reply, request: Json) -> None:
        super().__init__(reply, request)
        self._id = uuid.uuid4().hex

    @classmethod
    def objection(cls, request: Json) -> str | None:
        unknown = [name for name in _CHAT_ONLY if name in request]
        unknown += [f"tools[{i}].function" for i, tool in enumerate(request.get("tools") or []) if "function" in tool]
        if isinstance(choice := request.get("tool_choice"), dict) and "function" in choice:
            unknown.append("tool_choice.function")
        return f"Unknown parameter: '{unknown[0]}'." if unknown else None

    def whole(self) -> Json:
        usage = {
            "input_tokens": self.read,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": self.written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": self.read + self.written,
        }
        return {
            "id": f"resp_{self._id}",
            "object": "response",
            "created_at": int(time.time()),
            "model": self.model,
            "status": "completed",
            "output": [self._item(index, block) for index, block in enumerate(self.blocks())],
            "usage": usage,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
        }

    def stream(self) -> Iterator[Event]:
        for number, event in enumerate(self._events()):
            if isinstance(event, dict):
                event |= {"type": f"response.{event['type']}", "sequence_number": number}
            yield event

    def _events(self) -> Iterator[Event]:
        response = self.whole()
        yield {"type": "created", "response": response | {"status": "in_progress", "output": [], "usage": None}}
        for index, (block, item) in enumerate(zip(self.blocks(), response["output"], strict=True)):
            field, filling, part_event, extra = _SHAPES[item["type"]]
            at: Json = {"output_index": index, "item_id": item["id"], **extra}
            empty = item | {field: type(item[field])(), "status": "in_progress"}
            yield {"type": "output_item.added", "output_index": index, "item": empty}
            if part_event:
                yield {"type": f"{part_event}.added", **at, "part": item[field][0] | {"text": ""}}
            for piece in block.pieces():
                yield {"type": f"{filling}.delta", **at, "delta": piece} if isinstance(piece, str) else piece
            if part_event:
                yield {"type": f"{filling}.done", **at, "text": block.text}
                yield {"type": f"{part_event}.done", **at, "part": item[field][0]}
            else:
                yield {"type": f"{filling}.done", **at, "name": item["name"], "arguments": block.text}
            yield {"type": "output_item.done", "output_index": index, "item": item}
        yield {"type": "completed", "response": response}

    def _item(self, index: int, block: Block) -> Json:
        item: Json = {"id": f"item_{self._id}_{index}", "status": "completed"}
        match block.parts[0]:
            case ToolCall(name, arguments, call_id):
                return item | {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}
            case Reasoning():
                summary = [{"type": "summary_text", "text": block.text}]
                return item | {"type": "reasoning", "summary": summary, "encrypted_content": f"sealed:{block.text}"}
        content = [{"type": "output_text", "text": block.text, "annotations": []}]
        return item | {"type": "message", "role": "assistant", "content": content}


# For each type of item: the field that a stream fills, the events that fill it, those that frame a part of it,
# and what else each of these events carries.
_SHAPES: dict[str, tuple[str, str, str | None, Json]] = {
    "message": ("content", "output_text", "content_part", {"content_index": 0, "logprobs": []}),
    "reasoning": ("summary", "reasoning_summary_text", "reasoning_summary_part", {"summary_index": 0}),
    "function_call": ("arguments", "function_call_arguments", None, {}),
}
