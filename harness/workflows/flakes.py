"""Repeat tests in shuffled order under CPU load, and name those whose result varies."""

import argparse
import json
import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from harness.errors import HarnessError
from harness.plugin.results import Result
from harness.sandbox.scratch import new_scratch
from harness.workflows import runs
from harness.workflows.arguments import by_suite

REPORTS = Path("reports/flakes")
_VERDICTS = {"passed", "failed", "known bug"}


@contextmanager
def _load(processes: int) -> Iterator[None]:
    with new_scratch() as scratch, ExitStack() as busy:
        for _ in range(processes):
            spinning = [sys.executable, "-Ic", "while True: pass"]
            busy.enter_context(scratch.spawn(spinning, env={}, cwd=scratch.root, log=scratch.root / "load.log"))
        yield


def sort(rounds: Mapping[int, Mapping[str, Result]]) -> dict[str, dict[str, dict[int, str]]]:
    """From the results by seed, the tests that vary and those that always fail, each with its outcomes by seed."""
    outcomes = {
        test: {seed: found[test].outcome if test in found else "missing" for seed, found in rounds.items()}
        for test in sorted({test for found in rounds.values() for test in found})
    }
    if not any(_VERDICTS.intersection(each.values()) for each in outcomes.values()):
        raise HarnessError("No selected test ran on this target, so nothing is known.")
    return {
        "varying": {test: each for test, each in outcomes.items() if len(set(each.values())) > 1},
        "always_failing": {test: each for test, each in outcomes.items() if set(each.values()) == {"failed"}},
    }


def _options(words: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser("nox -s flakes --", description=__doc__, allow_abbrev=False)
    parser.epilog = "All other arguments go to pytest."
    parser.add_argument("--runs", type=int, default=5, help="how often; 5 by default")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the first run's order")
    cores = psutil.cpu_count() or 1
    parser.add_argument("--load", type=int, default=max(cores // 2, 1), help="busy processes; one for two cores")
    options, selection = parser.parse_known_args(words)
    if options.runs < 2:
        parser.error("--runs has to be at least 2, or no result can vary")
    if not 0 <= options.load <= 4 * cores:
        parser.error(f"--load has to be from 0 to {4 * cores} on this machine")
    return options, selection


def main(words: Sequence[str]) -> int:
    options, selection = _options(words)
    suites = by_suite(selection)
    (REPORTS / "results.json").unlink(missing_ok=True)
    rounds: dict[int, dict[str, Result]] = {seed: {} for seed in range(options.seed, options.seed + options.runs)}
    with _load(options.load):
        for seed, found in rounds.items():
            for suite, arguments in suites.items():
                stem = REPORTS / f"{suite}-{seed}"
                print(f"Running {suite} with --shuffle={seed}; its log is {stem}.log", flush=True)
                found |= runs.run_suite(suite, None, [*arguments, f"--shuffle={seed}"], stem)
    findings, tests = sort(rounds), len(rounds[options.seed])
    summary = {"tests": tests, "seeds": list(rounds), **findings}
    (REPORTS / "results.json").write_text(json.dumps(summary, indent=2) + "\n")
    for test, outcomes in findings["varying"].items():
        print(f"VARIES {test}\n    " + ", ".join(f"{outcome} with {seed}" for seed, outcome in outcomes.items()))
    for test in findings["always_failing"]:
        print(f"ALWAYS FAILS {test}")
    print(f"{len(findings['varying'])} of {tests} tests vary in {options.runs} runs. See {REPORTS}.")
    return 1 if any(findings.values()) else 0


if __name__ == "__main__":
    runs.exit_with(main)
