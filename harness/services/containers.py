"""The container tier: whether a run uses it, its network and containers, and removing what a dead run left."""

import os
import secrets
import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from harness.errors import HarnessError
from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services.open_terminal import Endpoint
from harness.services.startup import wait_until_up
from harness.settings import Settings
from harness.steps import run_tool

_LABEL = "owui-tests.run"
_SOCKET = "/var/run/docker.sock"


@dataclass(frozen=True)
class Tier:
    """For each use of containers, why this run goes without. Empty if it has them."""

    no_orchestrator: str
    no_full_terminal: str

    @property
    def is_used(self) -> bool:
        return not (self.no_orchestrator and self.no_full_terminal)

    def orchestrator(self, settings: Settings) -> str:
        if self.no_orchestrator:
            return f"a stand-in orchestrator, since {self.no_orchestrator}"
        return f"the orchestrator {settings.terminals_service_image} with {settings.open_terminal_image}, in Docker"


def choose(settings: Settings) -> Tier:
    """Docker is asked only about images that are named."""
    pair = {"TERMINALS_SERVICE_IMAGE": settings.terminals_service_image}
    pair["OPEN_TERMINAL_IMAGE"] = settings.open_terminal_image
    tier = Tier(_lack(pair), _lack({"OPEN_TERMINAL_FULL_IMAGE": settings.open_terminal_full_image}))
    for variable, required, lack in (
        ("OWUI_TEST_REQUIRE_TERMINALS", settings.require_terminals, tier.no_orchestrator),
        ("OWUI_TEST_REQUIRE_FULL_TERMINAL", settings.require_full_terminal, tier.no_full_terminal),
    ):
        if required and lack:
            raise HarnessError(f"{variable} is set, but {lack}. `invoke build-images` builds images, and names them.")
    return tier


def unplanned(settings: Settings) -> Tier:
    """For a run that did not say that it has terminal tests, and so is in a namespace that no container reaches."""
    images = [settings.terminals_service_image, settings.open_terminal_image, settings.open_terminal_full_image]
    if any(images):
        raise HarnessError("This run is out of the reach of containers. Add `open-terminal` to the suite's `needs`.")
    return choose(settings)


@contextmanager
def network(scratch: Scratch, settings: Settings) -> Iterator[None]:
    """The run's network. When it goes, so does every container on it."""
    sweep(settings)
    record = _records(settings) / scratch.root.name
    record.parent.mkdir(parents=True, exist_ok=True)
    record.symlink_to(scratch.root)
    try:
        _docker("network", "create", "--label", f"{_LABEL}={record.name}", record.name)
        yield
    finally:
        _remove(record)


def sweep(settings: Settings) -> list[str]:
    """Remove the containers of runs whose folder is gone. Without a record of such a run, Docker is not asked."""
    dead = [record for record in sorted(_records(settings).glob("*")) if not record.exists()]
    for record in dead:
        _remove(record)
    return [f"the containers of {record.name}" for record in dead]


@contextmanager
def start_orchestrator(scratch: Scratch, settings: Settings) -> Iterator[Endpoint]:
    key = secrets.token_hex()
    env = {"TERMINALS_API_KEY": key, "TERMINALS_BACKEND": "docker", "TERMINALS_NETWORK": scratch.root.name}
    env["TERMINALS_IMAGE"] = str(settings.open_terminal_image)
    # Elsewhere the engine is in a virtual machine, and a mount names a path in there.
    socket = _engine_address().removeprefix("unix://") if sys.platform == "linux" else _SOCKET
    image, mount = str(settings.terminals_service_image), ["--volume", f"{socket}:{_SOCKET}"]
    with _container(scratch, image, env, mount, inner_port=3000, key=key, ready="/api/v1/policies") as service:
        yield service


@contextmanager
def start_full_terminal(scratch: Scratch, settings: Settings) -> Iterator[Endpoint]:
    key = secrets.token_hex()
    image, env = str(settings.open_terminal_full_image), {"OPEN_TERMINAL_API_KEY": key}
    # Chromium needs more shared memory than a container gets.
    with _container(scratch, image, env, ["--shm-size", "1g"], inner_port=8000, key=key, ready="/health") as service:
        yield service


@contextmanager
def _container(
    scratch: Scratch,
    image: str,
    env: Mapping[str, str],
    options: Sequence[str],
    *,
    inner_port: int,
    key: str,
    ready: str,
) -> Iterator[Endpoint]:
    run = scratch.root.name
    with scratch.folder("container") as folder, claim_port() as port:
        service, log, name = Endpoint(f"http://{HOST}:{port}", key), folder / "output.log", f"{run}-{folder.name}"
        command = ["docker", "run", "--pull", "never", "--name", name, "--label", f"{_LABEL}={run}", "--network", run]
        command += ["--publish", f"{HOST}:{port}:{inner_port}", *options]
        # By name only, since anyone can read a command line.
        command += [*(f"--env={variable}" for variable in env), image]
        # Docker hands a TERM on to the container, which so stops when the run is killed.
        with (
            scratch.spawn(command, env={**os.environ, **env}, cwd=folder, log=log, stop=signal.SIGTERM) as process,
            service.client() as client,
        ):
            try:
                wait_until_up(
                    image, ready=lambda: _answers(client, ready), alive=lambda: process.poll() is None, log=log
                )
                yield service
            finally:
                _docker("rm", "--force", "--volumes", name)


def _answers(client: httpx.Client, path: str) -> bool:
    try:
        return client.get(path).is_success
    except httpx.TransportError:  # Docker accepts connections before the program does.
        return False


def _lack(images: Mapping[str, str | None]) -> str:
    if unset := [variable for variable, image in images.items() if not image]:
        return f"{' and '.join(unset)} {'is' if len(unset) == 1 else 'are'} not set"
    try:
        lack = "Docker is not installed or not running"
        _docker("info")
        if not _engine_address().startswith("unix://"):
            return "Docker runs on another machine"
        for variable, image in images.items():
            lack = f"Docker has no image {image} ({variable}), and nothing is pulled"
            _docker("image", "inspect", "--", str(image))
    except HarnessError:
        return lack
    return ""


def _remove(record: Path) -> None:
    label = f"label={_LABEL}={record.name}"
    # Ours go first, so that no orchestrator starts another terminal. Those have our network, but not our label.
    for mark in label, f"network={record.name}":
        if found := _docker("ps", "--all", "--quiet", "--filter", mark).split():
            _docker("rm", "--force", "--volumes", *found)
    if found := _docker("network", "ls", "--quiet", "--filter", label).split():
        _docker("network", "rm", *found)
    record.unlink(missing_ok=True)


def _records(settings: Settings) -> Path:
    """A link to the folder of each run that has containers. It outlasts that folder."""
    return settings.cache_dir / "containers"


def _engine_address() -> str:
    return _docker("context", "inspect", "--format", "{{.Endpoints.docker.Host}}").strip()


def _docker(*words: str) -> str:
    return run_tool(["docker", *words], failure=f"`docker {words[0]}` failed. Once Docker works, run `invoke clean`.")
