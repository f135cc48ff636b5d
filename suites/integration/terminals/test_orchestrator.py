"""The orchestrator, which gives each person, chat or automation a terminal. The header says which one ran."""

import pytest

from harness import reply
from harness.chat import ask, conversation, use_tool
from harness.client import automations, chats, groups, models
from harness.client.grants import EVERYONE
from harness.client.terminals import CONFIG, PER_CHAT, URL, Shell, printed, saved
from harness.instance.http import ok
from harness.wait import wait_for

ALWAYS = {"user_shell_tools": "always"}


@pytest.fixture
def manage(admin, terminals):
    def post(action, connection, **fields):
        form = {"url": terminals.url, "key": terminals.key, "policy_id": connection.policy_id, **fields}
        return admin.client().post(f"{CONFIG}/{action}", json=form)

    return post


def contexts(terminals, path):
    return [each.headers.get("x-terminal-context-id") for each in terminals.requests() if each.path.endswith(path)]


def test_verifying_recognises_the_orchestrator(admin, terminals):
    verified = admin.client().post(f"{CONFIG}/verify", json={"url": terminals.url, "key": terminals.key})

    assert verified.json() == {"status": True, "type": "orchestrator"}


def test_each_person_gets_a_terminal_of_their_own(user, make_user, connect_terminals):
    managed = connect_terminals(EVERYONE)

    written = user.client().post(f"{managed.url}/files/write", json={"path": "diary.txt", "content": "Private"})

    assert written.status_code == 200
    assert managed.of(user).run("cat diary.txt") == "Private"
    assert "diary.txt" not in managed.of(make_user()).names()


def test_no_terminal_is_asked_for_in_a_strangers_name(user, make_user, terminals, connect_terminals):
    managed, stranger = connect_terminals(user), make_user()
    assert user.client().get(f"{managed.url}/files/cwd").status_code == 200

    refused = stranger.client().get(f"{managed.url}/files/cwd")

    assert refused.status_code == 403
    assert {each.headers.get("x-user-id") for each in terminals.requests()} & {user.id, stranger.id} == {user.id}


def test_the_model_and_the_file_browser_both_go_through_the_policy(user, terminals, connect_terminals, upstream):
    managed = connect_terminals(user, config=ALWAYS)
    managed.of(user).write("plan.txt", "Step one")

    read = use_tool(upstream, user, "read_file", {"path": "plan.txt"}, terminal_id=managed.id)

    assert "Step one" in str(read)
    paths = [each.path for each in terminals.requests() if each.headers.get("x-user-id") == user.id]
    assert [path for path in paths if not path.startswith(f"/p/{managed.policy_id}/")] == []


@pytest.mark.since("0.11.0")
def test_a_policy_is_saved_read_back_and_applied(user, connect_terminals, manage):
    managed, policy = connect_terminals(user), {"env": {"TEAM": "kitchen"}, "idle_timeout_minutes": 5}

    stored = manage("policy", managed, policy_data=policy)

    assert stored.status_code == 200
    assert manage("policy", managed).json()["data"].items() >= policy.items()
    assert managed.of(user).run("echo $TEAM") == "kitchen"


@pytest.mark.since("0.11.0")
def test_a_lifecycle_is_saved_and_read_back(terminals, connect_terminals, manage):
    managed, lifecycle = connect_terminals(), {"reset": {"schedule": "@weekly", "timezone": "UTC"}}

    stored = manage("lifecycle", managed, lifecycle_data=lifecycle)

    assert stored.status_code == 200
    assert terminals.wait_for(f"/api/v1/policies/{managed.policy_id}/lifecycle").json() == lifecycle
    assert manage("lifecycle", managed).json()["data"] == lifecycle


@pytest.mark.since("0.11.0")
def test_open_webui_keeps_no_copy_of_a_policy(instance, connect_terminals):
    managed = connect_terminals()

    managed.change(name="Renamed", policy={"cpu_limit": "2"}, lifecycle={})

    [stored] = saved(instance)
    assert stored["name"] == "Renamed"
    assert not stored.keys() & {"policy", "lifecycle"}


@pytest.mark.since("0.10.0")
@pytest.mark.parametrize(("reset", "kept"), [(False, True), (True, False)], ids=["refresh", "reset"])
def test_only_a_reset_empties_a_terminal_and_only_that_persons(user, make_user, connect_terminals, manage, reset, kept):
    managed, bob = connect_terminals(EVERYONE, policy={"storage": "1Gi"}), make_user()
    for person in user, bob:
        managed.of(person).write("draft.txt", "Unsent")

    refreshed = manage("refresh", managed, user_id=user.id, only_idle=False, reset=reset)

    assert refreshed.json()["refreshed"] == 1
    assert ("draft.txt" in managed.of(user).names()) == kept
    assert managed.of(bob).read("draft.txt") == "Unsent"


@pytest.mark.since("0.10.0")
def test_a_refresh_asks_for_idle_terminals_only_and_no_reset_by_default(terminals, connect_terminals, manage):
    managed = connect_terminals()

    assert manage("refresh", managed).status_code == 200

    sent = terminals.wait_for("/api/v1/terminals/refresh").json()
    assert sent == {"policy_id": managed.policy_id, "only_idle": True, "reset": False}


@pytest.mark.parametrize(
    "action",
    [
        pytest.param("policy", marks=pytest.mark.since("0.11.0")),
        pytest.param("lifecycle", marks=pytest.mark.since("0.11.0")),
        pytest.param("refresh", marks=pytest.mark.since("0.10.0")),
    ],
)
@pytest.mark.parametrize(("failure", "status"), [("error", 500), ("malformed", 400), ("cut", 400)])
def test_an_orchestrators_failure_reaches_the_admin(admin, terminals, action, failure, status):
    terminals.fail(failure)

    failed = admin.client().post(f"{CONFIG}/{action}", json={"url": terminals.url, "policy_id": "unused"})

    assert failed.status_code == status
    assert failed.json()["detail"]


@pytest.mark.since("0.11.0")
def test_a_wrong_key_changes_no_policy(connect_terminals, manage):
    managed = connect_terminals(policy={"cpu_limit": "1"})

    refused = manage("policy", managed, key="mistyped", policy_data={"cpu_limit": "2"})

    assert refused.status_code == 401
    assert ok(manage("policy", managed))["data"]["cpu_limit"] == "1"


@pytest.mark.since("0.11.4")
def test_a_chats_own_terminal_is_one_for_model_files_and_shell(user, terminals, connect_terminals, upstream):
    managed = connect_terminals(user, config=PER_CHAT | ALWAYS)
    upstream.queue(reply.tool_call("write_file", {"path": "plan.txt", "content": "Step one"}), reply.text("Done"))

    chat_id = ask(user.client(), "Make a plan", terminal_id=managed.id).chat_id

    assert contexts(terminals, "/files/write") == [f"chat:{chat_id}"]
    assert managed.of(user, chat_id).read("plan.txt") == "Step one"
    assert "plan.txt" not in managed.of(user, chats.create(user).id).names()
    shell = managed.of(user, chat_id).shell()
    shell.enter("cat plan.txt")
    shell.wait_for("Step one")


@pytest.mark.since("0.11.1")
def test_chats_share_a_persons_terminal_by_default(user, connect_terminals, upstream):
    managed = connect_terminals(user, config=ALWAYS)
    managed.of(user, chats.create(user).id).write("plan.txt", "Step one")

    ran = use_tool(upstream, user, "run_command", {"command": "cat plan.txt", "wait": 50}, terminal_id=managed.id)

    assert printed(ran) == "Step one"


@pytest.mark.since("0.11.1")
@pytest.mark.parametrize(
    ("config", "chat_id", "status"),
    [(PER_CHAT, "local:temporary", 409), ({"contexts": {"chat": False}}, "any", 403)],
    ids=["per chat, in a temporary chat", "not for chats"],
)
def test_a_terminal_is_refused_to_chats_it_is_not_for(user, terminals, connect_terminals, config, chat_id, status):
    managed = connect_terminals(user, config=config)

    refused = managed.of(user, chat_id).request("GET", "/files/list")

    assert refused.status_code == status
    assert Shell(managed.of(user, chat_id), "any").wait_until_closed() == 4003
    assert [each for each in terminals.requests() if user.id in str(each.headers)] == []
    assert ok(user.client().get(f"{URL}/"))[0]["contexts"] == config["contexts"]


@pytest.mark.since("0.11.1")
def test_an_automation_can_have_a_terminal_of_its_own(admin, user, terminals, connect_terminals, upstream):
    managed = connect_terminals(user, config={"contexts": {"automation": {"context_id": "automation_id"}}})
    groups.permit(user, "features.automations")
    builder = models.create(admin, meta={"terminalId": managed.id}, readers=[user])
    nightly = automations.create(user, model=builder.id)
    upstream.queue(reply.tool_call("write_file", {"path": "log.txt", "content": "Ran"}), reply.text("Logged"))

    ok(user.client().post(f"{nightly.url}/run"))

    chat = f"{chats.URL}/{nightly.wait_for_runs(user)[0]['chat_id']}"
    wait_for(lambda: user.client().get(chat).text, lambda text: "Logged" in text, what="the reply")
    assert contexts(terminals, "/files/write") == [f"automation:{nightly.id}"]
    assert "log.txt" in conversation(upstream.chat_requests()[1])[-1][1]
    assert "log.txt" not in managed.of(user).names()
