"""Every change that a preloaded server makes to a third-party library. docs/architecture.md lists them."""

import asyncio
import copy
import functools
import gc
import sys
import threading
from collections.abc import Callable, Iterator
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
# The markup of each of the changelog's entries, by the id of its tag.
_entries: dict[int, str] = {}


def render_changelog(backend: Path) -> None:
    """Do once what Open WebUI has `markdown` and BeautifulSoup do at every import."""
    for changelog in backend.parent / "CHANGELOG.md", backend / "open_webui" / "CHANGELOG.md":
        with suppress(OSError, ImportError):
            text = changelog.read_text(encoding="utf-8")
            html = _rendered[text] = import_module("markdown").markdown(text)
            _rendered[html] = import_module("bs4").BeautifulSoup(html, "html.parser")
            _entries.update({id(entry): str(entry) for entry in _rendered[html].find_all("li")})


@contextmanager
def rendered_changelog() -> Iterator[None]:
    def remembered(real: Any) -> Any:
        return lambda text, *more, **named: _rendered.get(text) or real(text, *more, **named)

    with ExitStack() as patches:
        for library, name in [("markdown", "markdown"), ("bs4", "BeautifulSoup")] if _rendered else []:
            module = import_module(library)
            patches.enter_context(patch.object(module, name, remembered(getattr(module, name))))
        if _entries:
            tag = import_module("bs4").Tag
            patches.enter_context(patch.object(tag, "__str__", lambda each: _entries.get(id(each)) or repr(each)))
        yield


@contextmanager
def remembered_routes() -> Iterator[None]:
    """FastAPI analyses a dependency again for each route, and a route again when its router is included."""

    def renaming(real: Any) -> Any:
        unnamed = _once(functools.partial(real, "unnamed"))

        def create(name: str, *arguments: Any, **named: Any) -> Any:
            field = copy.copy(unnamed(*arguments, **named))
            field.name = name
            return field

        return create

    with ExitStack() as patches:
        for library, name, remembering in (
            ("fastapi.dependencies.utils", "get_typed_signature", _once),
            ("fastapi.dependencies.utils", "analyze_param", _once),
            ("fastapi.routing", "create_model_field", renaming),
        ):
            with suppress(ImportError, AttributeError):  # Another FastAPI may be built in another way.
                module = import_module(library)
                patches.enter_context(patch.object(module, name, remembering(getattr(module, name))))
        yield


def _once(real: Any) -> Callable[..., Any]:
    """Remember results by the identity of the arguments: some cannot be hashed, and `0 == False`."""
    known: dict[tuple[Any, ...], tuple[Any, ...]] = {}

    def call(*arguments: Any, **named: Any) -> Any:
        key = (*named, *map(id, (*arguments, *named.values())))
        if key not in known:
            known[key] = real(*arguments, **named), arguments, named  # Kept alive, so that no id is used again.
        return known[key][0]

    return call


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
