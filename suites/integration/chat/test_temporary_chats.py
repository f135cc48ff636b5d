"""Chats that live only in the tab."""

import json

import pytest

from harness import reply
from harness.chat import ask, conversation, offered_tools, send
from harness.client import chats, groups, notes
from harness.client.sockets import Socket
from harness.instance.http import ok


def send_unsaved(person, *texts, answers=None, **options):
    """The tab has to send the whole conversation, since the server keeps none.

    `answers` has what the tab answers, by the type of the server's request.
    """
    tab = Socket(person.client())
    tab.answer("events", lambda event: (answers or {}).get(event["data"]["type"]))
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return send(person.client(), texts[-1], socket=tab, chat_id=f"local:{tab.id}", messages=messages, **options)


def test_a_temporary_chat_is_answered_and_not_stored(user, upstream):
    upstream.queue(reply.text("Rome"))

    turn = send_unsaved(user, "France?", "Paris", "Italy?")

    turn.wait_for_event("chat:completion", containing="Rome")
    turn.wait_for_event("chat:active", containing="False")
    assert conversation(upstream.chat_requests()[0]) == [
        ("user", "France?"),
        ("assistant", "Paris"),
        ("user", "Italy?"),
    ]
    assert ok(user.client().get("/api/v1/chats/")) == []


def test_only_its_owner_stops_a_temporary_chat(user, make_user, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Wait", hold))
    turn = send_unsaved(user, "Hello")
    hold.wait_until_reached()
    url = f"/api/tasks/chat/{turn.chat_id}"

    assert make_user().client().post(f"{url}/stop").status_code == 404
    assert user.client().get(url).json() == {"task_ids": turn.task_ids}
    assert user.client().post(f"{url}/stop").status_code == 200

    hold.wait_until_dropped()


@pytest.mark.since("0.11.0")
@pytest.mark.regression(31573, fixed_in="0.12.0")
def test_a_temporary_chat_has_no_tools_that_store_a_chat_of_their_own(user, upstream, configure):
    configure("subagents", ENABLE_SUBAGENTS=True)
    upstream.queue(reply.text("Hi"), reply.text("Hi"))
    ask(user.client(), "Hello")

    send_unsaved(user, "Hello").wait_for_event("chat:active", containing="False")

    saved, temporary = (offered_tools(request) & {"delegate_task", "timer"} for request in upstream.chat_requests())
    assert (saved, temporary) == ({"delegate_task", "timer"}, set())


@pytest.mark.regression(31633, fixed_in="0.12.0")
@pytest.mark.parametrize(
    ("path", "form"),
    [
        pytest.param("new", {"chat": {"title": "Copy"}}, id="new"),
        pytest.param("import", {"chats": [{"chat": {"title": "Copy"}}]}, id="import"),
        pytest.param("{id}/clone", {}, id="clone"),
        pytest.param("{id}/fork", {}, id="fork", marks=pytest.mark.since("0.11.0")),
    ],
)
def test_someone_who_is_held_to_temporary_chats_can_store_none(user, path, form):
    earlier = chats.create(user, "Earlier")
    groups.permit(user, "chat.temporary", "chat.temporary_enforced")

    stored = user.client().post(f"{chats.URL}/{path.format(id=earlier.id)}", json=form)

    assert (stored.status_code, chats.titles(user.client().get(f"{chats.URL}/"))) == (403, ["Earlier"])


@pytest.mark.since("0.11.1")
@pytest.mark.regression(29249, fixed_in="0.12.0")
@pytest.mark.parametrize(
    ("answer", "text"), [(True, "Dill"), (False, "Salt"), ({"error": "Closed"}, "Salt")], ids=["allow", "deny", "error"]
)
def test_a_call_in_a_temporary_chat_runs_only_if_the_tab_allows_it(user, upstream, configure, answer, text):
    configure("chats", ENABLE_TOOL_PERMISSIONS=True)
    note = notes.create(user, text="Salt")
    call = {"id": "call_1", "name": "replace_note_content", "arguments": {"note_id": note.id, "content": "Dill"}}
    upstream.queue(reply.text(reply.call(**call)), reply.text("So be it"))

    turn = send_unsaved(user, "Change it", answers={"confirmation": answer}, params={"tool_approval_mode": "ask"})

    turn.wait_for_event("chat:active", containing="False")
    assert [event["data"]["tool_call"] for event in turn.events() if event["type"] == "confirmation"] == [call]
    assert note.text(user) == text


@pytest.mark.since("0.11.1")
@pytest.mark.regression(29248, fixed_in="0.12.0")
@pytest.mark.parametrize(
    ("answer", "told"),
    [
        pytest.param({"answers": {"dish": "Soup"}}, {"status": "answered", "answers": {"dish": "Soup"}}, id="answered"),
        pytest.param({"status": "cancelled"}, {"status": "cancelled", "answers": {}}, id="cancelled"),
    ],
)
def test_a_question_in_a_temporary_chat_is_answered_by_the_tab(user, upstream, answer, told):
    options = [{"label": "Soup", "description": "Hot"}, {"label": "Salad", "description": "Cold"}]
    question = {"id": "dish", "header": "Lunch", "question": "Which dish?", "options": options, "allow_other": False}
    request = {"questions": [question], "allow_other": True, "timeout_ms": 90_000}
    upstream.queue(reply.tool_call("ask_user", request), reply.text("Coming up"))

    turn = send_unsaved(user, "Lunch, please", answers={"request:user_input": answer})

    turn.wait_for_event("chat:active", containing="False")
    shown = [event["data"] for event in turn.events() if event["type"] == "request:user_input"]
    assert [{name: each.get(name) for name in request} for each in shown] == [request]
    assert json.loads(conversation(upstream.chat_requests()[1])[-1][1]) == told
