"""A fake that plays one of several services, which differ only in the shape of a request and its answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import QueryParams
from starlette.responses import JSONResponse

from harness.errors import SetupError
from harness.fakes.base import Fake, Received
from harness.fakes.network.proxy import Proxy
from harness.sandbox.ports import HOST

KEY = "web-key-4711"
BEARER = ("authorization", f"Bearer {KEY}")


@dataclass(frozen=True)
class Shape:
    # "POST https://host/path", or only a path for a service whose address is a setting. A path may end in `*`.
    call: str
    # Open WebUI's web settings for it, in which `{url}` is the fake's address.
    settings: Mapping[str, str]
    # The header or field that carries the key, and how its value begins.
    key: tuple[str, str] | None

    @property
    def host(self) -> str | None:
        return urlsplit(self.call.split()[1]).hostname

    @property
    def path(self) -> str:
        return urlsplit(self.call.split()[1]).path

    def fits(self, request: Received) -> bool:
        called = f"{request.method} {request.headers['host'].partition(':')[0]}{request.path}"
        wanted = f"{self.call.split()[0]} {self.host or HOST}{self.path}"
        return called.startswith(wanted[:-1]) if wanted.endswith("*") else called == wanted


class Shaped[S: Shape](Fake):
    shapes: Mapping[str, S]
    # The web setting that chooses among them.
    chosen_by: str
    _shape: S | None = None

    def play(self, name: str, proxy: Proxy | None = None) -> dict[str, Any]:
        """Be that service for this test, and give Open WebUI's web settings for it."""
        shape = self._shape = self.shapes[name]
        if shape.host and not proxy:
            raise SetupError(f"{name} has a fixed host. Pass the proxy that the server uses.")
        if shape.host and proxy:
            proxy.serve(shape.host, self)
        return {self.chosen_by: name} | {key: value.format(url=self.url) for key, value in shape.settings.items()}

    def sent(self) -> list[dict[str, Any]]:
        """The fields of each request, wherever in it they were."""
        return [self._fields(request) for request in self.received]

    def respond(self, shape: S, fields: dict[str, Any]) -> Any:
        raise NotImplementedError

    def answer(self, request: Received) -> Any:
        if not (self._shape and self._shape.fits(request)):
            return super().answer(request)
        fields = self._fields(request)
        if self._shape.key:
            place, value = self._shape.key
            given = request.headers.get(place) or fields.get(place, "")
            if not given.startswith(value):
                return JSONResponse({"error": "The key is not valid"}, 401)
        return self.respond(self._shape, fields)

    def reset(self) -> None:
        super().reset()
        self._shape = None

    def _fields(self, request: Received) -> dict[str, Any]:
        if self._shape and self._shape.path.endswith("*"):
            return dict(QueryParams(request.path.removeprefix(self._shape.path[:-1])))
        if not request.body:
            return dict(request.query)
        return {**request.query, **(request.json() if "json" in request.headers["content-type"] else request.form())}
