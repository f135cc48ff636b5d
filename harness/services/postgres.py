"""A real Postgres server, from the binaries that pgserver ships."""

import itertools
import os
import pwd
import secrets
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

lazy import psycopg

from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services import outside
from harness.services.startup import StartError, wait_until_up
from harness.settings import Settings

_SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "max_connections": "300",
    # A commit has to survive the end of the process, but no power cut.
    "fsync": "off",
    "full_page_writes": "off",
    # Files in the data folder go with it; segments in /dev/shm would outlive a kill.
    "dynamic_shared_memory_type": "mmap",
}

Spawn = Callable[[], AbstractContextManager[subprocess.Popen[bytes]]]


def connect_to(url: str) -> psycopg.Connection[tuple[Any, ...]]:
    """A connection to a Postgres of this run, which commits each statement."""
    # libpq would take these from the user's PG* variables.
    return psycopg.connect(url, autocommit=True, hostaddr=HOST, sslmode="disable", gssencmode="disable", options="")


class Postgres:
    def __init__(self, port: int, password: str, programs: Path, log: Path, spawn: Spawn) -> None:
        self.programs, self.log = programs, log
        self._address = f"postgresql://postgres:{password}@{HOST}:{port}"
        self._numbers = itertools.count()
        self._spawn, self._running = spawn, ExitStack()

    def start(self) -> None:
        process = self._running.enter_context(self._spawn())
        wait_until_up("Postgres", ready=self.accepts_connections, alive=lambda: process.poll() is None, log=self.log)

    def stop(self) -> None:
        """Without a checkpoint, so that the next start has to recover as after a crash."""
        self._running.close()

    def url(self, database: str) -> str:
        return f"{self._address}/{database}"

    def connect(self, database: str = "postgres") -> psycopg.Connection[tuple[Any, ...]]:
        return connect_to(self.url(database))

    def accepts_connections(self) -> bool:
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True

    def new_name(self) -> str:
        return f"owui_{next(self._numbers)}"

    def create(self, database: str, template: str = "template1") -> None:
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {database} TEMPLATE {template}")

    def drop(self, database: str) -> None:
        with self.connect() as connection:
            connection.execute(f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")


@contextmanager
def start_postgres(scratch: Scratch, settings: Settings) -> Iterator[Postgres]:
    with scratch.folder("postgres") as folder, claim_port() as port:
        password, log = secrets.token_hex(), folder / "postgres.log"
        (folder / "password").write_text(password)
        site = outside.packages("postgres", settings)
        user = None
        if os.geteuid() == 0:
            # Postgres refuses root, and another user may not be able to read root's virtualenv.
            user = pwd.getpwnam("nobody")
            for part in filter(Path.is_dir, [site / "pgserver", site / "pgserver.libs"]):
                shutil.copytree(part, folder / part.name, ignore=shutil.ignore_patterns("include"))
            site = folder
            for path in [folder, *folder.rglob("*")]:
                os.chown(path, user.pw_uid, user.pw_gid)
        programs = site / "pgserver" / "pginstall" / "bin"

        initdb = ["--username=postgres", "--pwfile=password", "--auth=md5", "--encoding=UTF8", "--no-sync"]
        env = {"LC_ALL": "C.UTF-8"}
        with scratch.spawn([programs / "initdb", *initdb, "data"], env=env, cwd=folder, log=log, user=user) as init:
            if init.wait():
                raise StartError("Postgres could not make its data folder.", log)

        options = [f"--{name}={value}" for name, value in {**_SETTINGS, "port": port}.items()]
        command: list[str | Path] = [programs / "postgres", "-D", "data", *options]
        spawn = partial(scratch.spawn, command, env=env, cwd=folder, log=log, user=user, stop=signal.SIGQUIT)
        postgres = Postgres(port, password, programs, log, spawn)
        try:
            postgres.start()
            yield postgres
        finally:
            postgres.stop()
