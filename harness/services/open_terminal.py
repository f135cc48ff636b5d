"""A real Open Terminal. It is a shell, so it always gets loopback, a random key and a home of its own."""

import secrets
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from harness.sandbox.ports import HOST, claim_port, is_listening
from harness.sandbox.scratch import Scratch
from harness.services import outside
from harness.services.startup import wait_until_up
from harness.settings import Settings

# Every command inherits this, which holds the terminal's folder. Commands leave its process group.
_MARK = "OWUI_TEST_TERMINAL"


@dataclass(frozen=True)
class Endpoint:
    """What an admin types in to connect a terminal or an orchestrator."""

    url: str
    key: str

    def client(self) -> httpx.Client:
        """A client that goes past Open WebUI."""
        headers = {"Authorization": f"Bearer {self.key}"}
        # There is no TLS here, and loading certificates would cost 25 ms.
        return httpx.Client(base_url=self.url, headers=headers, timeout=170, trust_env=False, verify=False)


@dataclass(frozen=True)
class OpenTerminal(Endpoint):
    home: Path
    pid: int

    def end_commands(self) -> None:
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.pid != self.pid and process.environ().get(_MARK) == str(self.home.parent):
                    process.kill()

    def wipe(self) -> None:
        """End every command and shell, and empty the home."""
        self.end_commands()
        # The folder itself stays, as it is the program's working directory.
        for entry in self.home.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()


@contextmanager
def start_open_terminal(scratch: Scratch, settings: Settings, env: Mapping[str, str] = {}) -> Iterator[OpenTerminal]:
    program = settings.open_terminal_bin or outside.programs("open-terminal", settings) / "open-terminal"
    with scratch.folder("terminal") as folder, claim_port() as port:
        home, log, key = folder / "home", folder / "output.log", secrets.token_hex()
        home.mkdir()
        env = {
            "PATH": f"{program.parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            # Closing an idle connection races with the client that is about to reuse it.
            "OPEN_TERMINAL_UVICORN_TIMEOUT_KEEP_ALIVE": "3600",
            **env,
            "HOME": str(home),
            "TMPDIR": str(folder),
            "OPEN_TERMINAL_API_KEY": key,
            "OPEN_TERMINAL_LOG_DIR": str(folder / "logs"),
            # That mode would add accounts to this machine.
            "OPEN_TERMINAL_MULTI_USER": "false",
            _MARK: str(folder),
        }
        command = [str(program), "run", "--host", HOST, "--port", str(port)]
        # If the run is killed, a TERM lets the program end its commands.
        with scratch.spawn(command, env=env, cwd=home, log=log, stop=signal.SIGTERM) as process:
            terminal = OpenTerminal(f"http://{HOST}:{port}", key, home, process.pid)
            try:
                wait_until_up(
                    "Open Terminal", ready=lambda: is_listening(port), alive=lambda: process.poll() is None, log=log
                )
                yield terminal
            finally:
                process.kill()
                terminal.end_commands()
