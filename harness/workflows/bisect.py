"""Finding the first release, or the first commit, on which a test fails."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, Protocol

from packaging.version import Version

from harness.errors import HarnessError
from harness.settings import Settings
from harness.steps import run_tool
from harness.target.checkout import find_root
from harness.target.index import Index
from harness.target.resolve import choose
from harness.target.spec import PathSpec, ReleaseSpec, parse
from harness.workflows import runs
from harness.workflows.arguments import by_suite

REPORTS = Path("reports/bisect")
# "stopped" is a failure before any assertion.
Finding = Literal["passes", "fails", "stopped", "untestable"]


class History(Protocol):
    def suspects(self, good: Sequence[str], bad: str) -> list[str]:
        """All that lie after the good ones and before the bad one, the most telling first."""


class Releases:
    def __init__(self, known: list[Version]) -> None:
        self._known = known

    def point(self, name: str) -> str:
        spec = parse(name)
        version = (spec.version or self._known[-1]) if isinstance(spec, ReleaseSpec) else None
        if version not in self._known:
            raise HarnessError(f"{name} is no supported release. Choose from {self._known[0]} to {self._known[-1]}.")
        return str(version)

    def precedes(self, good: str, bad: str) -> bool:
        return Version(good) < Version(bad)

    def suspects(self, good: Sequence[str], bad: str) -> list[str]:
        between = [str(each) for each in self._known if max(map(Version, good)) < each < Version(bad)]
        return sorted(between, key=lambda each: abs(between.index(each) - (len(between) - 1) / 2))

    def target(self, point: str) -> str:
        return point

    def describe(self, point: str) -> str:
        return point


class Commits:
    """The repository is only read: each commit is fetched into the cache."""

    def __init__(self, checkout: Path) -> None:
        self._checkout = checkout

    def point(self, name: str) -> str:
        return self._git("rev-parse", "--verify", "--end-of-options", f"{name.strip()}^{{commit}}")

    def precedes(self, good: str, bad: str) -> bool:
        return good != bad and self._git("merge-base", good, bad) == good

    def suspects(self, good: Sequence[str], bad: str) -> list[str]:
        ranked = self._git("rev-list", "--bisect-all", bad, "--not", *good).splitlines()
        return [commit for line in ranked if (commit := line.split()[0]) != bad]

    def target(self, point: str) -> str:
        return f"{self._checkout}@{point}"

    def describe(self, point: str) -> str:
        return self._git("log", "-1", "--format=%h %s", point)

    def _git(self, *words: str) -> str:
        failure = f"git cannot do `{' '.join(words)}` in {self._checkout}. Name two commits of that checkout."
        return run_tool(["git", "-C", self._checkout, *words], failure=failure).strip()


def search(history: History, good: str, bad: str, is_bad: Callable[[str], bool | None]) -> list[str]:
    """The first bad point. After it come those that could not be judged, and may be the first instead."""
    goods, unjudged = [good], set()
    while point := next((each for each in history.suspects(goods, bad) if each not in unjudged), None):
        match is_bad(point):
            case None:
                unjudged.add(point)
            case True:
                bad = point
            case False:
                goods.append(point)
    return [bad, *history.suspects(goods, bad)]


def bisect(settings: Settings, test: str, good: str, bad: str, checkout: str = "") -> bool:
    """Print each step and the result. True if the test passes even on `bad`."""
    selection = by_suite([test.strip()])
    history = _history(settings, [good, bad], checkout)
    good, bad = history.point(good), history.point(bad)
    if not history.precedes(good, bad):
        raise HarnessError(f"--good ({history.describe(good)}) has to come before --bad ({history.describe(bad)}).")

    def probe(point: str) -> Finding:
        finding, why = _probe(selection, history.target(point), REPORTS / point)
        print(f"{history.describe(point)}: {finding}{why}", flush=True)
        return finding

    if (symptom := probe(bad)) == "passes":
        print("The test passes on --bad, so there is nothing to find.")
        return True
    if symptom == "untestable" or probe(good) != "passes":
        raise HarnessError(f"The test has to pass on --good and to fail on --bad. The logs are in {REPORTS}.")
    # Another kind of failure than the one being looked for says nothing about it.
    first, *others = search(history, good, bad, lambda point: {"passes": False, symptom: True}.get(probe(point)))
    if others:
        listed = "\n".join(f"    {history.describe(each)}" for each in [*others, first])
        raise HarnessError(f"The first bad one is among these, of which only the last could be judged:\n{listed}")
    print(f"The first bad one is {history.describe(first)}")
    return False


def _history(settings: Settings, ends: list[str], checkout: str) -> Releases | Commits:
    if checkout:
        return Commits(find_root(Path(checkout.strip()).expanduser().resolve()))
    if all(_is_release(end) for end in ends):
        return Releases(Index(settings.index_url).releases())
    if isinstance(spec := choose(settings)[0], PathSpec) and spec.path.is_dir():
        return Commits(find_root(spec.path))
    raise HarnessError("--good and --bad are not both releases. For commits, name their checkout with --checkout.")


def _is_release(name: str) -> bool:
    # A short commit id of digits alone would read as a version.
    return name.strip().lower() == "latest" or bool(re.fullmatch(r"[vV]?\d+(\.\d+)+", name.strip()))


def _probe(selection: dict[str, list[str]], target: str, folder: Path) -> tuple[Finding, str]:
    try:
        results = [
            result
            for suite, arguments in selection.items()
            for result in runs.run_suite(suite, target, [*arguments, "--runxfail"], folder / suite).values()
        ]
    except HarnessError:
        return "untestable", f" (it does not install or boot; see {folder})"
    if failed := [result for result in results if result.outcome == "failed"]:
        return ("fails", "") if any(each.asserted for each in failed) else ("stopped", " before any assertion")
    if any(result.outcome == "passed" for result in results):
        return "passes", ""
    return "untestable", " (the test does not apply)"
