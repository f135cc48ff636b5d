"""Every row of a database as a key and fingerprints, which shows losses that no route would."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass

from harness.upgrade.difference import Difference
from harness.upgrade.storage import Storage, quoted

# No reading shows these, and an account is locked out if one changes.
_CREDENTIALS = {("auth", "password"), ("auth", "active"), ("api_key", "key"), ("oauth_session", "token")}
# A start renames settings, which are compared as the API gives them.
_LEFT_OUT = {"alembic_version", "config"}
_EMPTY = {None, "", b"", "null", "{}", "[]"}


@dataclass(frozen=True)
class Table:
    key: list[str]
    columns: list[str]
    # By primary key, or else by position: a number for each column, and 0 for an empty one.
    # The numbers are Python's hashes, and so mean something only in this process.
    rows: dict[str, array[int]]


Census = dict[str, Table]


def take(storage: Storage) -> Census:
    census = {}
    for name, columns in storage.tables().items():
        key = [index for index, is_key in enumerate(columns.values()) if is_key]
        selected = ", ".join(quoted(column) + ("::text" if storage.postgres else "") for column in columns)
        table = census[name] = Table([column for column in columns if columns[column]], list(columns), {})
        for number, row in enumerate(storage.rows(f"SELECT {selected} FROM {quoted(name)}")):
            identity = "/".join(str(row[index]) for index in key) if key else str(number)
            table.rows[identity] = array("q", [0 if value in _EMPTY else hash(str(value)) for value in row])
    return census


def compare(before: Census, after: Census) -> Iterator[Difference]:
    for name, old in before.items():
        if name in _LEFT_OUT:
            continue
        new = after.get(name, Table(old.key, old.columns, {}))
        if not old.key or old.key != new.key:
            if (missing := len(old.rows) - len(new.rows)) > 0:
                yield Difference("rows deleted", name, missing)
            continue
        places = [new.columns.index(column) if column in new.columns else None for column in old.columns]
        for key, row in old.rows.items():
            if (kept := new.rows.get(key)) is None:
                yield Difference("rows deleted", name, key)
                continue
            for column, was, place in zip(old.columns, row, places, strict=True):
                if was and (place is None or was != kept[place]):
                    if place is not None and not kept[place]:
                        yield Difference(f"{column} emptied", name, key)
                    else:
                        what = f"{column} {'dropped' if place is None else 'rewritten'}"
                        yield Difference(what, name, key, is_loss=(name, column) in _CREDENTIALS)
