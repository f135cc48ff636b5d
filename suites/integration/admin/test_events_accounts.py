"""What a subscriber hears of accounts, their sessions and their groups."""

import time
from unittest.mock import ANY

import pyotp
import pytest

from harness.client import actors, config, groups
from harness.instance.http import ok

pytestmark = [pytest.mark.since("0.10.0"), pytest.mark.journey]

AUTHS = "/api/v1/auths"
USERS = "/api/v1/users"
NEW_PASSWORD = "Another-password-2"


@pytest.fixture
def owner(instance):
    return actors.owner_of(instance)


def test_an_event_says_what_happened_when_and_through_whom(heard, admin):
    began = int(time.time())

    group = groups.create(admin)

    event = heard.that(admin, "group.created", group.id, resource="group", operation="created")
    assert began <= event["created_at"] <= time.time()
    assert event["version"] == event["schema"] == ok(admin.client().get("/api/version"))["version"]
    person = {"type": "user", "id": admin.id, "name": admin.name, "email": admin.email, "role": "admin"}
    assert event["actor"] == person | {"created_at": ANY, "updated_at": ANY}


def test_a_person_is_followed_from_signing_up_to_signing_out(instance, heard, configure):
    configure("admin", ENABLE_SIGNUP=True, DEFAULT_USER_ROLE="user")
    form = {"name": "Newcomer", "email": actors.new_email(), "password": actors.PASSWORD}

    id = ok(instance.anonymous().post(f"{AUTHS}/signup", json=form))["id"]
    heard.that(id, "user.created", id, {"role": "user"})
    heard.that(id, "auth.signup", id, {"email": form["email"]}, kind="user")
    heard.take("auth.login", id)

    token = ok(actors.sign_in(instance, form["email"], form["password"]))["token"]
    heard.that(id, "auth.login", id, {"auth_method": "password"}, kind="user", source="password")

    ok(instance.client(token).post(f"{AUTHS}/signout"))
    heard.that(id, "auth.logout", id, kind="user")

    assert actors.sign_in(instance, form["email"], "wrong").status_code == 400
    assert heard.others("auth.", "user.") == []


def test_what_people_change_about_themselves_is_reported(heard, user):
    client = user.client()
    heard.take("user.created", user.id)

    ok(client.post(f"{AUTHS}/update/profile", json={"name": "Renamed", "profile_image_url": "/user.png"}))
    assert "name" in heard.that(user, "user.profile_updated", user.id)["data"]["updated_fields"]

    ok(client.post(f"{AUTHS}/update/timezone", json={"timezone": "Asia/Tokyo"}))
    heard.that(user, "user.updated", user.id, {"updated_fields": ["timezone"]})

    ok(client.post(f"{USERS}/user/settings/update", json={"ui": {}}))
    heard.that(user, "user.settings_updated", user.id)

    ok(client.post(f"{USERS}/user/status/update", json={"status_message": "At lunch"}))
    heard.that(user, "user.status_updated", user.id)

    ok(client.post(f"{AUTHS}/update/password", json={"password": user.password, "new_password": NEW_PASSWORD}))
    assert NEW_PASSWORD not in str(heard.that(user, "auth.password_changed", user.id, kind="user"))
    assert heard.others("auth.", "user.") == []


def test_an_api_key_is_reported_but_not_told(heard, admin, configure):
    configure("admin", ENABLE_API_KEYS=True)

    key = ok(admin.client().post(f"{AUTHS}/api_key"))["api_key"]
    assert key not in str(heard.that(admin, "auth.api_key.created", admin.id, kind="user"))

    ok(admin.client().delete(f"{AUTHS}/api_key"))
    heard.that(admin, "auth.api_key.deleted", admin.id, kind="user")


def test_what_an_admin_does_to_an_account_names_them_both(heard, owner, make_user):
    client = owner.client()

    person = make_user("pending")
    heard.that(owner, "user.created", person.id, {"role": "pending"}, source="admin")

    ok(client.post(f"{person.url}/update", json={"name": "Renamed"}))
    heard.that(owner, "user.updated", person.id, {"updated_fields": ["name"]})

    ok(client.post(f"{person.url}/update", json={"role": "user"}))
    heard.that(owner, "user.role_updated", person.id, {"role": "user"})

    ok(client.post(f"{person.url}/update", json={"password": NEW_PASSWORD}))
    heard.that(owner, "auth.password_changed", person.id, kind="user", source="admin")

    ok(client.delete(person.url))
    heard.that(owner, "user.deleted", person.id)
    assert heard.others("auth.", "user.role_updated") == []


@pytest.mark.since("0.11.1")
def test_a_new_name_and_a_new_role_at_once_are_two_events(heard, owner, user):
    ok(owner.client().post(f"{user.url}/update", json={"name": "Renamed", "role": "admin"}))

    heard.that(owner, "user.updated", user.id, {"updated_fields": ["name"]})
    heard.that(owner, "user.role_updated", user.id, {"role": "admin"})


@pytest.mark.since("0.12.0")
def test_ending_someones_sessions_is_reported(heard, owner, user):
    ok(owner.client().post(f"{user.url}/sessions/revoke"))

    heard.that(owner, "auth.sessions_revoked", user.id, kind="user")


@pytest.mark.since("0.12.0")
def test_a_second_factor_is_followed_through_its_life(instance, heard, owner, user):
    def reported(name, person=user):
        heard.that(ANY, f"auth.mfa.{name}", person.id, {"event": f"auth.mfa.{name}"}, kind="user")

    def answer(step, asked, **fields):
        form = {"challenge_token": asked["challenge_token"], **fields}
        return instance.anonymous().post(f"{AUTHS}/mfa/{step}", json=form)

    def challenge():
        return ok(actors.sign_in(instance, user.email, user.password))

    def enrol(asked):
        totp = pyotp.TOTP(ok(answer("enroll/start", asked))["manual_key"])
        assert answer("enroll/confirm", asked, code=totp.at(0)).status_code == 401
        reported("failed")
        return ok(answer("enroll/confirm", asked, code=totp.now()))

    def recovering(code):
        return {"code": code, "recovery": True}

    config.change(owner.client(), "admin", ENABLE_MFA=True)
    reported("policy_changed", owner)

    codes = enrol(challenge())["recovery_codes"]
    reported("enrolled")

    asked = challenge()
    assert answer("verify", asked, **recovering(codes[0][::-1])).status_code == 401
    reported("failed")
    client = instance.client(ok(answer("verify", asked, **recovering(codes[0])))["token"])
    reported("recovery_used")

    assert client.post(f"{AUTHS}/mfa/replace", json=recovering(codes[0])).status_code == 401
    reported("failed")
    asked = ok(client.post(f"{AUTHS}/mfa/replace", json=recovering(codes[1])))
    reported("recovery_used")
    codes = enrol(asked)["recovery_codes"]
    reported("replaced")

    client = instance.client(ok(answer("verify", challenge(), **recovering(codes[0])))["token"])
    reported("recovery_used")
    ok(client.post(f"{AUTHS}/mfa/recovery/codes", json=recovering(codes[1])))
    reported("recovery_codes_regenerated")


def test_a_group_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    client, members = admin.client(), {"user_ids": [user.id]}

    group = groups.create(admin, "Sales")
    heard.that(admin, "group.created", group.id, {"name": "Sales"})

    ok(client.post(f"{group.url}/update", json={"name": "Trade", "description": ""}))
    heard.that(admin, "group.updated", group.id, {"name": "Trade"})

    for action, event in ("add", "group.member_added"), ("remove", "group.member_removed"):
        ok(client.post(f"{group.url}/users/{action}", json=members))
        heard.that(admin, event, group.id, members)

    ok(client.delete(f"{group.url}/delete"))
    heard.that(admin, "group.deleted", group.id)
    assert heard.others("group.") == []


@pytest.mark.since("0.12.0")
def test_a_group_that_gets_another_parent_names_the_old_and_the_new(heard, admin):
    top = groups.create(admin)
    middle, inner = (groups.create(admin, parent_group_id=top.id) for _ in range(2))

    form = {"name": inner.name, "description": "", "parent_group_id": middle.id}
    ok(admin.client().post(f"{inner.url}/update", json=form))
    heard.that(admin, "group.updated", inner.id, {"old_parent_group_id": top.id, "parent_group_id": middle.id})

    ok(admin.client().delete(f"{middle.url}/delete"))
    heard.that(admin, "group.deleted", middle.id, {"parent_group_id": top.id, "promoted_child_ids": [inner.id]})
    heard.that(admin, "group.updated", inner.id, {"old_parent_group_id": middle.id, "parent_group_id": top.id})
