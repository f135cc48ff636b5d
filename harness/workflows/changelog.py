"""The fixes that Open WebUI's changelog lists, and how many of them are pinned."""

import re
from collections.abc import Set
from pathlib import Path

from packaging.version import Version

from harness.target.model import OLDEST


def numbered_fixes(changelog: str) -> dict[str, list[set[int]]]:
    """For each release, the issue and pull request numbers of each entry under "Fixed" that has any."""
    fixes: dict[str, list[set[int]]] = {}
    release, section = "", ""
    for line in changelog.splitlines():
        if heading := re.match(r"## \[(\d[\d.]*)\]", line):
            release, section = heading[1], ""
        elif line.startswith("### "):
            section = line[4:].strip()
        elif release and section == "Fixed" and (numbers := re.findall(r"\[#(\d+)\]", line)):
            fixes.setdefault(release, []).append(set(map(int, numbers)))
    return fixes


def table(source: Path, pinned: Set[int], proven: Set[int]) -> str:
    """In Markdown. An entry counts once, however many of its numbers are pinned."""
    rows = {
        release: [len(entries), *(sum(bool(entry & ours) for entry in entries) for ours in (pinned, proven))]
        for release, entries in numbered_fixes((source / "CHANGELOG.md").read_text(encoding="utf-8")).items()
        if Version(release) > OLDEST
    }
    rows["All"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    lines = [f"| {release} | {' | '.join(map(str, counts))} |" for release, counts in rows.items()]
    return "\n".join(["| Release | Numbered fixes | Pinned | Proven |", "|---|---|---|---|", *lines, ""])
