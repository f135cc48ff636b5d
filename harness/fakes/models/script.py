"""A scripted reply, whatever protocol will carry it. Tests build these with `harness.reply`."""

import threading
from dataclasses import dataclass, field
from typing import Any

from harness.wait import wait_for


class Hold:
    """A point at which a reply pauses until the test releases it."""

    def __init__(self) -> None:
        self.reached = threading.Event()
        self.released = threading.Event()
        self.dropped = threading.Event()

    def release(self) -> None:
        self.released.set()

    def wait_until_reached(self) -> None:
        wait_for(self.reached.is_set, what="the provider to reach the hold")

    def wait_until_dropped(self) -> None:
        wait_for(self.dropped.is_set, what="the server to hang up on the held reply")


@dataclass(frozen=True)
class Cut:
    """The connection breaks here."""


@dataclass(frozen=True)
class Reasoning:
    text: str


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    id: str


@dataclass(frozen=True)
class Raw:
    """One event of a stream, sent exactly as given."""

    data: dict[str, Any] | str


Part = str | Reasoning | ToolCall | Raw | Hold | Cut


@dataclass(frozen=True, eq=False)
class Reply:
    parts: tuple[Part, ...] = ()
    usage: tuple[int, int] | None = None
    finish_reason: str | None = None
    # An HTTP error in place of a completion.
    status: int = 200
    error: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    # The request that this reply is for.
    when: str | None = None
    model: str | None = None
    task: str | None = None

    def fits(self, prompt: str, model: str, task: str | None) -> bool:
        return (self.when or "") in prompt and self.model in (None, model) and self.task == task

    def __str__(self) -> str:
        ties = {"when": self.when, "model": self.model, "task": self.task}
        tied = "".join(f", {name}={value!r}" for name, value in ties.items() if value)
        return f"{self.error or self.parts!r:.200}{tied}"
