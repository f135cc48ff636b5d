"""pytest-split's flags, fitted to the suites: the right durations, ids that start with the suite, and xdist."""

import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pytest
from pydantic import BaseModel
from pytest_split.algorithms import Algorithms

from harness.errors import HarnessError
from harness.plugin import durations, markers, suites
from harness.plugin.outcomes import TEST_ID
from harness.project import SUITES
from harness.settings import read_settings
from harness.target.cache import digest

# With tests that take no time, pytest-split can run past its last group.
_SHORTEST = 0.001
# The longest shard over the mean, past which balance is worth more than the servers that neighbours share.
_UNEVEN = 1.2


class Share(BaseModel):
    """The part of a selection that one run was given. Without `--splits` that is all of it."""

    shard: int
    shards: int
    tests: int
    selected: int
    selection: str
    # Whether another shard has a test that applies to the target.
    others_apply: bool


SHARE = pytest.StashKey[Share]()
_SELECTED = pytest.StashKey[list[pytest.Item]]()


def fingerprint(test_ids: Collection[str]) -> str:
    return digest("\n".join(sorted(test_ids)))


@pytest.hookimpl(tryfirst=True)  # pytest-split reads its options and its file in this hook.
def pytest_configure(config: pytest.Config) -> None:
    is_split, stores = config.getoption("splits", None), config.getoption("store_durations", False)
    if not (is_split or stores):
        return
    try:
        path = _durations_path(config)
        durations.read(path)
        if stores:
            durations.check_writable(path)
    except HarnessError as error:
        raise pytest.UsageError(str(error)) from None
    # pytest-split would write from every worker at once, under ids that depend on how pytest was started.
    config.option.durations_path, config.option.store_durations = str(path), False
    if not hasattr(config, "workerinput"):
        if is_split:
            config.pluginmanager.register(Verdict(config))
        if stores:
            config.pluginmanager.register(Timer(path, clean=config.option.clean_durations))


def _is_given(config: pytest.Config, flag: str) -> bool:
    words = [*config.getini("addopts"), *os.environ.get("PYTEST_ADDOPTS", "").split(), *config.invocation_params.args]
    return any(str(word).partition("=")[0] == flag for word in words)


def _durations_path(config: pytest.Config) -> Path:
    suite = suites.suite_folder(config)
    if _is_given(config, "--durations-path") or suite.parent != SUITES:
        return Path(config.option.durations_path.strip()).expanduser().resolve()
    if config.option.splits and config.option.store_durations:
        raise HarnessError(
            "--store-durations would move the cuts for the shards that start later. "
            "Leave it out, and give all their reports to `invoke durations`."
        )
    return durations.file_for(suite.name, postgres=read_settings().database == "postgres")


@pytest.hookimpl(trylast=True)  # After -k and -m, but before pytest-split, which is registered later.
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not (splitter := config.pluginmanager.get_plugin("pytestsplitplugin")):
        return
    config.stash[_SELECTED] = list(items)
    stored = splitter.cached_durations
    timings = {item.nodeid: stored.get(suites.test_id(item), stored.get(item.nodeid)) for item in items}
    splitter.cached_durations = {node: max(time, _SHORTEST) for node, time in timings.items() if time is not None}
    if not _is_given(config, "--splitting-algorithm"):
        config.option.splitting_algorithm = _algorithm(config.option.splits, items, splitter.cached_durations)


def _algorithm(shards: int, items: list[pytest.Item], timings: durations.Durations) -> str:
    """Runs of neighbours cut at most one module for each shard. Dealing tests out one by one cuts them all."""
    neighbours, dealt = Algorithms.duration_based_chunks, Algorithms.least_duration
    loads = [group.duration for group in neighbours.value(shards, items, timings)]
    return dealt.name if max(loads) > _UNEVEN * sum(loads) / shards else neighbours.name


def pytest_collection_finish(session: pytest.Session) -> None:
    config, own = session.config, set(session.items)
    selected = config.stash.get(_SELECTED, session.items)
    config.stash[SHARE] = share = Share(
        shard=config.getoption("group", None) or 1,
        shards=config.getoption("splits", None) or 1,
        tests=len(own),
        selected=len(selected),
        selection=fingerprint([suites.test_id(item) for item in selected]),
        others_apply=any(_applies(item) for item in selected if item not in own),
    )
    if hasattr(config, "workeroutput"):  # With workers, only they collect.
        config.workeroutput["owui_share"] = share.model_dump()


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if share := getattr(node, "workeroutput", {}).get("owui_share"):
        node.config.stash[SHARE] = Share(**share)


def _applies(item: pytest.Item) -> bool:
    try:
        markers.pytest_runtest_setup(item)
    except pytest.skip.Exception, pytest.fail.Exception:
        return False
    return True


class Verdict:
    """A shard that drew nothing to test is no fault, as long as another did."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._has_gaps = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_gaps |= report.skipped and markers.why_no_verdict(report)[0] == "not run"

    @pytest.hookimpl(trylast=True)  # After the summary has had its say.
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        share = self._config.stash.get(SHARE, None)
        drew_nothing = session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and not self._has_gaps
        if drew_nothing and share and share.others_apply:
            session.exitstatus = pytest.ExitCode.OK

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if share := self._config.stash.get(SHARE, None):
            path = Path(self._config.option.durations_path)
            basis = f"by the durations in {path}" if path.exists() else f"by count, since there is no {path}"
            terminalreporter.write_line(
                f"shard {share.shard} of {share.shards}: {share.tests} of {share.selected} tests, {basis}"
            )


class Timer:
    """`--store-durations`, written once and under a lock."""

    def __init__(self, path: Path, *, clean: bool) -> None:
        self._path, self._clean = path, clean
        self._seconds: durations.Durations = defaultdict(float)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._seconds[getattr(report, TEST_ID, report.nodeid)] += report.duration

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._seconds and session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            durations.update(self._path, lambda stored: ({} if self._clean else stored) | self._seconds)
