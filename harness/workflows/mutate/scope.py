"""Limiting the faults to some paths, or to the lines that a checkout has changed."""

import difflib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from harness.errors import HarnessError
from harness.steps import run_tool
from harness.workflows.mutate.faults import FOLDERS

_PACKAGE = "backend/open_webui"


def under(files: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The files at or below these paths, each given from the package or from anywhere above it."""
    chosen = set()
    for path in paths:
        inside = f"/{path.strip()}/".rpartition("/open_webui/")[2].strip("/")
        if not (found := {file for file in files if PurePosixPath(file).is_relative_to(inside)}):
            folders = ", ".join(f"{folder}/" for folder in FOLDERS)
            raise HarnessError(f"--path {path} names no file in the target's {folders}. Try routers/notes.py.")
        chosen |= found
    return sorted(chosen or files)


def changed_lines(checkout: Path | None, package: Path, files: Sequence[str], ref: str) -> dict[str, set[int]]:
    """The lines of these files that are new since the checkout parted from `ref`, committed or not."""
    if not checkout or not (checkout / ".git").exists():
        raise HarnessError("--since needs a target with a history. Set OWUI_TEST_TARGET to the folder of a git clone.")

    # Only commands that read: `git diff` would refresh the checkout's index.
    def git(*words: str) -> str:
        failure = f"Cannot compare {checkout} with {ref!r}. Name a branch, tag or commit that it has."
        return run_tool(["git", "-C", checkout, *words], failure=failure)

    base = git("merge-base", "--end-of-options", ref.strip(), "HEAD").strip()
    old_files = set(git("ls-tree", "-rz", "--name-only", base, _PACKAGE).split("\0"))
    changed = {}
    for file in files:
        old = git("cat-file", "blob", f"{base}:{_PACKAGE}/{file}") if f"{_PACKAGE}/{file}" in old_files else ""
        new = (package / file).read_text(encoding="utf-8")
        if old != new:
            steps = difflib.SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False).get_opcodes()
            changed[file] = {
                line + 1 for step, _, _, start, end in steps if step != "equal" for line in range(start, end)
            }
    return changed
