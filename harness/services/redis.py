"""A real Redis server."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

lazy import redis

from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services.programs import REDIS
from harness.services.startup import serving


class Redis:
    def __init__(self, scratch: Scratch, folder: Path, port: int, password: str, options: Sequence[str]) -> None:
        self.port, self.password = port, password
        self._scratch, self._folder, self._options = scratch, folder, options
        self._running = ExitStack()

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@{HOST}:{self.port}/0"

    @property
    def env(self) -> dict[str, str]:
        """The settings that put a server on this Redis."""
        return {"REDIS_URL": self.url, "WEBSOCKET_MANAGER": "redis"}

    def start(self) -> None:
        """It starts empty."""
        config = self._folder / "redis.conf"  # A file keeps the password out of the list of processes.
        config.write_text(f'bind {HOST}\nport {self.port}\nrequirepass "{self.password}"\n')
        command: list[str | Path] = [REDIS.path(), config, *self._options]
        self._running.enter_context(serving(self._scratch, "Redis", command, port=self.port, folder=self._folder))

    def stop(self) -> None:
        self._running.close()

    def restart(self) -> None:
        self.stop()
        self.start()

    def call(self, *command: object) -> Any:
        with redis.Redis(HOST, self.port, password=self.password, decode_responses=True, protocol=2) as connection:
            return connection.execute_command(*command)

    def flush(self) -> None:
        self.call("FLUSHALL")


@contextmanager
def start_redis(
    scratch: Scratch, options: Sequence[str] = ("--save", ""), password: str | None = None
) -> Iterator[Redis]:
    """The password is a random one unless given; an empty one is none."""
    with scratch.folder("redis") as folder, claim_port() as port:
        redis = Redis(scratch, folder, port, secrets.token_hex() if password is None else password, options)
        try:
            redis.start()
            yield redis
        finally:
            redis.stop()
