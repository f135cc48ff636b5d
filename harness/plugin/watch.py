"""The things that watch a test: they can fail it when it ends, and they have evidence if it failed."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pytest

from harness.fakes.base import Fake


@dataclass
class Watch:
    # Each gives what went wrong behind the test's back.
    checks: list[Callable[[], list[str]]] = field(default_factory=list)
    # Each gives sections of a failure report, by title.
    witnesses: list[Callable[[], dict[str, str]]] = field(default_factory=list)
    passed: bool = False
    _fakes: list[Fake] = field(default_factory=list)

    def add_fake(self, fake: Fake) -> None:
        self._fakes.append(fake)
        self.checks.append(fake.problems)
        self.witnesses.append(lambda: {f"what the {fake.name} was sent": fake.transcript()})

    def reset_fakes(self) -> None:
        for fake in self._fakes:
            fake.reset()


_WATCH = pytest.StashKey[Watch]()


def watch_of(item: pytest.Item) -> Watch:
    return item.stash.setdefault(_WATCH, Watch())
