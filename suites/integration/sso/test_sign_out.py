"""Signing out, begun here or at the provider."""

import httpx
import pytest

from harness.client import actors, sso
from harness.fakes.identity.oidc import key


def sign_out(visit):
    return visit.browser.post("/api/v1/auths/signout")


def log_out(server, token):
    return server.anonymous().post("/oauth/backchannel-logout", data={"logout_token": token})


def has_tokens(server, account):
    return server.client().get(f"/api/v1/users/{account['id']}/oauth/sessions").is_success


def test_signing_out_clears_the_cookies_and_leads_on_to_the_provider(server, provider):
    provider.sign_in()
    visit = sso.sign_in(server)
    assert {"token", "oauth_session_id"} <= set(visit.browser.cookies)

    onward = httpx.URL(sign_out(visit).json()["redirect_url"])

    assert onward == httpx.URL(f"{provider.url}/logout", params={"id_token_hint": provider.issued[0]["id_token"]})
    assert list(visit.browser.cookies) == []


def test_the_provider_is_told_where_to_send_the_person_afterwards(strict_server, provider):
    provider.sign_in()

    onward = httpx.URL(sign_out(sso.sign_in(strict_server)).json()["redirect_url"])

    assert onward.params["post_logout_redirect_uri"] == f"{provider.url}/goodbye"


def test_a_provider_without_a_logout_page_is_left_alone(server, provider):
    provider.sign_in()
    visit = sso.sign_in(server)
    provider.metadata = {"end_session_endpoint": None}

    assert sign_out(visit).json() == {"status": True}
    assert visit.token is None


@pytest.mark.since("0.10.0")
def test_a_logout_page_from_the_settings_comes_first(server, provider, set_oauth):
    set_oauth(OPENID_END_SESSION_ENDPOINT=f"{provider.url}/other-logout?client_id=a")
    provider.sign_in()

    assert sign_out(sso.sign_in(server)).json()["redirect_url"] == f"{provider.url}/other-logout?client_id=a"


@pytest.mark.parametrize("how", ["error", "malformed"])
def test_the_cookies_are_cleared_even_if_the_provider_is_down(server, provider, how):
    provider.sign_in()
    visit = sso.sign_in(server)
    provider.fail(how, "/openid-configuration")

    answer = sign_out(visit)

    assert "Failed to sign out from the OpenID provider" in answer.text
    assert visit.token is None


def test_a_logout_from_the_provider_drops_that_persons_tokens(server, provider):
    leaving, first = provider.sign_in(), sso.sign_in(server).account()
    provider.sign_in()
    second = sso.sign_in(server).account()
    assert has_tokens(server, first)

    answer = log_out(server, provider.logout_token(leaving))

    assert answer.status_code == 200
    assert (has_tokens(server, first), has_tokens(server, second)) == (False, True)


def test_with_redis_a_logout_from_the_provider_ends_every_session(instance_with, provider, redis):
    server = instance_with(provider.env | redis.env | {"ENABLE_OAUTH_BACKCHANNEL_LOGOUT": True})
    leaving = provider.sign_in()
    browsers = [sso.sign_in(server).browser, sso.sign_in(server).browser]
    provider.sign_in()
    browsers.append(sso.sign_in(server).browser)
    assert all(map(actors.signed_in_as, browsers))

    answer = log_out(server, provider.logout_token(leaving))

    assert answer.status_code == 200
    assert [bool(actors.signed_in_as(browser)) for browser in browsers] == [False, False, True]


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({"aud": "another-client"}, id="for another client"),
        pytest.param({"iss": "https://other.example"}, id="from another issuer"),
        pytest.param({"exp": 1_000_000_000}, id="expired"),
        pytest.param({"events": {"urn:example:other": {}}}, id="of another event"),
        pytest.param({"nonce": "as in an ID token"}, id="with a nonce"),
        pytest.param({"sub": None}, id="for nobody"),
    ],
)
def test_a_logout_token_that_breaks_the_protocol_ends_nothing(server, provider, changes):
    person, account = provider.sign_in(), sso.sign_in(server).account()

    refused = log_out(server, provider.logout_token(person, **changes))

    assert (refused.status_code, refused.json()["error"]) == (400, "invalid_request")
    assert has_tokens(server, account)


def test_a_logout_that_the_provider_did_not_sign_ends_nothing(server, provider):
    person, account = provider.sign_in(), sso.sign_in(server).account()
    unsigned = provider.logout_token(person).rpartition(".")[0] + ".AAAA"
    provider.signing_key = key("unpublished")

    answers = [log_out(server, token).status_code for token in (unsigned, provider.logout_token(person), "text", "")]

    assert answers == [400] * 4
    assert has_tokens(server, account)


def test_a_logout_from_the_provider_has_to_be_turned_on(strict_server, provider):
    person, account = provider.sign_in(), sso.sign_in(strict_server).account()

    assert log_out(strict_server, provider.logout_token(person)).status_code == 404
    assert has_tokens(strict_server, account)
