"""A Python file as text and tree, and edits of it that leave the rest of the text as it is."""

import ast
import codecs
import re
from itertools import accumulate
from typing import NamedTuple

# What may stand between the end of a value and the next element: its own brackets, comments, and the comma.
_AFTER_VALUE = re.compile(rb"(?:(?:\s|#.*)*+\))*+(?:(?:\s|#.*)*+,)? *")
_AFTER_ARGUMENT = re.compile(rb"(?:(?:\s|#.*)*+,)? *")
_LINE_END = re.compile(rb"\r?\n")

Located = ast.stmt | ast.expr | ast.keyword


class Edit(NamedTuple):
    """Puts `new` in place of a range of bytes."""

    start: int
    end: int
    new: bytes = b""


class Source:
    def __init__(self, text: bytes) -> None:
        self.text = text
        self.tree = ast.parse(text)
        # The parser counts columns in bytes, and not the byte order mark.
        self._starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
        self._starts[0] = len(codecs.BOM_UTF8) if text.startswith(codecs.BOM_UTF8) else 0

    def start(self, node: Located) -> int:
        return self._starts[node.lineno - 1] + node.col_offset

    def end(self, node: Located) -> int:
        return self._starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)

    def of(self, node: Located) -> str:
        return self.text[self.start(node) : self.end(node)].decode()

    def replace(self, node: Located, new: str) -> Edit:
        return Edit(self.start(node), self.end(node), new.encode())

    def drop_argument(self, keyword: ast.keyword) -> Edit:
        return self._drop(self.start(keyword), self.end(keyword), _AFTER_ARGUMENT)

    def drop_entry(self, key: ast.expr, value: ast.expr) -> Edit | None:
        is_bare = self.text[self.end(key) : self.start(value)].lstrip().startswith(b":")
        return self._drop(self.start(key), self.end(value), _AFTER_VALUE) if is_bare else None

    def _drop(self, start: int, end: int, trailer: re.Pattern[bytes]) -> Edit:
        end = found.end() if (found := trailer.match(self.text, end)) else end
        line = self.text.rfind(b"\n", 0, start) + 1
        if self.text[line:start].isspace() and (rest := _LINE_END.match(self.text, end)):
            return Edit(line, rest.end())
        return Edit(start, end)
