"""`invoke compare`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.errors import HarnessError
from harness.plugin.results import Result
from harness.workflows.api_snapshot import Snapshot
from harness.workflows.arguments import by_suite
from harness.workflows.compare import accepted, report, sorting
from harness.workflows.compare.side import Side
from harness.workflows.contract import differences

REPORTS = Path("reports/compare")


def compare(old_target: str, new_target: str, tests: Sequence[str], accepted_file: Path | None) -> int:
    """Print the summary, write the reports, and give the exit status."""
    for name in report.FILES:  # A comparison that cannot be made must not leave the last one's verdict.
        (REPORTS / name).unlink(missing_ok=True)
    selection, entries = by_suite(tests), accepted.read(accepted_file) if accepted_file else []
    old, new = Side("old", old_target, REPORTS), Side("new", new_target, REPORTS)
    if old.settings.build_dir and new.settings.build_dir:
        raise HarnessError("OPEN_WEBUI_BUILD_DIR would serve as the frontend of both targets. Unset it.")
    before, after = old.boot(), new.boot()
    results = {
        side: {
            test: result for suite, chosen in selection.items() for test, result in side.results(suite, chosen).items()
        }
        for side in (old, new)
    }

    def again(side: Side, suspects: list[str]) -> dict[str, Result]:
        known = [test for test in suspects if test in results[side]]
        repeated: dict[str, Result] = {}
        for suite, chosen in by_suite(known).items() if known else ():
            repeated |= side.run(suite, [*chosen, "-n0"], f"{suite}-again")
        return repeated

    rows = sorting.sort(
        results[old], results[new], entries, lambda suspects: (again(old, suspects), again(new, suspects))
    )
    comparison = sorting.Comparison(
        str(old.target),
        str(new.target),
        rows,
        unneeded=sorting.unneeded(entries, rows, ran_all=not tests),
        contract=differences(Snapshot.of(before["openapi"]), Snapshot.of(after["openapi"])),
        defaults=changed_defaults(before["defaults"], after["defaults"]),
    )
    print(report.write(comparison, REPORTS))
    return comparison.verdict[0]


def changed_defaults(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    names = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    return [f"{name}: {old.get(name, '(absent)'):.200} -> {new.get(name, '(absent)'):.200}" for name in names]
