"""A pytest plugin that runs tests on request, round after round, while the copy of the backend changes.

The tests are collected once, and the target's libraries are loaded once. Each round is a fork, with fixtures,
fakes and servers of its own, so nothing that one fault did is there for the next.
"""

import os
import traceback
from collections.abc import Generator
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import NoReturn

import pytest

from harness.errors import HarnessError
from harness.instance.pool import Pool
from harness.instance.server import Server
from harness.instance.site import Site
from harness.plugin import suites
from harness.plugin.session import RUN
from harness.sandbox.kernel import die_with_parent
from harness.sandbox.ports import HOST, claim_port

pytest_plugins = ["harness.workflows.mutate.on_copy"]

# A request is a list of tests; an empty one asks only for a boot. The answers are pairs, which start with these.
READY, BEGINS, FAILED, DONE = "ready", "begins", "failed", "done"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--channel", type=int, help="the descriptor on which requests come")


class Round:
    def __init__(self, channel: Connection, kept: Site) -> None:
        self._channel, self._kept = channel, kept
        self._pool: Pool | None = None

    def adopt(self, pool: Pool) -> None:
        self._pool = pool
        pool.site.around = replace(self._kept.around, provider_url=pool.site.around.provider_url)
        pool.site.preloader = self._kept.preloader

    def boot(self) -> None:
        try:
            with Server(self._kept, {}):
                pass
        except HarnessError as error:
            self._channel.send((FAILED, (str(error), False)))

    def run(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        for item, following in zip(items, [*items[1:], None], strict=True):
            self._channel.send((BEGINS, suites.test_id(item)))
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            if session.shouldfail:
                return

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and not item.session.shouldfail:
            item.session.shouldfail = "a test failed"  # With this, pytest tears every fixture down.
            crash = getattr(report.longrepr, "reprcrash", None)
            has_booted = bool(self._pool and self._pool.in_use())
            self._channel.send((FAILED, (crash.message if crash else report.longreprtext, has_booted)))
        return report


_ROUND = pytest.StashKey[Round]()


@pytest.fixture(scope="session", autouse=True)
def _with_loaded_libraries(pytestconfig: pytest.Config, pool: Pool) -> None:
    pytestconfig.stash[_ROUND].adopt(pool)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> NoReturn:
    config, run = session.config, session.config.stash[RUN]
    channel = Connection(config.option.channel)
    items = {suites.test_id(item): item for item in session.items}
    with claim_port() as no_provider, Site(run, f"http://{HOST}:{no_provider}") as kept:
        # A first boot lists the libraries, and the next one loads them into a parent that stays.
        for _ in range(1 if any(run.target.code.backend.parent.glob("libraries-*")) else 2):
            with Server(kept, {}):
                pass
        config.stash[_ROUND] = this_round = Round(channel, kept)
        config.pluginmanager.register(this_round)
        channel.send((READY, run.scratch.root))
        while True:
            wanted = [items[test] for test in channel.recv()]
            if not (child := os.fork()):
                _in_child(this_round, session, wanted)
            channel.send((DONE, os.waitpid(child, 0)[1]))


def _in_child(this_round: Round, session: pytest.Session, items: list[pytest.Item]) -> NoReturn:
    die_with_parent()
    try:
        this_round.run(session, items) if items else this_round.boot()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
