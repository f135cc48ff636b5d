"""Working through the drawn faults, one to a core, with each verdict saved as it is reached."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from itertools import islice, zip_longest
from pathlib import Path
from threading import Event, Lock

from pydantic import TypeAdapter

from harness.errors import HarnessError
from harness.workflows.mutate.bench import Bench
from harness.workflows.mutate.faults import Fault, draw
from harness.workflows.mutate.reach import Reach
from harness.workflows.mutate.trial import Judge, Verdict

_VERDICTS = TypeAdapter(dict[str, Verdict])


class Campaign:
    def __init__(self, faults: Sequence[Fault], kinds: Iterable[str], seed: int, count: int, journal: Path) -> None:
        self._draws = [list(draw(faults, kind, seed)) for kind in kinds]
        self._count, self._journal = count, journal
        self._lock = Lock()
        self._taken: set[Fault] = set()
        try:
            self.verdicts = _VERDICTS.validate_json(journal.read_bytes()) if journal.exists() else {}
        except ValueError:
            raise HarnessError(f"{journal} is damaged. Remove it, to judge every fault again.") from None

    def chosen(self) -> list[Fault]:
        """The kinds take turns. A fault that stops the boot gives its place to the next of its kind."""
        unbootable = {name for name, verdict in self.verdicts.items() if verdict.outcome == "does not boot"}
        turns = zip_longest(*((fault for fault in drawn if fault.id not in unbootable) for drawn in self._draws))
        return list(islice((fault for turn in turns for fault in turn if fault), self._count))

    def pending(self) -> list[Fault]:
        return [fault for fault in self.chosen() if fault.id not in self.verdicts and fault not in self._taken]

    def run(self, reach: Reach, jobs: int, bench_for: Callable[[int, Event], AbstractContextManager[Bench]]) -> None:
        judge, stop = Judge(), Event()

        def work(number: int) -> None:
            with bench_for(number, stop) as bench:
                while not stop.is_set() and (fault := self._take()):
                    self._record(fault, judge.judge(bench, fault, reach.tests_for(fault)))

        with ThreadPoolExecutor(jobs) as threads:
            try:
                for ended in as_completed([threads.submit(work, n + 1) for n in range(min(jobs, len(self.pending())))]):
                    ended.result()
            finally:
                stop.set()

    def _take(self) -> Fault | None:
        with self._lock:
            if fault := next(iter(self.pending()), None):
                self._taken.add(fault)
            return fault

    def _record(self, fault: Fault, verdict: Verdict) -> None:
        with self._lock:
            self.verdicts[fault.id] = verdict
            draft = self._journal.with_suffix(".draft")
            draft.write_bytes(_VERDICTS.dump_json(self.verdicts, indent=1, exclude_defaults=True))
            draft.replace(self._journal)
            chosen = self.chosen()
            done = sum(each.id in self.verdicts for each in chosen)
            print(f"{done:4}/{len(chosen)} {verdict.outcome:14}{fault}  {verdict.test}".rstrip(), flush=True)
