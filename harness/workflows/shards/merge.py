"""`invoke merge-reports`: one summary and one junit.xml for the reports of many machines."""

import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from harness.errors import HarnessError
from harness.workflows.shards.reports import MERGED, Report, read_all
from harness.workflows.shards.verdict import Merged, judge

_OUTCOMES = ("failed", "passed", "known bug", "not applicable", "not run")


def _line(text: str) -> str:
    """One short line. A blank one would end the HTML around it, and let the rest be read as Markdown."""
    return "".join(filter(str.isprintable, " ".join(text[:300].split())))


def _ends(text: str) -> str:
    """A failure starts with its assertion, and ends with the command that runs it again."""
    return text if len(text) <= 4000 else f"{text[:3000]}\n[...]\n{text[-1000:]}"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(["md"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"line": _line, "ends": _ends}


def names(text: str) -> list[str]:
    """A list as people type it, with commas or spaces."""
    return text.lower().replace(",", " ").split()


def merge(
    places: Sequence[str], folder: Path, *, expected: Collection[str], report_only: Collection[str], is_partial: bool
) -> int:
    """Print the summary, write `summary.md` and `junit.xml`, and give the exit status."""
    page, junit = folder / "summary.md", folder / "junit.xml"
    if junit.is_file() and MERGED.encode() not in junit.read_bytes()[:200]:
        raise HarnessError(f"{junit} is the report of a run, and would be lost. Name another folder with --output.")
    try:
        reports, unreadable = read_all(places)
    finally:  # A merge that cannot be made must not leave the last one's verdict.
        page.unlink(missing_ok=True)
        junit.unlink(missing_ok=True)
    merged = judge(reports, unreadable, expected=expected, report_only=report_only, is_partial=is_partial)
    status, verdict = merged.verdict
    values = {
        "it": merged,
        "verdict": verdict,
        "outcomes": _OUTCOMES,
        "problems": _problems(merged),
        "failures": [
            (session, case)
            for session in sorted(merged.sessions, key=lambda session: not session.gates)
            for case in session.of("failed")
        ],
        "gaps": Counter(case.message for session in merged.sessions for case in session.of("not run")).most_common(20),
    }
    folder.mkdir(parents=True, exist_ok=True)
    page.write_text(_TEMPLATES.get_template("summary.md").render(values), encoding="utf-8")
    _junit(reports, _problems(merged)).write(junit, encoding="utf-8", xml_declaration=True)
    print(_TEMPLATES.get_template("terminal.txt").render(values, folder=folder))
    return status


def _problems(merged: Merged) -> list[str]:
    return merged.problems + [f"{each.name}: {problem}" for each in merged.sessions for problem in each.problems]


def _junit(reports: Sequence[Report], problems: Sequence[str]) -> ET.ElementTree:
    """Each problem is a failed case, so that a reader of this file alone does not take it for a pass."""
    root = ET.Element("testsuites", name=MERGED)
    for report in reports:
        if report.manifest:
            report.element.set("name", report.manifest.session)
        root.append(report.element)
    if problems:
        count = str(len(problems))
        suite = ET.SubElement(root, "testsuite", name="shards", tests=count, failures=count, errors="0", skipped="0")
        for problem in map(_line, problems):
            ET.SubElement(
                ET.SubElement(suite, "testcase", classname="shards", name=problem), "failure", message=problem
            )
    return ET.ElementTree(root)
