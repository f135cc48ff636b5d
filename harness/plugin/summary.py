"""The end of a run: what is counted apart, what is listed apart, and the exit status."""

from collections import Counter
from collections.abc import Iterable

import pytest

from harness.plugin.markers import why_no_verdict
from harness.plugin.outcomes import ABORT, DRIFT, GOOD_NEWS, PINS, TEST_ID

_LETTERS = {"known bug": "x", "not applicable": "-", "not run": "s"}
_ADVICE = """\
Is it a regression, or a fault of the test? If it repeats alone, run it with OWUI_TEST_TARGET set to the
last release that you trust. If it passes there and fails here at its own assertion, the target changed: it is
a regression, unless the changelog says that the change was meant. If it fails on both, or only sometimes, or
before any assertion, suspect the test. docs/writing-tests.md says how to repair one."""


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Summary(config))


class Summary:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._aborted = False
        self._verdicts = 0

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if getattr(report, ABORT, False):
            if self._aborted:  # Each worker meets the same error, and once is enough.
                report.outcome, report.longrepr = "skipped", (report.location[0], 0, "the run was aborted")
            self._aborted = True
            # On a CI machine pytest's short summary would give the whole error a second time.
            self._config.option.force_short_summary = True
        self._verdicts += report.when == "call" and (not report.skipped or hasattr(report, "wasxfail"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        if not report.skipped:
            return None
        kind, _ = why_no_verdict(report)
        return {"known bug": "known bugs"}.get(kind, kind), _LETTERS[kind], kind.upper()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._aborted:
            session.exitstatus = pytest.ExitCode.INTERRUPTED
        elif session.exitstatus == pytest.ExitCode.OK and not self._verdicts and _runs_tests(session.config):
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        stats = terminalreporter.stats

        def section(title: str, lines: Iterable[str]) -> None:
            if text := "\n".join(lines):
                terminalreporter.section(title)
                terminalreporter.write_line(text)

        def noted(reports: list[pytest.TestReport], attribute: str) -> list[str]:
            return sorted(
                f"{getattr(report, TEST_ID)}\n    {note}"
                for report in reports
                if (note := getattr(report, attribute, ""))
            )

        def by_reason(category: str) -> list[str]:
            reasons = Counter(why_no_verdict(report)[1] for report in stats.get(category, []))
            return [f"{count:5}  {reason}" for reason, count in reasons.most_common()]

        failures = stats.get("failed", []) + stats.get("error", [])
        unimported = [f"{each.nodeid}\n    could not be imported" for each in failures if each.when == "collect"]
        if terminalreporter.verbosity > 0:
            section("known bugs", noted(stats.get("known bugs", []), "wasxfail"))
        section("good news: known bugs that this target does not have", noted(stats.get("passed", []), GOOD_NEWS))
        section("failed tests that pin a bug", noted(failures, PINS))
        section("stopped before any assertion: likely upstream drift", noted(failures, DRIFT) + unimported)
        section("not applicable to this target", by_reason("not applicable"))
        section("not run, and so not known to pass", by_reason("not run"))
        if failures and not self._aborted:
            section("reading a failure", [_ADVICE])


def _runs_tests(config: pytest.Config) -> bool:
    only_looks = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test")
    return not any(config.getoption(name, False) for name in only_looks)
