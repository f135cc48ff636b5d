"""With OWUI_TEST_COVERAGE=1: recording the calls of tests that pass, and reporting at the end."""

from collections.abc import Iterator

import pytest

from harness.errors import HarnessError
from harness.instance.pool import Pool
from harness.measure.data import Data, successful_calls
from harness.plugin.session import RUN
from harness.plugin.watch import watch_of


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--keep-coverage", action="store_true", help="add to what the last run measured")


def _data(config: pytest.Config) -> Data | None:
    settings = config.stash[RUN].settings
    return Data(settings.coverage_dir) if settings.coverage and not config.option.collectonly else None


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if (data := _data(config)) and not hasattr(config, "workerinput"):
        try:
            data.begin(config.stash[RUN].target, keep=config.option.keep_coverage)
        except HarnessError as error:
            raise pytest.UsageError(str(error)) from None


@pytest.fixture(scope="session")
def _calls(pytestconfig: pytest.Config, pool: Pool) -> Iterator[set[str]]:
    calls: set[str] = set()
    yield calls
    if calls and (data := _data(pytestconfig)):
        data.add_calls(calls)
        data.openapi.write_bytes(pool.shared.anonymous().get("/openapi.json").raise_for_status().content)


@pytest.fixture(autouse=True)
def _counted(request: pytest.FixtureRequest, _independent: None, pool: Pool, _calls: set[str]) -> Iterator[None]:
    """Only tests of the API count: a page calls much in passing that its test never looks at."""
    yield
    if _data(request.config) and watch_of(request.node).passed and request.node.get_closest_marker("api"):
        for instance in pool.in_use():
            if instance.server.is_measured:
                _calls.update(successful_calls(instance.log_since()))


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if data := _data(config):
        from harness.measure.report import write_report  # Imported late: most runs measure nothing.

        terminalreporter.section("coverage")
        terminalreporter.write_line("\n".join(write_report(data, config.stash[RUN].target)))
