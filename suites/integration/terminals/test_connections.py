"""Connecting a terminal, and who may use it."""

import json

import pytest

from harness import reply
from harness.chat import ask, offered_tools
from harness.client import groups
from harness.client.grants import EVERYONE, grants
from harness.client.terminals import CONFIG, URL, Shell, Workspace, connect
from harness.instance.http import ok


def test_a_saved_connection_is_listed_without_its_key_and_works(admin, user, open_terminal, preserve):
    preserve("terminal_servers")
    form = {"id": "lab", "name": "Lab", "url": open_terminal.url, "key": open_terminal.key}
    form["config"] = {"access_grants": grants([user])}

    saved = admin.client().post(CONFIG, json={"TERMINAL_SERVER_CONNECTIONS": [form]})

    assert saved.status_code == 200
    [stored] = admin.client().get(CONFIG).json()["TERMINAL_SERVER_CONNECTIONS"]
    assert stored.items() >= form.items()
    listed = user.client().get(f"{URL}/")
    assert [(each["id"], each["name"]) for each in listed.json()] == [("lab", "Lab")]
    assert open_terminal.key not in listed.text
    assert Workspace(user, f"{URL}/lab").run("pwd") == str(open_terminal.home)


def test_a_connection_without_an_address_is_refused_and_the_others_stay(admin, user, workshop):
    refused = admin.client().post(CONFIG, json={"TERMINAL_SERVER_CONNECTIONS": [{"id": "lab"}]})

    assert refused.status_code == 422
    assert [each["id"] for each in ok(user.client().get(f"{URL}/"))] == [workshop.id]


def test_verifying_recognises_an_open_terminal(admin, open_terminal):
    verified = admin.client().post(f"{CONFIG}/verify", json={"url": f"{open_terminal.url}/", "key": open_terminal.key})

    assert verified.json() == {"status": True, "type": "terminal"}


@pytest.mark.known_bug("Verify Connection asks Open Terminal only for a page that needs no key")
def test_verifying_notices_a_wrong_key(admin, open_terminal):
    verified = admin.client().post(f"{CONFIG}/verify", json={"url": open_terminal.url, "key": "mistyped"})

    assert verified.status_code == 400


@pytest.mark.parametrize("failure", ["error", "refused"])
def test_verifying_fails_for_a_server_that_does_not_cooperate(admin, listener, failure):
    listener.fail(failure)

    verified = admin.client().post(f"{CONFIG}/verify", json={"url": listener.url, "key": "terminal-key"})

    assert verified.status_code == 400
    assert {each.headers["authorization"] for each in listener.requests()} == {"Bearer terminal-key"}


@pytest.mark.parametrize(
    ("granted", "expected"),
    [
        ("nobody", {"admin"}),
        ("user", {"admin", "reader"}),
        ("group", {"admin", "reader"}),
        ("everyone", {"admin", "reader", "stranger"}),
    ],
)
def test_a_terminal_is_for_admins_and_those_it_is_granted_to(
    instance, admin, make_user, open_terminal, granted, expected
):
    people = {"admin": admin, "reader": make_user(), "stranger": make_user(), "pending": make_user("pending")}
    team = groups.create(admin, members=[people["reader"], people["pending"]])
    grantees = {"nobody": [], "user": [people["reader"]], "group": [team], "everyone": [EVERYONE]}
    workshop = connect(instance, open_terminal, *grantees[granted])

    answers = {
        role: person.client().post(f"{workshop.url}/files/write", json={"path": role, "content": "was here"})
        for role, person in people.items()
    }

    assert {role for role, answer in answers.items() if answer.status_code not in (401, 403)} == expected
    assert {file.name for file in open_terminal.home.iterdir()} == expected
    assert {role for role, person in people.items() if workshop.id in person.client().get(f"{URL}/").text} == expected


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"config": {"access_grants": []}}, id="grant withdrawn"),
        pytest.param({"enabled": False}, id="switched off"),
    ],
)
def test_a_terminal_that_was_taken_away_has_no_files_and_no_shell(user, workshop, open_terminal, change):
    mine = workshop.of(user)
    mine.write("before", "allowed")
    session = mine.new_shell()

    workshop.change(**change)

    assert mine.request("POST", "/files/write", json={"path": "after", "content": "refused"}).status_code == 403
    assert [file.name for file in open_terminal.home.iterdir()] == ["before"]
    assert Shell(mine, session).wait_until_closed() == 4003
    assert user.client().get(f"{URL}/").json() == []


def test_an_unknown_terminal_is_not_found(user, workshop):
    assert user.client().get(f"{workshop.url}/health").status_code == 200

    assert user.client().get(f"{URL}/no-such-terminal/health").status_code == 404


def test_a_terminal_can_be_set_up_in_the_environment(instance_with, make_user, open_terminal):
    lab = {"id": "lab", "url": open_terminal.url, "key": open_terminal.key}
    connections = [lab | {"config": {"access_grants": grants([EVERYONE])}}]
    headers = {"Content-Security-Policy": "sandbox"}
    env = {"TERMINAL_SERVER_CONNECTIONS": json.dumps(connections), "TERMINAL_PROXY_HEADERS": json.dumps(headers)}
    user = make_user(on=instance_with(env))
    (page := open_terminal.home / "page.html").write_text("<h1>Lab</h1>")

    served = user.client().get(f"{URL}/lab/files/view", params={"path": str(page)})

    assert served.text == "<h1>Lab</h1>"
    assert served.headers["content-security-policy"] == "sandbox"


@pytest.mark.since("0.12.0")
def test_with_tool_servers_off_no_terminal_is_reached(instance_with, make_user, open_terminal, upstream):
    server = instance_with({"ENABLE_TOOL_SERVERS": False})
    admin, workshop = make_user("admin", on=server), connect(server, open_terminal)
    upstream.queue(reply.text("I have no terminal"))

    ask(admin.client(), "List my files", terminal_id=workshop.id)

    assert "run_command" not in offered_tools(upstream.chat_requests()[0])
    assert admin.client().get(f"{URL}/").json() == []
    assert admin.client().get(f"{workshop.url}/health").status_code == 403
    assert admin.client().post(f"{CONFIG}/verify", json={"url": open_terminal.url}).status_code == 403
    assert Shell(workshop.of(admin), "any").wait_until_closed() == 4003
