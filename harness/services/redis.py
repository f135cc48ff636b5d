"""A real Redis server."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness.errors import SetupError
from harness.sandbox.ports import HOST, claim_port, is_listening
from harness.sandbox.scratch import Scratch
from harness.services.programs import REDIS
from harness.services.startup import wait_until_up


@dataclass(frozen=True)
class Redis:
    port: int
    password: str

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@{HOST}:{self.port}/0"

    @property
    def env(self) -> dict[str, str]:
        """The settings that put a server on this Redis."""
        return {"REDIS_URL": self.url, "WEBSOCKET_MANAGER": "redis"}

    def flush(self) -> None:
        with socket.create_connection((HOST, self.port)) as connection, connection.makefile("rb") as answers:
            connection.sendall(f"AUTH {self.password}\r\nFLUSHALL\r\n".encode())
            if (said := answers.readline() + answers.readline()) != b"+OK\r\n" * 2:
                raise SetupError(f"Redis did not flush: {said!r}")


@contextmanager
def start_redis(scratch: Scratch) -> Iterator[Redis]:
    program = REDIS.path()
    with scratch.folder("redis") as folder, claim_port() as port:
        redis = Redis(port, secrets.token_hex())
        config, log = folder / "redis.conf", folder / "redis.log"
        config.write_text(f'bind {HOST}\nport {port}\nrequirepass {redis.password}\nsave ""\n')
        with scratch.spawn([program, config], env={}, cwd=folder, log=log) as process:
            wait_until_up("Redis", ready=lambda: is_listening(port), alive=lambda: process.poll() is None, log=log)
            yield redis
