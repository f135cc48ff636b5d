"""Another application of a person trades the provider's token for a session."""

import pytest

from harness.client import actors, sso


def exchange(server, token, provider="oidc"):
    return server.anonymous().post(f"/api/v1/auths/oauth/{provider}/token/exchange", json={"token": token})


def test_a_token_of_the_provider_opens_the_persons_account(server, provider):
    person = provider.sign_in()
    account, token = sso.sign_in(server).account(), provider.access_token(person)

    exchanged = exchange(server, token)

    assert exchanged.status_code == 200
    assert actors.signed_in_as(server.client(exchanged.json()["token"])) == account["id"]
    assert provider.wait_for("/userinfo").headers["authorization"] == f"Bearer {token}"


def test_nothing_is_exchanged_by_default_or_for_another_provider(server, instance, provider):
    token = provider.access_token(provider.sign_in())

    assert [exchange(instance, token).status_code, exchange(server, token, "google").status_code] == [403, 404]
    assert provider.requests("/userinfo") == []


def test_an_exchange_makes_no_account(server, provider):
    refused = exchange(server, provider.access_token(provider.sign_in()))

    assert refused.status_code == 403
    assert sso.emails_on(server) == {"owner@example.com"}


@pytest.mark.parametrize("how", ["refused", "error", "malformed", "empty"])
def test_a_token_that_the_provider_does_not_confirm_is_refused(server, provider, how):
    token = provider.access_token(provider.sign_in())
    sso.sign_in(server)
    provider.fail(how, "/userinfo", times=1)

    assert [exchange(server, token).status_code for _ in range(2)] == [400, 200]


@pytest.mark.since("0.10.0")
def test_the_allowed_domains_hold_for_an_exchange(server, provider, set_oauth):
    token = provider.access_token(provider.sign_in())
    sso.sign_in(server)
    assert exchange(server, token).status_code == 200

    set_oauth(OAUTH_ALLOWED_DOMAINS="example.org")

    assert exchange(server, token).status_code == 403


@pytest.mark.since("0.11.0")
def test_only_tokens_of_trusted_applications_are_taken(strict_server, provider):
    person = provider.sign_in()
    sso.sign_in(strict_server)
    tokens = [provider.access_token(person, client_id=name) for name in ("mobile-app", "some-game")]

    answers = [exchange(strict_server, token).status_code for token in [*tokens, "never-issued"]]

    assert answers == [200, 403, 400]
    assert [request.form()["token"] for request in provider.requests("/introspect")] == [*tokens, "never-issued"]


@pytest.mark.since("0.10.0")
@pytest.mark.parametrize("place", ["user info", "token"])
def test_an_exchange_applies_the_role_and_the_groups(server, provider, set_oauth, place):
    person, claims = provider.sign_in(), {"roles": ["admin"], "groups": ["Sales"]}
    account = sso.sign_in(server).account()
    set_oauth(ENABLE_OAUTH_ROLE_MANAGEMENT=True, ENABLE_OAUTH_GROUP_MANAGEMENT=True, ENABLE_OAUTH_GROUP_CREATION=True)
    if place == "token":
        token = provider.access_token(person, token=provider.signed(claims))
    else:
        token = provider.access_token(person | claims)

    exchanged = exchange(server, token)

    assert exchanged.json()["role"] == "admin"
    assert sso.groups_of(server, account) == {"Sales"}


@pytest.mark.since("0.10.0")
def test_an_exchange_without_readable_roles_is_refused_where_roles_are_mapped(server, provider, set_oauth):
    token = provider.access_token(provider.sign_in())
    sso.sign_in(server)
    assert exchange(server, token).status_code == 200

    set_oauth(ENABLE_OAUTH_ROLE_MANAGEMENT=True)

    assert exchange(server, token).status_code == 403
