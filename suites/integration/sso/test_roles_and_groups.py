"""Roles and groups that follow the provider's claims."""

import pytest

from harness.client import actors, groups, sso
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.10.0")

ROLES = {"ENABLE_OAUTH_ROLE_MANAGEMENT": True, "OAUTH_ALLOWED_ROLES": "staff", "OAUTH_ADMIN_ROLES": "it"}
GROUPS = {"ENABLE_OAUTH_GROUP_MANAGEMENT": True, "ENABLE_OAUTH_GROUP_CREATION": True}


def all_groups(server):
    return {group["name"] for group in ok(server.client().get("/api/v1/groups/"))}


@pytest.mark.parametrize(
    ("claim", "claims", "role"),
    [
        pytest.param("roles", {"roles": ["guest", "staff"]}, "user", id="allowed"),
        pytest.param("roles", {"roles": ["staff", "it"]}, "admin", id="admin"),
        pytest.param("roles", {"roles": "guest,it"}, "admin", id="one text"),
        pytest.param("realm.roles", {"realm": {"roles": ["it"]}}, "admin", id="nested"),
        pytest.param("https://example.com/roles", {"https://example.com/roles": ["it"]}, "admin", id="named by a URL"),
        pytest.param("roles", {}, "pending", id="none sent"),
    ],
)
def test_the_role_comes_from_the_claim(server, provider, configure, set_oauth, claim, claims, role):
    configure("admin", on=server, DEFAULT_USER_ROLE="pending")
    set_oauth(**ROLES, OAUTH_ROLES_CLAIM=claim)
    provider.sign_in(**claims)

    assert sso.sign_in(server).account()["role"] == role


def test_roles_and_groups_are_ignored_unless_they_are_mapped(server, provider):
    groups.create(actors.owner_of(server), "Sales")
    provider.sign_in(roles=["admin"], groups=["Sales"])

    account = sso.sign_in(server).account()

    assert (account["role"], sso.groups_of(server, account)) == ("user", set())


def test_a_role_that_is_taken_away_is_lost_at_the_next_sign_in(server, provider, set_oauth):
    set_oauth(**ROLES)
    person = provider.sign_in(roles=["it"])
    assert sso.sign_in(server).browser.get("/api/v1/users/").status_code == 200

    person["roles"] = ["staff"]
    demoted = sso.sign_in(server)
    person["roles"] = ["former staff"]
    dismissed = sso.sign_in(server)

    assert demoted.account()["role"] == "user"
    assert demoted.browser.get("/api/v1/users/").status_code == 401
    assert "do not have permission" in dismissed.error
    assert dismissed.token is None


def test_a_role_in_the_id_token_counts_when_the_user_info_lacks_it(server, provider, set_oauth):
    set_oauth(**ROLES)
    provider.sign_in()
    provider.id_token = {"roles": ["it"], "email": None}

    assert sso.sign_in(server).account()["role"] == "admin"


def test_groups_are_joined_and_left_as_the_claim_changes(server, provider, set_oauth):
    set_oauth(ENABLE_OAUTH_GROUP_MANAGEMENT=True)
    groups.create(actors.owner_of(server), "Sales", permissions=["workspace.models"])
    groups.create(actors.owner_of(server), "Support")
    person = provider.sign_in(groups=["Sales", "Unknown"])
    before = sso.sign_in(server).account()
    assert sso.groups_of(server, before) == {"Sales"}

    person["groups"] = ["Support"]
    after = sso.sign_in(server).account()

    assert sso.groups_of(server, after) == {"Support"}
    assert [each["permissions"]["workspace"]["models"] for each in (before, after)] == [True, False]
    assert all_groups(server) == {"Sales", "Support"}


@pytest.mark.parametrize("claim", [["Sales", "R&D, Köln"], "Sales;R&D, Köln"], ids=["a list", "one text"])
def test_missing_groups_are_made_once(server, provider, set_oauth, claim):
    set_oauth(**GROUPS)

    for _ in range(2):
        provider.sign_in(groups=claim)
        assert sso.groups_of(server, sso.sign_in(server).account()) == {"Sales", "R&D, Köln"}

    assert len(ok(server.client().get("/api/v1/groups/"))) == 2


def test_a_blocked_group_is_neither_joined_nor_left(server, provider, set_oauth):
    set_oauth(**GROUPS, OAUTH_BLOCKED_GROUPS='["Local *"]')
    owner, person = actors.owner_of(server), provider.sign_in()
    account, kept = sso.sign_in(server).account(), groups.create(owner, "Local club")
    groups.create(owner, "Local admins")
    ok(owner.client().post(f"{kept.url}/users/add", json={"user_ids": [account["id"]]}))
    person["groups"] = ["Sales", "Local admins"]

    sso.sign_in(server)

    assert sso.groups_of(server, account) == {"Sales", "Local club"}


@pytest.mark.regression(29558, fixed_in="0.12.0")
def test_a_blocked_group_is_not_made(server, provider, set_oauth):
    set_oauth(**GROUPS, OAUTH_BLOCKED_GROUPS='["dl-*", "^room-[0-9]+$"]')
    provider.sign_in(groups=["Sales", "dl-everyone", "room-12"])

    sso.sign_in(server)

    assert all_groups(server) == {"Sales"}


@pytest.mark.since("0.11.1")
@pytest.mark.parametrize("event", ["auth.login", "group.created", "group.member_added"])
def test_a_sign_in_raises_the_events_of_what_it_did(server, provider, listener, set_oauth, event):
    set_oauth(**GROUPS)
    form = {"name": "Watcher", "url": listener.route("POST", "/events", {}), "events": [event]}
    webhook = ok(server.client().post("/api/events/webhooks", json=form))
    server.until_test_ends.callback(server.client().delete, f"/api/events/webhooks/{webhook['id']}")
    provider.sign_in(groups=["Sales"])

    sso.sign_in(server)

    told = listener.wait_for("/events").json()
    assert (told["event"], told["source"]) == (event, "oauth")
