"""A real Postgres with pgvector. It is apart from the one with the servers' databases, so that it can be stopped."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from harness.sandbox.scratch import Scratch
from harness.services.postgres import Postgres, start_postgres
from harness.services.store import RealStore
from harness.settings import Settings


class Pgvector(RealStore):
    def __init__(self, postgres: Postgres) -> None:
        self._postgres, url = postgres, postgres.url("postgres")
        super().__init__(url, {"VECTOR_DB": "pgvector", "PGVECTOR_DB_URL": url}, self._served, self._delete_rows)
        # The harness's Postgres otherwise confirms a commit before it has written it.
        self.run("ALTER DATABASE postgres SET synchronous_commit = on")

    def run(self, statement: str, values: Sequence[Any] | None = None) -> list[Any]:
        with self._postgres.connect() as connection:
            cursor = connection.execute(statement, values)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def _served(self) -> Iterator[None]:
        if not self._postgres.accepts_connections():
            self._postgres.start()
        yield
        self._postgres.stop()

    def _delete_rows(self) -> None:
        for (table,) in self.run("SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'public'"):
            self.run(f"DELETE FROM {table}")


@contextmanager
def start_pgvector(scratch: Scratch, settings: Settings) -> Iterator[Pgvector]:
    with start_postgres(scratch, settings) as postgres, Pgvector(postgres).running() as store:
        yield store
