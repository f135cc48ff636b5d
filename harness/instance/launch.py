"""The two ways to start a server's process: plainly, or forked from a preloaded parent."""

import json
import select
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from harness.instance.environment import INSIDE_PACKAGE, Surroundings
from harness.instance.inside.parent import MESSAGE_SIZE
from harness.instance.run import Run
from harness.services.startup import StartError, wait_until_up
from harness.wait import wait_for

# Read by the interpreter or by C libraries when they load, which the library parent cannot see.
_READ_AT_LOAD = ("PYTHON", "LD_", "LC_", "SSL_", "OPENSSL_", "GRPC_", "MALLOC_")
# Not run as a module: a server's worker processes would import that again as their `__main__`.
_PARENT = f"import sys; from {INSIDE_PACKAGE}.parent import main; main(*sys.argv[1:])"
_OPEN_WEBUI = "from open_webui import app; app(prog_name='open-webui')"


@dataclass(frozen=True)
class Place:
    """Where and with what a process runs."""

    env: dict[str, str]
    cwd: Path
    log: Path


# Takes the arguments of the `open-webui` command, and gives the process, which is killed on the way out.
Launch = Callable[[Sequence[str]], AbstractContextManager[psutil.Process]]


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def plain(run: Run, place: Place) -> Launch:
    return lambda arguments: _spawn(run, place, ["-c", _OPEN_WEBUI, *arguments])


@contextmanager
def _spawn(run: Run, place: Place, arguments: Sequence[str], fds: Sequence[int] = ()) -> Iterator[psutil.Process]:
    command = [str(run.target.python), "-P", *arguments]
    with run.scratch.spawn(command, env=place.env, cwd=place.cwd, log=place.log, pass_fds=fds) as process:
        yield psutil.Process(process.pid)


class _Parent:
    """Our end of the channel to a process of `inside.parent`."""

    def __init__(self, run: Run, channel: socket.socket, process: psutil.Process, log: Path) -> None:
        self._run, self._channel, self._log = run, channel, log
        wait_until_up(
            "Open WebUI",
            ready=lambda: bool(select.select([channel], [], [], 1)[0]),
            alive=lambda: is_alive(process),
            log=log,
        )
        self.findings: dict[str, Any] = self._receive()

    def _receive(self) -> Any:
        with suppress(ConnectionError):
            if message := self._channel.recv(MESSAGE_SIZE):
                return json.loads(message)
        raise StartError("Open WebUI died while starting.", self._log)

    @contextmanager
    def fork(self, request: Any, fds: Sequence[int] = ()) -> Iterator[psutil.Process]:
        socket.send_fds(self._channel, [json.dumps(request).encode()], fds)
        process = psutil.Process(self._receive())
        try:
            with self._run.scratch.recorded(process.pid):
                yield process
        finally:
            wait_for(lambda: not is_alive(process), what="a server to end", error=OSError, longest_pause=0.001)


class Preloader:
    """Makes app parents, from one library parent where the settings allow."""

    def __init__(self, run: Run, around: Surroundings, stack: ExitStack) -> None:
        self._run, self._around, self._stack = run, around, stack
        # Beside the code, so that an edit of a checkout starts a new list.
        self._listing = run.target.code.backend.parent / f"libraries-{run.target.python.parts[-3]}.txt"

    def load(self, place: Place, stack: ExitStack, *, is_default: bool) -> tuple[Launch, bool]:
        """Import Open WebUI in a parent that lives as long as `stack`. Also says whether each start forks it."""
        libraries = self._libraries if self._listing.exists() else None
        source = libraries if libraries and self._suits(libraries, place) else None
        holding_first = stack.enter_context(ExitStack())
        first = self._start(holding_first, place, source)
        if is_default and not libraries:
            draft = self._listing.with_suffix(f".{self._around.folder.name}")
            draft.write_text("\n".join(first.findings["libraries"]))
            draft.replace(self._listing)
        if first.findings["forkable"]:
            return first.fork, True
        unused = [first]

        @contextmanager
        def using_up_a_parent(arguments: Sequence[str]) -> Iterator[psutil.Process]:
            with holding_first.pop_all() as own:
                parent = unused.pop() if unused else self._start(own, place, source)
                yield own.enter_context(parent.fork(arguments))

        return using_up_a_parent, False

    @cached_property
    def _libraries(self) -> _Parent:
        place = Place(self._around.process_env, self._around.folder, self._around.folder / "libraries.log")
        return self._start(self._stack, place, None, str(self._listing), str(self._run.target.code.backend))

    def _suits(self, libraries: _Parent, place: Place) -> bool:
        """Whether the libraries would have loaded just the same under these settings."""
        shared = self._around.process_env
        return (
            libraries.findings["forkable"]
            and shared.items() <= place.env.items()
            and not any(
                name in libraries.findings["read"] or name.startswith(_READ_AT_LOAD)
                for name in place.env.keys() - shared.keys()
            )
        )

    def _start(self, stack: ExitStack, place: Place, source: _Parent | None, *arguments: str) -> _Parent:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        stack.enter_context(ours)
        with theirs:
            fds = [theirs.fileno()]
            if source:
                started = source.fork({"env": place.env, "cwd": str(place.cwd), "log": str(place.log)}, fds)
            else:
                started = _spawn(self._run, place, ["-c", _PARENT, str(*fds), *arguments], fds)
            process = stack.enter_context(started)
        return _Parent(self._run, ours, process, place.log)
