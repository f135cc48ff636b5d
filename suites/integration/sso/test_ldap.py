"""Signing in against a real directory."""

import pytest

from harness.client import actors, groups, sso
from harness.instance.http import ok
from harness.services.ldap import APP_DN, APP_PASSWORD, BASE, start_ldap

LDAP = "/api/v1/auths/admin/config/ldap"


@pytest.fixture
def directory(service):
    return service(start_ldap)


@pytest.fixture
def server(instance_with, directory):
    return instance_with(directory.env)


@pytest.fixture
def set_ldap(configure, server):
    return lambda **changes: configure("ldap_server", on=server, **changes)


def sign_in(server, person, **changes):
    form = {"user": person.uid, "password": person.password} | changes
    return server.anonymous().post("/api/v1/auths/ldap", json=form)


def test_the_first_sign_in_makes_an_account_and_the_second_finds_it(server, directory):
    person = directory.add()

    first, second = sign_in(server, person), sign_in(server, person, user=person.uid.upper())

    account = first.json()
    assert (account["name"], account["email"], account["role"]) == (person.name, person.mail, "user")
    assert actors.signed_in_as(server.client(second.json()["token"])) == account["id"]
    assert f'filter="(&(uid={person.uid}))"' in directory.log()
    assert f'BIND dn="{person.dn}"' in directory.log()


def test_an_admin_connects_a_directory_and_turns_it_on(instance, admin, directory):
    person = directory.add()
    form = {"label": "Staff", "host": "127.0.0.1", "port": directory.port, "use_tls": False, "search_base": BASE}
    form |= {"app_dn": APP_DN, "app_dn_password": APP_PASSWORD}

    saved = admin.client().post(f"{LDAP}/server", json=form)
    while_off = sign_in(instance, person)
    turned_on = admin.client().post(LDAP, json={"enable_ldap": True})

    assert (saved.status_code, while_off.status_code, turned_on.status_code) == (200, 400, 200)
    assert ok(admin.client().get(f"{LDAP}/server")).items() >= form.items()
    assert ok(admin.client().get(LDAP)) == {"ENABLE_LDAP": True}
    assert sign_in(instance, person).json()["email"] == person.mail


def test_settings_without_a_host_are_not_saved(server):
    before = ok(server.client().get(f"{LDAP}/server"))

    refused = server.client().post(f"{LDAP}/server", json=before | {"host": "", "label": "Changed"})

    assert refused.status_code == 400
    assert ok(server.client().get(f"{LDAP}/server")) == before


@pytest.mark.parametrize(
    "typed",
    [{"password": "wrong"}, {"password": ""}, {"password": " "}, {"user": "nobody"}, {"user": "*"}, {"user": "a)(b"}],
    ids=str,
)
def test_wrong_credentials_make_no_session_and_no_account(server, directory, typed):
    refused = sign_in(server, directory.add(), **typed)

    assert refused.status_code == 400
    assert sso.emails_on(server) == {"owner@example.com"}


def test_the_directorys_password_does_not_become_a_local_one(server, directory):
    person = directory.add()
    ok(sign_in(server, person))

    assert actors.sign_in(server, person.mail, person.password).status_code == 400


def test_a_local_account_with_the_same_address_is_opened(server, directory, make_user):
    person = directory.add()
    local = make_user(on=server, email=person.mail)

    assert sign_in(server, person).json()["id"] == local.id


def test_a_filter_admits_only_those_that_it_finds(server, directory, set_ldap):
    set_ldap(search_filters=f"(memberOf=cn=Chat,{BASE})")
    people = [directory.add(groups=["Chat"]), directory.add(groups=["Other"])]

    assert [sign_in(server, person).status_code for person in people] == [200, 400]


def test_another_attribute_can_be_the_user_name(server, directory, set_ldap):
    set_ldap(attribute_for_username="mail")
    person = directory.add()

    assert [sign_in(server, person, user=name).status_code for name in (person.mail, person.uid)] == [200, 400]


@pytest.mark.since("0.12.4")
def test_a_person_without_an_address_needs_the_default_domain(server, directory, set_ldap):
    without, with_one = directory.add(has_mail=False), directory.add()
    assert sign_in(server, without).status_code == 400

    set_ldap(default_email_domain="example.org")

    addresses = [sign_in(server, person).json()["email"] for person in (without, with_one)]
    assert addresses == [f"{without.uid}@example.org", with_one.mail]


@pytest.mark.parametrize(
    "flaw", [{"certificate_path": None}, {"host": "127.0.0.1"}], ids=["unknown authority", "another name"]
)
def test_a_doubtful_certificate_is_refused_unless_checking_is_off(server, directory, set_ldap, flaw):
    person = directory.add()
    set_ldap(**flaw)

    refused = sign_in(server, person)

    assert refused.status_code == 400
    assert person.uid not in directory.log()
    set_ldap(validate_cert=False)
    assert sign_in(server, person).status_code == 200


@pytest.mark.parametrize(
    "mistake",
    [
        pytest.param({"app_dn_password": "wrong"}, id="application password"),
        pytest.param({"app_dn": "", "app_dn_password": ""}, id="no application account"),
        pytest.param({"search_base": "dc=elsewhere"}, id="search base"),
        pytest.param({"search_filters": "(unclosed"}, id="filter"),
        pytest.param({"use_tls": False}, id="no TLS on the TLS port"),
        pytest.param({"certificate_path": "missing.pem"}, id="certificate file"),
    ],
)
def test_a_mistake_in_the_settings_refuses_the_sign_in(server, directory, set_ldap, mistake):
    set_ldap(**mistake)

    assert sign_in(server, directory.add()).status_code == 400


def test_local_accounts_work_while_the_directory_is_down(server, directory, set_ldap, make_user, pool):
    set_ldap(port=int(pool.site.around.nowhere.rpartition(":")[2]))
    local = make_user(on=server)

    refused = sign_in(server, directory.add())

    assert refused.json() == {"detail": "LDAP authentication failed."}
    assert actors.sign_in(server, local.email, local.password).status_code == 200


@pytest.mark.since("0.11.0")
def test_groups_are_made_joined_and_left_as_in_the_directory(server, directory, set_ldap):
    set_ldap(enable_group_management=True, enable_group_creation=True)
    person = directory.add(groups=["Support", r"Sales\, Köln"])
    account = ok(sign_in(server, person))
    assert sso.groups_of(server, account) == {"Support", "Sales, Köln"}

    sign_in(server, directory.add(person.uid, groups=["Finance"]))

    assert sso.groups_of(server, account) == {"Finance"}


@pytest.mark.since("0.11.0")
def test_without_creation_only_groups_that_exist_are_joined(server, directory, set_ldap):
    set_ldap(enable_group_management=True)
    groups.create(actors.owner_of(server), "Support")

    account = ok(sign_in(server, directory.add(groups=["Support", "Unknown"])))

    assert sso.groups_of(server, account) == {"Support"}
