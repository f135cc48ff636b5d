import json

import httpx
import pytest

from harness.client import actors, chats, groups
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture
def server(instance_with):
    return instance_with(
        {"AUDIT_LOG_LEVEL": "REQUEST_RESPONSE", "ENABLE_API_KEYS": True, "ENABLE_WEBSOCKET_SUPPORT": False}
    )


@pytest.fixture
def audited(server):
    """Gives this test's entries so far. A last audited request shows that the earlier ones are written."""
    log = server.data_dir / "audit.log"
    began = log.stat().st_size

    def read():
        last = groups.create(actors.owner_of(server))
        text = wait_for(lambda: log.read_bytes()[began:].decode(), lambda now: last.id in now, what="the entry")
        return [json.loads(line) for line in text.splitlines() if last.id not in line]

    return read


def test_a_change_is_logged_with_who_what_and_the_outcome(server, make_user, audited):
    admin = make_user("admin", on=server)

    group = groups.create(admin, "Auditors")

    [entry] = [each for each in audited() if each["user"].get("id") == admin.id]
    assert (entry["verb"], entry["response_status_code"]) == ("POST", 200)
    assert entry["request_uri"].endswith("/api/v1/groups/create")
    assert "Auditors" in entry["request_object"]
    assert group.id in entry["response_object"]


def test_a_refusal_is_logged_but_reading_and_chats_are_not(server, make_user, audited):
    user = make_user(on=server)

    user.client().get(chats.create(user).url)
    user.client().get("/api/v1/groups/")
    user.client().post("/api/v1/groups/create", json={"name": "Mine", "description": ""})

    own = [each for each in audited() if each["user"].get("id") == user.id]
    assert [(each["verb"], each["response_status_code"]) for each in own] == [("POST", 401)]


@pytest.mark.regression(31622, fixed_in="0.12.0")
def test_passwords_stay_out_of_the_log(server, make_user, audited):
    user = make_user(on=server, password="First-password-1").signed_in_again()

    form = {"password": user.password, "new_password": "Second-password-2"}
    ok(user.client().post("/api/v1/auths/update/password", json=form))

    text = json.dumps(audited())
    assert "/auths/add" in text
    assert "/auths/update/password" in text
    assert [password for password in form.values() if password in text] == []


@pytest.mark.regression(31622, fixed_in="0.12.0")
def test_a_password_among_the_settings_is_masked_both_ways(server, configure, audited):
    configure("code_execution", on=server, CODE_EXECUTION_JUPYTER_AUTH_PASSWORD='before"after')

    [entry] = [each for each in audited() if each["request_uri"].endswith("/code_execution")]

    logged = [json.loads(entry[side]) for side in ("request_object", "response_object")]
    assert [each["CODE_EXECUTION_JUPYTER_AUTH_PASSWORD"] for each in logged] == ["********"] * 2


@pytest.mark.regression(32443, fixed_in="0.12.3")
def test_a_request_with_a_key_in_its_own_header_is_logged(server, make_user, audited):
    admin = make_user("admin", on=server)
    key, form = ok(admin.client().post("/api/v1/auths/api_key"))["api_key"], {"name": "Keyed", "description": ""}

    for sent in key, "sk-wrong":
        server.anonymous().post("/api/v1/groups/create", json=form, headers={"x-api-key": sent})

    entries = [each for each in audited() if each["request_uri"].endswith("/groups/create")]
    assert {each["response_status_code"]: each["user"].get("id") for each in entries} == {200: admin.id, 401: None}


@pytest.mark.regression(31871, fixed_in="0.12.2")
def test_a_tabs_long_polling_is_not_logged(server, make_user, audited):
    tab, polling = make_user(on=server).client(), "/ws/socket.io/?EIO=4&transport=polling"
    # In Engine.IO, the packet "0" opens a session and "1" closes it.
    session = json.loads(tab.get(polling).text.removeprefix("0"))["sid"]

    closed = tab.post(f"{polling}&sid={session}", content="1")

    assert closed.status_code == 200
    assert [httpx.URL(each["request_uri"]).path for each in audited()] == ["/api/v1/auths/add"]
