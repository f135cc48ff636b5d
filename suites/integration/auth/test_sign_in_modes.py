import pytest

from harness.client import groups
from harness.client.actors import PASSWORD, new_email, sign_in, signed_in_as
from harness.instance.http import ok

BEHIND_A_PROXY = {
    f"WEBUI_AUTH_TRUSTED_{field.upper()}_HEADER": f"X-{field}" for field in ("Email", "Name", "Groups", "Role")
}
STRICT = {"ENABLE_PASSWORD_VALIDATION": True, "PASSWORD_VALIDATION_HINT": "Mix it up"}


def through_proxy(server, **fields):
    headers = {f"X-{field}": value for field, value in fields.items()}
    return server.anonymous().post("/api/v1/auths/signin", json={"email": "", "password": ""}, headers=headers)


def sign_up(server):
    form = {"name": "New", "email": new_email(), "password": PASSWORD}
    return server.anonymous().post("/api/v1/auths/signup", json=form)


@pytest.fixture
def proxied(instance_with):
    return instance_with(BEHIND_A_PROXY)


def test_a_trusted_header_makes_an_account_once(proxied):
    email = new_email()

    first = through_proxy(proxied, Email=email.upper(), Name="Caf%C3%A9 guest").json()
    second = through_proxy(proxied, Email=email).json()

    assert (first["email"], first["name"], first["role"]) == (email, "Café guest", "pending")
    assert signed_in_as(proxied.client(second["token"])) == first["id"]


def test_trusted_headers_set_the_role_and_replace_the_groups(proxied, make_user):
    admin, user = make_user("admin", on=proxied), make_user("pending", on=proxied)
    groups.create(admin, "Former", members=[admin, user]), groups.create(admin, "Current", members=[admin])

    session = through_proxy(proxied, Email=user.email, Role="user", Groups="Current, Unknown")

    assert session.json()["role"] == "user"
    assert [each["name"] for each in ok(admin.client().get(f"{user.url}/groups"))] == ["Current"]
    assert {each["name"] for each in ok(admin.client().get(f"{admin.url}/groups"))} == {"Former", "Current"}


def test_behind_a_proxy_a_password_does_not_sign_in(proxied, make_user):
    user = make_user(on=proxied)

    assert sign_in(proxied, user.email, user.password).status_code == 400


def test_behind_a_proxy_a_password_cannot_be_changed(proxied, make_user):
    form = {"password": PASSWORD, "new_password": "Another-password-2"}

    refused = make_user(on=proxied).client().post("/api/v1/auths/update/password", json=form)

    assert refused.status_code == 400


def test_a_session_is_refused_once_the_proxy_names_someone_else(proxied, make_user):
    user = make_user(on=proxied)

    same = user.client().get("/api/v1/chats/", headers={"X-Email": user.email})
    other = user.client().get("/api/v1/chats/", headers={"X-Email": new_email()})

    assert (same.status_code, other.status_code) == (200, 401)


def test_without_authentication_everyone_is_the_same_admin(instance_with):
    server = instance_with({"WEBUI_AUTH": False}, fresh=True)

    first, second = sign_in(server, "", "").json(), sign_in(server, "", "").json()

    assert first["role"] == "admin"
    assert signed_in_as(server.client(second["token"])) == first["id"]
    assert ok(server.anonymous().get("/api/config"))["features"]["auth"] is False


def test_turning_authentication_off_does_not_open_a_server_with_accounts(instance_with):
    server = instance_with({"WEBUI_AUTH": False})

    assert sign_in(server, "", "").status_code == 400
    assert sign_up(server).status_code == 403


def test_a_server_for_single_sign_on_takes_no_password_even_for_its_first_account(instance_with):
    server = instance_with({"ENABLE_PASSWORD_AUTH": False, "ENABLE_LOGIN_FORM": False, "ENABLE_LDAP": True}, fresh=True)

    # Without a password, no directory is asked even if the request is let in.
    by_directory = server.anonymous().post("/api/v1/auths/ldap", json={"user": "ann", "password": ""})
    answers = [sign_up(server), sign_in(server, new_email(), PASSWORD), by_directory]

    assert [answer.status_code for answer in answers] == [403, 403, 403]
    assert ok(server.anonymous().get("/api/config"))["onboarding"] is True


@pytest.mark.parametrize("route", ["sign up", "added by an admin", "own change", "set by an admin"])
def test_password_rules_hold_wherever_a_password_is_set(instance_with, make_user, configure, route):
    server = instance_with(STRICT)
    configure("admin", ENABLE_SIGNUP=True, on=server)
    user, new = make_user(on=server), {"name": "New", "email": new_email()}
    client, path, form, field = {
        "sign up": (server.anonymous(), "/api/v1/auths/signup", new, "password"),
        "added by an admin": (server.client(), "/api/v1/auths/add", new, "password"),
        "own change": (user.client(), "/api/v1/auths/update/password", {"password": PASSWORD}, "new_password"),
        "set by an admin": (server.client(), f"{user.url}/update", {}, "password"),
    }[route]

    weak = client.post(path, json=form | {field: "password"})
    strong = client.post(path, json=form | {field: "Strong-password-3"})

    assert (weak.status_code, strong.status_code) == (400, 200)
    assert "Mix it up" in weak.text
    assert sign_in(server, form.get("email", user.email), "Strong-password-3").status_code == 200
