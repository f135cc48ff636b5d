"""A pytest plugin for a backend with probes: it notes which of them each test sets off."""

import gzip
import json
import mmap
import os
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from harness.instance.pool import Pool
from harness.plugin import suites
from harness.workflows.mutate import probe

pytest_plugins = ["harness.workflows.mutate.on_copy"]

_AS_DIGITS = bytes.maketrans(b"\0\1", b"01")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--slots", type=int, help="how many probes there may be")
    parser.addoption("--record-in", type=Path, help="the folder in which each worker leaves its notes")


class Recorder:
    def __init__(self, pool: Pool, reached: mmap.mmap) -> None:
        self._pool, self._reached = pool, reached
        # By test: a bit for each slot, in hexadecimal, and whether the test has a server of its own.
        self.notes: dict[str, tuple[str, bool]] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        """Forget the last test's clean-up, which checks nothing."""
        self._reached[:] = bytes(len(self._reached))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        yield
        bits = int(self._reached[::-1].translate(_AS_DIGITS), 2)
        self.notes[suites.test_id(item)] = f"{bits:x}", self._pool.in_use() != [self._pool.shared]


@pytest.fixture(scope="session", autouse=True)
def _recording(pytestconfig: pytest.Config, pool: Pool) -> Iterator[None]:
    around = pool.site.around
    (file := around.folder / "reached").write_bytes(bytes(pytestconfig.option.slots))
    around.process_env[probe.FILE] = str(file)
    with file.open("r+b") as handle:
        pytestconfig.pluginmanager.register(recorder := Recorder(pool, mmap.mmap(handle.fileno(), 0)))
    yield
    notes = gzip.compress(json.dumps(recorder.notes).encode(), compresslevel=1)
    (pytestconfig.option.record_in / f"{os.getpid()}.gz").write_bytes(notes)
