"""Every fault that a backend can be given, and the order in which a seed draws them."""

import ast
import difflib
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.errors import HarnessError
from harness.workflows.mutate.operators import OPERATORS, is_logging
from harness.workflows.mutate.source import Edit, Source

FOLDERS = ("routers", "models", "utils", "socket", "tools")
_ONLY_LOGGING = "utils/logger.py"
# In place of a line, for code outside every function.
WHOLE_FILE = 0

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Fault:
    kind: str
    operator: str
    # From the `open_webui` package.
    file: str
    lines: range
    edit: Edit
    # The first line of the statement that runs it, or of the function in whose signature or decorator it is.
    reached_at: int
    runs_at_import: bool

    def __str__(self) -> str:
        return f"{self.file}:{self.lines.start} {self.kind}/{self.operator}"

    @property
    def id(self) -> str:
        return f"{self} {self.edit.start}-{self.edit.end}"

    def planted_in(self, text: bytes) -> bytes:
        return text[: self.edit.start] + self.edit.new + text[self.edit.end :]

    def diff(self, text: bytes) -> str:
        before, after = (each.decode().splitlines() for each in (text, self.planted_in(text)))
        path = f"backend/open_webui/{self.file}"
        return "\n".join(difflib.unified_diff(before, after, f"a/{path}", f"b/{path}", lineterm=""))


def files_of(package: Path) -> list[str]:
    found = (file.relative_to(package).as_posix() for folder in FOLDERS for file in package.glob(f"{folder}/**/*.py"))
    return sorted(file for file in found if file != _ONLY_LOGGING)


def read(package: Path, file: str) -> Source:
    try:
        return Source((package / file).read_bytes())
    except (SyntaxError, ValueError) as error:
        raise HarnessError(f"The target's {file} is not valid Python: {error}. Mend it.") from None


def faults_in(file: str, source: Source) -> list[Fault]:
    found: dict[tuple[str, int], Fault] = {}
    operators = [(kind, name, operator) for kind, named in OPERATORS.items() for name, operator in named.items()]

    def visit(node: ast.AST, reached_at: int, in_function: bool) -> None:
        # An edit inside an f-string could bring in quotes that Python 3.11 cannot nest.
        if isinstance(node, ast.JoinedStr | ast.Name | ast.Constant) or is_logging(node, source):
            return
        if isinstance(node, Function) or (isinstance(node, ast.stmt) and in_function):
            reached_at = node.lineno
        for kind, name, operator in operators:
            for site, edit in operator(node, source):
                lines = range(site.lineno, (site.end_lineno or 0) + 1)
                at = site.lineno if isinstance(site, ast.stmt) and in_function else reached_at
                # `await f()` and `f()` end together, and are one fault.
                found.setdefault((name, edit.end), Fault(kind, name, file, lines, edit, at, not in_function))
        for child in ast.iter_child_nodes(node):
            visit(child, reached_at, in_function or (isinstance(node, Function) and isinstance(child, ast.stmt)))

    visit(source.tree, WHOLE_FILE, False)
    return list(found.values())


def draw(faults: Iterable[Fault], kind: str, seed: int) -> Iterator[Fault]:
    """All faults of a kind, each time of a random operator. Drawn from one heap, most would be arguments."""
    chance = random.Random(f"{seed} {kind}")
    heaps: dict[str, list[Fault]] = {}
    for fault in faults:
        if fault.kind == kind:
            heaps.setdefault(fault.operator, []).append(fault)
    while left := [heap for heap in heaps.values() if heap]:
        heap = chance.choice(left)
        yield heap.pop(chance.randrange(len(heap)))
