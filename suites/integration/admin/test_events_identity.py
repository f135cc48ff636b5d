"""What a subscriber hears of an identity provider's doings, through SCIM and through single sign-on."""

import pytest

from harness.client import actors, groups, sso
from harness.fakes.identity.oidc import OpenIdProvider
from harness.instance.http import ok

pytestmark = [pytest.mark.since("0.10.0"), pytest.mark.journey]

USERS, GROUPS = "/api/v1/scim/v2/Users", "/api/v1/scim/v2/Groups"


@pytest.fixture
def heard(heard_there):
    return heard_there


@pytest.fixture
def scim(equipped):
    return equipped.client(equipped.env["SCIM_TOKEN"])


@pytest.fixture
def provider(fake):
    return fake(OpenIdProvider)


def provision(scim, email):
    form = {"userName": email, "displayName": "Provisioned", "externalId": "e-1", "emails": [{"value": email}]}
    return ok(scim.post(USERS, json=form))["id"]


def operations(*steps):
    return {"Operations": [{"op": op, "path": path, "value": value} for op, path, value in steps]}


def members(*ids):
    return [{"value": id} for id in ids]


def test_a_provisioned_account_is_followed_to_its_deletion(heard, scim):
    email = actors.new_email()

    id = provision(scim, email)
    heard.that(None, "user.created", id, {"email": email, "role": "user", "external_id": "e-1"}, source="scim")

    ok(scim.put(f"{USERS}/{id}", json={"displayName": "Replaced", "externalId": "e-2"}))
    heard.that(None, "user.updated", id, {"updated_fields": ["name", "externalId"]}, source="scim")

    ok(scim.patch(f"{USERS}/{id}", json=operations(("replace", "displayName", "Patched"))))
    heard.that(None, "user.updated", id, {"updated_fields": ["name"]}, source="scim")

    assert scim.delete(f"{USERS}/{id}").status_code == 204
    heard.that(None, "user.deleted", id, {"email": email}, source="scim")
    assert heard.others("user.") == []


@pytest.mark.since("0.11.1")
def test_suspending_and_restoring_an_account_are_changes_of_role_alone(heard, scim):
    id = provision(scim, actors.new_email())

    ok(scim.put(f"{USERS}/{id}", json={"active": False}))
    heard.that(None, "user.role_updated", id, {"role": "pending"}, source="scim")

    ok(scim.patch(f"{USERS}/{id}", json=operations(("replace", "active", True))))
    heard.that(None, "user.role_updated", id, {"role": "user"}, source="scim")
    assert heard.others("user.updated", "user.role_updated") == []


def test_a_provisioned_group_reports_who_joins_and_who_leaves(equipped, heard, scim, make_user):
    first, second = (make_user(on=equipped).id for _ in range(2))

    def reported(what, **data):
        heard.that(None, f"group.{what}", id, data, source="scim")

    id = ok(scim.post(GROUPS, json={"displayName": "Sales", "members": members(first)}))["id"]
    reported("created", name="Sales", member_ids=[first], member_count=1)
    reported("member_added", member_ids=[first], count=1)

    ok(scim.put(f"{GROUPS}/{id}", json={"displayName": "Trade", "members": members(second)}))
    reported("updated", updated_fields=["name", "members"])
    reported("member_added", member_ids=[second], count=1)
    reported("member_removed", member_ids=[first], count=1)

    swap = operations(("add", "members", members(first)), ("remove", f'members[value eq "{second}"]', None))
    for change, joined, left in (
        (swap, first, second),
        (operations(("replace", "members", members(second))), second, first),
    ):
        ok(scim.patch(f"{GROUPS}/{id}", json=change))
        reported("updated", operation_count=len(change["Operations"]))
        reported("member_added", member_ids=[joined], count=1)
        reported("member_removed", member_ids=[left], count=1)

    assert scim.delete(f"{GROUPS}/{id}").status_code == 204
    reported("deleted", name="Trade")
    assert heard.others("group.") == []


@pytest.mark.since("0.12.0")
def test_the_children_of_a_withdrawn_group_move_up(equipped, heard, scim):
    owner = actors.owner_of(equipped)
    top = groups.create(owner)
    middle = groups.create(owner, parent_group_id=top.id)
    inner = groups.create(owner, parent_group_id=middle.id)

    assert scim.delete(f"{GROUPS}/{middle.id}").status_code == 204

    moved = {"old_parent_group_id": middle.id, "parent_group_id": top.id}
    heard.that(None, "group.deleted", middle.id, {"promoted_child_ids": [inner.id]}, source="scim")
    heard.that(None, "group.updated", inner.id, moved, source="scim")


def test_a_first_single_sign_on_makes_an_account_whose_tokens_can_be_dropped(equipped, heard, provider):
    provider.sign_in()

    visit = sso.sign_in(equipped)
    id = visit.account()["id"]
    heard.that(id, "user.created", id, {"role": "user", "provider": "oidc"}, source="oauth")

    ok(visit.browser.delete("/api/v1/auths/oauth/sessions/oidc"))
    heard.that(id, "auth.oauth_session.deleted", id, {"provider": "oidc"}, kind="user")


@pytest.mark.since("0.11.1")
def test_signing_in_and_out_through_the_provider_say_so(equipped, heard, provider):
    provider.sign_in()

    visit = sso.sign_in(equipped)
    id = visit.account()["id"]
    ok(visit.browser.post("/api/v1/auths/signout"))

    heard.that(id, "auth.login", id, {"auth_method": "oauth"}, kind="user", source="oauth")
    heard.that(id, "auth.logout", id, {"auth_method": "oauth", "provider": "oidc"}, kind="user", source="oauth")


@pytest.mark.since("0.11.1")
@pytest.mark.known_bug("Since 0.12.0, the event of a single sign-on no longer names the provider")
def test_signing_in_names_the_provider_as_signing_out_does(equipped, heard, provider):
    provider.sign_in()

    id = sso.sign_in(equipped).account()["id"]

    heard.that(id, "auth.login", id, {"provider": "oidc"}, kind="user", source="oauth")


@pytest.mark.since("0.11.1")
def test_what_changed_at_the_provider_is_reported_at_the_next_sign_in(equipped, heard, provider, configure):
    roles = {"ENABLE_OAUTH_ROLE_MANAGEMENT": True, "OAUTH_ALLOWED_ROLES": "staff", "OAUTH_ADMIN_ROLES": "it"}
    teams = {"ENABLE_OAUTH_GROUP_MANAGEMENT": True, "ENABLE_OAUTH_GROUP_CREATION": True}
    configure("oauth", on=equipped, OAUTH_UPDATE_NAME_ON_LOGIN=True, **roles, **teams)
    sales = groups.create(actors.owner_of(equipped), "Sales")
    person = provider.sign_in(roles=["it"], groups=["Sales"])
    id = sso.sign_in(equipped).account()["id"]
    heard.that(id, "group.member_added", sales.id, {"user_ids": [id]}, source="oauth")

    person |= {"name": "Renamed", "roles": ["staff"], "groups": ["Support"]}
    sso.sign_in(equipped).account()

    [support] = ok(equipped.client().get(f"/api/v1/users/{id}/groups"))
    heard.that(id, "user.updated", id, {"updated_fields": ["name"], "provider": "oidc"}, source="oauth")
    heard.that(id, "user.role_updated", id, {"role": "user", "provider": "oidc"}, source="oauth")
    heard.that(None, "group.created", support["id"], {"name": "Support"}, source="oauth")
    heard.that(id, "group.member_added", support["id"], {"user_ids": [id]}, source="oauth")
    heard.that(id, "group.member_removed", sales.id, {"user_ids": [id]}, source="oauth")
    assert heard.others("group.member", "user.updated", "user.role_updated") == []
