"""The processes that servers are forked from.

The library parent has imported Open WebUI's dependencies. It forks an app parent for each set of settings,
which imports Open WebUI itself, and forks a server for each start; or, if no fork of it is safe, becomes the server.
The harness holds a channel to each.
"""

import ctypes
import gc
import json
import os
import signal
import socket
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from . import lines, shortcuts

MESSAGE_SIZE = 1 << 20
_PR_SET_PDEATHSIG = 1


def _fork_on_request(channel: socket.socket, **findings: Any) -> tuple[Any, list[int]]:
    """Report as ready, then fork for each request. Returns in the process that is to serve one, with that request."""
    gc.freeze()
    forkable = _is_forkable(channel)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Children are reaped as they end.
    channel.send(json.dumps({"forkable": forkable, **findings}).encode())
    while True:
        message, descriptors, _, _ = socket.recv_fds(channel, MESSAGE_SIZE, 1)
        if not message:
            os._exit(0)
        if not forkable or os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if forkable:
                os.setsid()
                ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
            with channel:
                channel.send(str(os.getpid()).encode())
            return json.loads(message), descriptors
        for descriptor in descriptors:
            os.close(descriptor)


def _is_forkable(channel: socket.socket) -> bool:
    """A fork loses every other thread, and shares every open connection and file."""
    ours = {"0", "1", "2", str(channel.fileno())}
    held = [link for link in Path("/proc/self/fd").iterdir() if link.name not in ours and link.exists()]
    shared = [link for link in held if link.is_socket() or link.resolve().is_relative_to(Path.cwd())]
    return len(list(Path("/proc/self/task").iterdir())) == 1 and not shared


def _import_libraries(listing: Path, backend: Path) -> list[str]:
    """Import what an earlier start imported, and return the environment variables that this read."""
    read = set()
    plain: Any = type(os.environ)

    class Watched(plain):  # type: ignore[misc]
        def __getitem__(self, name: str) -> Any:
            read.add(os.fsdecode(name))
            return super().__getitem__(name)

    os.environ.__class__ = Watched
    with warnings.catch_warnings():
        for name in listing.read_text().split():
            with suppress(Exception):  # Some entries of sys.modules are not importable by that name.
                import_module(name)
    os.environ.__class__ = plain
    shortcuts.render_changelog(backend)
    return sorted(read)


def _become_app_parent(request: Any) -> None:
    os.environ.update(request["env"])
    os.chdir(request["cwd"])
    with Path(request["log"]).open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)


def main(descriptor: str, *library_parent: str) -> None:
    gc.disable()  # Imports make a million objects and almost no garbage.
    channel = socket.socket(fileno=int(descriptor))
    if library_parent:
        request, descriptors = _fork_on_request(channel, read=_import_libraries(*map(Path, library_parent)))
        channel = socket.socket(fileno=descriptors[0])
        _become_app_parent(request)

    os.environ["FROM_INIT_PY"] = "true"  # `open-webui serve` sets this before it imports the app.
    lines.start()
    shortcuts.before_import()
    with shortcuts.rendered_changelog():
        import_module("open_webui.env")
    with shortcuts.remembered_routes():
        import_module("open_webui.main")
    lines.save()
    shortcuts.after_import()

    libraries = [name for name in sys.modules if not name.startswith(("open_webui", "__", "coverage", __package__))]
    arguments, _ = _fork_on_request(channel, libraries=[] if library_parent else libraries)
    gc.enable()
    lines.start()
    import_module("open_webui").app(arguments)
