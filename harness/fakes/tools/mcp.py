"""An MCP server over Streamable HTTP, with scripted tools: open, behind a key, or behind OAuth."""

from typing import Any, Literal, Self

from starlette.responses import JSONResponse, Response

from harness.fakes.base import Fake, Received, handed_to, route
from harness.fakes.identity.oauth import AuthorizationServer
from harness.fakes.tools.script import Json, Result, Script, Tool
lazy from harness.fakes.tools.mcp_sdk import Sdk

_PATH = "/mcp"
_ABOUT = f"/.well-known/oauth-protected-resource{_PATH}"
# From this version on there is neither a handshake nor a session.
_STATELESS = "2026-07-28"


class McpServer(Fake):
    """The protocol is spoken by the official SDK. This class decides who gets as far as that."""

    name = "MCP server"

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def __enter__(self) -> Self:
        self._sdk = Sdk(lambda: self.script)
        return super().__enter__()

    def __exit__(self, *failure: object) -> None:
        self._sdk.close()
        super().__exit__(*failure)

    def reset(self) -> None:
        super().reset()
        self.script = Script()
        self.speaks: Literal["both", "handshake", "stateless"] = "both"
        # The bearer token that is wanted, or else whose tokens are, and with which scopes.
        self.key: str | None = None
        self.authority: AuthorizationServer | None = None
        self.scopes: list[str] = []

    @property
    def endpoint(self) -> str:
        return self.url + _PATH

    def offer(self, name: str, result: Result = "Done", *, schema: Json | None = None) -> None:
        self.script.tools[name] = Tool(f"The {name} tool", schema or {"type": "object"}, result)

    def messages(self, method: str) -> list[Received]:
        """The requests for one method of the protocol, such as "tools/call"."""
        return [each for each in self.requests(_PATH) if each.body and each.json().get("method") == method]

    def calls(self) -> list[tuple[str, Json]]:
        """The name and the arguments of each tool call."""
        return [
            (each.json()["params"]["name"], each.json()["params"]["arguments"]) for each in self.messages("tools/call")
        ]

    @route("GET", _ABOUT)
    def _resource_metadata(self, request: Received) -> Any:
        if not self.authority:
            return Response(status_code=404)
        return {
            "resource": self.endpoint,
            "authorization_servers": [self.authority.url],
            "scopes_supported": self.scopes,
        }

    @route("GET", _PATH)
    @route("POST", _PATH)
    @route("DELETE", _PATH)
    def _protocol(self, request: Received) -> Any:
        if refusal := self._refusal(request.headers.get("authorization", "")):
            return refusal
        dialect = "stateless" if request.headers.get("mcp-protocol-version", "") >= _STATELESS else "handshake"
        if self.speaks not in ("both", dialect):
            error = {"code": -32600, "message": "That version of the protocol is not supported"}
            return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)
        return handed_to(self._sdk.serve, request)

    def _refusal(self, authorization: str) -> Response | None:
        if not self.authority:
            return None if self.key is None or authorization == f"Bearer {self.key}" else self._challenge(401)
        grant = self.authority.grant_of(authorization)
        if not grant or grant.asked.get("resource", self.endpoint) != self.endpoint:
            return self._challenge(401)
        return None if set(self.scopes) <= set(grant.asked.get("scope", "").split()) else self._challenge(403)

    def _challenge(self, status: int) -> Response:
        error = "invalid_token" if status == 401 else "insufficient_scope"
        where = f', resource_metadata="{self.url}{_ABOUT}"' if self.authority else ""
        return JSONResponse({"error": error}, status, {"WWW-Authenticate": f'Bearer error="{error}"{where}'})
