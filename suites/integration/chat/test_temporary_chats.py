"""Chats that live only in the tab."""

import pytest

from harness import reply
from harness.chat import ask, conversation, offered_tools, send
from harness.client import chats, groups
from harness.client.sockets import Socket
from harness.instance.http import ok


def send_unsaved(person, *texts):
    """The tab has to send the whole conversation, since the server keeps none."""
    tab = Socket(person.client())
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return send(person.client(), texts[-1], socket=tab, chat_id=f"local:{tab.id}", messages=messages)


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
