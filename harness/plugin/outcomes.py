"""From what happened in a test to its outcome, and to a failure report that explains itself."""

import os
import shlex
from collections.abc import Generator

import pytest

from harness.errors import HarnessError, Surprise
from harness.plugin import markers, suites
from harness.plugin.session import RUN
from harness.plugin.watch import watch_of
from harness.project import IS_INSTALLED, SUITES
from harness.services.programs import MissingProgram
from harness.settings import Settings
from harness.target.spec import without_credentials

# Set on reports, and read by the summary. Plain attributes survive the way from a worker.
TEST_ID, DRIFT, GOOD_NEWS, ABORT, PINS = "owui_id", "owui_drift", "owui_good_news", "owui_abort", "owui_pins"
ASSERTED = "owui_asserted"
# pytest's own failures are a wrong marker or a time-out.
_NO_DRIFT = (Surprise, pytest.fail.Exception)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Checked as part of the call, so that the test fails instead of passing with an error after it."""
    yield
    __tracebackhide__ = True
    if problems := [problem for check in watch_of(item).checks for problem in check()]:
        raise Surprise("\n".join(problems))
    watch_of(item).passed = True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    setattr(report, TEST_ID, suites.test_id(item))
    error = call.excinfo.value if call.excinfo else None
    if isinstance(error, MissingProgram) and not item.config.option.under_nox:
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, f"Skipped: {error}")
    elif isinstance(error, HarnessError):
        # Every other test would fail in the same way.
        report.longrepr = str(error)
        setattr(report, ABORT, True)
        item.session.shouldstop = "nothing can be tested"
    else:
        if call.when == "call":
            setattr(report, ASSERTED, _is_assertion(error))
            _weigh_known_bug(item, report, error)
        if report.failed:
            _explain(item, report, error)
    return report


def _is_assertion(error: BaseException | None) -> bool:
    # `pytest.raises` fails with the second kind; so does a time-out, which asserts nothing.
    did_not_raise = isinstance(error, pytest.fail.Exception) and "DID NOT RAISE" in str(error)
    return isinstance(error, AssertionError) or did_not_raise


def _weigh_known_bug(item: pytest.Item, report: pytest.TestReport, error: BaseException | None) -> None:
    if item.config.getoption("runxfail"):
        return
    run = item.config.stash[RUN]
    bugs = markers.read(item, "known_bug", markers.KnownBug)
    for bug in [bug for bug in bugs if bug.database in (None, run.settings.database)][:1]:
        if _is_assertion(error):
            report.outcome, report.wasxfail = "skipped", str(bug)
        elif report.passed and run.target.is_pinned_release:
            report.outcome = "failed"
            report.longrepr = f"This known bug no longer shows on the pinned release, so remove its marker: {bug}"
        elif report.passed:
            setattr(report, GOOD_NEWS, str(bug))


def _explain(item: pytest.Item, report: pytest.TestReport, error: BaseException | None) -> None:
    watch, target = watch_of(item), item.config.stash[RUN].target
    if error and report.when != "teardown" and not _is_assertion(error) and not isinstance(error, _NO_DRIFT):
        setattr(report, DRIFT, f"{type(error).__name__}: {error}".splitlines()[0][:200])
    sections = {"target": str(target)}
    if report.when == "call":
        pins = "\n".join(pin.explain(target) for pin in markers.read(item, "regression", markers.Regression))
        sections["pinned bug"] = pins
        setattr(report, PINS, pins)
    for witness in watch.witnesses:
        sections |= witness()
    sections["run it again"] = _rerun_command(item)
    for title, text in sections.items():
        # Sections of the traceback, unlike those of the report, also reach junit.xml.
        if text and hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection(title, text)  # type: ignore[union-attr]
        elif text:
            report.sections.append((title, text))


def _rerun_command(item: pytest.Item) -> str:
    names = [field.alias for field in Settings.model_fields.values() if field.alias]
    given = [f"{name}={shlex.quote(value)}" for name in names if (value := os.environ.get(name))]
    if item.path.is_relative_to(SUITES):
        test_id = suites.test_id(item)
        suite = test_id.partition("/")[0]
        command = ["owui-tests", "run", suite, test_id] if IS_INSTALLED else ["nox", "-s", suite, "--", test_id]
    else:
        command = ["pytest", f"{item.path}::{item.nodeid.partition('::')[2]}"]
    return without_credentials(" ".join([*given, shlex.join(command)]))
