"""The account that a sign-in through an OpenID provider makes, finds or updates."""

import base64

import pytest
from starlette.responses import Response

from harness.client import actors, sso
from harness.instance.http import ok

PICTURE = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
with_settings = pytest.mark.since("0.10.0")


def test_the_address_of_a_local_account_does_not_open_it(server, provider, make_user):
    provider.sign_in(email=make_user(on=server).email)

    visit = sso.sign_in(server)

    assert "already registered" in visit.error
    assert visit.token is None


@with_settings
def test_merging_joins_a_local_account_and_keeps_its_password(server, provider, make_user, set_oauth):
    local = make_user(on=server)
    provider.sign_in(email=local.email)
    set_oauth(OAUTH_MERGE_ACCOUNTS_BY_EMAIL=True)

    merged = sso.sign_in(server).account()

    set_oauth(OAUTH_MERGE_ACCOUNTS_BY_EMAIL=False)
    assert merged["id"] == sso.sign_in(server).account()["id"] == local.id
    assert actors.sign_in(server, local.email, local.password).status_code == 200


@with_settings
@pytest.mark.parametrize(
    "limit",
    [{"ENABLE_OAUTH_SIGNUP": False}, {"OAUTH_ALLOWED_DOMAINS": "example.org, example.com"}],
    ids=["no sign-up", "allowed domains"],
)
def test_a_limit_keeps_a_newcomer_out_and_lets_a_member_in(server, provider, set_oauth, limit):
    member = provider.sign_in()
    sso.sign_in(server).account()
    set_oauth(**limit)

    back = sso.sign_in(server)
    provider.sign_in(email="newcomer@not-example.com")
    newcomer = sso.sign_in(server)

    assert back.account()["email"] == member["email"]
    assert newcomer.error
    assert sso.emails_on(server) == {"owner@example.com", member["email"]}


@with_settings
@pytest.mark.parametrize("follows", [False, True], ids=["kept", "updated"])
def test_a_new_name_and_address_are_taken_over_only_if_that_is_set(server, provider, set_oauth, follows):
    person = provider.sign_in()
    before = sso.sign_in(server).account()
    set_oauth(OAUTH_UPDATE_NAME_ON_LOGIN=follows, OAUTH_UPDATE_EMAIL_ON_LOGIN=follows)
    person |= {"name": "Renamed", "email": actors.new_email()}

    after = sso.sign_in(server).account()

    expected = person if follows else before
    assert (after["id"], after["name"], after["email"]) == (before["id"], expected["name"], expected["email"])


@with_settings
def test_other_claims_can_name_the_person(server, provider, set_oauth):
    set_oauth(OAUTH_EMAIL_CLAIM="upn", OAUTH_USERNAME_CLAIM="nickname", OAUTH_AUDIENCE="urn:example:api")
    person = provider.sign_in(upn=actors.new_email(), nickname="Nick")

    account = sso.sign_in(server).account()

    assert (account["name"], account["email"]) == ("Nick", person["upn"])
    assert provider.requests("/authorize")[0].query["audience"] == "urn:example:api"


@with_settings
def test_an_account_id_that_is_a_number_is_found_again(server, provider, set_oauth):
    set_oauth(OAUTH_SUB_CLAIM="number")
    provider.sign_in(number=4711)

    first, second = sso.sign_in(server), sso.sign_in(server)

    assert first.account()["id"] == second.account()["id"]


@pytest.mark.parametrize(
    "ids",
    [
        ("staff-12", "staff-1"),
        pytest.param(("staff-1", "staff_1"), marks=pytest.mark.regression(28624, fixed_in="0.11.1")),
        ("7", "007"),
        ("9" * 20 + "1", "9" * 20 + "2"),
    ],
    ids=" ".join,
)
def test_ids_that_look_alike_are_different_people(server, provider, ids):
    for sub in ids:
        person = provider.sign_in(sub=sub)

        assert sso.sign_in(server).account()["email"] == person["email"]


def test_the_picture_is_fetched_with_the_token_and_kept(server, provider, listener):
    provider.sign_in(picture=listener.route("GET", "/me.gif", lambda _: Response(PICTURE, media_type="image/gif")))

    account = sso.sign_in(server).account()

    assert server.client().get(f"/api/v1/users/{account['id']}/profile/image").content == PICTURE
    assert listener.wait_for("/me.gif").headers["authorization"] == f"Bearer {provider.issued[0]['access_token']}"


def test_a_picture_that_is_gone_does_not_stop_the_sign_in(server, provider, listener):
    person = provider.sign_in(picture=listener.route("GET", "/me.gif", {}, status=404))

    assert sso.sign_in(server).account()["email"] == person["email"]


@pytest.mark.regression(32347, fixed_in="0.12.1")
@with_settings
def test_an_account_from_scim_signs_in_through_the_provider(server, provider, set_oauth):
    set_oauth(OAUTH_MERGE_ACCOUNTS_BY_EMAIL=True, ENABLE_OAUTH_SIGNUP=False)
    person, browser = provider.sign_in(), server.anonymous(cookies=True)
    form = {"userName": person["email"], "displayName": "Provisioned", "emails": [{"value": person["email"]}]}
    scim = server.client(server.env["SCIM_TOKEN"])
    provisioned = ok(scim.post("/api/v1/scim/v2/Users", json=form | {"externalId": person["sub"]}))

    landed = browser.get(sso.begin(browser))

    assert landed.status_code == 307
    assert actors.signed_in_as(browser) == provisioned["id"]


@with_settings
def test_saved_settings_outlast_a_restart_where_they_are_persistent(instance_with, provider):
    server = instance_with(provider.env | {"ENABLE_OAUTH_PERSISTENT_CONFIG": True})
    provider.sign_in()

    saved = server.client().post("/api/v1/auths/admin/config/oauth", json={"OAUTH_ALLOWED_DOMAINS": "example.org"})
    server.restart()

    assert saved.status_code == 200
    assert ok(server.client().get("/api/v1/auths/admin/config/oauth"))["OAUTH_ALLOWED_DOMAINS"] == "example.org"
    assert sso.sign_in(server).error
