"""A comparison as a terminal summary, JSON, Markdown and one HTML page. What a test or a server said stays text."""

import json
import re
from collections import Counter
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from harness.workflows.compare.sorting import KINDS, Comparison

FILES = ("result.json", "summary.md", "index.html")


def _line(text: str) -> str:
    """The first line, short, and without anything that a terminal would obey."""
    return "".join(filter(str.isprintable, text.strip().partition("\n")[0][:240]))


def _code(text: str) -> str:
    """A Markdown code span, whose fence is longer than any run of backticks inside it."""
    line = _line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if line else ""


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"line": _line, "code": _code, "label": lambda kind: kind.replace("_", " ")}


def write(comparison: Comparison, folder: Path) -> str:
    """Write the files, and give the summary for the terminal."""
    areas: dict[str, Counter[str]] = {}
    for row in comparison.rows:
        areas.setdefault(row.area, Counter())[row.kind] += 1
    worst_first = sorted(areas.items(), key=lambda area: [-area[1][kind] for kind in KINDS])
    status, verdict = comparison.verdict

    def rendered(name: str) -> str:
        values = {"kinds": KINDS, "areas": worst_first, "status": status, "verdict": verdict, "folder": folder}
        return _TEMPLATES.get_template(name).render(it=comparison, **values)

    result = {
        "old": comparison.old,
        "new": comparison.new,
        "status": status,
        "verdict": verdict,
        **{kind: [row.test for row in comparison.of(kind)] for kind in KINDS},
        "no_longer_needed": [entry.test for entry in comparison.unneeded],
        "contract": comparison.contract,
        "defaults": comparison.defaults,
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in zip(FILES, [json.dumps(result, indent=2) + "\n", *map(rendered, FILES[1:])], strict=True):
        (folder / name).write_text(text, encoding="utf-8", errors="replace")
    return rendered("terminal.txt")
