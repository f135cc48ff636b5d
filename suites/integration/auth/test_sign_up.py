import pytest

from harness.client import actors, groups
from harness.client.actors import PASSWORD, new_email, sign_in, signed_in_as
from harness.instance.http import ok


def sign_up(instance, **fields):
    form = {"name": "Newcomer", "email": new_email(), "password": PASSWORD} | fields
    return instance.anonymous().post("/api/v1/auths/signup", json=form)


def accounts(instance):
    return ok(instance.client().get("/api/v1/users/"))["total"]


@pytest.mark.smoke
def test_the_first_account_is_the_admin_and_closes_sign_up(fresh_instance):
    assert ok(fresh_instance.anonymous().get("/api/config"))["onboarding"] is True

    first, second = sign_up(fresh_instance), sign_up(fresh_instance)

    assert (first.status_code, second.status_code) == (200, 403)
    listed = ok(fresh_instance.client(first.json()["token"]).get("/api/v1/users/"))["users"]
    assert [(each["id"], each["role"]) for each in listed] == [(first.json()["id"], "admin")]
    assert not ok(fresh_instance.anonymous().get("/api/config")).get("onboarding")


def test_a_newcomer_is_pending_until_an_admin_approves(instance, admin, configure):
    configure("admin", ENABLE_SIGNUP=True)
    session = ok(sign_up(instance))
    newcomer = instance.client(session["token"])
    assert session["role"] == "pending"
    assert signed_in_as(newcomer) == session["id"]
    assert newcomer.get("/api/models").status_code == 401

    approved = admin.client().post(f"/api/v1/users/{session['id']}/update", json={"role": "user"})

    assert approved.status_code == 200
    assert newcomer.get("/api/models").status_code == 200


def test_a_newcomer_gets_the_default_role_and_group(instance, admin, configure):
    group = groups.create(admin)
    configure("admin", ENABLE_SIGNUP=True, DEFAULT_USER_ROLE="user", DEFAULT_GROUP_ID=group.id)

    session = sign_up(instance, role="admin").json()

    assert session["role"] == "user"
    assert [each["id"] for each in ok(instance.client(session["token"]).get("/api/v1/groups/"))] == [group.id]


def test_an_address_is_stored_in_lower_case(instance, configure):
    configure("admin", ENABLE_SIGNUP=True)
    email = new_email()

    session = sign_up(instance, email=email.upper()).json()

    assert session["email"] == email
    assert sign_in(instance, email, PASSWORD).json()["id"] == session["id"]


@pytest.mark.parametrize(
    "fields",
    [{"email": "no-at-sign"}, {"email": "OWNER@example.com"}, {"password": "é" * 37}],
    ids=["malformed address", "taken address", "password over 72 bytes"],
)
def test_a_bad_sign_up_makes_no_account(instance, configure, fields):
    configure("admin", ENABLE_SIGNUP=True)

    refused = sign_up(instance, **fields)

    assert refused.status_code == 400
    assert accounts(instance) == 1


@pytest.mark.since("0.11.4")
def test_turning_the_sign_in_form_off_closes_sign_up(instance, configure):
    configure("admin", ENABLE_SIGNUP=True, ENABLE_LOGIN_FORM=False)

    refused = sign_up(instance)

    assert refused.status_code == 403
    assert accounts(instance) == 1


def test_a_pending_account_is_told_whom_to_ask_unless_that_is_hidden(instance, admin, make_user, configure):
    owner, pending = actors.owner_of(instance), make_user("pending").client()
    details = "/api/v1/auths/admin/details"
    assert pending.get(details).json() == {"name": owner.name, "email": owner.email}

    configure("admin", ADMIN_EMAIL=admin.email)
    assert pending.get(details).json() == {"name": admin.name, "email": admin.email}

    configure("admin", SHOW_ADMIN_DETAILS=False)
    assert pending.get(details).status_code == 400
