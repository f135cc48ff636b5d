"""One core's place of work: a copy of the backend, and a worker that runs tests on it within time limits."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Event
from typing import Any

from harness.errors import HarnessError, tail
from harness.project import pytest_options
from harness.sandbox.scratch import Scratch
from harness.wait import wait_for
from harness.workflows.mutate import copies, worker
from harness.workflows.mutate.faults import Fault
from harness.workflows.mutate.reach import SUITE, Traced

# A test hangs if it takes this many seconds beyond so many times its usual time.
_GRACE, _SLOWDOWN = 60, 5
# The worker may have to install what the tests need.
_TO_START = 1800


@dataclass(frozen=True)
class Failure:
    # None if no test was running.
    test: Traced | None
    message: str
    # Whether a server is known to have come up.
    has_booted: bool = False


class Bench:
    def __init__(self, scratch: Scratch, backend: Path, selection: Sequence[str], log: Path, stop: Event) -> None:
        self._scratch, self._backend, self._selection, self._log, self._stop = scratch, backend, selection, log, stop
        self._running = ExitStack()
        self._channel: Connection | None = None
        log.unlink(missing_ok=True)

    def close(self) -> None:
        self._channel = None
        self._running.close()

    @contextmanager
    def planted(self, fault: Fault) -> Iterator[None]:
        self._connect()  # A worker starts on sound code.
        file = self._backend / "open_webui" / fault.file
        sound = file.read_bytes()
        copies.write(file, fault.planted_in(sound))
        try:
            yield
        finally:
            copies.write(file, sound)

    def run(self, tests: Sequence[Traced]) -> Failure | None:
        """Run tests to the first failure, on new servers. With no tests, only boot one."""
        channel, by_id = self._connect(), {test.id: test for test in tests}
        current = failure = None
        channel.send(list(by_id))
        while True:
            limit = _GRACE + _SLOWDOWN * (current.seconds if current else 0)
            match self._receive(channel, limit):
                case worker.BEGINS, test:
                    current = by_id[test]
                case worker.FAILED, (message, has_booted):
                    failure = Failure(current, message, has_booted)
                case worker.DONE, 0:
                    return failure
                case None:
                    self.close()
                    return failure or Failure(current, f"It hangs: no end within {limit:.0f} s.")
                case _:
                    raise self._crash()

    def _connect(self) -> Connection:
        if self._channel:
            return self._channel
        ours, theirs = Pipe()
        self._running.enter_context(ours)
        ended = self._running.enter_context(ExitStack())
        options = [*pytest_options(SUITE, Path.cwd()), f"-p{worker.__name__}", f"--backend={self._backend}"]
        command = [sys.executable, "-Pm", "pytest", *options, f"--channel={theirs.fileno()}", *self._selection, "-n0"]
        with theirs:
            self._running.enter_context(
                self._scratch.spawn(command, env=os.environ, cwd=Path.cwd(), log=self._log, pass_fds=[theirs.fileno()])
            )
        if not (ready := self._receive(ours, _TO_START)):
            raise self._crash()
        # A worker is ended by a kill, which also serves when it hangs. Its watchdog then removes all that it made.
        ended.callback(wait_for, lambda: not ready[1].exists(), what="a worker's clean-up", error=HarnessError)
        self._channel = ours
        return ours

    def _receive(self, channel: Connection, limit: float) -> Any:
        """None if nothing comes in time."""
        deadline = time.monotonic() + limit
        with suppress(EOFError, ConnectionError):
            while not self._stop.is_set():
                if channel.poll(0.1):
                    return channel.recv()
                if time.monotonic() > deadline:
                    return None
        raise CancelledError if self._stop.is_set() else self._crash()

    def _crash(self) -> HarnessError:
        ending = tail(self._log.read_text(encoding="utf-8", errors="replace"))
        return HarnessError(f"A worker stopped working. Run this again to resume. The end of {self._log}:\n{ending}")
