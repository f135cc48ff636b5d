"""Waiting for a program to come up, and explaining it when it does not."""

import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.errors import HarnessError, tail
from harness.sandbox.ports import is_listening
from harness.sandbox.scratch import Scratch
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


@contextmanager
def serving(
    scratch: Scratch, name: str, command: Sequence[str | Path], *, port: int, folder: Path, env: Mapping[str, str] = {}
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a program at home in `folder`, where its log is `output.log`, and wait until it listens on `port`."""
    log = folder / "output.log"
    at_home = {"HOME": str(folder), "TMPDIR": str(folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    with scratch.spawn(command, env={**at_home, **env}, cwd=folder, log=log) as process:
        wait_until_up(name, ready=lambda: is_listening(port), alive=lambda: process.poll() is None, log=log)
        yield process
