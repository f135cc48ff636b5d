"""Judging one fault."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from harness.errors import HarnessError
from harness.workflows.mutate.bench import Bench, Failure
from harness.workflows.mutate.faults import Fault
from harness.workflows.mutate.reach import Traced

# Beyond this it is the machine that is broken, and every fault would seem to survive.
_MOST_UNSOUND = 10


class Verdict(BaseModel):
    outcome: Literal["caught", "survived", "does not boot"]
    # How many tests reach the fault.
    reaching: int = 0
    # The test that caught it, and with what words.
    test: str = ""
    message: str = ""
    # Tests that failed, but not when run again alone, or also without the fault.
    discounted: list[str] = []


class Judge:
    def __init__(self) -> None:
        # Whether a test passes alone without a fault. The measured run may be days old, so it is asked again.
        self._is_sound: dict[str, bool] = {}

    def judge(self, bench: Bench, fault: Fault, tests: Sequence[Traced]) -> Verdict:
        verdict, left = Verdict(outcome="survived", reaching=len(tests)), list(tests)
        # No test is needed to stop a boot. What a boot runs inside a function, some test has reached.
        if not tests and fault.runs_at_import and not self._boots(bench, fault):
            return Verdict(outcome="does not boot")
        while left and (failure := _run(bench, fault, left)):
            if not failure.has_booted and not self._boots(bench, fault):
                return Verdict(outcome="does not boot")
            if not (test := failure.test):
                raise HarnessError(f"A worker did not start its first test. {failure.message} Run this again.")
            if self._passes_without_fault(bench, test) and _run(bench, fault, [test]):
                return verdict.model_copy(update={"outcome": "caught", "test": test.id, "message": failure.message})
            verdict.discounted.append(test.id)
            left = left[left.index(test) + 1 :]
        return verdict

    def _boots(self, bench: Bench, fault: Fault) -> bool:
        if _run(bench, fault, []):
            _expect_a_boot(bench)
            return False
        return True

    def _passes_without_fault(self, bench: Bench, test: Traced) -> bool:
        if test.id not in self._is_sound:
            if (failure := bench.run([test])) and not failure.has_booted:
                _expect_a_boot(bench)
            self._is_sound[test.id] = not failure
            if failure and list(self._is_sound.values()).count(False) > _MOST_UNSOUND:
                raise HarnessError(
                    f"More than {_MOST_UNSOUND} tests that passed when they were measured now fail without a fault. "
                    f"Mend that, and run this again with --fresh. The last was {test.id}: {failure.message}"
                )
        return self._is_sound[test.id]


def _run(bench: Bench, fault: Fault, tests: Sequence[Traced]) -> Failure | None:
    with bench.planted(fault):
        return bench.run(tests)


def _expect_a_boot(bench: Bench) -> None:
    if failure := bench.run([]):
        raise HarnessError(f"The target no longer boots, even without a fault. {failure.message}")
