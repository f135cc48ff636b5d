"""A server is killed in the middle of a reply."""

from harness import reply
from harness.chat import ask, begin_story
from harness.client import chats, notes
from harness.instance.http import ok
from harness.wait import wait_for


def test_what_was_acknowledged_is_there_after_a_kill_and_the_chat_goes_on(instance, user, upstream):
    note = notes.create(user, text="Buy milk")
    turn, hold = begin_story(upstream, user.client())

    instance.server.kill()
    hold.wait_until_dropped()
    instance.server.start()

    assert note.text(user) == "Buy milk"
    assert chats.shown(user.client().get(f"{chats.URL}/{turn.chat_id}"))[0] == "A story, please"
    # With Redis the dead reply counts as running until its lease ends, so the person has to stop it first.
    ok(user.client().post(f"/api/tasks/chat/{turn.chat_id}/stop"))
    upstream.queue(reply.text("The end"))
    ok(user.client().get("/api/models"))
    answer = ask(user.client(), "Go on", after=turn.stored())
    assert chats.shown(user.client().get(answer.chat_url))[::2] == ["A story, please", "Go on"]
    assert answer.content == "The end"


def test_the_other_server_carries_on_when_one_is_killed(cluster, customer, upstream):
    turn, _ = customer.begin_story()
    interrupted, survivor = turn.stored(), customer.elsewhere.client()

    cluster.nodes[0].server.kill()

    ok(survivor.post(f"/api/tasks/chat/{turn.chat_id}/stop"))
    assert ok(survivor.get(f"/api/tasks/chat/{turn.chat_id}"))["task_ids"] == []
    upstream.queue(reply.text("The end"))
    assert ask(survivor, "Go on", after=interrupted).content == "The end"
    assert customer.stored() == ["Remember the milk", "Noted"]


def test_a_killed_servers_reply_stops_counting_as_running(cluster, customer):
    turn, _ = customer.begin_story()
    running = f"/api/tasks/chat/{turn.chat_id}"
    assert ok(customer.elsewhere.client().get(running))["task_ids"] == turn.task_ids

    cluster.nodes[0].server.kill()
    for key in cluster.redis.call("KEYS", "*"):  # Moves Redis's clock past every lease.
        cluster.redis.call("PEXPIRE", key, 1, "XX")

    wait_for(lambda: ok(customer.elsewhere.client().get(running))["task_ids"] == [], what="the task to lapse")
