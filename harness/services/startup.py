"""Waiting for a program to come up, and explaining it when it does not."""

from collections.abc import Callable
from pathlib import Path

from harness.errors import HarnessError, tail
from harness.wait import wait_for

_TIMEOUT = 150


class StartError(HarnessError):
    def __init__(self, problem: str, log: Path) -> None:
        self.log = log.read_text(encoding="utf-8", errors="replace")
        super().__init__(f"{problem} The end of its log:\n{tail(self.log)}")


def wait_until_up(name: str, *, ready: Callable[[], bool], alive: Callable[[], bool], log: Path) -> None:
    def up() -> bool:
        if not alive():
            raise StartError(f"{name} died while starting.", log)
        return ready()

    try:
        wait_for(up, what=name, timeout=_TIMEOUT, error=TimeoutError, longest_pause=0.004)
    except TimeoutError:
        raise StartError(f"{name} did not come up within {_TIMEOUT} s.", log) from None
