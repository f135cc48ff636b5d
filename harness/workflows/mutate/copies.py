"""Scratch copies of the backend: a plain one to plant faults in, and one with a probe before each statement."""

import ast
import shutil
from pathlib import Path

from harness.workflows.mutate import probe
from harness.workflows.mutate.faults import Function, files_of, read

_PROBE = "owui_tests_probe"
_ROUTES = ("get", "head", "post", "put", "patch", "delete", "options", "api_route", "websocket")


def copy(backend: Path, folder: Path) -> Path:
    """Copy a backend with its bytecode and the list of its libraries, which make a start quick. Gives the copy."""
    frontend = backend / "open_webui" / "frontend"

    def large(parent: str, names: list[str]) -> list[str]:
        return [frontend.name] if Path(parent) == frontend.parent else []

    shutil.copytree(backend.parent, folder, ignore=large, dirs_exist_ok=True)
    if frontend.is_dir():
        (folder / frontend.relative_to(backend.parent)).symlink_to(frontend)
    return folder / backend.name


def write(file: Path, text: bytes) -> None:
    # Python would take the old bytecode for a text of the same length that was written in the same second.
    for compiled in file.parent.glob(f"__pycache__/{file.stem}.*.pyc"):
        compiled.unlink()
    file.write_bytes(text)


def add_probes(backend: Path) -> dict[str, range]:
    """Rewrite a copy. Gives the slots of each file that has a function: line `n` has the `n`th of them."""
    package, slots, first = backend / "open_webui", {}, 0
    shutil.copyfile(probe.__file__, package / f"{_PROBE}.py")
    for file in files_of(package):
        source = read(package, file)
        if text := with_probes(source.tree, first):
            write(package / file, text.encode())
            slots[file] = range(first, first := first + len(source.text.splitlines()) + 1)
    return slots


def with_probes(tree: ast.Module, first: int) -> str | None:
    """None for a module without a function."""
    functions = [node for node in ast.walk(tree) if isinstance(node, Function)]
    if not functions:
        return None

    def mark(line: int) -> ast.stmt:
        return ast.parse(f"__probe__.reached[{first + line}] = 1").body[0]

    for node in {node for function in functions for node in ast.walk(function)}:
        for block in (getattr(node, name, None) for name in ("body", "orelse", "finalbody")):
            if isinstance(block, list):
                block[:] = [new for old in block for new in ([old] if _is_inert(old) else [mark(old.lineno), old])]
    for function in functions:
        function.body.insert(ast.get_docstring(function) is not None, mark(function.lineno))
        for decorator in function.decorator_list:
            match decorator:
                case ast.Call(func=ast.Attribute(attr=method), keywords=keywords) if method in _ROUTES:
                    others = [f"*({ast.unparse(each.value)})" for each in keywords if each.arg == "dependencies"]
                    listed = ", ".join([f"__probe__.on_request({first + function.lineno})", *others])
                    keywords[:] = [each for each in keywords if each.arg != "dependencies"]
                    keywords.append(ast.keyword("dependencies", ast.parse(f"[{listed}]", mode="eval").body))
    top = next(place for place, each in enumerate(tree.body) if not _comes_first(each))
    tree.body[top:top] = ast.parse(f"import open_webui.{_PROBE} as __probe__").body
    return ast.unparse(tree)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_inert(statement: ast.stmt) -> bool:
    """The line of a `def` stands for a call of the function."""
    return isinstance(statement, Function) or _is_docstring(statement)


def _comes_first(statement: ast.stmt) -> bool:
    return _is_docstring(statement) or (isinstance(statement, ast.ImportFrom) and statement.module == "__future__")
