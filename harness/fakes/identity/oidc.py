"""An OpenID provider: the authorization server, with ID tokens, user info, a sign-in page and both kinds of logout."""

import secrets
import time
from functools import cache
from typing import Any

from jinja2 import Template
from joserfc import jwt
from joserfc.jwk import RSAKey
from joserfc.jws import JWSRegistry
from starlette.datastructures import URL
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from harness.fakes.base import Received, route
from harness.fakes.identity.oauth import CLIENT_ID, CLIENT_SECRET, AuthorizationServer, Claims, Grant, present

LOGOUT_EVENT = "http://schemas.openid.net/event/backchannel-logout"
_DISCOVERY = "/.well-known/openid-configuration"
_PAGE = Template(
    """<!doctype html><title>Identity provider</title><link rel="icon" href="data:,"><h1>{{ heading }}</h1>
    <form>{% for name, value in asked.items() %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% endfor %}
    {% for person in people %}<button name="as" value="{{ person.sub }}">{{ person.name }}</button>{% endfor %}
    </form>""",
    autoescape=True,
)


@cache
def key(name: str) -> RSAKey:
    """The same for a whole process, since a server remembers the keys that it has fetched."""
    return RSAKey.generate_key(2048, {"kid": name, "use": "sig", "alg": "RS256"})


class OpenIdProvider(AuthorizationServer):
    """While nobody is signed in, a browser gets a page with a button for each person that it has known."""

    name = "identity provider"

    def reset(self) -> None:
        super().reset()
        self.people: list[Claims] = []
        # Laid over each ID token, and over its header. None leaves a claim to the user info.
        self.id_token: Claims = {}
        self.id_token_header: dict[str, Any] = {}
        self.published_keys = [key("first")]
        self.signing_key = key("first")

    @property
    def env(self) -> dict[str, str]:
        """The settings with which a server offers this provider, and lets new people in through it."""
        return {
            "OPENID_PROVIDER_URL": self.url + _DISCOVERY,
            "OAUTH_CLIENT_ID": CLIENT_ID,
            "OAUTH_CLIENT_SECRET": CLIENT_SECRET,
            "ENABLE_OAUTH_SIGNUP": "true",
            "DEFAULT_USER_ROLE": "user",
        }

    def sign_in(self, **claims: Any) -> Claims:
        self.people.append(person := super().sign_in(**claims))
        return person

    def signed(self, claims: Claims, **header: Any) -> str:
        """A JWT of this provider for its first client, unless the claims say otherwise."""
        now = int(time.time())
        usual = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 3600}
        header = {"alg": "RS256", "kid": self.signing_key.kid} | header
        return jwt.encode(header, present(usual | claims), self.signing_key, registry=_ANY_HEADER)

    def logout_token(self, person: Claims, **changes: Any) -> str:
        claims = {"sub": person["sub"], "jti": secrets.token_hex(), "events": {LOGOUT_EVENT: {}}}
        return self.signed(claims | changes, typ="logout+jwt")

    def describe(self) -> dict[str, Any]:
        return super().describe() | {
            "jwks_uri": f"{self.url}/jwks",
            "userinfo_endpoint": f"{self.url}/userinfo",
            "end_session_endpoint": f"{self.url}/logout",
            "scopes_supported": ["openid", "email", "profile"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "backchannel_logout_supported": True,
        }

    def person_for(self, request: Received) -> Claims | None:
        chosen = (person for person in self.people if person["sub"] == request.query.get("as"))
        self.signed_in = next(chosen, self.signed_in)
        return self.signed_in

    def ask_who(self, request: Received) -> Response:
        return HTMLResponse(_PAGE.render(heading="Choose an account", asked=request.query, people=self.people))

    def tokens_for(self, grant: Grant) -> dict[str, Any]:
        tokens = super().tokens_for(grant)
        if "openid" in grant.asked.get("scope", "").split():
            claims = grant.person | {"aud": grant.client_id, "nonce": grant.asked.get("nonce")} | self.id_token
            tokens["id_token"] = self.signed(claims, **self.id_token_header)
        return tokens

    @route("GET", _DISCOVERY)
    def _discovery(self, request: Received) -> dict[str, Any]:
        return self._metadata(request)

    @route("GET", "/jwks")
    def _keys(self, request: Received) -> dict[str, Any]:
        return {"keys": [each.as_dict(private=False) for each in self.published_keys]}

    @route("GET", "/userinfo")
    def _user_info(self, request: Received) -> Response:
        if grant := self.grant_of(request.headers.get("authorization", "")):
            return JSONResponse(grant.person)
        return Response(status_code=401, headers={"WWW-Authenticate": 'Bearer error="invalid_token"'})

    @route("GET", "/logout")
    def _end_session(self, request: Received) -> Response:
        if request.query["id_token_hint"] not in [tokens.get("id_token") for tokens in self.issued]:
            return self.surprise("was asked to end a session that it did not begin")
        self.signed_in = None
        if onward := request.query.get("post_logout_redirect_uri"):
            state = present({"state": request.query.get("state")})
            return RedirectResponse(URL(onward).include_query_params(**state), 302)
        return HTMLResponse(_PAGE.render(heading="You are signed out", asked={}, people=[]))


_ANY_HEADER = JWSRegistry(strict_check_header=False)
