"""Replies that pause for a person: to approve a tool call, or to answer a question."""

import json

import pytest

from harness import reply
from harness.chat import conversation, send, use_tool
from harness.client import files, functions, notes
from harness.instance.http import ok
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
def pause(user, upstream, configure):
    """Gives a turn that waits for the approval of these calls."""
    configure("chats", ENABLE_TOOL_PERMISSIONS=True)

    def begin(*calls):
        upstream.queue(reply.text(*calls))
        turn = send(user.client(), "Change it", params={"tool_approval_mode": "ask"})
        turn.wait()
        return turn

    return begin


@pytest.fixture
def paused(pause, note):
    """A turn in which the model wants to rewrite the note."""
    return pause(reply.call("replace_note_content", {"note_id": note.id, "content": "Dill"}, id="call_1"))


def test_a_call_runs_once_and_only_after_its_approval(user, upstream, paused, note):
    assert note.text(user) == "Salt"
    paused.wait_for_event("chat:completion", containing="'status': 'pending'")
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
    turn.wait_for_event("chat:completion", containing="'status': 'pending'")

    resolve(user, turn, "answer", **given)

    assert finished(turn).content == "Coming up"
    result = json.loads(conversation(upstream.chat_requests()[1])[-1][1])
    assert (result["status"], result["answers"]) == told


@pytest.mark.regression(29252, fixed_in="0.11.3", broken_in="0.11.1")  # Fixed in 0.11.2, which does not start.
def test_a_malformed_question_goes_back_to_the_model(user, upstream):
    upstream.queue(reply.tool_call("ask_user", {"questions": []}), reply.text("Never mind"))

    answer = send(user.client(), "Lunch, please").wait()

    assert answer.content == "Never mind"
    assert "1-3 questions" in conversation(upstream.chat_requests()[1])[-1][1]


@pytest.mark.regression(32727, fixed_in="0.12.4")
def test_questions_that_are_no_list_are_answered_with_what_is_wrong(user, upstream):
    told = use_tool(upstream, user, "ask_user", {"questions": json.dumps(QUESTION["questions"])})

    assert "must be an array" in told


@pytest.mark.regression(32029, fixed_in="0.12.0")
def test_calls_from_before_a_question_are_sent_once_in_the_rounds_after_it(user, upstream):
    later = [reply.text("Looking", reply.call("get_current_timestamp", id=f"call_{n}")) for n in (2, 3)]
    upstream.queue(reply.text(reply.call("ask_user", QUESTION, id="call_1")), *later, reply.text("Coming up"))
    turn = send(user.client(), "Lunch, please")
    turn.wait()

    resolve(user, turn, "answer", answers={"dish": "Soup"})

    finished(turn)
    results = [each["tool_call_id"] for each in upstream.chat_requests()[-1]["messages"] if each["role"] == "tool"]
    assert results == ["call_1", "call_2", "call_3"]


@pytest.mark.regression(31502, fixed_in="0.12.0")
def test_the_result_of_an_approved_call_stays_in_the_chat(user, upstream, paused):
    upstream.queue(reply.text("Changed"))

    resolve(user, paused, "approve")

    assert [json.loads(result)["status"] for result in finished(paused).tool_results] == ["success"]


@pytest.mark.regression(31501, fixed_in="0.12.0")
def test_the_persons_system_prompt_still_applies_after_an_approval(user, upstream, paused):
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"system": "Be brief."}}))
    upstream.queue(reply.text("Changed"))

    resolve(user, paused, "approve")

    finished(paused)
    assert conversation(upstream.chat_requests()[1])[0] == ("system", "Be brief.")


@pytest.mark.regression(31986, fixed_in="0.12.0")
def test_a_filter_still_applies_after_an_approval(admin, user, upstream, paused):
    source = """
        class Filter:
            def inlet(self, body):
                body["messages"][0]["content"] = "Redacted"
                return body
    """
    functions.create(admin, source, everywhere=True)
    upstream.queue(reply.text("Changed"))

    resolve(user, paused, "approve")

    finished(paused)
    assert conversation(upstream.chat_requests()[1])[0] == ("user", "Redacted")


@pytest.mark.regression(31315, fixed_in="0.12.0")
def test_calls_made_together_wait_for_their_approval_in_turn(user, pause):
    turn = pause(*(reply.call("get_current_timestamp", id=f"call_{n}") for n in (1, 2)))

    def statuses():
        return [call["status"] for call in turn.stored().output("function_call")]

    assert statuses() == ["pending", "queued"]

    resolve(user, turn, "approve")

    wait_for(statuses, ["completed", "pending"].__eq__, what="the second call to ask for approval")


@pytest.mark.regression(32439, fixed_in="0.12.2")
def test_an_approved_call_leaves_its_sources(user, upstream, pause):
    file = files.upload(user, "soup.txt")
    turn = pause(reply.call("view_knowledge_file", {"file_id": file.id}, id="call_1"))
    upstream.queue(reply.text("Read"))

    resolve(user, turn, "approve")

    assert [each["source"]["name"] for each in finished(turn).sources] == ["soup.txt"]
