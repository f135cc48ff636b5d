"""A real Jupyter server, which takes a token or a password."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import httpx

from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services import outside
from harness.services.startup import serving
from harness.settings import Settings


@dataclass(frozen=True)
class Jupyter:
    url: str
    token: str
    password: str

    def settings(self, feature: Literal["CODE_EXECUTION", "CODE_INTERPRETER"], **changes: Any) -> dict[str, Any]:
        """For the section "code_execution". `changes` are named without their prefix: `AUTH="password"`."""
        ours = {"URL": self.url, "AUTH": "token", "AUTH_TOKEN": self.token, "AUTH_PASSWORD": self.password} | changes
        return {f"{feature}_ENGINE": "jupyter"} | {f"{feature}_JUPYTER_{name}": value for name, value in ours.items()}

    def kernels(self) -> list[str]:
        listed = httpx.get(f"{self.url}/api/kernels", params={"token": self.token}, timeout=60, trust_env=False)
        return [kernel["id"] for kernel in listed.raise_for_status().json()]


@contextmanager
def start_jupyter(scratch: Scratch, settings: Settings) -> Iterator[Jupyter]:
    program = outside.programs("jupyter", settings) / "jupyter-server"
    with scratch.folder("jupyter") as folder, claim_port() as port:
        jupyter, salt = Jupyter(f"http://{HOST}:{port}", secrets.token_hex(), secrets.token_hex()), secrets.token_hex(6)
        hashed = hashlib.sha256((jupyter.password + salt).encode()).hexdigest()
        config = {
            "ServerApp": {"ip": HOST, "port": port, "port_retries": 0, "allow_root": True, "terminals_enabled": False},
            "IdentityProvider": {"token": jupyter.token},
            "PasswordIdentityProvider": {"hashed_password": f"sha256:{salt}:{hashed}"},
        }
        # In a file, since anyone on the machine can read a command line.
        (file := folder / "config.json").write_text(json.dumps(config))
        command: list[str | Path] = [program, f"--config={file}"]
        with serving(scratch, "Jupyter", command, port=port, folder=folder):
            yield jupyter
