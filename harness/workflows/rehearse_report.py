"""The verdict of a rehearsal, as one page and as JSON. Neither holds a stored value."""

import json
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harness.upgrade.difference import Difference
from harness.upgrade.migrations import Migration

_NAMES_SHOWN = 4
_LINES_SHOWN = 12


@dataclass
class Report:
    old: str
    new: str
    data: str
    # How many things of each kind the old release showed, and how many of them the new one shows alike.
    before: Counter[str] = field(default_factory=Counter)
    intact: Counter[str] = field(default_factory=Counter)
    # Through the API, and in the tables.
    things: list[Difference] = field(default_factory=list)
    rows: list[Difference] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    migration: Migration | None = None
    way_back: str = "not tried"
    untested: list[str] = field(default_factory=list)

    @property
    def is_good(self) -> bool:
        return not self.failures and not any(each.is_loss for each in [*self.things, *self.rows])

    def page(self) -> str:
        verdict = "GOOD: nothing was lost" if self.is_good else "FINDING: do not upgrade before you have read this"
        read = ", ".join(
            f"{kind} {self.intact[kind]:,}" + (f" of {count:,}" if self.intact[kind] != count else "")
            for kind, count in sorted(self.before.items())
        )
        losses = [
            *self.failures,
            *_lines(self.things, ""),
            *_lines((row for row in self.rows if row.is_loss), "table "),
        ]
        sections = {
            "Lost or broken": _first(losses),
            "Read back unchanged": [*([read] if read else []), *self.checks],
            "Rewritten, which may be meant": _first(_lines((row for row in self.rows if not row.is_loss), "table ")),
            "Migrations": list(self._migrations()),
            "Going back without a backup": [self.way_back],
            "Not tested": self.untested,
        }
        lines = [verdict, f"  from  {self.old}", f"  to    {self.new}", f"  data  {self.data}"]
        for title, entries in sections.items():
            wrapped = [textwrap.fill(each, 118, initial_indent="  ", subsequent_indent="    ") for each in entries]
            lines += ["", title, *wrapped] if entries else []
        return "\n".join(lines) + "\n"

    @staticmethod
    def remove(folder: Path) -> None:
        """An earlier verdict must not pass for that of a run which comes to none."""
        for name in "report.txt", "report.json":
            (folder / name).unlink(missing_ok=True)

    def write(self, folder: Path) -> None:
        migration = self.migration
        whole = {
            "good": self.is_good,
            **{name: getattr(self, name) for name in ("old", "new", "data", "before", "intact", "failures", "checks")},
            "differences": [
                {"seen_in": place, "kind": kind, "what": what, "loss": loss, "ids": [each.name for each in found]}
                for place, differences in (("api", self.things), ("tables", self.rows))
                for (kind, what, loss), found in _grouped(differences).items()
            ],
            "migration_seconds": migration and migration.steps,
            "migration_peak_bytes": migration and migration.peak_memory,
            "way_back": self.way_back,
            "untested": self.untested,
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "report.txt").write_text(self.page(), encoding="utf-8")
        (folder / "report.json").write_text(json.dumps(whole, indent=1), encoding="utf-8")

    def _migrations(self) -> Iterator[str]:
        if not self.migration:
            return
        steps, peak = self.migration.steps, self.migration.peak_memory
        yield f"{len(steps)} ran in {sum(steps.values()):.2f} s, in a process that peaked at {peak / 2**20:.0f} MB"
        slowest = sorted(steps, key=steps.__getitem__, reverse=True)[:_LINES_SHOWN]
        yield from (f"{seconds:7.2f} s  {name}" for name, seconds in steps.items() if name in slowest)
        if len(steps) > len(slowest):
            yield f"and {len(steps) - len(slowest)} quicker ones, which report.json lists"


def _grouped(differences: Iterable[Difference]) -> dict[tuple[str, str, bool], list[Difference]]:
    groups = defaultdict(list)
    for each in differences:
        groups[each.kind, each.what, each.is_loss].append(each)
    return groups


def _lines(differences: Iterable[Difference], prefix: str) -> list[str]:
    return [
        f"{prefix}{kind}: {what} ({sum(each.count for each in found):,}): "
        + ", ".join(each.name for each in found[:_NAMES_SHOWN])
        + (", ..." if len(found) > _NAMES_SHOWN else "")
        for (kind, what, _), found in _grouped(differences).items()
    ]


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _LINES_SHOWN
    return lines if more <= 0 else [*lines[:_LINES_SHOWN], f"and {more} more, which report.json lists"]
