import pytest

from harness.client.actors import new_email
from harness.instance.http import ok

TOKEN = "token-of-the-identity-provider"
SCIM = "/api/v1/scim/v2"
USER_SCHEMA, GROUP_SCHEMA = (f"urn:ietf:params:scim:schemas:core:2.0:{kind}" for kind in ("User", "Group"))


@pytest.fixture
def server(instance_with):
    return instance_with({"ENABLE_SCIM": True, "SCIM_TOKEN": TOKEN, "SCIM_AUTH_PROVIDER": "oidc"})


@pytest.fixture
def scim(server):
    return server.client(TOKEN)


def user_form(name="Provisioned", **fields):
    email = new_email()
    form = {"schemas": [USER_SCHEMA], "userName": email, "displayName": name, "externalId": f"id-{email}"}
    return form | {"emails": [{"value": email, "primary": True}]} | fields


def provision(scim, **fields):
    return ok(scim.post(f"{SCIM}/Users", json=user_form(**fields)))


def group_form(name, *members):
    return {"schemas": [GROUP_SCHEMA], "displayName": name, "members": [{"value": id} for id in members]}


def patch(scim, path, *operations):
    form = {"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": operations}
    return scim.patch(SCIM + path, json=form)


def account(server, id):
    return ok(server.client().get(f"/api/v1/users/{id}"))


def name_and_members(server, id):
    group = ok(server.client().get(f"/api/v1/groups/id/{id}/export"))
    return group["name"], set(group["user_ids"])


def found(scim, kind, **params):
    return [each["id"] for each in ok(scim.get(f"{SCIM}/{kind}", params=params))["Resources"]]


@pytest.mark.parametrize("kind", ["Users", "Groups"])
def test_only_the_scim_token_is_let_in(server, scim, kind):
    clients = scim, server.client(), server.client(TOKEN[:-1]), server.anonymous()

    assert [client.get(f"{SCIM}/{kind}").status_code for client in clients] == [200, 401, 401, 401]


def test_the_service_describes_itself(scim):
    assert scim.get(f"{SCIM}/ServiceProviderConfig").json()["patch"] == {"supported": True}
    assert {each["schema"] for each in scim.get(f"{SCIM}/ResourceTypes").json()} == {USER_SCHEMA, GROUP_SCHEMA}
    assert {each["id"] for each in scim.get(f"{SCIM}/Schemas").json()} == {USER_SCHEMA, GROUP_SCHEMA}


@pytest.mark.parametrize(("active", "role"), [(True, "user"), (False, "pending")])
def test_a_provisioned_user_gets_one_account(server, scim, active, role):
    form = user_form(active=active)

    made, again = scim.post(f"{SCIM}/Users", json=form), scim.post(f"{SCIM}/Users", json=form)

    assert (made.status_code, again.status_code) == (201, 409)
    expected = {"email": form["userName"], "name": "Provisioned", "role": role}
    assert account(server, made.json()["id"]).items() >= expected.items()
    assert scim.get(f"{SCIM}/Users/{made.json()['id']}").json()["externalId"] == form["externalId"]


@pytest.mark.parametrize("attribute", ["userName", "externalId"])
def test_a_filter_finds_one_user(scim, attribute):
    _, wanted = provision(scim), provision(scim)

    assert found(scim, "Users", filter=f'{attribute} eq "{wanted[attribute]}"') == [wanted["id"]]
    assert found(scim, "Users", filter=f'{attribute} eq "nobody@example.com"') == []


@pytest.mark.known_bug("A filter with an attribute name in another case is ignored, and everyone is listed")
def test_attribute_names_in_a_filter_are_case_insensitive(scim):
    """RFC 7644, section 3.4.2.2."""
    _, wanted = provision(scim), provision(scim)

    assert found(scim, "Users", filter=f'username eq "{wanted["userName"]}"') == [wanted["id"]]


def test_pages_hold_every_user_once(scim):
    made = {provision(scim)["id"] for _ in range(3)}
    everyone = found(scim, "Users")

    pages = [found(scim, "Users", startIndex=start, count=2) for start in (1, 3)]

    assert made <= set(everyone)
    assert len(pages[0]) == 2
    assert sorted(pages[0] + pages[1]) == sorted(everyone)


def test_replacing_a_user_changes_the_account(server, scim):
    id, form = provision(scim)["id"], user_form("Replaced", active=False)

    replaced = scim.put(f"{SCIM}/Users/{id}", json=form)

    assert replaced.status_code == 200
    assert account(server, id).items() >= {"name": "Replaced", "email": form["userName"], "role": "pending"}.items()


@pytest.mark.parametrize(
    "change", [{"path": "active", "value": False}, {"value": {"active": False}}], ids=["path", "no path"]
)
def test_deactivating_a_user_suspends_the_account(server, scim, change):
    id = provision(scim)["id"]

    patched = patch(scim, f"/Users/{id}", {"op": "Replace", **change})

    assert patched.json()["active"] is False
    assert account(server, id)["role"] == "pending"


def test_deleting_a_user_removes_the_account(server, scim):
    id = provision(scim)["id"]

    deleted = scim.delete(f"{SCIM}/Users/{id}")

    assert deleted.status_code == 204
    assert scim.get(f"{SCIM}/Users/{id}").status_code == 404
    assert ok(server.client().get("/api/v1/users/"))["total"] == 1


@pytest.mark.regression(32415, fixed_in="0.12.2")
def test_an_admin_is_neither_demoted_nor_deleted(server, scim):
    id = provision(scim)["id"]
    ok(server.client().post(f"/api/v1/users/{id}/update", json={"role": "admin"}))

    ok(patch(scim, f"/Users/{id}", {"op": "replace", "path": "active", "value": False}))
    deleted = scim.delete(f"{SCIM}/Users/{id}")

    assert deleted.status_code == 403
    assert account(server, id)["role"] == "admin"


def test_a_group_is_provisioned_replaced_and_deleted(server, scim):
    first, second, stays = (provision(scim)["id"] for _ in range(3))
    other = ok(scim.post(f"{SCIM}/Groups", json=group_form("Other")))["id"]

    id = scim.post(f"{SCIM}/Groups", json=group_form("Sales", first, stays)).json()["id"]
    assert name_and_members(server, id) == ("Sales", {first, stays})
    assert found(scim, "Groups", filter='displayName eq "Sales"') == [id]

    scim.put(f"{SCIM}/Groups/{id}", json=group_form("Support", second, stays))
    assert name_and_members(server, id) == ("Support", {second, stays})
    listed = scim.get(f"{SCIM}/Groups/{id}").json()["members"]
    assert sorted(each["value"] for each in listed) == sorted([second, stays])

    assert scim.delete(f"{SCIM}/Groups/{id}").status_code == 204
    assert found(scim, "Groups") == [other]


@pytest.mark.regression(31525, fixed_in="0.12.0")
def test_a_groups_members_link_to_their_users(scim):
    member = provision(scim)["id"]

    made = ok(scim.post(f"{SCIM}/Groups", json=group_form("Sales", member)))

    read, [listed] = ok(scim.get(f"{SCIM}/Groups/{made['id']}")), ok(scim.get(f"{SCIM}/Groups"))["Resources"]
    links = [each["$ref"] for group in (made, read, listed) for each in group["members"]]
    assert links == [f"{scim.instance.base_url}{SCIM}/Users/{member}"] * 3


def test_a_patch_renames_a_group_and_changes_single_members(server, scim):
    stays, leaves, joins = (provision(scim)["id"] for _ in range(3))
    id = ok(scim.post(f"{SCIM}/Groups", json=group_form("Sales", stays, leaves)))["id"]

    patched = patch(
        scim,
        f"/Groups/{id}",
        {"op": "replace", "path": "displayName", "value": "Support"},
        {"op": "add", "path": "members", "value": [{"value": joins}]},
        {"op": "remove", "path": f'members[value eq "{leaves}"]'},
    )

    assert patched.status_code == 200
    assert name_and_members(server, id) == ("Support", {stays, joins})


@pytest.mark.known_bug("A rename without a path is answered with 200 and changes nothing")
def test_a_patch_without_a_path_renames_a_group(server, scim):
    """RFC 7644, section 3.5.2.3."""
    id = ok(scim.post(f"{SCIM}/Groups", json=group_form("Sales")))["id"]

    ok(patch(scim, f"/Groups/{id}", {"op": "replace", "value": {"displayName": "Support"}}))

    assert name_and_members(server, id) == ("Support", set())
