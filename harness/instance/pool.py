"""The instances of one worker: one for each set of settings, with only a few of them up at a time."""

from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Self

from harness.instance.environment import Overrides
from harness.instance.instance import Instance
from harness.instance.site import Site

# Between tests, beside the shared instance. This bounds a run's memory, however many settings it uses.
_KEPT_OPEN = 2


class Pool:
    def __init__(self, site: Site) -> None:
        self.site = site
        # The most recently used comes last.
        self._instances: dict[Hashable, Instance] = {}
        self.shared = self.get({})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with ExitStack() as closing:
            for instance in self._instances.values():
                closing.callback(instance.close)

    def get(self, env: Overrides, *, fresh: bool = False) -> Instance:
        settings = frozenset((name, None if value is None else str(value)) for name, value in env.items())
        return self._instances.setdefault((settings, fresh), Instance(self.site, env, fresh=fresh))

    @contextmanager
    def including(self, instance: Instance) -> Iterator[None]:
        """Look after an instance that was made elsewhere."""
        self._instances[instance] = instance
        try:
            yield
        finally:
            del self._instances[instance]
            instance.until_test_ends.close()
            instance.close()

    def in_use(self) -> list[Instance]:
        return [instance for instance in self._instances.values() if instance.in_use]

    def end_test(self) -> None:
        with ExitStack() as ending:
            ending.callback(self._close_oldest)
            for key, instance in list(self._instances.items()):
                if instance.in_use:
                    self._instances[key] = self._instances.pop(key)
                    ending.callback(instance.end_test)

    def _close_oldest(self) -> None:
        others = [each for each in self._instances.values() if each.is_open and each is not self.shared]
        for instance in others[:-_KEPT_OPEN]:
            instance.close()
