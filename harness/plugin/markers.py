"""The markers: what they accept, which are derived, and where a test does not apply."""

from dataclasses import dataclass
from typing import Literal, NoReturn

import pytest
from packaging.version import Version

from harness.plugin.session import RUN
from harness.plugin.suites import suite_folder
from harness.target.model import UNRELEASED, Target

_NOT_APPLICABLE = "not applicable: "

_MARKERS = {
    "regression(number, fixed_in, broken_in=None)": "pins one upstream issue or pull request",
    "known_bug(reason, issue=None, database=None)": "wrong in the pinned release; only a failed assertion counts",
    "since(version)": "the feature or behaviour starts in that release",
    "until(version)": "the feature or behaviour is gone in that release",
    "journey": "follows a person through several steps",
    "smoke": "part of the quick check",
    "slow": "takes several seconds",
    "depcheck": "checks a dependency of the target",
    "secure_context": "the browser opens loopback, and has a microphone",
    "full_terminal": "needs the full Open Terminal image",
    "public": "needs no account",
    "auth_required": "needs an account",
    "admin_required": "needs an admin",
    "api": "derived: goes over HTTP or a socket",
    "requires_source": "derived: reads the target's source",
    "requires_browser": "derived: opens a browser",
    "requires_postgres": "derived: starts Postgres in every mode",
    "terminal": "derived: about terminals",
}
_BY_SUITE = {"integration": "api", "unit": "requires_source", "frontend": "requires_source"}
_BY_FIXTURE = {"page_for": "requires_browser"} | dict.fromkeys(
    ["postgres", "cluster", "cluster_with"], "requires_postgres"
)


def _check_release(version: str) -> None:
    if version != UNRELEASED:
        Version(version)


@dataclass(frozen=True)
class Regression:
    number: int
    fixed_in: str
    # None stands for the release before the fix.
    broken_in: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.number, int):
            raise TypeError("the first argument is the number of the issue")
        _check_release(self.fixed_in)
        _check_release(self.broken_in or self.fixed_in)

    def explain(self, target: Target) -> str:
        fix = "no release yet" if self.fixed_in == UNRELEASED else self.fixed_in
        state = "It should be fixed in this target" if target.has(self.fixed_in) else "This target predates the fix"
        return f"https://github.com/open-webui/open-webui/issues/{self.number}, fixed in {fix}. {state}."


@dataclass(frozen=True)
class KnownBug:
    reason: str
    issue: int | None = None
    # For a bug of one back end only.
    database: Literal["sqlite", "postgres"] | None = None

    def __str__(self) -> str:
        return f"{self.reason} (#{self.issue})" if self.issue else self.reason


@dataclass(frozen=True)
class _Bound:
    version: str

    def __post_init__(self) -> None:
        _check_release(self.version)


def read[Marker](item: pytest.Item, name: str, kind: type[Marker]) -> list[Marker]:
    return [kind(*mark.args, **mark.kwargs) for mark in item.iter_markers(name)]


def not_applicable(reason: str) -> NoReturn:
    """End a test that does not apply to this kind of target. Where a version decides, use the markers."""
    pytest.skip(f"{_NOT_APPLICABLE}{reason}")


def why_no_verdict(report: pytest.TestReport) -> tuple[Literal["known bug", "not applicable", "not run"], str]:
    """The kind and the reason of a report that pytest calls skipped."""
    if hasattr(report, "wasxfail"):
        return "known bug", report.wasxfail
    reason = report.longrepr[2].removeprefix("Skipped: ") if isinstance(report.longrepr, tuple) else ""
    return "not applicable" if reason.startswith(_NOT_APPLICABLE) else "not run", reason.removeprefix(_NOT_APPLICABLE)


def pytest_configure(config: pytest.Config) -> None:
    for signature, meaning in _MARKERS.items():
        config.addinivalue_line("markers", f"{signature}: {meaning}")


def pytest_itemcollected(item: pytest.Item) -> None:
    fixtures = getattr(item, "fixturenames", ())
    derived = [marker for fixture, marker in _BY_FIXTURE.items() if fixture in fixtures]
    if by_suite := _BY_SUITE.get(suite_folder(item.config).name):
        derived.append(by_suite)
    if item.path.parent.name == "terminals" or any(word in item.path.name for word in ("terminal", "tether")):
        derived.append("terminal")
    for marker in derived:
        item.add_marker(marker)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    try:
        read(item, "regression", Regression)
        read(item, "known_bug", KnownBug)
        starts, ends = read(item, "since", _Bound), read(item, "until", _Bound)
    except (TypeError, ValueError) as error:
        pytest.fail(f"A marker of this test is wrong: {error}. See `pytest --markers`.", pytrace=False)
    target = item.config.stash[RUN].target
    for start in starts:
        if not target.has(start.version):
            not_applicable(f"since {start.version}")
    for end in ends:
        if target.has(end.version):
            not_applicable(f"until {end.version}")
