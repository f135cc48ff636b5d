"""What all the servers of one run have in common."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from harness.errors import HarnessError
from harness.instance import needs as needing
from harness.sandbox import network
from harness.sandbox.scratch import Scratch, new_scratch
from harness.services import containers, outside, programs
from harness.settings import Settings
from harness.target.model import Target
from harness.target.resolve import prepare


@dataclass(frozen=True)
class Run:
    settings: Settings
    target: Target
    scratch: Scratch
    # Why there is no network namespace, if there is none.
    exposed: str | None
    # Where terminals run, in a run that has tests of them.
    terminals: containers.Tier | None = None

    def header(self) -> list[str]:
        database = {"sqlite": "SQLite", "postgres": "Postgres"}[self.settings.database]
        redis = " and Redis" if self.settings.redis else ""
        start = "forked from a preloaded parent" if self.settings.forks else "started by `open-webui serve`"
        sealed = "a namespace with only loopback"
        if self.exposed:
            sealed = f"NO NAMESPACE, since {self.exposed}; all binds loopback, names and proxies lead nowhere"
        lines = [f"target: {self.target}", f"servers: on {database}{redis}, {start}", f"network: {sealed}"]
        if self.target.code.frontend and (self.settings.build_dir or not self.target.code.is_release):
            lines.insert(1, f"frontend: {self.target.code.frontend}")
        if self.terminals:
            lines.append(f"terminals: {self.terminals.orchestrator(self.settings)}")
        return lines


@contextmanager
def start_run(
    settings: Settings, needs: Collection[str] = (), *, install: bool = False, exposed: str | None = None
) -> Iterator[Run]:
    """Get the target and what the run needs, then leave the machine's network for good.

    With `install`, missing programs are installed. `exposed` is a reason to stay on the machine's network.
    """
    if settings.log_dir:
        try:
            settings.log_dir.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HarnessError(f"Cannot make OPEN_WEBUI_LOG_DIR: {error}. Name another folder.") from None
    terminals = containers.choose(settings) if "open-terminal" in needs else None
    target = prepare(settings)
    # Any test may ask for a Postgres, under bare pytest too.
    outside.install("postgres", settings)
    if settings.coverage:
        outside.install("coverage", settings)
    if install:
        needing.install(needs, settings)
    if settings.redis:
        programs.REDIS.path()
    target = needing.with_frontend(target, settings, needs, may_install=install)
    has_containers = terminals is not None and terminals.is_used
    exposed = exposed or ("the tests have to reach containers" if has_containers else network.isolate())
    with new_scratch() as scratch, containers.network(scratch, settings) if has_containers else nullcontext():
        yield Run(settings, target, scratch, exposed, terminals)
