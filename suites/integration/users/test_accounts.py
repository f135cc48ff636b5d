import time

import pytest

from harness.client import actors, chats, groups, knowledge, models, tools
from harness.client.actors import PASSWORD, new_email, sign_in, signed_in_as
from harness.instance.http import ok
from harness.wait import wait_for

USERS = "/api/v1/users/"


def names(response):
    return [each["name"] for each in ok(response)["users"]]


def test_an_admin_adds_an_account_while_sign_up_is_closed(instance, admin):
    form = {"name": "Added", "email": new_email(), "password": PASSWORD, "role": "user"}

    added = admin.client().post("/api/v1/auths/add", json=form)

    session = ok(sign_in(instance, form["email"], PASSWORD))
    assert (session["id"], session["name"], session["role"]) == (added.json()["id"], "Added", "user")
    assert admin.client().post("/api/v1/auths/add", json=form).status_code == 400


def test_the_list_can_be_searched_and_sorted(instance, make_user):
    for name in "Beta tester", "Alpha tester", "Gamma":
        make_user(name=name)
    owner = instance.client()

    rising = owner.get(USERS, params={"query": "TESTER", "order_by": "name", "direction": "asc"})
    falling = owner.get(USERS, params={"order_by": "name", "direction": "desc"})

    assert names(rising) == ["Alpha tester", "Beta tester"]
    assert names(falling) == ["Owner", "Gamma", "Beta tester", "Alpha tester"]


def test_pages_of_thirty_hold_everyone_once(instance, make_user):
    everyone = sorted([actors.owner_of(instance).id, *(make_user().id for _ in range(31))])

    pages = [instance.client().get(USERS, params={"page": page}).json() for page in (1, 2)]

    assert [(len(page["users"]), page["total"]) for page in pages] == [(30, 32), (2, 32)]
    assert sorted(each["id"] for page in pages for each in page["users"]) == everyone
    assert sorted(each["id"] for each in instance.client().get(f"{USERS}all").json()["users"]) == everyone


def test_a_user_finds_others_without_their_settings(user, make_user):
    other = make_user(name="Findable")
    ok(other.client().post(f"{USERS}user/settings/update", json={"ui": {"system": "A private prompt"}}))
    assert "A private prompt" in other.client().get(f"{USERS}user/settings").text

    found = user.client().get(f"{USERS}search", params={"query": other.email})
    info = user.client().get(f"{other.url}/info")

    assert names(found) == [info.json()["name"]] == ["Findable"]
    assert "A private prompt" not in found.text + info.text


def test_someone_who_uses_the_server_shows_as_active(admin, user):
    ok(user.client().get("/api/v1/chats/"))

    wait_for(lambda: ok(admin.client().get(f"{user.url}/active"))["active"], what="the user to be active")


def test_a_changed_address_is_the_one_to_sign_in_with(instance, admin, user):
    email = new_email()

    changed = admin.client().post(f"{user.url}/update", json={"name": "Renamed", "email": email.upper()})

    assert changed.status_code == 200
    assert sign_in(instance, email, user.password).json()["name"] == "Renamed"
    assert sign_in(instance, user.email, user.password).status_code == 400


def test_an_address_cannot_be_changed_to_that_of_another(instance, admin, user):
    refused = admin.client().post(f"{user.url}/update", json={"email": admin.email.upper()})

    assert refused.status_code == 400
    assert sign_in(instance, user.email, user.password).json()["id"] == user.id


def test_a_demoted_admin_loses_access_in_the_running_session(instance, admin):
    assert admin.client().get(USERS).status_code == 200

    ok(instance.client().post(f"{admin.url}/update", json={"role": "user"}))

    assert admin.client().get(USERS).status_code == 401


def test_deleting_an_account_takes_its_session_chats_and_memberships(instance, admin, user):
    group, chat = groups.create(admin, members=[user]), chats.create(user)
    assert chat.id in admin.client().get("/api/v1/chats/all/db").text

    deleted = admin.client().delete(user.url)

    assert deleted.json() is True
    assert signed_in_as(user.client()) is None
    assert sign_in(instance, user.email, user.password).status_code == 400
    assert ok(admin.client().get("/api/v1/chats/all/db")) == []
    assert ok(admin.client().get(group.url))["member_count"] == 0


def test_deleting_an_account_changes_only_its_own_groups_and_leaves_their_other_members(admin, user):
    joined, other = groups.create(admin, members=[admin, user]), groups.create(admin, members=[admin])
    before = ok(admin.client().get(f"{other.url}/export"))
    wait_for(lambda: int(time.time()) > before["updated_at"], what="a time that a change could be told by")

    ok(admin.client().delete(user.url))

    left = ok(admin.client().get(f"{joined.url}/export"))
    assert (left["user_ids"], left["updated_at"] > before["updated_at"]) == ([admin.id], True)
    assert ok(admin.client().get(f"{other.url}/export")) == before


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        pytest.param("POST", "/update", {"role": "user"}, id="demote"),
        pytest.param("POST", "/update", {"password": "Another-password-2"}, id="set the password"),
        pytest.param("DELETE", "", None, id="delete"),
        pytest.param("POST", "/sessions/revoke", None, id="sign out", marks=pytest.mark.since("0.12.0")),
    ],
)
def test_the_primary_admin_is_safe_from_other_admins(instance, admin, method, path, body):
    owner = actors.owner_of(instance)

    refused = admin.client().request(method, owner.url + path, json=body)

    assert refused.status_code == 403
    assert owner.client().get(USERS).status_code == 200


def test_admins_cannot_lock_themselves_out(instance, admin):
    owner = actors.owner_of(instance)

    demoted = owner.client().post(f"{owner.url}/update", json={"role": "user"})
    deleted = admin.client().delete(admin.url)

    assert (demoted.status_code, deleted.status_code) == (403, 403)
    assert [each.client().get(USERS).status_code for each in (owner, admin)] == [200, 200]


@pytest.mark.parametrize("subject", ["user", "group"])
@pytest.mark.parametrize(("kind", "builder"), [("knowledge", knowledge), ("tools", tools), ("models", models)])
def test_the_access_preview_lists_what_is_shared(admin, user, subject, kind, builder):
    group = groups.create(admin, members=[user])
    shared, private = builder.create(admin, name="Shared", readers=[group]), builder.create(admin, name="Own")

    preview = admin.client().get(f"{user.url if subject == 'user' else group.url}/preview").json()

    assert {each["id"] for each in preview[kind]["items"]} & {shared.id, private.id} == {shared.id}
