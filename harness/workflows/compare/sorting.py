"""From two sets of results to a kind for each test, and a verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from harness.plugin.results import Result
from harness.workflows.compare.accepted import Entry

Results = Mapping[str, Result]
# Worst first.
KINDS = ("newly_broken", "unstable", "not_run", "accepted", "still_broken", "fixed", "not_applicable", "passed")
_BROKEN = ("failed", "known bug")
_VERDICTS = ("passed", *_BROKEN)
_ABSENT = Result(outcome="not applicable", message="this target has no such test")


@dataclass
class Row:
    test: str
    old: Result
    new: Result
    kind: str
    note: str

    @property
    def area(self) -> str:
        return self.test.partition("::")[0].split("/")[1]

    @property
    def evidence(self) -> str:
        return self.new.evidence or self.old.evidence


@dataclass
class Comparison:
    old: str
    new: str
    rows: list[Row]
    unneeded: list[Entry] = field(default_factory=list)
    contract: dict[str, list[str]] = field(default_factory=dict)
    defaults: list[str] = field(default_factory=list)

    def of(self, kind: str) -> list[Row]:
        return [row for row in self.rows if row.kind == kind]

    @property
    def verdict(self) -> tuple[int, str]:
        """The exit status, and its sentence."""
        if broken := self.of("newly_broken"):
            return 1, f"Not safe: {len(broken)} newly broken"
        if lost := [row for row in self.of("not_run") if row.old.outcome == "passed"]:
            return 2, f"Could not tell: {len(lost)} that passed before did not run"
        working = {_suite(row) for row in self.rows if row.new.outcome == "passed" or row.kind == "accepted"}
        if dead := sorted({_suite(row) for row in self.rows if row.new.outcome == "failed"} - working):
            return 2, f"Could not tell: no test of {' or '.join(dead)} passes on the new target"
        if not working:
            return 2, "Could not tell: no test passes on the new target"
        unstable = f", and {len(self.of('unstable'))} unstable" if self.of("unstable") else ""
        return 0, f"No regression found: {len(self.of('fixed'))} fixed{unstable}"


def _suite(row: Row) -> str:
    return row.test.partition("/")[0]


def kind_of(old: Result, new: Result) -> str:
    """A failure is new unless the old target had it too, or it is a known bug of a new feature."""
    if new.outcome == "passed":
        return "fixed" if old.outcome in _BROKEN else "passed"
    if new.outcome not in _BROKEN:
        return "not_applicable" if new.outcome == "not applicable" else "not_run"
    if old.outcome == "known bug" and new.outcome == "failed":  # It no longer gets as far as the known bug.
        return "newly_broken"
    is_new = old.outcome == "passed" or (new.outcome == "failed" and old.outcome != "failed")
    return "newly_broken" if is_new else "still_broken"


def sort(
    old: Results, new: Results, accepted: Sequence[Entry], again: Callable[[list[str]], tuple[Results, Results]]
) -> list[Row]:
    """`again` runs these tests once more on the old target and on the new one."""
    rows = []
    for test in sorted(old.keys() | new.keys()):
        before, after = old.get(test, _ABSENT), new.get(test, _ABSENT)
        row = Row(test, before, after, kind_of(before, after), after.message or before.message)
        if row.kind == "newly_broken" and (entry := next((each for each in accepted if each.covers(test)), None)):
            row.kind, row.note = "accepted", entry.reason
        rows.append(row)
    if suspects := [row for row in rows if row.kind == "newly_broken"]:
        old, new = again([row.test for row in suspects])
        for row in suspects:
            before, after = old.get(row.test, _ABSENT), new.get(row.test, _ABSENT)
            # Only a verdict can clear a test.
            baseline = before if before.outcome in _VERDICTS else row.old
            if after.outcome in _VERDICTS and kind_of(baseline, after) != "newly_broken":
                row.kind = "unstable"
                row.note = f"Run again: {before.outcome} on the old target, {after.outcome} on the new. {row.note}"
    return rows


def unneeded(accepted: Sequence[Entry], rows: Sequence[Row], *, ran_all: bool) -> list[Entry]:
    """The entries that excuse nothing. One whose tests were not selected may still be needed."""
    kinds = {entry: {row.kind for row in rows if entry.covers(row.test)} for entry in accepted}
    return [entry for entry in accepted if not kinds[entry] & {"accepted", "not_run"} and (ran_all or kinds[entry])]
