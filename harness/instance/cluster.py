"""Several servers on one Postgres, one Redis and one data folder, as an operator scales them."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from harness.errors import SetupError
from harness.instance.database import PostgresDatabase
from harness.instance.environment import Overrides
from harness.instance.instance import Instance
from harness.instance.log import Log
from harness.instance.pool import Pool
from harness.instance.server import Server
from harness.services.postgres import start_postgres
from harness.services.redis import start_redis
from harness.wait import TIMEOUT, wait_for

_QUERY = re.compile(r" LOG: +(?:statement|execute [^:]*): \s*(?:SELECT|INSERT|UPDATE|DELETE|WITH)\b")


class Node(Instance):
    """An instance whose storage is the cluster's. Its process is new in each test."""

    @property
    def data_dir(self) -> Path:
        return Path(str(self.env["DATA_DIR"]))

    def __str__(self) -> str:
        return f"cluster's {self.env['INSTANCE_ID']}"

    def end_test(self) -> None:
        server = self.server
        try:
            self.until_test_ends.close()
        finally:
            self._stale, self.in_use = True, False
            self._allowed.clear()
            self.close() if self._reconfigured else server.kill()

    def _start_over(self, server: Server) -> None:
        self._stale = False
        if not server.is_running:
            server.start()


@dataclass
class Cost:
    """What the servers asked of their storage."""

    queries: int = 0
    bytes_to_postgres: int = 0
    bytes_to_redis: int = 0


class Cluster:
    """`first, second = cluster`. The settings in `env` may name another Redis than the cluster's own."""

    def __init__(self, pool: Pool, env: Overrides, size: int = 2) -> None:
        self._pool, self._env, self._size = pool, env, size
        self._rows: Any = None

    def __enter__(self) -> Self:
        site = self._pool.site
        with ExitStack() as stack:
            # Its own, so that a test may stop them.
            self.postgres = stack.enter_context(start_postgres(site.run.scratch, site.run.settings))
            self.redis = stack.enter_context(start_redis(site.run.scratch))
            self.database = PostgresDatabase(self.postgres)
            self.database.create()
            with self.postgres.connect() as connection:
                connection.execute("ALTER SYSTEM SET log_statement = 'all'")
                connection.execute("SELECT pg_reload_conf()")
            self._data_dir = stack.enter_context(site.run.scratch.folder("cluster"))
            shared = {"DATA_DIR": self._data_dir, "VECTOR_DB": "pgvector", "WEBUI_SECRET_KEY": secrets.token_hex()}
            env = {**shared, **self.database.env, **self.redis.env, **self._env}
            self.nodes = [Node(site, env | {"INSTANCE_ID": f"server {n + 1}"}) for n in range(self._size)]
            for node in self.nodes:
                stack.enter_context(self._pool.including(node))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    def begin_test(self) -> Self:
        """Have every server up, on storage that holds the owner alone, whatever the last test stopped."""
        first = self.nodes[0]
        if self._rows:
            if not self.postgres.accepts_connections():
                self.postgres.start()
            self.redis.restart()
            self.database.disconnect()
            self.database.restore(self._rows)
            for upload in self._data_dir.glob("uploads/*"):
                shutil.rmtree(upload) if upload.is_dir() else upload.unlink()
        else:
            first.sign_up_owner()
            self._rows = self.database.snapshot()
        for node in self.nodes:
            node.owner_session = first.owner_session
            node.client().get("/api/models")
        return self

    def allow_traceback(self, pattern: str, *, because: str) -> None:
        for node in self.nodes:
            node.allow_traceback(pattern, because=because)

    def connect(self) -> Any:
        """A psycopg connection to the servers' database."""
        return self.postgres.connect(self.database.url.rpartition("/")[2])

    def wait_until_blocked(self, count: int, timeout: float = TIMEOUT) -> None:
        """Wait until that many connections to Postgres are waiting for a lock."""
        with self.connect() as connection:
            wait_for(
                lambda: connection.execute(
                    "SELECT query FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
                ).fetchall(),
                lambda waiting: len(waiting) >= count,
                what=f"{count} connections to wait for a lock",
                timeout=timeout,
                error=SetupError,
            )

    @contextmanager
    def cost(self) -> Iterator[Cost]:
        """Filled in on the way out."""
        cost, log = Cost(), Log(self.postgres.log)
        offset, received = log.size(), self._received_by_redis()
        yield cost
        statements = log.since(offset)
        cost.queries, cost.bytes_to_postgres = len(_QUERY.findall(statements)), len(statements)
        cost.bytes_to_redis = self._received_by_redis() - received

    def _received_by_redis(self) -> int:
        return int(self.redis.call("INFO", "stats")["total_net_input_bytes"])
