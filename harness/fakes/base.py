"""What every fake shares: a loopback server, a record of requests, and a list of surprises."""

import json
import logging
import socket
from dataclasses import dataclass
from typing import Any, Self

import uvicorn
from starlette.datastructures import Headers, QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from harness import loop
from harness.sandbox.ports import HOST


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    query: QueryParams
    headers: Headers
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    def __str__(self) -> str:
        return f"{self.method} {self.path} {self.body.decode(errors='replace')}".rstrip()


class Hangup(Exception):
    """Raised in a response that has begun, this drops the connection."""


logging.getLogger("uvicorn.error").addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], Hangup))
)


class Fake:
    """A context manager that serves `answer` at `url`."""

    name = "fake"

    def __init__(self) -> None:
        self.received: list[Received] = []
        self._surprises: list[str] = []

    def __enter__(self) -> Self:
        listening = socket.create_server((HOST, 0))
        # Inherited by each connection. Without it a small second write waits 40 ms for an acknowledgement.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = listening.getsockname()[1]
        self.url = f"http://{HOST}:{self.port}"
        config = uvicorn.Config(
            self._serve,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            # Closing an idle connection races with the client that is about to reuse it.
            timeout_keep_alive=3600,
        )
        self._server = uvicorn.Server(config)
        self._serving = loop.submit(self._server.serve([listening]))
        return self

    def __exit__(self, *_: object) -> None:
        self.reset()
        self._server.should_exit = self._server.force_exit = True
        self._serving.result()

    def answer(self, request: Received) -> Response:
        raise NotImplementedError

    def surprise(self, problem: str) -> Response:
        """Fail the test, and answer the request with an error."""
        self._surprises.append(f"The {self.name} {problem}")
        return JSONResponse({"error": {"message": self._surprises[-1], "type": "unscripted"}}, 400)

    def problems(self) -> list[str]:
        """What should fail the test: requests that nobody scripted, and scripts that nobody asked for."""
        return list(self._surprises)

    def reset(self) -> None:
        self.received.clear()
        self._surprises.clear()

    def transcript(self) -> str:
        """What the fake was sent, for a failure report."""
        return "\n".join(f"{request!s:.1500}" for request in self.received[-10:])

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        raw = Request(scope, receive)
        try:
            request = Received(raw.method, raw.url.path, raw.query_params, raw.headers, await raw.body())
        except ClientDisconnect:
            return
        self.received.append(request)
        try:
            response = self.answer(request)
        except Exception as error:
            response = self.surprise(f"could not make sense of {request!s:.500}: {error!r}")
        await response(scope, receive, send)
