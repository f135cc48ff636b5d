"""Splitting a plain pg_dump into statements, as psql would, so that none of psql's own commands is ever run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from harness.errors import HarnessError

_TOKEN = re.compile(rb"""--|/\*|;|\\|"|(?<![\w$])[eE]'|'|(?<![\w$])\$(?:[^\W\d]\w*)?\$""")
# From inside a quotation or a comment to its end. A doubled quote reads as an end and a new start.
_END = {
    b"'": re.compile(rb"[^']*+'"),
    b"e'": re.compile(rb"(?:[^'\\]++|\\.|'')*+'", re.DOTALL),
    b'"': re.compile(rb'[^"]*+"'),
    b"/*": re.compile(rb".*?\*/", re.DOTALL),
}
_COPY = re.compile(rb"COPY\s.*\sFROM\s+stdin\s*;", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    line: int
    # SQL with its semicolon, or a command of psql's with its backslash.
    text: bytes
    # The lines that follow a COPY. They can be read until the next statement is asked for.
    rows: Iterable[bytes] | None = None


def statements(lines: Iterable[bytes]) -> Iterator[Statement]:
    numbered = enumerate(lines, 1)
    parts: list[bytes] = []
    ending: re.Pattern[bytes] | None = None
    began = 0

    def take(text: bytes) -> None:
        nonlocal began
        if not parts:
            text, began = text.lstrip(), number
        parts.extend([text] if text else [])

    for number, line in numbered:
        position = 0
        while position < len(line):
            found = ending.match(line, position) if ending else _TOKEN.search(line, position)
            if not found:
                take(line[position:])
                break
            token, start, position = b"" if ending else found[0], position, found.end()
            if token in (b"--", b"\\"):
                take(line[start : found.start()] + b"\n")
                if token == b"\\":
                    yield Statement(number, line[found.start() :].rstrip())
                break
            take(line[start:position])
            if token == b";":
                text = b"".join(parts)
                parts.clear()
                rows = _rows(numbered, began) if _COPY.fullmatch(text) else None
                yield Statement(began, text, rows)
                for _ in rows or ():
                    pass
            elif token:
                ending = _END.get(token.lower()) or re.compile(rb".*?" + re.escape(token), re.DOTALL)
            else:
                ending = None
    if parts:
        raise _cut_short(began)


def _rows(numbered: Iterator[tuple[int, bytes]], began: int) -> Iterator[bytes]:
    for _, line in numbered:
        if line.rstrip(b"\r\n") == b"\\.":
            return
        yield line
    raise _cut_short(began)


def _cut_short(line: int) -> HarnessError:
    return HarnessError(f"The dump ends inside the statement that starts in line {line}. Make it again with pg_dump.")
