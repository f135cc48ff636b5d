"""Collects `*.test.ts`. vitest cannot list cases, so it runs once at collection and each item reports its case."""

import ast
import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest
from pydantic import BaseModel, TypeAdapter

from harness.errors import SetupError, tail
from harness.instance.run import Run
from harness.plugin.session import RUN
from harness.services.programs import NODE

MARKS = "@marks "
_ALLOWED = ("since", "until", "known_bug", "regression", "smoke")
_PATTERN = "*.test.ts"
_WHOLE_FILE = "the whole file"
_LONGEST_RUN = 600


class Case(BaseModel):
    # Those of its `describe` blocks, and its own.
    titles: list[str]
    # The message of a failed assertion, and that of any other reason why the case is no pass.
    wrong: str | None = None
    broken: str | None = None


_RESULTS = TypeAdapter(dict[Path, list[Case]])
_DONE = pytest.StashKey[dict[Path, list[Case]]]()


def split_marks(text: str) -> tuple[str, list[pytest.MarkDecorator]]:
    """Take `a title @marks smoke, since("0.12.0")` apart. The marks are read as literals, and never run."""
    title, found, written = text.partition(MARKS)
    try:
        nodes = ast.parse(f"[{written}]", mode="eval").body if found else ast.List([], ast.Load())
        if not isinstance(nodes, ast.List) or (found and not nodes.elts):
            raise ValueError("expected a list of markers")
        return title.strip(), [_mark(node) for node in nodes.elts]
    except (SyntaxError, TypeError, ValueError) as error:
        raise ValueError(f'Cannot read `{text}`: {error}. Write `{MARKS}smoke, since("0.12.0")`.') from None


def _mark(node: ast.expr) -> pytest.MarkDecorator:
    call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
    if (name := ast.unparse(call.func)) not in _ALLOWED:
        raise ValueError(f"{name} is none of {', '.join(_ALLOWED)}")
    named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    marker: pytest.MarkDecorator = getattr(pytest.mark, name)
    return marker.with_args(*map(ast.literal_eval, call.args), **named)


def _file_marks(path: Path) -> list[pytest.MarkDecorator]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [mark for line in lines if line.startswith(f"// {MARKS}") for mark in split_marks(line)[1]]


def _applies(path: Path, run: Run) -> bool:
    """A file with a wrong marker does not run either. Its own collection or set-up says what is wrong."""
    with suppress(TypeError, ValueError):
        bounds = (mark for mark in _file_marks(path) if mark.name in ("since", "until"))
        return all(run.target.has(*mark.args, **mark.kwargs) == (mark.name == "since") for mark in bounds)
    return False


def _run_vitest(run: Run, workspace: Path, files: list[Path]) -> dict[Path, list[Case]]:
    with run.scratch.folder("vitest") as folder:
        job = {"workspace": str(workspace.resolve()), "files": list(map(str, files)), "version": run.target.version}
        (folder / "job.json").write_text(json.dumps(job))
        shutil.copy(Path(__file__).with_name("vitest.config.mjs"), folder)
        env = {"PATH": str(NODE.path().parent), "HOME": str(folder), "TMPDIR": str(folder)}
        env |= {"LANG": "en_US.UTF-8", "TZ": "UTC", "CI": "1", "NO_COLOR": "1"}
        command: list[str | Path] = ["node", workspace / "node_modules" / "vitest" / "vitest.mjs", "run"]
        log, results = folder / "log", folder / "results.json"
        with run.scratch.spawn(command, env=env, cwd=folder, log=log) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_LONGEST_RUN)
            status = process.returncode
        found = _RESULTS.validate_json(results.read_bytes()) if status in (0, 1) and results.exists() else {}
        explained = status == 0 or any(case.wrong or case.broken for cases in found.values() for case in cases)
        ending = f"was stopped after {_LONGEST_RUN} s" if status is None else f"ended with status {status}"
        lost = f"vitest {ending}, with no verdict on this file:\n{tail(log.read_text(errors='replace'))}"
        return {file: (explained and found.get(file)) or [Case(titles=[], broken=lost)] for file in files}


def _asked_for(config: pytest.Config) -> Iterator[tuple[Path, list[str]]]:
    """Each file that the command line selects, with the titles that follow it there."""
    for argument in config.args:
        name, *titles = argument.split("::")
        path = (config.invocation_params.dir / name).resolve()
        yield from ((file, titles) for file in (path.rglob(_PATTERN) if path.is_dir() else path.parent.glob(path.name)))


def _cases_of(path: Path, config: pytest.Config) -> list[Case]:
    run, done = config.stash[RUN], config.stash.setdefault(_DONE, {})
    if not (run.target.workspace and _applies(path, run)):
        return [Case(titles=[], broken='This file was not run. Is "frontend-workspace" in the suite\'s `needs`?')]
    if path not in done:
        others = {file for file, _ in _asked_for(config) if file.match(_PATTERN) and _applies(file, run)}
        done |= _run_vitest(run, run.target.workspace, sorted({path, *others} - done.keys()))
    return done[path]


def _nodes(parent: pytest.Collector, cases: list[Case], depth: int) -> Iterator[pytest.Item | pytest.Collector]:
    by_name: dict[str, list[Case]] = {}
    for case in cases:
        # On a command line, pytest gives these characters a meaning of its own.
        name = split_marks(case.titles[depth])[0].replace("::", ": :").replace("[", "(").replace("]", ")")
        by_name.setdefault(name, []).append(case)
    for name, (first, *rest) in by_name.items():
        ends_here = any(len(case.titles) == depth + 1 for case in (first, *rest))
        if any(ends_here or case.titles[depth] != first.titles[depth] for case in rest):
            raise ValueError(f"`{name}` is the title of two things in {parent.nodeid}. Rename one.")
        node: pytest.Item | pytest.Collector
        if ends_here:
            node = VitestCase.from_parent(parent, name=name, case=first)
        else:
            node = Describe.from_parent(parent, name=name, cases=[first, *rest], depth=depth + 1)
        for mark in split_marks(first.titles[depth])[1]:
            node.add_marker(mark)
        yield node


class VitestFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        for mark in _file_marks(self.path):
            self.add_marker(mark)
        path = self.path.resolve()
        cases = _cases_of(path, self.config)
        if not cases[0].titles:  # The cases are unknown, so the reason goes to whichever were asked for by id.
            ids = {tuple(titles) for file, titles in _asked_for(self.config) if file == path and titles}
            cases = [Case(titles=list(titles), broken=cases[0].broken) for titles in sorted(ids) or [(_WHOLE_FILE,)]]
        return _nodes(self, cases, 0)


class Describe(pytest.Collector):
    def __init__(self, *, cases: list[Case], depth: int, **node: Any) -> None:
        super().__init__(**node)
        self._cases, self._depth = cases, depth

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        return _nodes(self, self._cases, self._depth)


class VitestCase(pytest.Item):
    def __init__(self, *, case: Case, **node: Any) -> None:
        super().__init__(**node)
        self._case = case

    def runtest(self) -> None:
        NODE.path()
        if self._case.broken is not None:
            raise SetupError(self._case.broken)
        if self._case.wrong is not None:
            raise AssertionError(self._case.wrong.removeprefix("AssertionError: "))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """The message holds the place in the TypeScript file. Python's frames say nothing."""
        return excinfo.getrepr(style="value")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid.partition("::")[2]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return VitestFile.from_parent(parent, path=file_path) if file_path.match(_PATTERN) else None
