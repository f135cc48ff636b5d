"""A scripted reply in OpenAI's Chat Completions protocol, and in the older one that completes a text."""

import time
import uuid
from collections.abc import Iterator

from harness.fakes.models.script import Raw, Reasoning, Reply, ToolCall
from harness.fakes.models.wire import Event, Json, Wire, fragments


class Completion(Wire):
    def __init__(self, reply: Reply, request: Json) -> None:
        super().__init__(reply, request)
        self._finish = reply.finish_reason or ("tool_calls" if self.calls else "stop")
        self._head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": self.model}

    def whole(self) -> Json:
        message: Json = {"role": "assistant", "content": self.text or (None if self.calls else "")}
        if self.reasoning:
            message["reasoning_content"] = self.reasoning
        if self.calls:
            message["tool_calls"] = [_call(call, call.arguments) for call in self.calls]
        choice = {"index": 0, "message": message, "finish_reason": self._finish}
        return {**self._head, "object": "chat.completion", "choices": [choice], **self._usage()}

    def stream(self) -> Iterator[Event]:
        yield self._delta({"role": "assistant", "content": ""})
        for part in self.reply.parts:
            match part:
                case str():
                    yield self._delta({"content": part})
                case Reasoning(text):
                    yield self._delta({"reasoning_content": text})
                case ToolCall():
                    index = self.calls.index(part)
                    yield self._delta({"tool_calls": [{"index": index, **_call(part, "")}]})
                    for fragment in fragments(part):
                        yield self._delta({"tool_calls": [{"index": index, "function": {"arguments": fragment}}]})
                case _:
                    yield part
        yield self._delta({}, self._finish)
        if self.reply.usage:
            yield self._delta({}) | {"choices": [], **self._usage()}
        yield Raw("[DONE]")

    def _delta(self, delta: Json, finish_reason: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return {**self._head, "object": "chat.completion.chunk", "choices": [choice]}

    def _usage(self) -> Json:
        counts = {"prompt_tokens": self.read, "completion_tokens": self.written}
        return {"usage": counts | {"total_tokens": self.read + self.written}} if self.reply.usage else {}


class TextCompletion(Completion):
    def whole(self) -> Json:
        return self._delta({"content": self.text}, self._finish) | self._usage()

    def _delta(self, delta: Json, finish_reason: str | None = None) -> Json:
        choice = {"index": 0, "text": delta.get("content", ""), "finish_reason": finish_reason}
        return {**self._head, "object": "text_completion", "choices": [choice]}


def _call(call: ToolCall, arguments: str) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}
