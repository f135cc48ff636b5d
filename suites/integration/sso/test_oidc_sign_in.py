"""Signing in through an OpenID provider: the protocol, and the ways in which it fails."""

import pytest
from starlette.responses import JSONResponse

from harness.client import actors, sso
from harness.fakes.identity.oauth import CLIENT_ID
from harness.fakes.identity.oidc import key
from harness.instance.http import ok


@pytest.fixture
def refusal_is_logged(server):
    server.allow_traceback("OAuth callback error", because="a failed exchange of the code is logged with its cause")


def test_the_first_sign_in_makes_an_account_and_the_second_finds_it(server, provider):
    person = provider.sign_in(name="Zoë Ünal", email=actors.new_email().upper())

    first, second = sso.sign_in(server), sso.sign_in(server)

    account = first.account()
    assert first.landing == f"{server.base_url}/auth"
    assert (account["name"], account["email"], account["role"]) == ("Zoë Ünal", person["email"].lower(), "user")
    assert second.account()["id"] == account["id"]
    assert sso.emails_on(server) == {"owner@example.com", account["email"]}


def test_the_provider_is_asked_for_a_code_with_a_new_state_and_nonce_each_time(server, provider):
    provider.sign_in()

    sso.sign_in(server)
    sso.sign_in(server)

    first, second = (request.query for request in provider.requests("/authorize"))
    assert (first["client_id"], first["response_type"], first["scope"]) == (CLIENT_ID, "code", "openid email profile")
    assert first["redirect_uri"] == f"{server.base_url}/oauth/oidc/callback"
    assert first["state"] != second["state"]
    assert first["nonce"] != second["nonce"]


def test_pkce_and_further_scopes_are_used_where_they_are_set(strict_server, provider):
    person = provider.sign_in()

    visit = sso.sign_in(strict_server)

    assert visit.account()["email"] == person["email"]
    [asked], [exchange] = provider.requests("/authorize"), provider.requests("/token")
    assert asked.query["code_challenge_method"] == "S256"
    assert asked.query["scope"] == "openid email profile offline_access"
    assert 43 <= len(exchange.form()["code_verifier"]) <= 128


def test_the_other_address_of_the_callback_signs_in_too(server, provider):
    person, browser = provider.sign_in(), server.anonymous(cookies=True)

    visit = sso.finish(browser, sso.begin(browser).copy_with(path="/oauth/oidc/login/callback"))

    assert visit.account()["email"] == person["email"]


def test_only_a_configured_provider_is_offered(server, instance):
    offered = [ok(each.anonymous().get("/api/config"))["oauth"]["providers"] for each in (server, instance)]

    assert offered == [{"oidc": "SSO"}, {}]
    assert server.anonymous().get("/oauth/oidc/login").status_code == 302
    assert server.anonymous().get("/oauth/google/login").status_code == 404
    assert instance.anonymous().get("/oauth/oidc/login").status_code == 404


@pytest.mark.since("0.11.0")
def test_turning_sso_off_also_stops_a_sign_in_that_has_begun(server, provider, set_oauth):
    person, browser = provider.sign_in(), server.anonymous(cookies=True)
    callback = sso.begin(browser)

    set_oauth(ENABLE_OAUTH=False)

    assert [browser.get(url).status_code for url in (callback, "/oauth/oidc/login")] == [404, 404]
    assert person["email"] not in sso.emails_on(server)


def test_claims_that_the_id_token_lacks_come_from_the_user_info(server, provider):
    person = provider.sign_in()
    provider.id_token = {"email": None, "name": None}

    account = sso.sign_in(server).account()

    assert (account["name"], account["email"]) == (person["name"], person["email"])
    [asked] = provider.requests("/userinfo")
    assert asked.headers["authorization"] == f"Bearer {provider.issued[0]['access_token']}"


@pytest.mark.regression(28062, fixed_in="0.11.1")
def test_a_vendors_own_field_in_the_header_of_the_id_token_is_no_obstacle(server, provider, refusal_is_logged):
    person = provider.sign_in()
    provider.id_token_header = {"vendor_tenant": "north"}

    assert sso.sign_in(server).account()["email"] == person["email"]


def test_a_new_signing_key_is_fetched(server, provider):
    provider.sign_in()
    before = sso.sign_in(server).account()
    provider.signing_key = key("second")
    provider.published_keys.append(key("second"))

    assert sso.sign_in(server).account()["id"] == before["id"]


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({"aud": "another-client"}, id="for another client"),
        pytest.param({"iss": "https://other.example"}, id="from another issuer"),
        pytest.param({"exp": 1_000_000_000}, id="expired"),
        pytest.param({"nonce": "of another sign-in"}, id="with another nonce"),
    ],
)
def test_an_id_token_that_is_not_for_this_sign_in_is_refused(server, provider, changes, refusal_is_logged):
    person = provider.sign_in()
    provider.id_token = changes

    visit = sso.sign_in(server)

    assert visit.error
    assert visit.token is None
    assert person["email"] not in sso.emails_on(server)


def test_an_id_token_with_a_wrong_signature_is_refused(server, provider, refusal_is_logged):
    person = provider.sign_in()
    provider.signing_key, provider.id_token_header = key("unpublished"), {"kid": "first"}

    visit = sso.sign_in(server)

    assert visit.error
    assert person["email"] not in sso.emails_on(server)


def test_a_callback_works_only_in_the_browser_that_began_and_only_once(server, provider, refusal_is_logged):
    provider.sign_in()
    browser = server.anonymous(cookies=True)
    callback = sso.begin(browser)

    elsewhere = sso.finish(server.anonymous(cookies=True), callback)
    here, again = sso.finish(browser, callback), sso.finish(browser, callback)

    assert elsewhere.token is None
    assert [bool(visit.error) for visit in (elsewhere, here, again)] == [True, False, True]
    assert len(provider.requests("/token")) == 1


@pytest.mark.parametrize("how", ["error", "refused", "malformed", "empty", "cut"])
def test_a_failure_of_the_provider_leads_back_with_a_message(server, provider, how, refusal_is_logged):
    person = provider.sign_in()
    provider.fail(how, "/token", times=1)

    failed = sso.sign_in(server)

    assert failed.landing.path == "/auth"
    assert failed.error
    assert failed.token is None
    assert sso.sign_in(server).account()["email"] == person["email"]


def test_a_provider_that_never_answers_is_given_up_on(instance_with, provider):
    server = instance_with(provider.env | {"OAUTH_TIMEOUT": 3})
    server.allow_traceback("ReadTimeout", because="the provider hangs")
    provider.sign_in()
    provider.fail("hang", "/token")

    visit = sso.sign_in(server)

    assert visit.error
    assert visit.token is None


@pytest.mark.regression(31627, fixed_in="0.12.0")
@pytest.mark.parametrize(("consents", "claims"), [(False, {}), (True, {"email": None})], ids=["denied", "no email"])
def test_a_failed_sign_in_names_the_provider_and_no_password(server, provider, consents, claims, refusal_is_logged):
    provider.sign_in(**claims)
    provider.consents = consents

    visit = sso.sign_in(server)

    assert "identity provider" in visit.error
    assert sso.emails_on(server) == {"owner@example.com"}


@pytest.mark.regression(29709, fixed_in="0.11.4")
def test_a_failed_sign_in_keeps_the_providers_tokens_out_of_the_log(server, provider):
    provider.sign_in()
    provider.id_token = {"email": None}
    provider.fail(JSONResponse({}), "/userinfo")

    visit = sso.sign_in(server)

    log, [tokens] = server.settled_log(), provider.issued
    assert visit.error
    assert "user data is missing" in log
    assert [name for name in ("access_token", "refresh_token", "id_token") if tokens[name] in log] == []
