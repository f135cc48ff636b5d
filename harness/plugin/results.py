"""`--results FILE`: what became of each test, for the workflows that run suites."""

from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel, TypeAdapter

from harness.plugin import markers, suites
from harness.plugin.outcomes import ASSERTED, TEST_ID

Outcome = Literal["collected", "passed", "failed", "known bug", "not applicable", "not run"]


class Result(BaseModel):
    outcome: Outcome
    # Whether the test failed at an assertion of its own, and not in set-up or for a surprise.
    asserted: bool = False
    message: str = ""
    # The whole report of a failure.
    evidence: str = ""
    # With set-up and teardown.
    seconds: float = 0
    # Known only when tests are collected without workers.
    pins: list[markers.Regression] = []
    bugs: list[markers.KnownBug] = []


RESULTS = TypeAdapter(dict[str, Result])


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--results", type=Path, metavar="FILE", help="write each test's outcome there, as JSON")


def pytest_configure(config: pytest.Config) -> None:
    if config.option.results and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(config.option.results))


class Recorder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._results: dict[str, Result] = {}
        self._is_whole = True

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            pins = markers.read(item, "regression", markers.Regression)
            bugs = markers.read(item, "known_bug", markers.KnownBug)
            self._results[suites.test_id(item)] = Result(outcome="collected", pins=pins, bugs=bugs)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._is_whole &= not report.failed

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        result = self._results.setdefault(getattr(report, TEST_ID, report.nodeid), Result(outcome="collected"))
        result.seconds += report.duration
        if result.outcome == "failed":
            return
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            result.outcome, result.message = "failed", crash.message if crash else report.longreprtext
            result.evidence = report.longreprtext
            result.asserted = getattr(report, ASSERTED, False)
        elif report.skipped:
            result.outcome, result.message = markers.why_no_verdict(report)
        elif report.when == "call":
            result.outcome = "passed"

    def pytest_sessionfinish(self) -> None:
        if self._is_whole:  # A module that cannot be imported would just be missing from the results.
            self._path.write_bytes(RESULTS.dump_json(self._results, indent=1))
