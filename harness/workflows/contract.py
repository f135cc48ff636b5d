"""Hold a target's API against the snapshot of its release."""

import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from harness.errors import SetupError
from harness.instance.environment import UNMEASURED
from harness.instance.http import ok
from harness.instance.instance import Instance
from harness.instance.run import start_run
from harness.project import SUITES
from harness.settings import Settings
from harness.target.model import Target
from harness.workflows.api_changes import Change, changes
from harness.workflows.api_snapshot import Snapshot
from harness.workflows.standalone import echoing_site

SNAPSHOTS = SUITES / "integration" / "api" / "contracts"
REPORTS = Path("reports/contract")


@dataclass(frozen=True)
class Verdict:
    holds: bool
    report: str


def judge(target: Target, openapi: dict[str, Any], folder: Path = SNAPSHOTS) -> Verdict:
    path = _nearest(target, folder)
    stored, current = Snapshot.read(path), Snapshot.of(openapi)
    if stored == current:
        return Verdict(True, f"The API is that of {path.stem}: {len(current.operations)} operations.")
    breaking, harmless = differences(stored, current).values()
    lines = [f"Against {path.stem}: {len(breaking)} breaking, {len(harmless)} harmless."]
    for title, section in ("Breaking changes:", breaking), ("Additions and other harmless changes:", harmless):
        lines += [title, *(f"  {line}" for line in section)] if section else []
    if not breaking + harmless:
        lines.append("Only the names or the layout of schemas differ.")
    if is_origin := target.code.is_release and Version(target.version) == Version(path.stem):
        lines.append("The snapshot is of this very release, so nothing may differ. See `invoke contract --write`.")
    return Verdict(not breaking and not is_origin, "\n".join(lines))


def differences(old: Snapshot, new: Snapshot) -> dict[str, list[str]]:
    """A line for each `breaking` change, and for each `harmless` one."""
    found = changes(old, new).items()
    return {
        kind: [line for change, names in found if change.breaking == breaks for line in _lines(change, names)]
        for kind, breaks in [("breaking", True), ("harmless", False)]
    }


def contract(settings: Settings, *, write: bool) -> bool:
    """Print the comparison, or write the snapshot. False for a finding."""
    (REPORTS / "openapi.json").unlink(missing_ok=True)
    with start_run(settings, install=True) as run:
        target = run.target
        print(f"target: {target}", flush=True)
        if write and not (target.code.is_release and Version(target.version) == Version(target.code.version)):
            raise SetupError(
                "Snapshots are written only from releases, under their own number. "
                "Name one in OWUI_TEST_TARGET, and unset OWUI_TEST_VERSION."
            )
        with echoing_site(run) as site, closing(Instance(site, UNMEASURED, fresh=True)) as instance:
            openapi = ok(instance.anonymous().get("/openapi.json"))
    REPORTS.mkdir(parents=True, exist_ok=True)
    (REPORTS / "openapi.json").write_text(json.dumps(openapi, indent=2) + "\n")
    if write:
        path = SNAPSHOTS / f"{target.version}.json"
        path.write_text(Snapshot.of(openapi).text(), encoding="utf-8")
        print(f"Wrote {path}")
        return True
    verdict = judge(target, openapi)
    print(verdict.report)
    return verdict.holds


def _nearest(target: Target, folder: Path) -> Path:
    try:
        paths = sorted(folder.glob("*.json"), key=lambda path: Version(path.stem))
    except InvalidVersion as error:
        raise SetupError(f"Each snapshot in {folder} has to be named after its release. {error}") from None
    if older := [path for path in paths if target.has(path.stem)]:
        return older[-1]
    raise SetupError(f"{folder} has no snapshot of {target.version} or before. Run `invoke contract --write`.")


def _lines(change: Change, operations: list[str]) -> list[str]:
    # A field of a shared schema touches dozens of operations, and is one change.
    if change.in_schema and operations[1:]:
        return [f"{operations[0]} and {len(operations) - 1} more: {change.what}"]
    return [f"{name}: {change.what}" for name in operations]
