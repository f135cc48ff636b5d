"""Long preparation steps: showing their progress, and running the tools that do them."""

import os
import shlex
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

lazy from rich.console import Console

from harness.errors import HarnessError, tail


@contextmanager
def step(title: str) -> Iterator[None]:
    """Announce a step, keep a spinner going on a terminal, and say how long it took."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    console.print(f"{title} ...")
    started = time.monotonic()
    with console.status("working"):
        yield
    console.print(f"  done in {time.monotonic() - started:.0f} s")


def run_tool(
    command: Sequence[str | Path],
    *,
    failure: str,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Run a tool to its end and return its output. If it fails, raise `failure` with the end of that."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise HarnessError(f"{failure}\nCannot run {shlex.quote(words[0])}: {error.strerror}.") from None
    if done.returncode:
        raise HarnessError(f"{failure}\n{tail(done.stdout + done.stderr)}")
    return done.stdout
