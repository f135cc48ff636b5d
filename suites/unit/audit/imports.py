"""The import statements of the backend, read from its source."""

import ast
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Import:
    file: Path
    line: int
    module: str
    name: str | None
    # In a `try` that names ImportError: its author expects that it may be missing.
    optional: bool

    @property
    def top(self):
        return self.module.partition(".")[0]

    @property
    def dotted(self):
        return f"{self.module}.{self.name}" if self.name else self.module

    @property
    def place(self):
        return str(self.file).rpartition("/open_webui/")[2]

    def __str__(self):
        return f"{self.dotted} ({self.place}:{self.line})"


def imports_of(file):
    return list(_walk(file, ast.parse(file.read_bytes(), file), optional=False))


def _walk(file, node, optional):
    if isinstance(node, ast.Import):
        yield from (Import(file, node.lineno, alias.name, None, optional) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield from (Import(file, node.lineno, node.module, alias.name, optional) for alias in node.names)
    elif isinstance(node, ast.If) and _is_type_checking(node.test):
        node = ast.Module(node.orelse, [])
    # A function's body runs later, outside any `try` around its definition.
    optional = optional and not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _walk(file, child, optional or (_expects_missing(node) and child in node.body))


def _expects_missing(node):
    caught = [ast.unparse(handler.type) for handler in getattr(node, "handlers", []) if handler.type]
    return any("ImportError" in names or "ModuleNotFoundError" in names for names in caught)


def _is_type_checking(test):
    return getattr(test, "id", getattr(test, "attr", None)) == "TYPE_CHECKING"
