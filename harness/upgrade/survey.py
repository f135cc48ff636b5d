"""What each account can read through the API, kept as fingerprints, and what differs between two such readings."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.upgrade.difference import Difference

# A kind of thing and an id.
Key = tuple[str, str]


@dataclass
class Survey:
    # For each field of a thing, a number for each value in it. They mean something only in this process.
    things: dict[Key, dict[str, array[int]]] = field(default_factory=dict)
    # The accounts that can read a thing, and whether they may write it too.
    readers: dict[Key, dict[str, bool]] = field(default_factory=lambda: defaultdict(dict))

    def keep(self, key: Key, fields: Mapping[str, Any]) -> None:
        self.things[key] = {name: array("q", map(hash, leaves(value))) for name, value in fields.items()}

    def count(self, kind: str) -> int:
        return sum(key[0] == kind for key in self.things)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each value in a JSON document, with its path. Lists come in no fixed order, so items go by what names them."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from leaves(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            label = item.get("id") or item.get("name") or index if isinstance(item, dict) else ""
            yield from leaves(item, f"{path}[{label}]")
    elif isinstance(value, float) and value.is_integer():
        yield path, str(int(value))  # SQLite stores a JSON value of 0.0 as 0.
    elif value is not None and value != "":
        yield path, str(value)


def compare(before: Survey, after: Survey) -> Iterable[Difference]:
    """A new release may say more about a thing, but not less, nothing else, and to nobody else."""
    for key, fields in before.things.items():
        if key not in after.things:
            yield Difference("lost", *key)
            continue
        for name, values in fields.items():
            now = after.things[key].get(name, ())
            if values != now and not set(values) <= set(now):
                yield Difference(f"{name} changed", *key)
        had, has = before.readers.get(key, {}), after.readers.get(key, {})
        if had.keys() - has.keys():
            yield Difference("no longer listed for an account", *key)
        if has.keys() - had.keys():
            yield Difference("shown to an account that could not read it", *key)
        if any(had[reader] != has[reader] for reader in had.keys() & has.keys()):
            yield Difference("write access changed", *key)
