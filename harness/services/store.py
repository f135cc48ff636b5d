"""What the real vector stores share: they can be killed, started again on their data, and emptied."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Self


class RealStore:
    def __init__(
        self,
        url: str,
        env: dict[str, str],
        serve: Callable[[], AbstractContextManager[object]],
        empty: Callable[[], None],
    ) -> None:
        """`env` has the settings that make this the store of an Open WebUI."""
        self.url, self.env = url, env
        self._serve, self._empty = serve, empty
        self._running: ExitStack | None = None

    @contextmanager
    def running(self) -> Iterator[Self]:
        self.start()
        try:
            yield self
        finally:
            self.stop()

    def start(self) -> None:
        if not self._running:
            stack = ExitStack()
            stack.enter_context(self._serve())
            self._running = stack

    def stop(self) -> None:
        """As in a crash, with no time to save anything."""
        if self._running:
            self._running.close()
        self._running = None

    def reset(self) -> None:
        self.start()
        self._empty()
