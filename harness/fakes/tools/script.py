"""What the MCP server offers, and what its tools answer."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Question:
    """The tool asks the person to fill in a form, and its result is their `action` and `content`."""

    message: str
    schema: Json


class Silence:
    """The tool never answers."""


# Text, or a `CallToolResult` as it is on the wire.
Result = str | Json | Question | Silence


@dataclass(frozen=True)
class Tool:
    description: str
    schema: Json
    result: Result


@dataclass
class Script:
    tools: dict[str, Tool] = field(default_factory=dict)
    instructions: str | None = None
    page_size: int = 100


def text(*texts: str, **fields: Any) -> Json:
    """A result of text blocks, with other fields such as `isError` or `structuredContent`."""
    return {"content": [{"type": "text", "text": each} for each in texts], **fields}
