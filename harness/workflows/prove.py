"""Show that each regression test fails on the release that had its bug, and passes on the one that fixed it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from packaging.version import Version

from harness.errors import HarnessError
from harness.plugin.markers import Regression
from harness.plugin.results import Result
from harness.settings import read_settings
from harness.target.archives import Archives
from harness.target.model import PINNED, UNRELEASED
from harness.workflows import changelog, runs
from harness.workflows.arguments import by_suite

REPORTS = Path("reports/prove")
# With fewer tests, a second worker costs more to start than it saves.
_TESTS_PER_WORKER = 20


@dataclass
class Proof:
    test: str
    number: int
    broken_in: str
    fixed_in: str
    proven: bool = False
    # The assertion that fails on the broken release; or, if unproven, why not.
    failure: str = ""


def _selected(selection: Sequence[str]) -> list[tuple[str, Regression]]:
    pinned = set()
    for suite, arguments in by_suite(selection).items():
        found = runs.collect(suite, arguments, REPORTS / f"{suite}-collected")
        pinned |= {(test, pin) for test, result in found.items() for pin in result.pins}
    return sorted(pinned, key=lambda each: each[0])


def _release_before(fixed_in: str, releases: list[Version]) -> str:
    earlier = [each for each in releases if fixed_in == UNRELEASED or each < Version(fixed_in)]
    if not earlier:
        raise HarnessError(f"No supported release comes before {fixed_in}, so a fix there cannot be proven.")
    return str(earlier[-1])


def judge(proof: Proof, broken: Result | None, fixed: Result | None) -> int:
    """Fill in the proof, and give its exit status."""
    if not fixed or fixed.outcome != "passed":
        proof.failure = f"on {proof.fixed_in} it does not pass: {_described(fixed)}"
        return _status(fixed)
    if not broken or not broken.asserted:
        proof.failure = f"on {proof.broken_in} it does not fail at an assertion of its own: {_described(broken)}"
        return _status(broken)
    proof.proven, proof.failure = True, broken.message
    return 0


def _status(unexpected: Result | None) -> int:
    """A test that never ran, as on a release that does not install, is no finding."""
    return 2 if not unexpected or unexpected.outcome in ("collected", "not run") else 1


def _described(result: Result | None) -> str:
    return f"{result.outcome} {result.message}".strip() if result else "no result, see the log beside proofs.json"


def _run(proofs: Sequence[Proof]) -> dict[tuple[str, str], Result]:
    """Results by release and test. Each release is installed and started once for all of its tests in a suite."""
    batches: dict[tuple[str, str], set[str]] = defaultdict(set)
    for proof in proofs:
        for release in proof.broken_in, proof.fixed_in:
            batches[release, proof.test.partition("/")[0]].add(proof.test)
    jobs = min(runs.most_jobs(), len(batches))

    def run(batch: tuple[str, str]) -> dict[tuple[str, str], Result]:
        (release, suite), tests = batch, sorted(batches[batch])
        print(f"{release}: {len(tests)} of {suite} ...", flush=True)
        workers = min(runs.most_jobs() // jobs, len(tests) // _TESTS_PER_WORKER)
        target, arguments = None if release == UNRELEASED else release, [f"-n{workers if workers > 1 else 0}", *tests]
        try:
            found = runs.run_suite(suite, target, arguments, REPORTS / f"{suite}-{release}")
        except HarnessError as error:
            found = dict.fromkeys(tests, Result(outcome="not run", message=str(error)))
        return {(release, test): result for test, result in found.items()}

    # The longest go first. In the browser, each failure waits for its time limit.
    order = sorted(batches, key=lambda batch: (batch[1] != "e2e", -len(batches[batch])))
    with ThreadPoolExecutor(jobs) as threads:
        return {key: result for found in threads.map(run, order) for key, result in found.items()}


def prove(selection: Sequence[str]) -> tuple[list[Proof], int]:
    """The proofs, and the exit status."""
    releases = Archives(read_settings()).index.releases()
    proofs = [
        Proof(test, pin.number, pin.broken_in or _release_before(pin.fixed_in, releases), pin.fixed_in)
        for test, pin in _selected(selection)
    ]
    if not proofs:
        raise HarnessError("No regression test is selected.")
    results = _run(proofs)
    statuses = {
        judge(proof, results.get((proof.broken_in, proof.test)), results.get((proof.fixed_in, proof.test)))
        for proof in proofs
    }
    return proofs, 1 if 1 in statuses else max(statuses)


def main(selection: Sequence[str]) -> int:
    REPORTS.mkdir(parents=True, exist_ok=True)
    for name in "proofs.json", "fixes.md":
        (REPORTS / name).unlink(missing_ok=True)
    proofs, status = prove(selection)
    (REPORTS / "proofs.json").write_text(json.dumps([asdict(proof) for proof in proofs], indent=2) + "\n")
    unproven = [proof for proof in proofs if not proof.proven]
    for proof in unproven:
        print(f"UNPROVEN {proof.test} (#{proof.number})\n    {proof.failure.splitlines()[0]:.200}")
    fixes = {proof.number for proof in proofs if proof.proven}
    pinned = {proof.number for proof in proofs}
    table = changelog.table(Archives(read_settings()).release_source(PINNED), pinned, fixes)
    (REPORTS / "fixes.md").write_text(table, encoding="utf-8")
    print(f"{len(proofs) - len(unproven)} of {len(proofs)} proven, for {len(fixes)} upstream fixes. See {REPORTS}.")
    return status


if __name__ == "__main__":
    runs.exit_with(main)
