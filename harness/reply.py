"""What the scripted provider should answer: `upstream.queue(reply.text("Hello"))`.

Every reply takes `when=` (text in the user's last message) and `model=`, which tie it to a request.
"""

import json
import uuid
from typing import Any, TypedDict, Unpack

from harness.fakes.models.script import Cut, Hold, Part, Raw, Reasoning, Reply, ToolCall
from harness.fakes.models.tasks import TASKS

__all__ = ["CUT", "Hold", "call", "error", "raw", "reasoning", "task", "text", "tool_call"]

CUT = Cut()


class Tie(TypedDict, total=False):
    when: str
    model: str


def text(
    *parts: Part, usage: tuple[int, int] | None = None, finish_reason: str | None = None, **tie: Unpack[Tie]
) -> Reply:
    """One chunk for each part: a string, `reasoning(...)`, `call(...)`, `raw(...)`, a `Hold()` or `CUT`.

    `usage` is (prompt tokens, completion tokens).
    """
    return Reply(parts, usage, finish_reason, **tie)


def tool_call(name: str, arguments: dict[str, Any] | str | None = None, **tie: Unpack[Tie]) -> Reply:
    """A reply that only calls one tool. Queue the answer that follows the tool's result after it."""
    return text(call(name, arguments), **tie)


def error(
    status: int = 500,
    message: str = "The provider failed",
    *,
    headers: dict[str, str] | None = None,
    **tie: Unpack[Tie],
) -> Reply:
    return Reply(status=status, error=message, headers=headers or {}, **tie)


def task(name: str, value: Any, **tie: Unpack[Tie]) -> Reply:
    """The answer to one of Open WebUI's own requests: `task("title", "Lunch")`, `task("tags", ["Food"])`."""
    if name not in TASKS:
        raise ValueError(f"There is no task {name!r}. Choose from {', '.join(TASKS)}.")
    return Reply((json.dumps({name: value}),), task=name, **tie)


def reasoning(thought: str) -> Part:
    return Reasoning(thought)


def call(name: str, arguments: dict[str, Any] | str | None = None, *, id: str | None = None) -> Part:
    """A tool call. Arguments that are a string are sent as they are, valid JSON or not."""
    sent = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    return ToolCall(name, sent, id or f"call_{uuid.uuid4().hex[:12]}")


def raw(data: dict[str, Any] | str) -> Part:
    """One `data:` event of a stream, exactly as given."""
    return Raw(data)


def delta(**fields: Any) -> Part:
    """A stream event whose delta has exactly these fields."""
    return raw({"choices": [{"index": 0, "delta": fields}]})
