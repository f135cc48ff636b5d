"""Clones, forks, exports and imports, and the chat variables that travel with them."""

import json

import pytest

from harness import reply
from harness.chat import ask, conversation, send
from harness.client import chats, folders, grants, models
from harness.client.chats import URL, shown, titles
from harness.instance.http import ok


def test_a_clone_is_filed_beside_the_original_and_is_independent_of_it(user):
    folder = folders.create(user)
    chat = chats.create(user, "Plan", "Question", "Answer", folder=folder)

    clone = user.client().post(f"{chat.url}/clone", json={}).json()

    assert (clone["title"], clone["folder_id"]) == ("Clone of Plan", folder.id)
    ok(user.client().post(f"{URL}/{clone['id']}/messages/{chat.message_ids[1]}", json={"content": "Edited"}))
    assert shown(user.client().get(f"{URL}/{clone['id']}")) == ["Question", "Edited"]
    assert shown(user.client().get(chat.url)) == ["Question", "Answer"]


@pytest.mark.since("0.11.0")
def test_a_fork_ends_at_the_chosen_reply_and_remembers_its_origin(user):
    chat = chats.create(user, "Plan", "Q1", "A1", "Q2", "A2")

    fork = user.client().post(f"{chat.url}/fork", json={"message_id": chat.message_ids[1]}).json()

    assert (fork["title"], fork["meta"]["forked_from"]) == ("Plan (fork)", chat.id)
    assert shown(user.client().get(f"{URL}/{fork['id']}")) == ["Q1", "A1"]
    assert shown(user.client().get(chat.url)) == ["Q1", "A1", "Q2", "A2"]


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize("action", ["fork", "compact"])
def test_a_reply_has_to_end_before(user, upstream, action):
    upstream.queue(reply.text("Half", hold := reply.Hold(), " done"))
    turn = send(user.client(), "Question")
    hold.wait_until_reached()

    early = user.client().post(f"{URL}/{turn.chat_id}/{action}")

    hold.release()
    assert early.status_code == 409
    assert turn.wait().content == "Half done"


@pytest.mark.since("0.11.0")
def test_chat_variables_fill_the_system_prompt_until_they_are_changed(admin, user, upstream):
    preset = models.create(admin, params={"system": "Speak {{chat.variables.language}}"}, readers=[grants.EVERYONE])
    upstream.queue(reply.text("Oui"), reply.text("Oui"), reply.text("Ja"))

    first = ask(user.client(), "One", model=preset.id, chat_variables={"language": "French"})
    second = ask(user.client(), "Two", model=preset.id, after=first)
    ok(user.client().post(first.chat_url, json={"chat": {}, "variables": {"language": "German"}}))
    ask(user.client(), "Three", model=preset.id, after=second)

    prompts = [conversation(request)[0][1] for request in upstream.chat_requests()]
    assert prompts == ["Speak French", "Speak French", "Speak German"]


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize("action", ["clone", "fork"])
def test_a_copy_keeps_the_variables(user, action):
    chat = chats.restore(user, chats.document("Plan", "Q", "A"), variables={"city": "Oslo"})

    copy = user.client().post(f"{chat.url}/{action}", json={}).json()

    assert ok(user.client().get(f"{URL}/{copy['id']}"))["variables"] == {"city": "Oslo"}


def export(person):
    return [json.loads(line) for line in person.client().get(f"{URL}/all").text.splitlines()]


def test_an_export_holds_all_of_ones_own_chats_however_many(user, admin):
    names = [f"Chat {number:03}" for number in range(101)]
    ok(user.client().post(f"{URL}/import", json={"chats": [{"chat": chats.document(name)} for name in names]}))
    chats.create(admin, "Not theirs")

    assert sorted(chat["title"] for chat in export(user)) == names


def test_an_export_can_be_imported_into_another_account(user, make_user):
    bob = make_user()
    original = chats.restore(user, chats.document("Plan", "Question", "Answer"), created_at=1000, updated_at=2000)

    [imported] = bob.client().post(f"{URL}/import", json={"chats": export(user)}).json()

    assert (imported["user_id"], imported["created_at"], imported["updated_at"]) == (bob.id, 1000, 2000)
    assert shown(bob.client().get(f"{URL}/{imported['id']}")) == ["Question", "Answer"]
    assert ok(user.client().get(original.url))["user_id"] == user.id


@pytest.mark.regression(30151, fixed_in="0.11.4")
def test_an_archived_chat_is_imported_as_archived(user, make_user):
    bob = make_user()
    ok(user.client().post(f"{chats.create(user, 'Old').url}/archive"))

    bob.client().post(f"{URL}/import", json={"chats": export(user)})

    assert titles(bob.client().get(f"{URL}/archived")) == ["Old"]


def test_a_chat_from_somebody_elses_folder_is_imported_at_the_top(user, make_user):
    bob = make_user()
    chats.create(user, "Filed", folder=folders.create(user))

    bob.client().post(f"{URL}/import", json={"chats": export(user)})

    assert titles(bob.client().get(f"{URL}/")) == ["Filed"]


def test_an_admin_exports_the_chats_of_everyone(admin, user):
    chats.create(admin, "Mine")
    chats.create(user, "Theirs")

    assert sorted(titles(admin.client().get(f"{URL}/all/db"))) == ["Mine", "Theirs"]


@pytest.mark.since("0.11.0")
@pytest.mark.regression(30131, fixed_in="0.11.4")
def test_a_reply_that_was_interrupted_long_ago_does_not_hold_up_a_fork(user):
    document = chats.document("Plan", "Q1", "Half", "Q2", "A2")
    document["messages"][1]["done"] = False
    chat = chats.restore(user, document)

    forked = user.client().post(f"{chat.url}/fork", json={})

    assert forked.status_code == 200
    assert shown(forked) == ["Q1", "Half", "Q2", "A2"]
