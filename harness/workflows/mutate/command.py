"""Plant faults in a copy of the target's backend, one at a time, and count how many the integration suite catches."""

import argparse
import os
import random
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event

from filelock import FileLock, Timeout

from harness.errors import HarnessError
from harness.sandbox.scratch import new_scratch
from harness.settings import read_settings
from harness.target.model import Code
from harness.target.resolve import prepare
from harness.workflows import runs
from harness.workflows.arguments import by_suite, split
from harness.workflows.mutate import copies, faults, reach, report, scope
from harness.workflows.mutate.bench import Bench
from harness.workflows.mutate.campaign import Campaign
from harness.workflows.mutate.faults import Fault
from harness.workflows.mutate.operators import OPERATORS

REPORTS = Path("reports/mutate")


def _options(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("nox -s mutate --", description=__doc__, allow_abbrev=False)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="decides which faults are drawn")
    parser.add_argument("--count", type=int, default=20, help="faults in all, half of each kind; 20 by default")
    parser.add_argument("--kind", type=str.lower, choices=list(OPERATORS), help="only this kind")
    parser.add_argument("--path", action="append", default=[], help="only this file or folder; may be repeated")
    parser.add_argument("--since", metavar="REF", help="only the lines that the checkout has changed since")
    parser.add_argument("--tests", default="", help="pytest arguments that select tests; all by default")
    parser.add_argument(
        "--jobs", type=int, default=runs.most_jobs(), help="faults at a time; one for each core by default"
    )
    parser.add_argument("--fresh", action="store_true", help="measure and judge again what earlier runs did")
    options = parser.parse_args(words)
    if options.count < 1 or not 1 <= options.jobs <= 64:
        parser.error("--count has to be at least 1, and --jobs from 1 to 64")
    return options


def _faults(code: Code, kinds: Sequence[str], paths: Sequence[str], since: str | None) -> list[Fault]:
    package = code.backend / "open_webui"
    files = scope.under(faults.files_of(package), paths)
    changed = None if since is None else scope.changed_lines(code.source, package, files, since)
    found = [
        fault
        for file in (files if changed is None else changed)
        for fault in faults.faults_in(file, faults.read(package, file))
        if fault.kind in kinds and (changed is None or not changed[file].isdisjoint(fault.lines))
    ]
    if not found:
        raise HarnessError("No fault can be planted in those lines. Widen --path, --since or --kind.")
    return found


def _mutate(options: argparse.Namespace) -> int:
    if not (selected := by_suite(split(options.tests))).keys() & {reach.SUITE}:
        raise HarnessError(
            f"--tests {options.tests!r} names nothing of the {reach.SUITE} suite, which is the one used."
        )
    selection, kinds = selected[reach.SUITE], [options.kind] if options.kind else list(OPERATORS)
    target = prepare(settings := read_settings())
    possible = _faults(target.code, kinds, options.path, options.since)
    where = ", ".join(options.path or faults.FOLDERS) + (f", as changed since {options.since}" if options.since else "")
    heading = [f"target: {target}", f"faults: drawn with --seed {options.seed} from the {len(possible)} in {where}"]
    print(*heading, sep="\n", flush=True)
    with new_scratch() as scratch:
        measured = reach.measure(settings, target, selection, scratch, REPORTS, again=options.fresh)
        which = f"ONLY --tests {options.tests!r}" if options.tests else f"the {reach.SUITE} suite"
        heading.append(f"tests: {which}; {len(measured.tests)} pass without a fault, {len(measured.failed)} fail")
        print(heading[-1], flush=True)
        journal = REPORTS / f"verdicts-{measured.key}.json"
        if options.fresh:
            journal.unlink(missing_ok=True)
        campaign = Campaign(possible, kinds, options.seed, options.count, journal)
        if known := len(campaign.chosen()) - len(campaign.pending()):
            print(f"Resuming, with {known} verdicts from {journal}", flush=True)

        @contextmanager
        def bench_for(number: int, stop: Event) -> Iterator[Bench]:
            with scratch.folder("copy") as folder:
                backend = copies.copy(target.code.backend, folder)
                with closing(Bench(scratch, backend, selection, REPORTS / f"worker-{number}.log", stop)) as bench:
                    yield bench

        campaign.run(measured, options.jobs, bench_for)
    if not (judged := campaign.chosen()):
        raise HarnessError("Every fault in those lines stops the server from booting, so none was counted.")
    print()
    print(report.write(REPORTS, heading, judged, campaign.verdicts, target.code.backend / "open_webui"))
    print(f"See {REPORTS / report.SURVIVORS}")
    return int(any(campaign.verdicts[fault.id].outcome == "survived" for fault in judged))


def main(words: Sequence[str]) -> int:
    options = _options(words)
    os.environ["OWUI_TEST_COVERAGE"] = "0"  # Altered code must not get into the user's coverage report.
    try:
        with FileLock(REPORTS / ".lock", timeout=0):
            for name in report.RESULTS, report.SURVIVORS:
                (REPORTS / name).unlink(missing_ok=True)
            return _mutate(options)
    except Timeout:
        raise HarnessError(f"Another run is writing {REPORTS}. Wait for it, or start from another folder.") from None
    except KeyboardInterrupt:
        raise HarnessError(f"Interrupted. To resume, give the same options and --seed {options.seed}.") from None
