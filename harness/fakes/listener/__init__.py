"""A local HTTP service that records what it is sent."""

from collections.abc import Callable, Mapping
from typing import Any

from starlette.responses import JSONResponse, Response

from harness.fakes.base import Fake, Received


class Listener(Fake):
    """Answers the routes that the test declares. Any other request, or a route never called, fails it."""

    name = "listener"

    def __init__(self) -> None:
        super().__init__()
        self._routes: dict[tuple[str, str], Callable[[Received], Response]] = {}
        self._required: set[tuple[str, str]] = set()

    def route(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
        optional: bool = False,
    ) -> str:
        """Declare a route and return its URL.

        `body` is text, bytes, data to send as JSON, or a function from the request to one of these or to a
        Starlette response. An `optional` route may stay uncalled.
        """

        def respond(request: Received) -> Response:
            content = body(request) if callable(body) else body
            if isinstance(content, Response):
                return content
            if isinstance(content, str | bytes):
                return Response(content, status, headers, media_type="text/plain")
            return JSONResponse({} if content is None else content, status, headers)

        self._routes[method.upper(), path] = respond
        if not optional:
            self._required.add((method.upper(), path))
        return self.url + path

    def answer(self, request: Received) -> Response:
        if respond := self._routes.get((request.method, request.path)):
            return respond(request)
        return self.surprise(f"has no route for {request!s:.500}")

    def problems(self) -> list[str]:
        uncalled = self._required - {(request.method, request.path) for request in self.received}
        return super().problems() + [f"The listener's route {' '.join(key)} was never called" for key in uncalled]

    def reset(self) -> None:
        super().reset()
        self._routes.clear()
        self._required.clear()
