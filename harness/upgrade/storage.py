"""A data folder and a database that outlive the servers which open them."""

import json
import re
import secrets
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from harness.sandbox.ports import HOST
from harness.sandbox.scratch import Scratch
from harness.services.postgres import Postgres, connect_to

SQLITE_FILE = "webui.db"

_COLUMNS_IN_SQLITE = """
    SELECT t.name, c.name, c.pk > 0 FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%' ORDER BY 1, 2"""
_COLUMNS_IN_POSTGRES = """
    SELECT t.relname, c.attname, coalesce(c.attnum = ANY(key.conkey), false) FROM pg_class t
    JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
    LEFT JOIN pg_constraint key ON key.conrelid = t.oid AND key.contype = 'p'
    WHERE t.relkind = 'r' AND t.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    ORDER BY 1, 2"""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@dataclass
class Storage:
    """On Postgres, the database belongs to a role of its name, which is no superuser and so can write no file."""

    folder: Path
    postgres: Postgres | None = None
    name: str = ""
    password: str = ""
    # The Postgres schema of the tables, unless that is `public`.
    schema: str | None = None

    @property
    def url(self) -> str:
        if not self.postgres:
            return f"sqlite:///{self.folder / SQLITE_FILE}"
        port = urlsplit(self.postgres.url(self.name)).port
        return f"postgresql://{self.name}:{quote(self.password, safe='')}@{HOST}:{port}/{self.name}"

    @property
    def env(self) -> dict[str, str]:
        schema = {"DATABASE_SCHEMA": self.schema} if self.schema else {}
        return {"DATA_DIR": str(self.folder), "DATABASE_URL": self.url, **schema}

    @contextmanager
    def connect(self) -> Iterator[Any]:
        """A connection that commits each statement."""
        if not self.postgres:
            with closing(sqlite3.connect(self.folder / SQLITE_FILE, timeout=20, isolation_level=None)) as connection:
                connection.execute("PRAGMA synchronous=OFF")
                yield connection
            return
        with connect_to(self.url) as live:
            live.execute(f"SET search_path = {quoted(self.schema or 'public')}".encode())
            yield live

    def rows(self, query: str) -> Iterator[Any]:
        """One at a time, since a table may be larger than memory."""
        with self.connect() as connection:
            yield from connection.cursor().stream(query) if self.postgres else connection.execute(query)

    def execute(self, statement: str, each: Sequence[Sequence[object]] = ((),)) -> None:
        """Run a statement once for each row of values, which stand for its `?`s."""
        with self.connect() as connection:
            connection.execute("BEGIN")
            connection.cursor().executemany(statement.replace("?", "%s") if self.postgres else statement, each)
            connection.execute("COMMIT")

    def tables(self) -> dict[str, dict[str, bool]]:
        """The columns of each table, and whether they are part of its primary key."""
        found: dict[str, dict[str, bool]] = {}
        for table, column, is_key in self.rows(_COLUMNS_IN_POSTGRES if self.postgres else _COLUMNS_IN_SQLITE):
            found.setdefault(table, {})[column] = bool(is_key)
        return found

    def relink_files(self) -> None:
        """A file's row holds the absolute path of its upload. Point each at this folder instead."""
        stored = self.rows("SELECT id, path FROM file WHERE path <> ''")
        moved = [(str(self.folder / "uploads" / re.split(r"[/\\]", path)[-1]), id_) for id_, path in stored]
        self.execute("UPDATE file SET path = ? WHERE id = ?", moved)

    def edit_settings(self, edit: Callable[[str, Any], Any]) -> None:
        """Replace each stored setting with `edit(dotted key, value)`."""

        def edited(key: str, value: Any) -> Any:
            if isinstance(value, dict):
                return {name: edited(f"{key}.{name}".lstrip("."), inner) for name, inner in value.items()}
            return edit(key, value)

        # Before 0.10.0 all settings are one document.
        has_keys = "key" in self.tables()["config"]
        key, column = ("key", "value") if has_keys else ("id", "data")
        changes = []
        for row, text in self.rows(f"SELECT {key}, CAST({column} AS TEXT) FROM config"):
            if (value := edited(row if has_keys else "", json.loads(text))) != json.loads(text):
                changes.append((json.dumps(value), row))
        self.execute(f"UPDATE config SET {column} = ? WHERE {key} = ?", changes)


@contextmanager
def new_storage(scratch: Scratch, postgres: Postgres | None) -> Iterator[Storage]:
    """An empty one, on SQLite unless a Postgres is given."""
    with ExitStack() as stack:
        storage = Storage(stack.enter_context(scratch.folder("data")), postgres)
        if postgres:
            storage.name, storage.password = postgres.new_name(), secrets.token_hex()
            with postgres.connect() as superuser:
                superuser.execute(f"CREATE ROLE {storage.name} LOGIN PASSWORD '{storage.password}'")
                superuser.execute(f"CREATE DATABASE {storage.name} OWNER {storage.name}")
            stack.callback(postgres.drop, storage.name)
        yield storage
