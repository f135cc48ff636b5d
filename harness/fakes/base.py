"""What every fake shares: a loopback server, routes, a record of requests, failures and a list of surprises."""

import inspect
import json
import logging
import socket
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import uvicorn
from starlette.datastructures import Headers, QueryParams
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from harness import loop
from harness.fakes.failures import FAILURES, Hangup
from harness.sandbox.ports import HOST
from harness.wait import wait_for
lazy from harness.fakes.forms import parse_form

WEBSOCKET = "WEBSOCKET"


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    query: QueryParams
    headers: Headers
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    def form(self) -> dict[str, Any]:
        """The fields of a form, URL-encoded or multipart. A file is an `Upload`."""
        return parse_form(self.headers, self.body)

    def __str__(self) -> str:
        return f"{self.method} {self.path} {self.body.decode(errors='replace')}".rstrip()


logging.getLogger("uvicorn.error").addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], Hangup))
)


def route[Handler: Callable[..., Any]](method: str, path: str) -> Callable[[Handler], Handler]:
    """Have a method of a fake answer this route, which may hold `{parameters}` as Starlette's do.

    It takes the request and the parameters, may be async, and gives data to send as JSON, a response or
    `handed_to`. For the method `WEBSOCKET` it takes the socket in place of the request, and has to accept it.
    """

    def mark(handler: Handler) -> Handler:
        vars(handler).setdefault("routes", []).append((method, compile_path(path)[0]))
        return handler

    return mark


class Fake:
    """A context manager that serves its routes at `url`. A subclass that has state extends `reset`."""

    name = "fake"

    def __init__(self) -> None:
        self.received: list[Received] = []
        self._surprises: list[str] = []
        self._failures: list[_Failure] = []
        # A subclass's routes come before those that it inherits.
        self._handlers = [
            (method, pattern, name)
            for kind in type(self).__mro__
            for name, member in vars(kind).items()
            for method, pattern in getattr(member, "routes", [])
        ]

    def __enter__(self) -> Self:
        listening = self.listen()
        # Inherited by each connection. Without it a small second write waits 40 ms for an acknowledgement.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = listening.getsockname()[1]
        self.url = f"http://{HOST}:{self.port}"
        config = uvicorn.Config(
            self._serve,
            interface="asgi3",
            lifespan="off",
            ws="wsproto",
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

    def listen(self) -> socket.socket:
        return socket.create_server((HOST, 0))

    def answer(self, request: Received) -> Any:
        """Override this for what holds on every route, such as a key."""
        if handler := self._handler_for(request):
            return handler(request)
        return self.surprise(f"has no route for {request!s:.500}")

    def fail(self, how: str | Response, path: str = "", *, times: int | None = None) -> None:
        """Answer every request to a path that ends so, or the next few, with a response or one of `FAILURES`."""
        self._failures.append(_Failure(FAILURES[how] if isinstance(how, str) else lambda: how, path, times))

    def requests(self, path: str | None = None) -> list[Received]:
        return [request for request in self.received if path in (None, request.path)]

    def wait_for(self, path: str, where: Callable[[Received], object] = bool) -> Received:
        """The first request to `path` that `where` accepts, as soon as there is one."""
        seen = wait_for(lambda: self.requests(path), lambda all_: any(map(where, all_)), what=f"a call of {path}")
        return next(filter(where, seen))

    def surprise(self, problem: str) -> Response:
        """Fail the test, and answer the request with an error."""
        self._surprises.append(f"The {self.name} {problem}")
        return JSONResponse({"error": {"message": self._surprises[-1], "type": "unscripted"}}, 400)

    def problems(self) -> list[str]:
        """What should fail the test: requests that nobody scripted, and scripts that nobody asked for."""
        unmet = [each.path or "any path" for each in self._failures if each.met < (each.times or 1)]
        return self._surprises + [f"The {self.name} was to fail at {path}, but was not asked" for path in unmet]

    def reset(self) -> None:
        self.received.clear()
        self._surprises.clear()
        self._failures.clear()

    def transcript(self) -> str:
        """What the fake was sent, for a failure report."""
        return "\n".join(f"{request!s:.1500}" for request in self.received[-10:])

    def _handler_for(self, request: Received) -> Callable[[Any], Any] | None:
        for method, pattern, name in self._handlers:
            if method == request.method and (match := pattern.match(request.path)):
                return lambda first: getattr(self, name)(first, **match.groupdict())
        return None

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        head, is_http = HTTPConnection(scope), scope["type"] == "http"
        try:
            body = await Request(scope, receive).body() if is_http else b""
        except ClientDisconnect:
            return
        request = Received(scope.get("method", WEBSOCKET), scope["path"], head.query_params, head.headers, body)
        self.received.append(request)
        if failure := next((each for each in self._failures if each.fits(request)), None):
            failure.met += 1
            await failure.respond()(scope, receive, send)
        elif is_http:
            await (await self._response(request))(scope, receive, send)
        else:
            await self._converse(request, WebSocket(scope, receive, send))

    async def _response(self, request: Received) -> ASGIApp:
        try:
            answer = self.answer(request)
            answer = await answer if inspect.isawaitable(answer) else answer
            return answer if callable(answer) else JSONResponse(answer)
        except Exception as error:
            return self.surprise(f"could not make sense of {request!s:.500}: {error!r}")

    async def _converse(self, request: Received, websocket: WebSocket) -> None:
        if not (handler := self._handler_for(request)):
            self.surprise(f"has no route for {request}")
            return await websocket.close()
        try:
            await handler(websocket)
        except WebSocketDisconnect:
            pass
        except Exception as error:
            self.surprise(f"could not make sense of {request}: {error!r}")


@dataclass
class _Failure:
    respond: Callable[[], ASGIApp]
    path: str
    times: int | None
    met: int = 0

    def fits(self, request: Received) -> bool:
        return request.path.endswith(self.path) and self.met != self.times


def handed_to(app: ASGIApp, request: Received) -> ASGIApp:
    """An answer that leaves a request to an ASGI application, which gets to read its body again."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        unread = [{"type": "http.request", "body": request.body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, again, send)

    return answer
