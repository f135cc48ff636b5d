import time

import pytest

from harness.chat import use_tool
from harness.client import actors, tools
from harness.client.actors import sign_in, signed_in_as
from harness.client.sockets import Socket
from harness.instance.http import ok
from harness.wait import wait_for

NEW_PASSWORD = "Another-password-2"


def change_password(user, old):
    form = {"password": old, "new_password": NEW_PASSWORD}
    return user.client().post("/api/v1/auths/update/password", json=form)


@pytest.mark.smoke
def test_signing_in_gives_a_session(instance, user):
    session = sign_in(instance, user.email.upper(), user.password)

    assert session.status_code == 200
    assert (session.json()["name"], session.json()["role"]) == (user.name, "user")
    assert signed_in_as(instance.client(session.json()["token"])) == user.id


def test_a_wrong_password_and_an_unknown_address_get_the_same_refusal(instance, user):
    wrong = sign_in(instance, user.email, "Wrong-password-1")
    unknown = sign_in(instance, actors.new_email(), user.password)

    assert (wrong.status_code, unknown.status_code) == (400, 400)
    assert wrong.json() == unknown.json()
    assert "token" not in wrong.cookies


def test_the_session_cookie_is_hidden_from_scripts_and_ends_with_sign_out(instance, user):
    browser = instance.anonymous(cookies=True)
    session = browser.post("/api/v1/auths/signin", json={"email": user.email, "password": user.password})
    assert {"httponly", "samesite=lax"} <= set(session.headers["set-cookie"].lower().split("; "))
    assert signed_in_as(browser) == user.id

    signed_out = browser.post("/api/v1/auths/signout")

    assert signed_out.status_code == 200
    assert signed_in_as(browser) is None


def test_a_token_with_the_signature_of_another_is_refused(instance, admin, user):
    claims, signature = admin.token.rpartition(".")[0], user.token.rpartition(".")[2]

    assert signed_in_as(admin.client()) == admin.id
    assert signed_in_as(instance.client(f"{claims}.{signature}")) is None


def test_a_tool_asks_no_tab_of_another_person_whatever_session_the_request_names(admin, user, upstream):
    source = """
        class Tools:
            async def work(self, __event_call__):
                return await __event_call__({"type": "input", "data": {"title": "Which city?"}})
    """
    tool = tools.create(admin, source, readers=[user])
    own, foreign = Socket(user.client()), Socket(admin.client())
    for tab in own, foreign:
        tab.answer("events", lambda event: {"city": "Oslo"})

    told = [use_tool(upstream, user, "work", tool_ids=[tool.id], session_id=tab.id) for tab in (own, foreign)]

    assert told == [{"city": "Oslo"}, {"error": "Client session disconnected."}]
    assert foreign.events("events") == []


def test_a_changed_password_replaces_the_old_one(instance, user):
    changed = change_password(user, user.password)

    assert changed.json() is True
    assert sign_in(instance, user.email, user.password).status_code == 400
    assert sign_in(instance, user.email, NEW_PASSWORD).json()["id"] == user.id


def test_changing_a_password_takes_the_current_one(instance, user):
    refused = change_password(user, "Wrong-password-1")

    assert refused.status_code == 400
    assert sign_in(instance, user.email, NEW_PASSWORD).status_code == 400
    assert signed_in_as(user.client()) == user.id


@pytest.mark.parametrize(
    "act",
    [
        lambda admin, user: change_password(user, user.password),
        lambda admin, user: admin.client().post(f"{user.url}/update", json={"password": NEW_PASSWORD}),
        pytest.param(
            lambda admin, user: admin.client().post(f"{user.url}/sessions/revoke"), marks=pytest.mark.since("0.12.0")
        ),
    ],
    ids=["own password change", "password set by an admin", "signed out by an admin"],
)
def test_every_session_of_one_account_ends(admin, user, act):
    phone = user.signed_in_again()
    assert signed_in_as(phone.client()) == user.id

    done = act(admin, user)

    assert done.status_code == 200
    assert [signed_in_as(each.client()) for each in (user, phone, admin)] == [None, None, admin.id]


@pytest.mark.since("0.12.0")
def test_someone_signed_out_by_an_admin_can_sign_in_again_at_once(admin, user):
    ok(admin.client().post(f"{user.url}/sessions/revoke"))

    assert signed_in_as(user.signed_in_again().client()) == user.id


def test_with_redis_signing_out_ends_that_session_for_good(instance_with, redis, make_user):
    server = instance_with(redis.env)
    laptop = make_user(on=server)
    phone = laptop.signed_in_again()
    assert signed_in_as(laptop.client()) == laptop.id

    signed_out = laptop.client().post("/api/v1/auths/signout")

    assert signed_out.status_code == 200
    assert [signed_in_as(each.client()) for each in (laptop, phone)] == [None, phone.id]
    server.restart()
    assert [signed_in_as(each.client()) for each in (laptop, phone)] == [None, phone.id]


@pytest.mark.parametrize(("setting", "seconds"), [("30m", 1800), ("1.5h", 5400), ("2w", 1209600)])
def test_a_session_gets_the_configured_lifetime(instance, user, configure, setting, seconds):
    configure("admin", JWT_EXPIRES_IN=setting)
    before = int(time.time())

    session = sign_in(instance, user.email, user.password).json()

    assert before <= session["expires_at"] - seconds <= time.time()


def test_a_lifetime_of_minus_one_never_ends(instance, user, configure):
    configure("admin", JWT_EXPIRES_IN="-1")

    session = sign_in(instance, user.email, user.password).json()

    assert session["expires_at"] is None
    assert signed_in_as(instance.client(session["token"])) == user.id


def test_an_expired_session_is_refused(user, configure):
    configure("admin", JWT_EXPIRES_IN="1s")

    brief = user.signed_in_again().client()

    wait_for(lambda: brief.get("/api/v1/chats/").status_code == 401, what="the session to expire")
    assert user.client().get("/api/v1/chats/").status_code == 200


def test_fifteen_failed_sign_ins_lock_that_address_only(instance, admin, user):
    failures = [sign_in(instance, user.email, "Wrong-password-1").status_code for _ in range(15)]

    locked = sign_in(instance, user.email.upper(), user.password)

    assert failures == [400] * 15
    assert locked.status_code == 429
    assert sign_in(instance, admin.email, admin.password).status_code == 200
