"""A server's database, seen from outside: emptying it, copying it, and putting a copy back while it runs."""

import sqlite3
from pathlib import Path
from typing import Any

from harness.services.postgres import Postgres


class SqliteDatabase:
    """A `snapshot` is the whole database in memory. A `template` is the same here."""

    def __init__(self, file: Path) -> None:
        self.url = f"sqlite:///{file}"
        self.env: dict[str, str] = {}  # The file is where the server puts it by default.
        self._file = file
        self._connection: sqlite3.Connection | None = None

    def create(self, template: Any = None) -> None:
        if template:
            self.restore(template)
            self.drop()

    def drop(self) -> None:
        """Let go of the file, which goes with the data folder."""
        if self._connection:
            self._connection.close()
        self._connection = None

    def template(self) -> Any:
        return self.snapshot()

    def snapshot(self) -> Any:
        copy = sqlite3.connect(":memory:")
        self._live().backup(copy)
        return copy

    def restore(self, snapshot: Any) -> None:
        snapshot.backup(self._live(), sleep=0.002)

    def _live(self) -> sqlite3.Connection:
        # It stays open. A server that has read the file as a download has lost its lock on it, and then
        # closing this connection would delete the write-ahead log from under that server.
        if not self._connection:
            self._connection = sqlite3.connect(self._file, timeout=20)
            self._connection.execute("PRAGMA synchronous=OFF")
        return self._connection


class PostgresDatabase:
    """A `snapshot` is the rows of every table. A `template` is the name of another database."""

    def __init__(self, postgres: Postgres) -> None:
        self._postgres = postgres
        self._name = postgres.new_name()
        self.url = postgres.url(self._name)
        self.env = {"DATABASE_URL": self.url}
        self._connection: Any = None

    def create(self, template: Any = None) -> None:
        self._postgres.create(self._name, template or "template1")

    def disconnect(self) -> None:
        if self._connection:
            self._connection.close()

    def drop(self) -> None:
        self.disconnect()
        self._postgres.drop(self._name)

    def template(self) -> Any:
        """Needs the server to be down."""
        name = self._postgres.new_name()
        self._postgres.create(name, self._name)
        return name

    def snapshot(self) -> Any:
        tables = self._live().execute(
            "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE "
            "schemaname NOT IN ('pg_catalog', 'information_schema')"
        )
        rows = {}
        for (table,) in tables.fetchall():
            with self._live().cursor().copy(f"COPY {table} TO STDOUT") as copy:
                rows[table] = b"".join(copy)
        return rows

    def restore(self, snapshot: Any) -> None:
        live = self._live()
        with live.transaction():
            # A replica checks no foreign keys, so the order of the tables does not matter.
            emptying = "".join(f"DELETE FROM {table};" for table in snapshot)
            live.execute(f"SET LOCAL session_replication_role = replica; SET LOCAL lock_timeout = '5s';{emptying}")
            for table, rows in snapshot.items():
                if rows:
                    with live.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                        copy.write(rows)

    def _live(self) -> Any:
        if not self._connection or self._connection.closed:
            self._connection = self._postgres.connect(self._name)
        return self._connection


Database = SqliteDatabase | PostgresDatabase
