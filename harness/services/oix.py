"""The reference app of envs/oix, running on the real SDK."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

import httpx
from joserfc.jwk import OKPKey

from harness.project import ENVS
from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services import outside
from harness.services.startup import serving
from harness.settings import Settings


class ReferenceApp:
    """Its address and its keys outlast a restart."""

    def __init__(self, scratch: Scratch, python: Path, folder: Path, port: int) -> None:
        self.origin = f"http://{HOST}:{port}"
        self.url = f"{self.origin}/events"
        self.api_key = secrets.token_hex()
        # For the routes of the app itself, which only the FastAPI server has.
        self.remote = httpx.Client(
            base_url=self.origin,
            headers={"Authorization": f"Bearer {self.api_key}"},
            limits=httpx.Limits(max_keepalive_connections=0),
            timeout=60,
            trust_env=False,
        )
        self._scratch, self._python, self._folder, self._port = scratch, python, folder, port
        self._key_file = folder / "private-key.pem"
        self._key_file.write_bytes(OKPKey.generate_key("Ed25519").as_pem(private=True))
        self._running = ExitStack()

    def start(self, server: Literal["fastapi", "builtin"] = "fastapi") -> None:
        command: list[str | Path] = [self._python, ENVS / "oix" / "reference_app.py", HOST, str(self._port), server]
        env = {"API_KEY": self.api_key, "APP_PRIVATE_KEY_FILE": str(self._key_file)}
        self._running.enter_context(
            serving(self._scratch, "The reference app", command, port=self._port, folder=self._folder, env=env)
        )

    def stop(self) -> None:
        self._running.close()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Afterwards it runs as it did before, whatever was started in between."""
        self.stop()
        try:
            yield
        finally:
            self.stop()
            self.start()


@contextmanager
def start_oix(scratch: Scratch, settings: Settings) -> Iterator[ReferenceApp]:
    python = settings.oix_python or outside.programs("oix", settings) / "python"
    with scratch.folder("oix") as folder, claim_port() as port, ExitStack() as ending:
        app = ReferenceApp(scratch, python, folder, port)
        ending.callback(app.remote.close)
        ending.callback(app.stop)
        app.start()
        yield app
