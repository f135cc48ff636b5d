import pytest

from harness.client import chats, config, groups
from harness.instance.http import ok

KEY = "/api/v1/auths/api_key"
CHATS = "/api/v1/chats/"


@pytest.fixture
def group(user, configure):
    configure("admin", ENABLE_API_KEYS=True)
    return groups.permit(user, "features.api_keys")


@pytest.fixture
def script(instance, user, group):
    """A client with a working key of `user`."""
    client = instance.client(ok(user.client().post(KEY))["api_key"])
    ok(client.get(CHATS))
    return client


@pytest.mark.smoke
def test_a_key_acts_as_its_owner(instance, user, group):
    chat = chats.create(user)

    key = user.client().post(KEY).json()["api_key"]

    assert key.startswith("sk-")
    assert user.client().get(KEY).json() == {"api_key": key}
    assert [each["id"] for each in instance.client(key).get(CHATS).json()] == [chat.id]
    assert instance.client(key).get("/api/v1/users/").status_code == 401


@pytest.mark.since("0.12.0")
def test_a_key_is_no_session_and_cannot_manage_a_second_factor(script):
    answers = [script.get(f"/api/v1/auths/{path}") for path in ("", "mfa/status")]
    answers += [
        script.post(f"/api/v1/auths/mfa/{path}", json={"code": "123456"}) for path in ("replace", "recovery/codes")
    ]

    assert [answer.status_code for answer in answers] == [403] * 4


@pytest.mark.since("0.12.0")
def test_an_admins_key_cannot_turn_two_factor_sign_in_on(instance, admin, configure):
    configure("admin", ENABLE_API_KEYS=True)
    script = instance.client(ok(admin.client().post(KEY))["api_key"])
    settings = config.read(script, "admin")

    refused = script.post("/api/v1/auths/admin/config", json=settings | {"ENABLE_MFA": True})

    assert refused.status_code == 403
    assert config.read(admin.client(), "admin") == settings


def test_keys_are_off_by_default_even_for_admins(admin):
    assert admin.client().post(KEY).status_code == 403


def test_a_new_key_replaces_the_old_one(instance, user, script):
    key = user.client().post(KEY).json()["api_key"]

    assert script.get(CHATS).status_code == 401
    assert instance.client(key).get(CHATS).status_code == 200


def test_a_revoked_key_is_refused(user, script):
    revoked = user.client().delete(KEY)

    assert revoked.json() is True
    assert script.get(CHATS).status_code == 401
    assert user.client().get(KEY).status_code == 404


def test_turning_keys_off_stops_those_that_exist(script, configure):
    configure("admin", ENABLE_API_KEYS=False)

    assert script.get(CHATS).status_code == 403


def test_a_key_stops_when_its_owner_loses_the_permission(admin, group, script):
    ok(admin.client().delete(f"{group.url}/delete"))

    assert script.get(CHATS).status_code == 403


def test_a_key_stops_when_its_owner_is_suspended(admin, user, script):
    ok(admin.client().post(f"{user.url}/update", json={"role": "pending"}))

    assert script.get(CHATS).status_code == 401


def test_a_key_stops_when_its_owner_is_deleted(admin, user, script):
    ok(admin.client().delete(user.url))

    assert script.get(CHATS).status_code == 401


@pytest.mark.parametrize("header", ["Authorization", "x-api-key"])
def test_a_restricted_key_reaches_the_listed_routes_only(instance, user, script, configure, header):
    allowed = "/api/models, /api/v1/users/user, /api/v1/chat"
    configure("admin", ENABLE_API_KEYS_ENDPOINT_RESTRICTIONS=True, API_KEYS_ALLOWED_ENDPOINTS=allowed)
    headers = {header: f"Bearer {script.token}" if header == "Authorization" else script.token}
    expected = {"/api/models": 200, "/api/v1/users/user/settings": 200, CHATS: 403, "/api/v1/groups/": 403}

    answers = {path: instance.anonymous().get(path, headers=headers).status_code for path in expected}

    assert answers == expected
    assert user.client().get(CHATS).status_code == 200
