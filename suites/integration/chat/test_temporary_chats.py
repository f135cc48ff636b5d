"""Chats that live only in the tab."""

from harness import reply
from harness.chat import conversation, send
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
