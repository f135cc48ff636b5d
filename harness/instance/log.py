"""A server's log: reading it from an offset, and finding the tracebacks in it."""

import re
from pathlib import Path

_TRACEBACK = "Traceback (most recent call last):"
# A record starts with a time, with a level, or as a JSON object.
_RECORD_START = re.compile(
    r'^(?=\d{4}-\d\d-\d\d \d\d:|\{"ts"|(?:DEBUG|INFO|WARNING|ERROR|CRITICAL)\b)',
    re.MULTILINE,
)


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch()

    def size(self) -> int:
        return self.path.stat().st_size

    def since(self, offset: int) -> str:
        with self.path.open("rb") as file:
            file.seek(offset)
            return file.read().decode(errors="replace")


def tracebacks(text: str) -> list[str]:
    """The log records that hold a traceback, each whole, with its message and its chain of causes."""
    return [record.strip() for record in _RECORD_START.split(text) if _TRACEBACK in record]
