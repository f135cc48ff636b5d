"""A provider that takes a request, and then says nothing."""

import pytest

from harness import reply
from harness.chat import ask, begin_story, send
from harness.client import chats
from harness.instance.http import ok


def test_more_hanging_replies_than_database_connections_hold_up_nobody(cluster, customer, upstream):
    # SQLAlchemy's default pool has fifteen.
    tab = customer.new_tab()
    stories = [begin_story(upstream, customer.person.client(), socket=tab) for _ in range(20)]

    assert customer.chat_on() == customer.whole_chat

    for _, hold in stories:
        hold.release()
    assert {turn.wait().content for turn, _ in stories} == {"Once upon a time"}


@pytest.mark.since("0.11.0")
def test_a_silent_stream_ends_with_an_error_and_the_chat_goes_on(instance_with, make_user, upstream):
    server = instance_with({"AIOHTTP_CLIENT_STREAM_IDLE_TIMEOUT": 2})
    server.allow_traceback("Timeout", because="the provider hangs")
    client = make_user(on=server).client()
    turn, hold = begin_story(upstream, client)

    failed = turn.wait()

    hold.wait_until_dropped()
    assert failed.error
    upstream.queue(reply.text("Back again"))
    assert ask(client, "Anyone?", after=failed).content == "Back again"


def test_a_reply_that_never_begins_can_be_stopped_and_keeps_its_question(user, upstream):
    upstream.fail("hang", "/chat/completions", times=1)
    turn = send(user.client(), "Hello")
    upstream.wait_for("/v1/chat/completions")

    ok(user.client().post(f"/api/tasks/chat/{turn.chat_id}/stop"))

    stopped = turn.wait()
    upstream.queue(reply.text("Back again"))
    answer = ask(user.client(), "Anyone?", after=stopped)
    assert chats.shown(user.client().get(answer.chat_url))[::2] == ["Hello", "Anyone?"]
    assert answer.content == "Back again"
