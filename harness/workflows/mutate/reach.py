"""Which tests reach which line: measured in one run of the suite, and kept in the cache."""

import gzip
import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.errors import HarnessError
from harness.plugin.results import RESULTS
from harness.project import SUITES
from harness.sandbox.scratch import Scratch
from harness.settings import Settings
from harness.steps import step
from harness.target.cache import cached, digest, prune
from harness.target.model import Target
from harness.workflows import runs
from harness.workflows.mutate import copies
from harness.workflows.mutate.faults import WHOLE_FILE, Fault

SUITE = "integration"


@dataclass(frozen=True)
class Traced:
    """A test that passed without any fault."""

    id: str
    seconds: float
    # A bit for each slot.
    reached: int
    has_own_server: bool


@dataclass(frozen=True)
class Reach:
    # Stands for the target, the suite, the settings and the selection.
    key: str
    slots: dict[str, range]
    tests: list[Traced]
    failed: list[str]

    def tests_for(self, fault: Fault) -> list[Traced]:
        """Fastest first. A server costs more than most tests, so those that need one come last, module by module."""
        if not (slots := self.slots.get(fault.file)):
            wanted = -1
        elif fault.reached_at == WHOLE_FILE:
            wanted = (1 << slots.stop) - (1 << slots.start)
        else:
            wanted = 1 << slots[fault.reached_at]
        reaching = sorted((test for test in self.tests if test.reached & wanted), key=lambda test: test.seconds)
        groups: dict[str, list[Traced]] = {"": []}
        for test in reaching:
            groups.setdefault(test.id.partition("::")[0] if test.has_own_server else "", []).append(test)
        return [test for group in groups.values() for test in group]


def measure(
    settings: Settings, target: Target, selection: Sequence[str], scratch: Scratch, reports: Path, *, again: bool
) -> Reach:
    backend = target.code.backend
    key = digest(runs.results_key(settings, target, SUITES / SUITE), str(backend), *selection)

    def build(entry: Path) -> None:
        stem = reports / "reach"
        with step(f"Measuring which tests reach which line; the log is {stem}.log"), scratch.folder("copy") as folder:
            probed = copies.copy(backend, folder)
            slots = copies.add_probes(probed)
            size = max((each.stop for each in slots.values()), default=1)
            ours = [f"-p{__package__}.recording", f"--backend={probed}", f"--slots={size}", f"--record-in={entry}"]
            results = runs.run_suite(SUITE, None, [*ours, *selection], stem)
        (entry / "slots.json").write_text(json.dumps({file: [each.start, each.stop] for file, each in slots.items()}))
        (entry / "results.json").write_bytes(RESULTS.dump_json(results))
        if not _load(entry).tests:
            raise HarnessError(f"No selected test passes without a fault, so none could catch one. See {stem}.log.")

    entry = settings.cache_dir / "reach" / key
    if again:
        shutil.rmtree(entry, ignore_errors=True)
    reach = _load(cached(entry, build))
    prune(entry.parent)
    return reach


def _load(entry: Path) -> Reach:
    slots = {file: range(*ends) for file, ends in json.loads((entry / "slots.json").read_bytes()).items()}
    results = RESULTS.validate_json((entry / "results.json").read_bytes())
    notes: dict[str, tuple[str, bool]] = {}
    for file in entry.glob("*.gz"):
        notes |= json.loads(gzip.decompress(file.read_bytes()))
    passed = sorted(test for test, result in results.items() if result.outcome == "passed")
    if lost := [test for test in passed if test not in notes]:
        raise HarnessError(f"The worker that ran {lost[0]} died before it saved what it measured. Run this again.")
    tests = [Traced(test, results[test].seconds, int(notes[test][0], 16), notes[test][1]) for test in passed]
    return Reach(entry.name, slots, tests, [test for test, result in results.items() if result.outcome == "failed"])
