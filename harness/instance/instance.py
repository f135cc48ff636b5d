"""A server as a test sees it."""

import re
from collections import deque
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx

from harness.errors import SetupError
from harness.instance import baseline
from harness.instance.baseline import Baseline
from harness.instance.environment import Overrides
from harness.instance.http import Client, Journal
from harness.instance.log import tracebacks
from harness.instance.server import Server
from harness.instance.site import Site
from harness.services.startup import StartError

# A server that has loaded OCR or a language model keeps it. Starting over is the way to give that memory back.
_MOST_MEMORY = 900 * 2**20


class Instance:
    """Boots on first use, and again if it was closed in between, so it can be held for any length of time.

    A shared instance has one account, the owner, when a test first sees it. A `fresh` one has none.
    """

    def __init__(self, site: Site, env: Overrides, *, fresh: bool = False, port: int | None = None) -> None:
        self.env, self.fresh, self.target = dict(env), fresh, site.run.target
        self.journal: Journal = deque(maxlen=12)
        # Whatever is put here is closed when the test ends.
        self.until_test_ends = ExitStack()
        self.in_use = self.outlives_module = False
        self._site, self._port = site, port
        self._open = ExitStack()
        self._server: Server | None = None
        self.owner_session: dict[str, Any] | None = None
        self._baseline: Baseline | None = None
        self._stale = self._reconfigured = False
        self._allowed: list[str] = []

    def __str__(self) -> str:
        kind = "fresh instance" if self.fresh else "instance"
        return f"{kind} with {self.env}" if self.env else kind

    @property
    def is_open(self) -> bool:
        return self._server is not None

    @cached_property
    def frontend_page(self) -> bytes:
        return (self._site.around.frontend / "index.html").read_bytes()

    @property
    def server(self) -> Server:
        return self.use()

    @property
    def base_url(self) -> str:
        return self.server.base_url

    @property
    def data_dir(self) -> Path:
        return self.server.data_dir

    def client(self, token: str | None = None) -> Client:
        """A client with that token; without one, the owner's, or an anonymous one while there is no owner."""
        self.use()
        if token or not self.owner_session:
            return Client(self, token, "token holder" if token else "anonymous")
        return Client(self, self.owner_session["token"], "owner")

    def anonymous(self, *, cookies: bool = False) -> Client:
        """A client without a token. It keeps cookies only if asked to."""
        return Client(self, None, "anonymous", cookies=cookies)

    def sign_up_owner(self, account: dict[str, str] = baseline.OWNER) -> None:
        self.owner_session = baseline.sign_up_owner(self.anonymous(), account)

    def restart(self, env: Overrides | None = None) -> None:
        """Stop and start, at the same address and on the same data. `env` changes settings on the way."""
        self._reconfigured |= bool(env)
        try:
            self.server.restart(env)
        except StartError as error:
            raise SetupError(f"The {self} did not restart. {error}") from None

    def log_offset(self) -> int:
        return self.server.log.size()

    def log_since(self, offset: int | None = None) -> str:
        """The server's log from that offset, or from the start of this test."""
        return self.server.log.since(self._test_began if offset is None else offset)

    def allow_traceback(self, pattern: str, *, because: str) -> None:
        """Let this test cause tracebacks that the regular expression finds something in."""
        self._allowed.append(pattern)

    def settled_log(self) -> str:
        """This test's log. A traceback is written after its 500 is sent, but before the server answers again."""
        if self.server.is_running:
            with suppress(httpx.TransportError):
                self._quiet_client().get("/health", timeout=5)
        return self.log_since()

    def problems(self) -> list[str]:
        """What should fail the test that is ending."""
        unexpected = [
            f"The server logged a traceback that the test did not allow:\n{_shortened(found)}"
            for found in tracebacks(self.settled_log())
            if not any(re.search(pattern, found) for pattern in self._allowed)
        ]
        return unexpected[:3]

    def use(self) -> Server:
        """Have the server up, and in its first state if this test has not seen it yet."""
        if not self._server:
            self._server = self._boot()
        server = self._server
        if not self.in_use:
            self.in_use = True
            self._test_began = server.log.size()
            try:
                if self._stale:
                    self._start_over(server)
            except BaseException:
                self.close()
                raise
            self._test_began = server.log.size()
            self.journal.clear()
        return server

    def end_test(self) -> None:
        """Undo all that the test did: in the running server if that is sure to work, else by starting over."""
        server, undone = self.server, False
        try:
            self.until_test_ends.close()
            if self._baseline and server.is_running and not self._reconfigured and self._is_lean(server):
                with suppress(Exception):  # Whatever state the test left, starting over mends it.
                    undone = self._baseline.restore(server, self._quiet_client())
        finally:
            self._stale, self.in_use = not undone, False
            self._allowed.clear()
            if self._reconfigured or not server.manages_storage:
                self.close()
            elif self._stale:
                server.kill()

    def close(self) -> None:
        self._server, self.in_use, self._reconfigured = None, False, False
        self._open.close()

    def _boot(self) -> Server:
        self._stale, self._is_blank = True, True
        try:
            return self._open.enter_context(Server(self._site, self.env, self._port))
        except StartError as error:
            if not self.env:
                raise
            raise SetupError(f"The {self} did not start. {error}") from error

    def _start_over(self, server: Server) -> None:
        if not self._is_blank:
            server.wipe()
        self._stale = self._is_blank = False
        self.owner_session = self._baseline = None
        if not self.fresh:
            self.sign_up_owner()
            if server.manages_storage:
                self._baseline = Baseline.of(server, self.client())
            self.client().get("/api/models")

    def _is_lean(self, server: Server) -> bool:
        return self._site.run.settings.local_models or server.memory < _MOST_MEMORY

    def _quiet_client(self) -> Client:
        """For the harness's own calls, which are of no interest in a failure report."""
        client = self.client()
        client.journal = deque(maxlen=0)
        return client


def _shortened(traceback: str) -> str:
    lines = traceback.splitlines()
    return "\n".join(lines if len(lines) < 20 else [*lines[:2], "  ...", *lines[-14:]])
