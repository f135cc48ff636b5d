"""The OpenID provider, as Authlib and PyJWT see it."""

import httpx
import pytest

from harness.fakes.identity.oauth import CLIENT_ID, CLIENT_SECRET
from harness.fakes.identity.oidc import OpenIdProvider

CALLBACK = "http://127.0.0.1/oauth/oidc/callback"
# The example of RFC 7636, appendix B.
VERIFIER, CHALLENGE = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk", "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"


@pytest.fixture
def provider(fake):
    return fake(OpenIdProvider)


@pytest.fixture
def http(provider):
    with httpx.Client(base_url=provider.url, trust_env=False, verify=False) as client:
        yield client


@pytest.fixture
def exchange(provider, http):
    """The form that trades a new code."""
    provider.sign_in()
    client = {"client_id": CLIENT_ID, "redirect_uri": CALLBACK}
    asked = client | {"response_type": "code", "code_challenge": CHALLENGE, "code_challenge_method": "S256"}
    code = httpx.URL(http.get("/authorize", params=asked).headers["location"]).params["code"]
    return client | {
        "grant_type": "authorization_code",
        "code": code,
        "client_secret": CLIENT_SECRET,
        "code_verifier": VERIFIER,
    }


def test_a_client_registers_signs_in_and_refreshes(provider, in_backend):
    person = provider.sign_in()

    seen = in_backend(
        """
        import json, os, sys, jwt, requests
        from authlib.integrations.requests_client import OAuth2Session
        from authlib.oauth2.rfc8414 import AuthorizationServerMetadata
        from authlib.oidc.discovery import OpenIDProviderMetadata

        url, callback = sys.argv[1:]
        os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"
        AuthorizationServerMetadata(requests.get(f"{url}/.well-known/oauth-authorization-server").json()).validate()
        found = OpenIDProviderMetadata(requests.get(f"{url}/.well-known/openid-configuration").json())
        found.validate()
        ours = requests.post(found["registration_endpoint"], json={"redirect_uris": [callback]}).json()
        options = {"scope": "openid", "redirect_uri": callback, "code_challenge_method": "S256"}
        client, pkce = OAuth2Session(ours["client_id"], ours["client_secret"], **options), {"code_verifier": "v" * 48}
        there, state = client.create_authorization_url(found["authorization_endpoint"], nonce="n", **pkce)
        back = requests.get(there, allow_redirects=False).headers["location"]
        first = dict(client.fetch_token(found["token_endpoint"], authorization_response=back, state=state, **pkce))
        key = jwt.PyJWKClient(found["jwks_uri"]).get_signing_key_from_jwt(first["id_token"])
        claims = jwt.decode(first["id_token"], key, ["RS256"], audience=ours["client_id"], issuer=url)
        renewed = client.refresh_token(found["token_endpoint"])["access_token"] != first["access_token"]
        print(json.dumps([claims["sub"], claims["nonce"], renewed, client.get(found["userinfo_endpoint"]).json()]))
        """,
        provider.url,
        CALLBACK,
    )

    assert seen == [person["sub"], "n", True, person]


@pytest.mark.parametrize(
    ("flaw", "error"),
    [
        ({"code": "unknown"}, "invalid_grant"),
        ({"code_verifier": "x" * 43}, "invalid_grant"),
        ({"redirect_uri": f"{CALLBACK}/other"}, "invalid_grant"),
        ({"client_secret": "wrong"}, "invalid_client"),
        ({"client_secret": ""}, "invalid_client"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
    ],
    ids=str,
)
def test_a_flawed_exchange_gets_the_protocols_error(provider, http, exchange, flaw, error):
    assert http.post("/token", data=exchange | flaw).json()["error"] == error
    assert (provider.refusals, provider.issued) == ([error], [])


def test_a_code_and_a_refresh_token_each_work_once(http, exchange):
    first, second = (http.post("/token", data=exchange) for _ in range(2))
    renewal = exchange | {"grant_type": "refresh_token", "refresh_token": first.json()["refresh_token"]}

    renewed = [http.post("/token", data=renewal).status_code for _ in range(2)]

    assert [first.status_code, second.status_code, *renewed] == [200, 400, 200, 400]


def test_nobody_is_sent_to_an_address_that_is_not_registered(provider, http):
    provider.sign_in()
    asked = {"client_id": CLIENT_ID, "response_type": "code"}

    answers = [http.get("/authorize", params=asked | {"redirect_uri": uri}) for uri in (CALLBACK, provider.url)]

    assert [answer.status_code for answer in answers] == [302, 400]
