"""Replies that pause for a person: to approve a tool call, or to answer a question."""

import json

import pytest

from harness import reply
from harness.chat import conversation, send
from harness.client import notes
from harness.wait import wait_for

pytestmark = pytest.mark.since("0.11.1")

OPTIONS = [{"label": "Soup", "description": "Hot"}, {"label": "Salad", "description": "Cold"}]
QUESTION = {"questions": [{"id": "dish", "question": "Which dish?", "options": OPTIONS}]}


def resolve(person, turn, action, **fields):
    url = f"/api/v1/chats/{turn.chat_id}/messages/{turn.message_id}/resolve"
    return person.client().post(url, json={"call_id": "call_1", "action": action, **fields})


def finished(turn):
    return wait_for(turn.stored, lambda answer: answer.message["done"], what="the reply to end")


@pytest.fixture
def note(user):
    return notes.create(user, text="Salt")


@pytest.fixture
def paused(user, upstream, configure, note):
    """A turn in which the model wants to rewrite the note."""
    configure("chats", ENABLE_TOOL_PERMISSIONS=True)
    upstream.queue(reply.text(reply.call("replace_note_content", {"note_id": note.id, "content": "Dill"}, id="call_1")))
    turn = send(user.client(), "Change it", params={"tool_approval_mode": "ask"})
    turn.wait()
    return turn


def test_a_call_runs_once_and_only_after_its_approval(user, upstream, paused, note):
    assert note.text(user) == "Salt"
    upstream.queue(reply.text("Changed"))

    approved = resolve(user, paused, "approve")

    assert approved.status_code == 200
    assert (finished(paused).content, note.text(user)) == ("Changed", "Dill")
    assert [role for role, _ in conversation(upstream.chat_requests()[1])] == ["user", "assistant", "tool"]
    assert resolve(user, paused, "approve").status_code == 409


def test_the_model_is_told_of_a_rejection(user, upstream, paused, note):
    upstream.queue(reply.text("As you wish"))

    resolve(user, paused, "reject")

    assert (finished(paused).content, note.text(user)) == ("As you wish", "Salt")
    assert "rejected" in conversation(upstream.chat_requests()[1])[-1][1]


@pytest.mark.parametrize("role", ["user", "admin"])
def test_nobody_else_approves_a_call(user, make_user, paused, note, role):
    approved = resolve(make_user(role), paused, "approve")

    assert approved.status_code in (401, 403)
    assert [call["status"] for call in paused.stored().output("function_call")] == ["pending"]
    assert note.text(user) == "Salt"


def test_a_stopped_reply_can_no_longer_be_approved(user, paused, note):
    stopped = user.client().post(f"/api/tasks/chat/{paused.chat_id}/stop")

    assert stopped.status_code == 200
    assert resolve(user, paused, "approve").status_code == 409
    assert (paused.stored().message["done"], note.text(user)) == (True, "Salt")


@pytest.mark.parametrize(
    ("given", "told"),
    [
        pytest.param({"answers": {"dish": "Soup"}}, ("answered", {"dish": "Soup"}), id="answered"),
        pytest.param({"timed_out": True}, ("cancelled", {}), id="timed-out"),
    ],
)
def test_a_question_waits_for_its_answer(user, upstream, given, told):
    upstream.queue(reply.text(reply.call("ask_user", QUESTION, id="call_1")), reply.text("Coming up"))
    turn = send(user.client(), "Lunch, please")
    assert turn.wait().message["done"] is False

    resolve(user, turn, "answer", **given)

    assert finished(turn).content == "Coming up"
    result = json.loads(conversation(upstream.chat_requests()[1])[-1][1])
    assert (result["status"], result["answers"]) == told


@pytest.mark.since("0.11.2")
def test_a_malformed_question_goes_back_to_the_model(user, upstream):
    upstream.queue(reply.tool_call("ask_user", {"questions": []}), reply.text("Never mind"))

    answer = send(user.client(), "Lunch, please").wait()

    assert answer.content == "Never mind"
    assert "1-3 questions" in conversation(upstream.chat_requests()[1])[-1][1]
