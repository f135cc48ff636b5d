"""What differs between two snapshots of the API, and whether it breaks a client of the older one."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from harness.workflows.api_snapshot import LOWER_LIMITS, REQUIRED, UPPER_LIMITS, Operation, Shape, Snapshot

# One alternative of a shape, with references followed, and with at most one value in its "enum".
_Option = dict[str, Any]


@dataclass(frozen=True, order=True)
class Change:
    what: str
    breaking: bool
    # Whether it lies in a named schema, which operations may share.
    in_schema: bool = False


def changes(old: Snapshot, new: Snapshot) -> dict[Change, list[str]]:
    """Each change, with the operations that it touches."""
    found: dict[Change, list[str]] = {}
    for name, change in sorted(set(_operations(old, new))):
        found.setdefault(change, []).append(name)
    return found


def _address(operation: str) -> str:
    return re.sub(r"\{[^}]*\}", "{}", operation)


def _last_word(operation: str) -> list[str]:
    return re.findall(r"/([^/{]+)", operation)[-1:]


def _operations(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, Change]]:
    added = {_address(name): name for name in new.operations if name not in old.operations}
    gone = []
    for name, operation in old.operations.items():
        if not (now := name if name in new.operations else added.pop(_address(name), None)):
            gone.append(name)
            continue
        if now != name:
            yield name, Change(f"the path is now written {now}", False)
        yield from ((name, change) for change in _operation(old, new, operation, new.operations[now]))
    for name in gone:
        operation = old.operations[name]
        # Many operations take and give "any", so that alone is no sign of being the same one.
        is_distinct = bool(operation.body) or "#" in json.dumps(operation.statuses.get("200"))
        alike = [
            other
            for other in added.values()
            if (is_distinct or _last_word(other) == _last_word(name))
            and not any(change.breaking for change in _operation(old, new, operation, new.operations[other]))
        ]
        if moved := get_close_matches(name, alike, n=1):
            del added[_address(moved[0])]
            yield name, Change(f"the operation seems to have moved to {moved[0]}", True)
        else:
            yield name, Change("the operation is gone", True)
    yield from ((name, Change("the operation is new", False)) for name in added.values())


def _operation(old: Snapshot, new: Snapshot, before: Operation, after: Operation) -> Iterator[Change]:
    request, response = _Comparison(old, new, is_input=True), _Comparison(old, new, is_input=False)
    yield from request.members("", before.params, after.params)
    yield from request.members("body ", before.body, after.body)
    for status in before.statuses.keys() | after.statuses.keys():
        if status not in after.statuses:
            yield Change(f"status {status} is gone", True)
        elif status not in before.statuses:
            yield Change(f"status {status} is new", False)
        else:
            yield from response.shapes(f"body of {status}", before.statuses[status], after.statuses[status])


@dataclass(frozen=True)
class _Comparison:
    old: Snapshot
    new: Snapshot
    is_input: bool
    # The pairs of named schemas that are being compared further up, which is where recursion ends.
    inside: frozenset[tuple[str, str]] = frozenset()

    def _change(self, what: str, breaking: object) -> Change:
        return Change(f"{'request' if self.is_input else 'response'}: {what}", bool(breaking), bool(self.inside))

    def members(self, prefix: str, before: Mapping[str, Shape], after: Mapping[str, Shape]) -> Iterator[Change]:
        olds, news = ({key[:-1]: (key[-1] == REQUIRED, each[key]) for key in each} for each in (before, after))
        for name in olds.keys() | news.keys():
            where = prefix + name
            if name not in news:
                yield self._change(f"{where} is gone", True)
            elif name not in olds:
                demanded = self.is_input and news[name][0]
                yield self._change(f"{where} is new{' and required' if demanded else ''}", demanded)
            else:
                (was_required, was), (required, now) = olds[name], news[name]
                if required != was_required:
                    word = "required" if required else "optional"
                    yield self._change(f"{where} is now {word}", required == self.is_input)
                yield from self.shapes(where, was, now)

    def shapes(self, where: str, before: Shape, after: Shape) -> Iterator[Change]:
        olds, news = _options(before, self.old), _options(after, self.new)
        lost = [each for each in olds if not any(_covers(other, each) for other in news)]
        gained = [each for each in news if not any(_covers(other, each) for other in olds)]
        if lost or gained or len(olds) != len(news):
            # A response that had nothing here has no reader to surprise.
            breaking = lost if self.is_input else gained and olds
            yield self._change(f"{where} was {_written(olds)}, and is now {_written(news)}", breaking)
        # Whatever could be sent has to fit something new, and whatever can come back has to fit something old.
        for each in olds if self.is_input else news:
            if each["type"] in ("array", "object"):
                pairs = [(each, other) for other in news] if self.is_input else [(other, each) for other in olds]
                fits = [list(self._contents(where, was, now)) for was, now in pairs if was["type"] == now["type"]]
                yield from min(fits, key=lambda fit: (sum(c.breaking for c in fit), len(fit)), default=[])

    def _contents(self, where: str, before: _Option, after: _Option) -> Iterator[Change]:
        within = self
        if "name" in before or "name" in after:
            if (pair := (json.dumps(before), json.dumps(after))) in self.inside:
                return
            where, within = after.get("name") or before["name"], replace(self, inside=self.inside | {pair})
        if self.is_input and "fields" in before and "fields" not in after and "of" not in after:
            yield self._change(f"{where} now takes any fields", False)
            return
        yield from within.members(f"{where}.", before.get("fields", {}), after.get("fields", {}))
        yield from within.shapes(f"{where}[]", before.get("of", "any"), after.get("of", "any"))


def _options(shape: Shape, snapshot: Snapshot, followed: tuple[str, ...] = ()) -> list[_Option]:
    if isinstance(shape, dict):
        return [shape | {"enum": [value]} for value in shape["enum"]] if "enum" in shape else [shape]
    if isinstance(shape, list) or "|" in shape:
        alternatives = shape if isinstance(shape, list) else shape.split("|")
        return [option for each in alternatives for option in _options(each, snapshot, followed)]
    if shape == "never" or shape in followed:
        return []
    if shape.startswith("#"):
        named = _options(snapshot.schemas[shape[1:]], snapshot, (*followed, shape))
        return [{"name": shape[1:]} | option for option in named]
    return [{"type": shape}]


def _covers(wide: _Option, narrow: _Option) -> bool:
    """Whether all that fits `narrow` fits `wide`, leaving aside what arrays and objects hold."""
    return (
        (wide["type"] in ("any", narrow["type"]) or (wide["type"], narrow["type"]) == ("number", "integer"))
        and all(narrow.get(key) == wide[key] for key in ("enum", "pattern") if key in wide)
        and all(key in narrow and narrow[key] >= wide[key] for key in LOWER_LIMITS if key in wide)
        and all(key in narrow and narrow[key] <= wide[key] for key in UPPER_LIMITS if key in wide)
    )


def _written(options: list[_Option]) -> str:
    def one(option: _Option) -> str:
        limits = "".join(f" {key}={option[key]}" for key in (*LOWER_LIMITS, *UPPER_LIMITS, "pattern") if key in option)
        return json.dumps(option["enum"][0]) if "enum" in option else f"{option.get('name', option['type'])}{limits}"

    return " | ".join(map(one, options)) or "nothing"
