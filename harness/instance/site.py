"""What the servers of one worker share: the provider's address, a Postgres, and the preloaded libraries."""

from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self

from harness.instance.environment import surroundings
from harness.instance.launch import Preloader
from harness.instance.run import Run
from harness.services.postgres import Postgres, start_postgres


class Site:
    def __init__(self, run: Run, provider_url: str) -> None:
        self.run = run
        self._provider_url = provider_url
        self._stack = ExitStack()
        # A database that the target has just migrated, for later servers to start from.
        self.migrated: Any = None

    def __enter__(self) -> Self:
        self.around = self._stack.enter_context(surroundings(self.run, self._provider_url))
        self.preloader = Preloader(self.run, self.around, self._stack)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @cached_property
    def postgres(self) -> Postgres:
        return self._stack.enter_context(start_postgres(self.run.scratch, self.run.settings))
