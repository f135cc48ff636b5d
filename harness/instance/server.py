"""One Open WebUI process, with the address, data folder, database and Redis that outlive its restarts."""

import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import psutil

from harness.errors import HarnessError
from harness.instance.database import Database, PostgresDatabase, SqliteDatabase
from harness.instance.environment import Overrides
from harness.instance.inside import guard, lines
from harness.instance.launch import Launch, Place, is_alive, plain
from harness.instance.log import Log
from harness.instance.site import Site
from harness.measure.data import Data
from harness.sandbox.ports import HOST, claim_port, is_listening
from harness.services.redis import start_redis
from harness.services.startup import StartError, wait_until_up
from harness.wait import wait_for


class Server:
    def __init__(self, site: Site, overrides: Overrides, port: int | None = None) -> None:
        self._site, self._run = site, site.run
        self._overrides, self._wanted_port = dict(overrides), port
        self._parent, self._running = ExitStack(), ExitStack()
        self.process: psutil.Process | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.folder = stack.enter_context(self._run.scratch.folder("server"))
            self.port = stack.enter_context(claim_port(self._wanted_port))
            self.base_url = f"http://{HOST}:{self.port}"
            self.data_dir = self.folder / "data"
            self.log = Log(self._log_path())
            self._provide_storage(stack)
            stack.push(self._parent)
            stack.callback(self.kill)
            self._load()
            self._keep_templates()
            self.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def is_running(self) -> bool:
        return self.process is not None and is_alive(self.process)

    @property
    def memory(self) -> int:
        """Resident bytes."""
        return self.process.memory_info().rss if self.process else 0

    @property
    def is_measured(self) -> bool:
        return lines.DATA_FILE in self._place.env

    def start(self) -> None:
        with self._guarded():
            arguments = ["serve", "--host", HOST, "--port", str(self.port)]
            self.process = self._running.enter_context(self._launch(arguments))
            # uvicorn listens only once the application has started up.
            wait_until_up(
                "Open WebUI",
                ready=lambda: is_listening(self.port),
                alive=lambda: self.is_running,
                log=self.log.path,
            )
        if not (self.folder / "checked").exists():
            raise HarnessError("The target started without open_webui.env, so its storage could not be checked.")

    def stop(self) -> None:
        """Ask the server to shut down, as a service manager would, and kill it if it takes too long."""
        self._signal_and_wait(signal.SIGTERM)
        self.kill()

    def kill(self) -> None:
        with self._running:
            if self.is_running and self.is_measured:
                self._signal_and_wait(lines.SAVE_AND_DIE)

    def _signal_and_wait(self, ending: signal.Signals) -> None:
        with suppress(psutil.NoSuchProcess, TimeoutError):
            if self.process:
                self.process.send_signal(ending)
            wait_for(lambda: not self.is_running, what="the server's end", error=TimeoutError, longest_pause=0.002)

    def restart(self, changes: Overrides | None = None) -> None:
        self.stop()
        if changes:
            self._overrides |= changes
            self._parent.close()
            self._load()
        self.start()

    def wipe(self) -> None:
        """Start over, as a server that nobody has touched."""
        self.kill()
        self.database.drop()
        shutil.rmtree(self.data_dir)
        self.data_dir.mkdir()
        if self._blank:
            shutil.copytree(self.folder / "blank", self.data_dir, dirs_exist_ok=True)
        self.database.create(self._blank)
        if self.redis:
            self.redis.flush()
        self.start()

    def command(self, *arguments: str) -> tuple[int | None, str]:
        """Run the `open-webui` command in this server's environment. Gives its exit status and its output."""
        output = self.folder / "command.log"
        output.unlink(missing_ok=True)
        env = self._place.env | {"FROM_INIT_PY": "true"}
        with plain(self._run, Place(env, self.folder, output))(arguments) as process:
            return process.wait(120), output.read_text(encoding="utf-8", errors="replace")

    def _log_path(self) -> Path:
        if not (kept := self._run.settings.log_dir):
            return self.folder / "server.log"
        return kept / f"{self._run.scratch.root.name}-{self.folder.name}.log"

    def _provide_storage(self, stack: ExitStack) -> None:
        settings, own = self._run.settings, self._overrides
        self.data_dir.mkdir()
        # Importing the server rewrites its static folder, so it gets a copy.
        shutil.copytree(self._run.target.code.backend / "open_webui" / "static", self.folder / "static")
        # A test's own database or Redis stays its own.
        self.manages_storage = not own.keys() & {"DATABASE_URL", "DATABASE_TYPE", "DATA_DIR", "REDIS_URL"}
        self.database: Database = SqliteDatabase(self.data_dir / "webui.db")
        if settings.database == "postgres" and not own.keys() & {"DATABASE_URL", "DATABASE_TYPE"}:
            self.database = PostgresDatabase(self._site.postgres)
        self._migrates_as_usual = self.manages_storage and not any(
            name.startswith(("DATABASE_", "ENABLE_DB_", "VECTOR_DB", "PGVECTOR_")) for name in own
        )
        self.database.create(self._site.migrated if self._migrates_as_usual else None)
        stack.callback(self.database.drop)
        self.redis = None
        if settings.redis and "REDIS_URL" not in own:
            self.redis = stack.enter_context(start_redis(self._run.scratch))
        services = self.database.env | (self.redis.env if self.redis else {})
        self._env = self._site.around.server_env(self.folder, services)
        if settings.coverage:
            self._env[lines.DATA_FILE] = str(Data(settings.coverage_dir).lines)

    def _load(self) -> None:
        """Settle the environment, and how a process with it is started."""
        env = {name: str(value) for name, value in (self._env | self._overrides).items() if value is not None}
        self._place = Place(env, self.folder, self.log.path)
        self._launch: Launch = plain(self._run, self._place)
        self.is_forked = False
        # `open-webui serve` does more than import the app when it has to make a key or to start workers.
        if self._run.settings.forks and "WEBUI_SECRET_KEY" in env and "UVICORN_WORKERS" not in env:
            with self._guarded():
                self._launch, self.is_forked = self._site.preloader.load(
                    self._place, self._parent, is_default=not self._overrides
                )

    def _keep_templates(self) -> None:
        """A fork skips the import, so `wipe` has to put back what the import made: folders and tables."""
        self._blank: Any = None
        if not (self.is_forked and self.manages_storage):
            return
        shutil.copytree(self.data_dir, self.folder / "blank", ignore=shutil.ignore_patterns("webui.db*"))
        if self._migrates_as_usual:
            self._blank = self._site.migrated = self._site.migrated or self.database.template()
        else:
            self._blank = self.database.template()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except StartError as error:
            _, refused, reason = error.log.rpartition(guard.REFUSAL)
            if not refused:
                raise
            raise HarnessError(
                f"The server was stopped before it touched anything: {reason.strip()}, which this run did not "
                "make. A target has to take its storage from the environment, and a test from the harness."
            ) from None
