"""Whether a heap of reports is one whole run, and how that run went."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import pytest

from harness.plugin.manifest import Manifest
from harness.plugin.shards import Share, fingerprint
from harness.workflows.runs import FINISHED
from harness.workflows.shards.reports import Case, Report


@dataclass
class Session:
    name: str
    gates: bool
    shards: int = 0
    # Of each shard that belongs: its tests' seconds, summed over its workers.
    loads: dict[int, float] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def of(self, outcome: str) -> list[Case]:
        return [case for case in self.cases if case.outcome == outcome]

    @property
    def imbalance(self) -> float:
        """The slowest shard over the mean."""
        loads = self.loads.values()
        return max(loads) * len(loads) / sum(loads) if any(loads) else 1


@dataclass(frozen=True)
class Merged:
    target: str
    sessions: list[Session]
    # Those that belong to no session.
    problems: list[str]
    is_partial: bool

    @property
    def verdict(self) -> tuple[int, str]:
        gating = [session for session in self.sessions if session.gates]
        if self.problems or any(session.problems for session in gating):
            return 1, "Failed: the reports are not those of one whole run"
        if failed := sum(len(session.of("failed")) for session in gating):
            return 1, f"Failed: {failed} test{'s' * (failed > 1)}"
        idle = [session.name for session in gating if not (session.of("passed") or session.of("known bug"))]
        if idle and not self.is_partial:
            return 2, f"Could not tell: nothing was tested in {', '.join(idle)}"
        if any(session.problems or session.of("failed") for session in self.sessions):
            return 0, "Passed, but for sessions that only report"
        return 0, "No failure in this part of the run" if self.is_partial else "Passed"


def judge(
    reports: Sequence[Report],
    unreadable: Sequence[str] = (),
    *,
    expected: Collection[str] = (),
    report_only: Collection[str] = (),
    is_partial: bool = False,
) -> Merged:
    problems = [*unreadable, *(f"foreign: {each.path} does not say what ran." for each in reports if not each.manifest)]
    described = [(report, report.manifest) for report in reports if report.manifest]
    codes = Counter(manifest.code for _, manifest in described)
    usual = max((manifest for _, manifest in described), key=lambda manifest: codes[manifest.code], default=None)
    by_session: dict[str, list[tuple[Report, Manifest]]] = defaultdict(list, {name: [] for name in expected})
    for report, manifest in described:
        if usual and manifest.code != usual.code:
            problems.append(f"foreign: {report.path} tested other code than the rest: {manifest.target}.")
        elif expected and manifest.session not in expected:
            problems.append(f"foreign: {report.path} is of {manifest.session}, which was not expected.")
        else:
            by_session[manifest.session].append((report, manifest))
    if not (by_session or problems):
        problems.append("missing: there is no report. The run did not get as far as writing one.")
    sessions = [Session(name, gates=name not in report_only) for name in sorted(by_session)]
    for session in sessions:
        session.problems += _fill(session, by_session[session.name], is_partial)
    return Merged(usual.target if usual else "", sessions, problems, is_partial)


def _cut(share: Share) -> tuple[int, int, str]:
    return share.shards, share.selected, share.selection


def _fill(session: Session, parts: list[tuple[Report, Manifest]], is_partial: bool) -> Iterator[str]:
    """Take in the shards that belong, and give what is wrong."""
    cuts = Counter(_cut(manifest.share) for _, manifest in parts if manifest.share)
    session.shards, selected, selection = usual = max(cuts, key=cuts.__getitem__, default=(0, 0, ""))
    is_whole = True
    for report, manifest in parts:
        if not (share := manifest.share):
            session.cases += [case for case in report.cases if case.outcome == "failed"]
            yield f"aborted: {report.path} ended with status {manifest.status} before it had its tests."
        elif _cut(share) != usual:
            yield (
                f"foreign: {report.path} is shard {share.shard} of {share.shards} of another selection or cut "
                f"({share.selected} tests) than the rest ({selected} tests in {session.shards})."
            )
        elif share.shard in session.loads:
            yield f"repeated: shard {share.shard} of {share.shards} is there again in {report.path}."
        else:
            session.cases += _once_each(report.cases)
            session.loads[share.shard] = sum(case.seconds for case in report.cases)
            if reason := _unfinished(report, manifest.status, share):
                is_whole = False
                yield f"aborted: shard {share.shard} of {share.shards} {reason}."
    if not parts:
        yield "missing: there is no report of it."
    elif is_partial or not cuts:
        return
    elif missing := [str(shard) for shard in range(1, session.shards + 1) if shard not in session.loads]:
        yield f"missing: shard {', '.join(missing)} of {session.shards}."
    elif is_whole and fingerprint(ran := [case.test_id for case in session.cases if case.test_id]) != selection:
        yield (
            f"miscut: of {selected} tests, {selected - len(set(ran))} ran in no shard and {len(ran) - len(set(ran))} "
            "in more than one. Give every shard the same durations, algorithm and order of tests."
        )


def _once_each(cases: list[Case]) -> list[Case]:
    """pytest writes a second case for a test that fails, and then fails again in its teardown."""
    first: dict[str, Case] = {}
    for case in cases:
        key = case.test_id or case.address
        if key not in first or (case.outcome == "failed" and first[key].outcome != "failed"):
            first[key] = case
    return list(first.values())


def _unfinished(report: Report, status: int, share: Share) -> str | None:
    ran = len({case.test_id for case in report.cases if case.test_id})
    is_explained = status != pytest.ExitCode.TESTS_FAILED or any(case.outcome == "failed" for case in report.cases)
    if ran == share.tests and status in FINISHED and is_explained:
        return None
    return f"ended with status {status} after {ran} of its {share.tests} tests"
