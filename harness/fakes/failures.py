"""The ways in which any HTTP service fails. `fake.fail(how)` answers with one of them."""

from collections.abc import Callable

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

MESSAGE = "The service is out of order"


class Hangup(Exception):
    """Raised in a response that has begun, this drops the connection."""


async def _hang(scope: Scope, receive: Receive, send: Send) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _cut(scope: Scope, receive: Receive, send: Send) -> None:
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": b'{"', "more_body": True})
    raise Hangup


FAILURES: dict[str, Callable[[], ASGIApp]] = {
    "error": lambda: JSONResponse({"error": {"message": MESSAGE}}, 500),
    "refused": lambda: JSONResponse({"error": {"message": "The key is not valid"}}, 401),
    "malformed": lambda: Response("<html>Bad gateway", media_type="application/json"),
    "empty": lambda: Response(b"", media_type="application/json"),
    "cut": lambda: _cut,
    # Says nothing until the caller gives up.
    "hang": lambda: _hang,
}
