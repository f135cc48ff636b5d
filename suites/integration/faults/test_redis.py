"""Redis goes idle, restarts, stalls or stays away. Nothing that was stored is lost, and service returns."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from harness import reply
from harness.chat import MODEL
from harness.client import actors, chats
from harness.instance.http import ok
from harness.wait import wait_for

OUTAGE = r"redis\.exceptions\.|ConnectionRefusedError"


def subscribers(redis, channel="open-webui:tasks:commands"):
    return dict(redis.call("PUBSUB NUMSUB", channel))[channel]


def test_a_chat_goes_on_after_redis_has_dropped_its_idle_connections(cluster, customer):
    idle = {client["id"] for client in cluster.redis.call("CLIENT LIST", "TYPE", "normal")}

    cluster.redis.call("CONFIG SET", "timeout", 1)
    wait_for(
        lambda: idle & {client["id"] for client in cluster.redis.call("CLIENT LIST")},
        lambda left: not left,
        what="Redis to drop them",
    )
    cluster.redis.call("CONFIG SET", "timeout", 0)

    assert customer.chat_on() == customer.whole_chat


@pytest.mark.regression(31619, fixed_in="0.12.0")
def test_the_first_request_after_redis_restarted_is_answered(cluster, customer, upstream):
    cluster.allow_traceback(OUTAGE, because="Redis restarts")
    cluster.redis.restart()
    upstream.queue(reply.text("Here"))

    question = {"model": MODEL, "messages": [{"role": "user", "content": "Anyone?"}]}
    answered = customer.person.client().post("/api/chat/completions", json=question)

    assert answered.status_code == 200
    assert answered.json()["choices"][0]["message"]["content"] == "Here"
    assert customer.chat_on() == customer.whole_chat


# Fixed in 0.11.1, but until 0.12.0 the first request after the restart fails for another reason.
@pytest.mark.regression(28909, fixed_in="0.12.0", broken_in="0.11.0")
def test_a_reply_can_be_stopped_from_the_other_server_after_redis_was_away(cluster, customer):
    cluster.allow_traceback(OUTAGE, because="Redis restarts")
    cluster.redis.restart()
    wait_for(lambda: subscribers(cluster.redis) == 2, what="both servers to listen for stop requests again")
    turn, hold = customer.begin_story()

    ok(customer.elsewhere.client().post(f"/api/tasks/chat/{turn.chat_id}/stop"))

    hold.wait_until_dropped()
    assert turn.wait().content == "Once upon"


def test_chats_are_saved_while_redis_is_down_and_live_updates_return_with_it(cluster, customer):
    cluster.allow_traceback(OUTAGE, because="Redis is down")
    cluster.redis.stop()

    saved = customer.person.client().post(f"{chats.URL}/new", json={"chat": chats.document("Meanwhile", "Hello")})

    assert saved.status_code == 200
    cluster.redis.start()
    assert "Meanwhile" in chats.titles(customer.elsewhere.client().get(f"{chats.URL}/"))
    assert customer.chat_on() == customer.whole_chat


def test_a_reply_that_ends_after_redis_restarted_is_stored_whole(cluster, customer):
    cluster.allow_traceback(OUTAGE, because="Redis restarts")
    turn, hold = customer.begin_story()

    cluster.redis.restart()
    hold.release()

    wait_for(lambda: turn.stored().message.get("done"), what="the reply to end")
    assert (turn.stored().content, turn.stored().error) == ("Once upon a time", None)


@pytest.mark.regression(29977, fixed_in="0.11.4")
def test_a_sign_in_that_waits_for_a_slow_redis_holds_up_nobody_else(cluster, customer):
    person, server = customer.person, cluster.nodes[0]

    def healthy():
        try:
            return server.anonymous().get("/health", timeout=10).status_code == 200
        except httpx.TimeoutException:
            return False

    with ThreadPoolExecutor(1) as background:
        cluster.redis.call("CLIENT PAUSE", 60_000, "WRITE")
        signing_in = background.submit(actors.sign_in, server, person.email, person.password)
        wait_for(
            lambda: [client["cmd"] for client in cluster.redis.call("CLIENT LIST") if "b" in client["flags"]],
            lambda waiting: {"incr", "incrby"} & set(waiting),
            what="the sign-in to wait for Redis",
        )

        answered_meanwhile = healthy()

        cluster.redis.call("CLIENT UNPAUSE")
    assert answered_meanwhile
    assert signing_in.result().status_code == 200
    assert customer.chat_on() == customer.whole_chat
