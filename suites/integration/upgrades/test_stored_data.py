"""The target on a copy of what each old release stored. harness/upgrade/seeding says what that is."""

import pytest

from harness import reply
from harness.chat import Answer, ask, conversation, use_tool
from harness.client import actors, channels, files, knowledge, retrieval
from harness.instance.http import ok
from harness.instance.log import tracebacks
from harness.upgrade.seeding.workspace import BEES

KINDS = [
    "accounts",
    "automations",
    "calendars",
    "channels",
    "chats",
    "feedback",
    "files",
    "folders",
    "functions",
    "groups",
    "knowledge",
    "memories",
    "models",
    "notes",
    "prompts",
    "retrieval",
    "settings",
    "skills",
    "tools",
]


def test_the_first_start_logs_no_traceback(upgraded):
    assert "Running upgrade" in upgraded.start_log or upgraded.manifest.release == upgraded.instance.target.version
    assert tracebacks(upgraded.start_log) == []


def test_old_passwords_sign_in_and_no_others(upgraded):
    for account in upgraded.manifest.accounts.values():
        right = actors.sign_in(upgraded.instance, account.email, account.password)
        wrong = actors.sign_in(upgraded.instance, account.email, "Another-password-1")

        assert (right.status_code, wrong.status_code) == (200, 400), account.name
        assert right.json()["id"] == account.id


def test_old_sessions_and_api_keys_are_still_accepted(upgraded):
    accounts = upgraded.manifest.accounts

    sessions = {name: actors.signed_in_as(upgraded.person(name).client()) for name in accounts}
    by_key = upgraded.instance.client(upgraded.manifest.ids["api key"]).get("/api/v1/chats/pinned")

    assert sessions == {name: account.id for name, account in accounts.items()}
    assert [chat["title"] for chat in by_key.json()] == ["Branched"]


@pytest.mark.parametrize("kind", KINDS)
def test_everything_reads_back_as_it_was_written(upgraded, kind):
    readings = [(fact, name) for fact in upgraded.manifest.facts if fact.kind == kind for name in fact.readers]
    assert readings
    assert {fact.kind for fact in upgraded.manifest.facts} == set(KINDS)

    for fact, name in readings:
        assert fact.read(upgraded.person(name)) == fact.expected, f"{name} reads {fact.what}"


def test_outsiders_are_still_refused(upgraded):
    attempts = [(fact, name) for fact in upgraded.manifest.facts for name in fact.outsiders]
    assert attempts

    let_in = [(name, fact.what) for fact, name in attempts if not fact.ask(upgraded.person(name)).is_client_error]

    assert let_in == []


def test_an_old_chat_goes_on_where_it_stopped(upgraded, upstream):
    ids = upgraded.manifest.ids
    upstream.queue(reply.text("I do"))
    old_reply = Answer(ids["spoken chat"], {"id": ids["spoken reply"]}, [])

    answer = ask(upgraded.person("Editor").client(), "Do you still?", after=old_reply)

    assert answer.content == "I do"
    assert conversation(upstream.chat_requests()[0])[-3:] == [
        ("user", "Remember the lighthouse"),
        ("assistant", "You said: Remember the lighthouse"),
        ("user", "Do you still?"),
    ]


def test_an_old_preset_answers_from_old_knowledge(upgraded, upstream):
    handbook = knowledge.Knowledge(upgraded.manifest.ids["knowledge"], "Handbook")
    upstream.queue(reply.text("Arr"))
    member = upgraded.person("Member").client()
    ok(member.get("/api/models"))

    ask(member, "Honey?", model="pirate", files=[handbook.attachment], params={"function_calling": "legacy"})

    [request] = upstream.chat_requests()
    assert (request["model"], request["temperature"]) == ("scripted", 0.25)
    assert "Answer as a pirate" in str(conversation(request))
    assert BEES in str(conversation(request))


def test_old_plugins_run_with_their_valves(upgraded, upstream):
    owner, ids = upgraded.person("Owner"), upgraded.manifest.ids
    ok(owner.client().get("/api/models"))

    told = use_tool(upstream, owner, "words", tool_ids=[ids["tool"]])
    piped = ask(owner.client(), "Hello", model=ids["pipe"])

    assert told == piped.content == "common and personal"


def test_new_things_can_be_stored_beside_the_old(upgraded):
    owner = upgraded.person("Owner")
    form = {"name": "Newcomer", "email": actors.new_email(), "password": actors.PASSWORD, "role": "user"}

    added = owner.client().post("/api/v1/auths/add", json=form)
    base = knowledge.create(owner, files=[files.upload(owner, "new.txt", "Owls hunt at night")])
    channel = channels.group(owner, [upgraded.person("Editor")])
    channel.post(owner, "Welcome")

    assert added.status_code == 200
    assert actors.sign_in(upgraded.instance, form["email"], form["password"]).json()["id"] == added.json()["id"]
    assert retrieval.search(owner, base.id) == ["Owls hunt at night"]
    assert [message["content"] for message in channel.messages(upgraded.person("Editor"))] == ["Welcome"]
