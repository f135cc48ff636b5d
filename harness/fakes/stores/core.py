"""What the stand-ins for vector stores share: collections in memory, an exact search, a key and an outage."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from starlette.responses import JSONResponse

from harness.fakes.base import Fake, Received

KEY = "store-key"


@dataclass(frozen=True)
class Item:
    id: str
    vector: Sequence[float]
    fields: dict[str, Any]

    def at(self, path: str) -> Any:
        """The field at a dotted path, or None."""
        value: Any = self.fields
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value


Condition = Callable[[Item], bool]


class Collection:
    def __init__(self, definition: Any = None) -> None:
        # What it was created with, in the store's own terms.
        self.definition = definition
        self.items: dict[str, Item] = {}

    def put(self, items: Iterable[Item]) -> None:
        self.items.update({item.id: item for item in items})

    def matching(self, condition: Condition) -> list[Item]:
        """In the order of their ids."""
        return [item for _, item in sorted(self.items.items()) if condition(item)]

    def nearest(self, vector: Sequence[float], condition: Condition) -> list[tuple[float, Item]]:
        """Each with its cosine similarity, best first."""
        scored = [(_cosine(vector, item.vector), item) for item in self.matching(condition)]
        return sorted(scored, key=lambda pair: -pair[0])

    def remove(self, condition: Condition) -> int:
        return len([self.items.pop(item.id) for item in self.matching(condition)])


class Refusal(Exception):
    """An error that the real store gives too, so it is no surprise."""

    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


class Store(Fake):
    """Between `stop` and `start` it keeps its data and answers 503, as the proxy in front of a dead store does."""

    # The header that every request needs.
    credentials: tuple[str, str]

    def __init__(self) -> None:
        super().__init__()
        self.collections: dict[str, Collection] = {}
        self.is_down = False

    @property
    def env(self) -> dict[str, str]:
        """The settings that make this the store of an Open WebUI."""
        raise NotImplementedError

    def error(self, refusal: Refusal) -> Any:
        """The body of an error response."""
        raise NotImplementedError

    def stop(self) -> None:
        self.is_down = True

    def start(self) -> None:
        self.is_down = False

    def reset(self) -> None:
        super().reset()
        self.collections.clear()
        self.start()

    def collection(self, name: str) -> Collection:
        if name not in self.collections:
            raise Refusal(404, f"There is no collection {name}")
        return self.collections[name]

    def admit(self, headers: Any) -> None:
        if self.is_down:
            raise Refusal(503, "The store is down")
        name, value = self.credentials
        if headers.get(name) != value:
            raise Refusal(401, "The key is not valid")

    def answer(self, request: Received) -> Any:
        try:
            self.admit(request.headers)
            return super().answer(request)
        except Refusal as refusal:
            return JSONResponse(self.error(refusal), refusal.status)


def only(given: dict[str, Any], *known: str) -> dict[str, Any]:
    """An object without its nulls. A key that the stand-in would have to ignore makes it a surprise."""
    present = {key: value for key, value in given.items() if value is not None}
    if unknown := present.keys() - known:
        raise NotImplementedError(f"does not know {', '.join(sorted(unknown))}")
    return present


def _cosine(one: Sequence[float], other: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(one, other, strict=True)) / (math.hypot(*one) * math.hypot(*other))
