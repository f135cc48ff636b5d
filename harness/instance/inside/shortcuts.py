"""Every change that a preloaded server makes to a third-party library. docs/architecture.md lists them."""

import asyncio
import functools
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

# What uvicorn and the first requests import, and each forked server would otherwise import again.
_LATE_IMPORTS = (
    "anyio._backends._asyncio",
    "uvicorn.lifespan.on",
    "uvicorn.loops.auto",
    "uvicorn.loops.uvloop",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.auto",
)
_rendered: dict[str, Any] = {}


def render_changelog(backend: Path) -> None:
    """Do once what Open WebUI has `markdown` and BeautifulSoup do at every import."""
    for changelog in backend.parent / "CHANGELOG.md", backend / "open_webui" / "CHANGELOG.md":
        with suppress(OSError, ImportError):
            text = changelog.read_text(encoding="utf-8")
            html = _rendered[text] = import_module("markdown").markdown(text)
            _rendered[html] = import_module("bs4").BeautifulSoup(html, "html.parser")


@contextmanager
def rendered_changelog() -> Iterator[None]:
    def remembered(real: Any) -> Any:
        return lambda text, *more, **named: _rendered.get(text) or real(text, *more, **named)

    with ExitStack() as patches:
        for library, name in [("markdown", "markdown"), ("bs4", "BeautifulSoup")] if _rendered else []:
            module = import_module(library)
            patches.enter_context(patch.object(module, name, remembered(getattr(module, name))))
        yield


def before_import() -> None:
    for shortcut in _cheap_passwords, _chroma_on_first_use, _brisk_shutdown:
        with suppress(ImportError):  # A target may do without any of these libraries.
            shortcut()


def after_import() -> None:
    """Leave nothing for the forks to share, and nothing for each of them to repeat."""
    for name in _LATE_IMPORTS:
        with suppress(ImportError):
            import_module(name)
    import_module("sqlalchemy.orm").configure_mappers()
    engine = import_module("sqlalchemy").Engine
    pool = sys.modules["redis"].ConnectionPool if "redis" in sys.modules else ()
    for thing in gc.get_objects():
        if issubclass(type(thing), engine):
            thing.dispose()
        elif issubclass(type(thing), pool):
            thing.disconnect()


def _cheap_passwords() -> None:
    bcrypt: Any = import_module("bcrypt")
    bcrypt.gensalt = functools.partial(bcrypt.gensalt, rounds=4)


def _chroma_on_first_use() -> None:
    """Chroma's runtime starts threads, which a fork would lose."""
    chromadb: Any = import_module("chromadb")
    real = chromadb.PersistentClient

    class Unopened:
        def __init__(self, *arguments: Any, **named: Any) -> None:
            self._open = functools.cache(lambda: real(*arguments, **named))
            self._lock = threading.Lock()

        def __getattr__(self, name: str) -> Any:
            with self._lock:
                return getattr(self._open(), name)

    chromadb.PersistentClient = Unopened


def _brisk_shutdown() -> None:
    """uvicorn looks for a stop signal every 0.1 s, and then sleeps as long again."""
    server: Any = import_module("uvicorn.server")
    server.asyncio = SimpleNamespace(**vars(asyncio) | {"sleep": lambda seconds: asyncio.sleep(seconds / 10)})
