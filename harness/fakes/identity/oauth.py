"""An OAuth 2 authorization server: metadata (RFC 8414), codes with PKCE, refresh, registration and introspection."""

import base64
import hashlib
import secrets
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

from starlette.datastructures import URL
from starlette.responses import JSONResponse, RedirectResponse, Response

from harness.fakes.base import Fake, Received, route

CLIENT_ID = "open-webui"
CLIENT_SECRET = "scripted-client-secret"
BASIC, POST, PUBLIC = "client_secret_basic", "client_secret_post", "none"

Claims = dict[str, Any]


@dataclass
class Client:
    id: str
    secret: str | None
    auth_methods: list[str]
    # Shell patterns, since a server's address is not known before it has the client's id.
    redirect_uris: list[str] = field(default_factory=lambda: ["*/oauth/*/callback"])


@dataclass(frozen=True)
class Grant:
    person: Claims
    client_id: str
    # The query of the authorization request: `scope`, `resource`, `nonce` and so on.
    asked: dict[str, str]


class _Refusal(Exception):
    """An error code of the protocol, and its description."""


class AuthorizationServer(Fake):
    """Whoever is `signed_in` agrees to every request. A refresh token works once.

    What the protocol forbids gets the protocol's error, which is noted in `refusals` and fails no test by itself.
    """

    name = "authorization server"

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.clients = {CLIENT_ID: Client(CLIENT_ID, CLIENT_SECRET, [BASIC, POST])}
        self.signed_in: Claims | None = None
        self.consents = True
        self.lifetime = 3600
        # Laid over the metadata. None leaves a field out.
        self.metadata: dict[str, Any] = {}
        self.issued: list[dict[str, Any]] = []
        self.refusals: list[str] = []
        self._codes: dict[str, Grant] = {}
        self._access: dict[str, Grant] = {}
        self._refresh: dict[str, Grant] = {}

    def sign_in(self, **claims: Any) -> Claims:
        """Have a new person signed in here, and give their claims, which may be changed later. None drops one."""
        sub = secrets.token_hex(6)
        usual = {"sub": sub, "name": f"Person {sub}", "email": f"{sub}@example.com", "email_verified": True}
        self.signed_in = present(usual | claims)
        return self.signed_in

    def grant_of(self, access_token: str) -> Grant | None:
        """What a resource server asks: whose token this is, if it is valid. It may be a whole `Bearer` header."""
        return self._access.get(access_token.removeprefix("Bearer "))

    def access_token(self, person: Claims, *, client_id: str = CLIENT_ID, token: str | None = None) -> str:
        """A token such as another application of that person holds."""
        token = token or secrets.token_urlsafe()
        self._access[token] = Grant(person, client_id, {})
        return token

    def revoke_tokens(self, *, refresh: bool = True) -> None:
        self._access.clear()
        if refresh:
            self._refresh.clear()

    def token_requests(self, grant_type: str) -> list[Received]:
        return [request for request in self.requests("/token") if request.form().get("grant_type") == grant_type]

    def answer(self, request: Received) -> Any:
        try:
            return super().answer(request)
        except _Refusal as refusal:
            error, description = refusal.args
            self.refusals.append(error)
            status = 401 if error == "invalid_client" else 400
            return JSONResponse({"error": error, "error_description": description}, status)

    def describe(self) -> dict[str, Any]:
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "registration_endpoint": f"{self.url}/register",
            "introspection_endpoint": f"{self.url}/introspect",
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "token_endpoint_auth_methods_supported": [BASIC, POST, PUBLIC],
            "code_challenge_methods_supported": ["S256"],
        }

    @route("GET", "/.well-known/oauth-authorization-server")
    def _metadata(self, request: Received) -> dict[str, Any]:
        return present(self.describe() | self.metadata)

    @route("POST", "/register")
    def _register(self, request: Received) -> Response:
        wanted = request.json()
        method = wanted.get("token_endpoint_auth_method", BASIC)
        if not wanted.get("redirect_uris"):
            raise _Refusal("invalid_redirect_uri", "There are no redirect_uris")
        if method not in self._metadata(request).get("token_endpoint_auth_methods_supported", [BASIC]):
            raise _Refusal("invalid_client_metadata", f"{method} is not supported")
        secret = None if method == PUBLIC else secrets.token_hex()
        client = Client(f"client-{secrets.token_hex(4)}", secret, [method], wanted["redirect_uris"])
        self.clients[client.id] = client
        credentials = {"client_secret": secret, "client_secret_expires_at": 0} if secret else {}
        return JSONResponse(wanted | {"client_id": client.id, "token_endpoint_auth_method": method} | credentials, 201)

    @route("GET", "/authorize")
    def _authorize(self, request: Received) -> Response:
        asked = dict(request.query)
        if not (client := self.clients.get(asked.get("client_id", ""))):
            raise _Refusal("invalid_client", "The client is not registered")
        if not any(fnmatchcase(asked.get("redirect_uri", ""), uri) for uri in client.redirect_uris):
            raise _Refusal("invalid_request", "The redirect_uri is not registered")
        if asked.get("response_type") != "code":
            raise _Refusal("unsupported_response_type", "Only codes are given out")
        if (not client.secret or "code_challenge" in asked) and asked.get("code_challenge_method") != "S256":
            raise _Refusal("invalid_request", "PKCE with S256 is required")
        if not self.consents:
            outcome = {"error": "access_denied"}
        elif person := self.person_for(request):
            outcome = {"code": secrets.token_urlsafe()}
            self._codes[outcome["code"]] = Grant(person, client.id, asked)
        else:
            return self.ask_who(request)
        back = URL(asked["redirect_uri"]).include_query_params(**present(outcome | {"state": asked.get("state")}))
        return RedirectResponse(back, 302)

    def person_for(self, request: Received) -> Claims | None:
        return self.signed_in

    def ask_who(self, request: Received) -> Response:
        return self.surprise("was asked to authorize, but nobody is signed in there")

    @route("POST", "/token")
    def _token(self, request: Received) -> Response:
        client, form = self._authenticate(request), request.form()
        if form.get("grant_type") == "authorization_code":
            grant = _spend(self._codes, form.get("code"), client)
            proof = _challenge(form["code_verifier"]) if "code_verifier" in form else None
            if proof != grant.asked.get("code_challenge") or form.get("redirect_uri") != grant.asked["redirect_uri"]:
                raise _Refusal("invalid_grant", "The code_verifier or the redirect_uri does not match")
        elif form.get("grant_type") == "refresh_token":
            grant = _spend(self._refresh, form.get("refresh_token"), client)
            grant = replace(grant, asked=present(grant.asked | {"nonce": None}))
        else:
            raise _Refusal("unsupported_grant_type", "Only codes and refresh tokens are taken")
        self.issued.append(tokens := self.tokens_for(grant))
        self._access[tokens["access_token"]] = self._refresh[tokens["refresh_token"]] = grant
        return JSONResponse(tokens, headers={"Cache-Control": "no-store"})

    def tokens_for(self, grant: Grant) -> dict[str, Any]:
        tokens = {"access_token": secrets.token_urlsafe(), "refresh_token": secrets.token_urlsafe()}
        return present(
            tokens | {"token_type": "Bearer", "expires_in": self.lifetime, "scope": grant.asked.get("scope")}
        )

    @route("POST", "/introspect")
    def _introspect(self, request: Received) -> dict[str, Any]:
        self._authenticate(request)
        if not (grant := self.grant_of(request.form()["token"])):
            return {"active": False}
        return {"active": True, "client_id": grant.client_id, "sub": grant.person["sub"]}

    def _authenticate(self, request: Received) -> Client:
        form = request.form()
        client_id, secret = form.get("client_id"), form.get("client_secret")
        method = POST if secret else PUBLIC
        if (header := request.headers.get("authorization", "")).startswith("Basic "):
            if secret:
                raise _Refusal("invalid_request", "The client authenticates in two ways")
            client_id, secret = map(unquote, base64.b64decode(header.removeprefix("Basic ")).decode().split(":", 1))
            method = BASIC
        client = self.clients.get(client_id or "")
        if not client or method not in client.auth_methods or secret != client.secret:
            raise _Refusal("invalid_client", f"The client is not known by {method}")
        return client


def _spend(grants: dict[str, Grant], key: str | None, client: Client) -> Grant:
    grant = grants.pop(key or "", None)
    if not grant or grant.client_id != client.id:
        raise _Refusal("invalid_grant", "It is unknown, or has been used")
    return grant


def _challenge(verifier: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")


def present(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
