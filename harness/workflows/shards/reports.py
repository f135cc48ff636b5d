"""Finding and reading JUnit reports."""

import xml.etree.ElementTree as ET
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from harness.errors import HarnessError
from harness.plugin.durations import Seconds
from harness.plugin.manifest import CASE_ID, MANIFEST, Manifest
from harness.plugin.results import Outcome

MERGED = "merged by owui-tests"


class Case(BaseModel):
    # None for a module that could not be collected, a test whose worker died, and in a report with no manifest.
    test_id: str | None
    # As pytest writes an id for JUnit: `integration.chat.test_replies::test_a_reply_is_stored`.
    address: str
    outcome: Outcome
    seconds: Seconds
    message: str = ""
    evidence: str = ""


@dataclass(frozen=True)
class Report:
    """One run of pytest. A file may hold several."""

    path: Path
    manifest: Manifest | None
    cases: list[Case]
    element: ET.Element


def address_of(test_id: str) -> str:
    path, _, rest = test_id.partition("::")
    names, bracket, parameters = rest.partition("[")
    *classes, name = names.split("::")
    return f"{'.'.join([path.removesuffix('.py').replace('/', '.'), *classes])}::{name}{bracket}{parameters}"


def read_all(places: Iterable[str]) -> tuple[list[Report], list[str]]:
    """The runs in these files and folders, and what is wrong with the files that cannot be read."""
    reports: list[Report] = []
    unreadable = []
    for path, is_named in _files(places).items():
        try:
            root = ET.parse(path).getroot()
            # A folder may hold other XML, and the last merge of these same reports.
            if is_named or root.get("name") != MERGED:
                reports += [_report(path, suite) for suite in root.iter("testsuite")]
            if is_named and root.tag not in ("testsuites", "testsuite"):
                unreadable.append(f"{path} is not a JUnit report.")
        except (OSError, ET.ParseError, LookupError, ValueError) as error:
            unreadable.append(f"{path} cannot be read: {error}")
    return reports, unreadable


def _files(places: Iterable[str]) -> dict[Path, bool]:
    """Each file once, and whether it was named itself."""
    files: dict[Path, bool] = {}
    for place in places:
        path = Path(place.strip()).expanduser().resolve()
        if not (place.strip() and path.exists()):
            raise HarnessError(f"There is no {place!r}. Name JUnit reports, or folders that hold them.")
        files = dict.fromkeys(path.rglob("*.xml"), False) | files if path.is_dir() else files | {path: True}
    return dict(sorted(files.items()))


def _report(path: Path, suite: ET.Element) -> Report:
    described = _property(suite, MANIFEST)
    return Report(path, Manifest.model_validate_json(described) if described else None, list(_cases(suite)), suite)


def _property(element: ET.Element, name: str) -> str | None:
    found = element.findall(f"properties/property[@name='{name}']")
    return found[-1].get("value") if found else None


def _cases(suite: ET.Element) -> Iterator[Case]:
    for case in suite.iterfind("testcase[@name]"):  # The test that Ctrl-C interrupted has no name.
        failures = [*case.iterfind("failure"), *case.iterfind("error")]
        message = next((each.get("message", "") for each in [*failures, *case.iterfind("skipped")]), "")
        yield Case(
            test_id=_property(case, CASE_ID),
            address=f"{case.get('classname', '')}::{case.get('name')}",
            outcome="failed" if failures else _without_failure(case.find("skipped")),
            seconds=float(case.get("time", 0)),
            message=message,
            evidence="\n".join(each.text or "" for each in failures),
        )


def _without_failure(skipped: ET.Element | None) -> Outcome:
    if skipped is None:
        return "passed"
    if skipped.get("type") == "pytest.xfail":
        return "known bug"
    return "not applicable" if skipped.get("message", "").startswith("not applicable") else "not run"
