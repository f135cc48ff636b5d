"""The HTTP client that tests use: it keeps a journal, and does not mistake a missing route for an answer."""

import ssl
from collections import deque
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any

import httpx

from harness.errors import SetupError

if TYPE_CHECKING:
    from harness.instance.instance import Instance

_API = ("/api/", "/openai/", "/ollama/", "/oauth/", "/health", "/ready")
# Loading the system's certificates costs 25 ms per client, and nothing here has one.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

Journal = deque[str]


class MissingRoute(SetupError):
    """The server has no such route. Pass `extensions=MAY_BE_MISSING` where that is what a test is about."""


MAY_BE_MISSING = {"may_be_missing": True}


class Client(httpx.Client):
    def __init__(self, instance: Instance, token: str | None, name: str, *, cookies: bool = False) -> None:
        super().__init__(
            base_url=instance.base_url,
            headers={"Authorization": f"Bearer {token}"} if token else None,
            # Signing in sets a cookie, which would quietly make an anonymous client a known one.
            cookies=None if cookies else CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            # The server drops a connection after a 500 or a restart, and a new one costs next to nothing.
            limits=httpx.Limits(max_keepalive_connections=0),
            timeout=60,
            trust_env=False,
            verify=_NO_CERTIFICATES,
        )
        self.instance, self.token, self.name = instance, token, name
        self.journal = instance.journal

    def send(self, request: httpx.Request, *, stream: bool = False, **options: Any) -> httpx.Response:
        sent = request.content[:300].decode(errors="replace") if isinstance(request.stream, httpx.ByteStream) else ""
        call = f"{self.name}: {request.method} {request.url.raw_path.decode()} {sent}".rstrip()
        try:
            response = super().send(request, stream=stream, **options)
        except httpx.TransportError as error:
            self.journal.append(f"{call}\n  -> {error!r}")
            raise
        answer = "(streamed)" if stream else response.content[:300].decode(errors="replace")
        self.journal.append(f"{call}\n  -> {response.status_code} {answer}")
        # An unknown route falls through to the frontend: its page for a GET, and 405 for anything else.
        fell_through = response.status_code == 405 or (not stream and response.content == self.instance.frontend_page)
        if fell_through and request.url.path.startswith(_API) and not request.extensions.get("may_be_missing"):
            raise MissingRoute(f"The server has no route {request.method} {request.url.path}")
        return response


def ok(response: httpx.Response) -> Any:
    """The JSON of a call that is only set-up, or that only reads an effect back. A failure is a SetupError."""
    if not response.is_success:
        request = response.request
        raise SetupError(f"{request.method} {request.url.path} gave {response.status_code}: {response.text:.500}")
    return response.json()
