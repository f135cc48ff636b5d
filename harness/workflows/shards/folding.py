"""`invoke durations`: fold the times in reports into the files that shards are cut by."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from harness.errors import HarnessError
from harness.plugin import durations
from harness.workflows import runs
from harness.workflows.shards.reports import Case, Report, address_of, read_all

# The suites that are long enough to be cut.
SHARDED = ("integration", "e2e")
_IS_POSTGRES = {"sqlite": False, "postgres-redis": True}


def fold(places: Sequence[str], back_end: str = "") -> Iterator[str]:
    """Give a line for each file written. Nothing is written unless every report can be used."""
    if back_end and back_end not in _IS_POSTGRES:
        raise HarnessError(f"--back-end is {' or '.join(_IS_POSTGRES)}, not {back_end!r}.")
    reports, unreadable = read_all(places)
    if unreadable:
        raise HarnessError("\n".join([*unreadable, "Leave that out, or run its shard again."]))
    timed: dict[tuple[str, Path], list[Case]] = defaultdict(list)
    for report in reports:
        if (suite := _suite(report)) in SHARDED:
            path = durations.file_for(suite, postgres=_is_postgres(report, suite, back_end))
            durations.check_writable(path)
            durations.read(path)
            timed[suite, path] += report.cases
    if not timed:
        raise HarnessError(f"There is no report of {' or '.join(SHARDED)} in {', '.join(places)}. Run one through nox.")
    existing = {suite: _existing(suite) for suite in {suite for suite, _ in timed}}
    for (suite, path), cases in sorted(timed.items()):
        dropped = durations.read(path).keys() - existing[suite]
        durations.update(path, partial(folded, cases=cases, existing=existing[suite]))
        known = durations.read(path)
        yield (
            f"{path}: {len(known)} of {len(existing[suite])} tests have a time, {sum(known.values()):.0f} s in all; "
            f"{len(dropped)} that no longer exist were dropped."
        )


def folded(stored: durations.Durations, cases: Sequence[Case], existing: Collection[str]) -> durations.Durations:
    """A failure may have waited for a time-out, and a skip says nothing of a target on which the test runs."""
    by_address = {address_of(test): test for test in existing}
    ran: dict[str, list[float]] = defaultdict(list)
    skipped: durations.Durations = {}
    for case in cases:
        if test := case.test_id or by_address.get(case.address):
            if case.outcome in ("passed", "known bug"):
                ran[test].append(case.seconds)
            elif case.outcome == "not applicable":
                skipped[test] = case.seconds
    times = skipped | stored | {test: median(seconds) for test, seconds in ran.items()}
    return {test: times[test] for test in existing if test in times}


def _suite(report: Report) -> str:
    if report.manifest:
        return report.manifest.suite
    return next((case.address.partition(".")[0] for case in report.cases if not case.address.startswith("::")), "")


def _is_postgres(report: Report, suite: str, back_end: str) -> bool:
    """A report with no manifest goes by the name of its nox session."""
    if report.manifest:
        return report.manifest.database == "postgres"
    if back_end:
        return _IS_POSTGRES[back_end]
    if report.path.parent.name not in (suite, f"{suite}-postgres-redis"):
        raise HarnessError(f"{report.path} does not name its back end. Add --back-end {' or '.join(_IS_POSTGRES)}.")
    return report.path.parent.name != suite


def _existing(suite: str) -> set[str]:
    """The whole suite as it is now, whatever the reports selected."""
    os.environ.pop("PYTEST_ADDOPTS", None)  # What it deselects would be dropped.
    return set(runs.collect(suite, ["-n0", "-o", "needs="], Path("reports", "durations", suite).absolute()))
