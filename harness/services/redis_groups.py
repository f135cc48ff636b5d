"""Several real Redis servers that act as one: behind a Sentinel, or as a Redis Cluster."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from redis import ResponseError

from harness.errors import SetupError
from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services.redis import Redis, start_redis
from harness.wait import wait_for

_SLOTS = 16384


@dataclass(frozen=True)
class Sentinel:
    name: str
    watcher: Redis
    master: Redis
    replica: Redis

    @property
    def env(self) -> dict[str, str]:
        env = self.master.env | {"REDIS_URL": f"redis://:{self.master.password}@{self.name}/0"}
        for user in "REDIS", "WEBSOCKET":
            env |= {f"{user}_SENTINEL_HOSTS": HOST, f"{user}_SENTINEL_PORT": str(self.watcher.port)}
        return env

    def fail_over(self) -> None:
        """Promote the replica once it has all that the master has, and kill the master."""

        def accepted() -> bool:
            with suppress(ResponseError):  # The Sentinel has not looked at the replica yet.
                return bool(self.watcher.call("SENTINEL", "FAILOVER", self.name))
            return False

        def announced() -> int:
            return int(self.watcher.call("SENTINEL", "MASTER", self.name)[5])

        written = self.master.call("ROLE")[1]
        wait_for(lambda: self.replica.call("ROLE")[4] >= written, what="the replica to catch up", error=SetupError)
        wait_for(accepted, what="the Sentinel to start a failover", error=SetupError)
        wait_for(announced, lambda port: port == self.replica.port, what="the new master", error=SetupError)
        self.master.stop()


@contextmanager
def start_sentinel(
    scratch: Scratch, *, name: str = "main", master_password: bool = True, sentinel_password: bool = True
) -> Iterator[Sentinel]:
    password = secrets.token_hex() if master_password else ""
    options = ["--save", "", "--masterauth", password, "--repl-diskless-sync-delay", "0"]
    with (
        start_redis(scratch, options, password) as master,
        start_redis(scratch, [*options, "--replicaof", HOST, str(master.port)], password) as replica,
        start_redis(scratch, ["--sentinel"], password if sentinel_password else "") as watcher,
    ):
        # A Sentinel asks a master for its replicas at once, and then only every ten seconds.
        wait_for(lambda: replica.call("ROLE")[3] == "connected", what="the replica to connect", error=SetupError)
        watcher.call("SENTINEL", "MONITOR", name, HOST, master.port, 1)
        watcher.call("SENTINEL", "SET", name, "auth-pass", password)
        yield Sentinel(name, watcher, master, replica)


@dataclass(frozen=True)
class RedisCluster:
    shards: list[Redis]

    @property
    def env(self) -> dict[str, str]:
        return self.shards[0].env | {"REDIS_CLUSTER": "true"}


@contextmanager
def start_redis_cluster(scratch: Scratch) -> Iterator[RedisCluster]:
    """Two masters, which is enough for keys to lie apart. Needs Redis 7."""
    password, shards = secrets.token_hex(), []
    with ExitStack() as stack:
        for slots in (0, _SLOTS // 2 - 1), (_SLOTS // 2, _SLOTS - 1):
            bus = stack.enter_context(claim_port())
            options = ["--save", "", "--cluster-enabled", "yes", "--cluster-port", str(bus)]
            shards.append(shard := stack.enter_context(start_redis(scratch, options, password)))
            shard.call("CLUSTER", "ADDSLOTSRANGE", *slots)
        shards[0].call("CLUSTER", "MEET", HOST, shard.port, bus)
        wait_for(
            lambda: all("cluster_state:ok" in each.call("CLUSTER", "INFO") for each in shards),
            what="the Redis Cluster to form",
            error=SetupError,
        )
        yield RedisCluster(shards)
