"""Stops a server that is about to use anything that this run did not make. It only watches, and is always on."""

import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

REFUSAL = "owui-tests refuses this server:"
# Set by the harness: the ports that it has claimed, the file that says "checked", and "there is no namespace".
PORTS = "OWUI_TEST_PORTS"
CHECKED = "OWUI_TEST_CHECKED"
EXPOSED = "OWUI_TEST_EXPOSED"

# These modules only read settings. The first connection and the first write come after them.
_WATCHED = {
    "open_webui.env": ("DATA_DIR", "STATIC_DIR", "DATABASE_URL", "REDIS_URL", "WEBSOCKET_REDIS_URL"),
    "open_webui.internal.db": ("SQLALCHEMY_DATABASE_URL",),
}
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def is_ours(place: str, run: Path, ports: Sequence[str]) -> bool:
    if place.startswith("sqlite"):
        place = place.partition(":///")[2]
    elif "://" in place:
        url = urlsplit(place)
        return url.hostname in _LOOPBACK and str(url.port) in ports
    return Path(place).resolve().is_relative_to(run)


def _behind_sentinels(places: dict[str, str], module: ModuleType) -> Iterator[tuple[str, str]]:
    """Where there are Sentinels, a Redis URL names a master of theirs, and it is they that are connected to."""
    for name, place in places.items():
        prefix = f"{name.partition('_')[0]}_SENTINEL"
        if hosts := getattr(module, f"{prefix}_HOSTS", None):
            port = getattr(module, f"{prefix}_PORT")
            yield from ((f"{prefix}_HOSTS", f"redis://{host.strip()}:{port}") for host in hosts.split(","))
        else:
            yield name, place


class _CheckingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        given = dict(os.environ)
        super().exec_module(module)
        places = {name: str(getattr(module, name, None) or "") for name in _WATCHED[self.name]}
        for name, place in [*_behind_sentinels(places, module), ("HOME", str(Path.home()))]:
            if place and not is_ours(place, Path(given["OWUI_TEST_RUN"]), given[PORTS].split()):
                print(f"{REFUSAL} its {name} is {place.rpartition('@')[2]}", flush=True)
                os._exit(1)
        Path(given[CHECKED]).touch()


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name in _WATCHED and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _CheckingLoader(name, spec.origin)
            return spec
        return None


def _keep_on_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host and os.fsdecode(host) not in _LOOPBACK:
        raise OSError(f"owui-tests allows only loopback, not {host!r}")


def install() -> None:
    sys.meta_path.insert(0, _Finder())
    if EXPOSED in os.environ:
        sys.addaudithook(_keep_on_loopback)
