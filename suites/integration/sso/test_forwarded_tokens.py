"""The provider's token, which the server keeps, renews, and sends to connections that are set to OAuth."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.client import actors, models, sso
from harness.fakes.identity.oauth import BASIC, CLIENT_ID
from harness.instance.http import ok

# The server renews a token in its last five minutes.
ALMOST_OVER = 60


@pytest.fixture
def connect(configure, listener):
    def to_the_listener(server):
        listener.route("POST", "/v1/chat/completions", {"choices": [{"message": {"content": "Hello"}}]})
        connection = models.connection(f"{listener.url}/v1", "", auth_type="system_oauth", model_ids=["tiny"])
        configure("openai", on=server, **connection)
        ok(server.client().get("/api/models"))

    return to_the_listener


@pytest.fixture
def token_sent_by(listener):
    """Send a message, and give the token that came to the connection with it."""

    def chat(client):
        messages = [{"role": "user", "content": (text := actors.new_email())}]
        ok(client.post("/api/chat/completions", json={"model": "tiny", "messages": messages}))
        sent = listener.wait_for("/v1/chat/completions", lambda request: text in request.body.decode())
        return sent.headers.get("authorization", "").removeprefix("Bearer ")

    return chat


@pytest.fixture
def expiring(provider, connect):
    """A browser whose token is due for renewal."""

    def sign_in(server):
        connect(server)
        provider.sign_in()
        provider.lifetime = ALMOST_OVER
        visit = sso.sign_in(server)
        provider.lifetime = 3600
        return visit

    return sign_in


def test_each_persons_own_token_is_sent_and_not_renewed_early(server, provider, connect, token_sent_by):
    connect(server)
    browsers = {provider.sign_in()["sub"]: sso.sign_in(server).browser for _ in range(2)}

    sent = [token_sent_by(browser) for browser in browsers.values()]

    assert [provider.grant_of(token).person["sub"] for token in sent] == list(browsers)
    assert provider.token_requests("refresh_token") == []


@pytest.mark.since("0.12.4")
def test_a_call_of_the_api_without_cookies_sends_the_token_too(server, provider, connect, token_sent_by):
    connect(server)
    provider.sign_in()

    sent = token_sent_by(server.client(sso.sign_in(server).token))

    assert sent == provider.issued[0]["access_token"]


def test_an_expiring_token_is_renewed_once_and_kept(server, provider, expiring, token_sent_by):
    browser = expiring(server).browser

    sent = [token_sent_by(browser), token_sent_by(browser)]

    old, new = provider.issued
    assert sent == [new["access_token"]] * 2
    assert [each.form()["refresh_token"] for each in provider.token_requests("refresh_token")] == [old["refresh_token"]]


@pytest.mark.regression(30416, fixed_in="0.12.0")
def test_requests_at_the_same_time_spend_the_refresh_token_once(server, provider, expiring, token_sent_by):
    browser = expiring(server).browser

    with ThreadPoolExecutor(6) as threads:
        sent = set(threads.map(token_sent_by, [browser] * 6))

    assert provider.refusals == []
    assert sent == {provider.issued[1]["access_token"]}


@pytest.mark.regression(32506, fixed_in="0.12.3")
def test_a_renewal_authenticates_as_the_sign_in_did(strict_server, provider, expiring, token_sent_by):
    provider.clients[CLIENT_ID].auth_methods = [BASIC]

    sent = token_sent_by(expiring(strict_server).browser)

    assert provider.refusals == []
    assert sent == provider.issued[1]["access_token"]


def test_a_token_that_cannot_be_renewed_is_dropped_and_the_session_stays(server, provider, expiring, token_sent_by):
    visit = expiring(server)
    sessions = f"/api/v1/users/{visit.account()['id']}/oauth/sessions"
    assert [session["provider"] for session in ok(server.client().get(sessions))] == ["oidc"]
    provider.revoke_tokens()

    sent = token_sent_by(visit.browser)

    assert (sent, provider.refusals) == ("", ["invalid_grant"])
    assert server.client().get(sessions).status_code == 400
    assert actors.signed_in_as(visit.browser)


@pytest.mark.parametrize("how", ["error", "malformed", "empty"])
def test_a_failed_renewal_does_not_fail_the_chat(server, provider, expiring, token_sent_by, how):
    browser = expiring(server).browser
    provider.fail(how, "/token")

    assert token_sent_by(browser) in ("", provider.issued[0]["access_token"])


def test_disconnecting_drops_ones_own_token_and_nobody_elses(server, provider, connect, token_sent_by):
    connect(server)
    provider.sign_in()
    leaving = sso.sign_in(server).browser
    provider.sign_in()
    staying = sso.sign_in(server).browser
    assert token_sent_by(leaving)

    first, second = (leaving.delete("/api/v1/auths/oauth/sessions/oidc") for _ in range(2))

    assert (first.status_code, second.status_code) == (200, 404)
    assert [token_sent_by(leaving), token_sent_by(staying)] == ["", provider.issued[1]["access_token"]]
