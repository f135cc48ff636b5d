"""Postgres crashes or stays away. Nothing that was acknowledged is lost, and service returns."""

import pytest

from harness.client import chats, files, retrieval
from harness.wait import wait_for

OUTAGE = r"OperationalError|AdminShutdown|PendingRollbackError"


@pytest.fixture(autouse=True)
def _outage(cluster):
    cluster.allow_traceback(OUTAGE, because="Postgres goes away")


def test_the_first_requests_after_postgres_restarted_are_answered(cluster, customer):
    cluster.postgres.stop()
    cluster.postgres.start()

    answers = [person.client().get(customer.earlier.chat_url) for person in (customer.person, customer.elsewhere)]

    assert [answer.status_code for answer in answers] == [200, 200]
    assert customer.chat_on() == customer.whole_chat


def test_no_write_is_acknowledged_while_postgres_is_down(cluster, customer):
    server, client = cluster.nodes[0], customer.person.client()
    cluster.postgres.stop()

    saved = client.post(f"{chats.URL}/new", json={"chat": chats.document("Meanwhile", "Hello")})

    assert saved.status_code >= 500
    assert [server.anonymous().get(path).status_code for path in ("/health", "/ready")] == [200, 503]
    cluster.postgres.start()
    assert server.anonymous().get("/ready").status_code == 200
    assert customer.chat_on() == customer.whole_chat


def test_a_reply_that_ends_after_postgres_restarted_is_stored_whole(cluster, customer):
    turn, hold = customer.begin_story()

    cluster.postgres.stop()
    cluster.postgres.start()
    hold.release()

    wait_for(lambda: turn.stored().message.get("done"), what="the reply to end")
    assert (turn.stored().content, turn.stored().error) == ("Once upon a time", None)


def test_pgvector_finds_and_takes_passages_after_postgres_restarted(cluster, customer):
    before = files.upload(customer.person, "rivers.txt", "The Danube is long")

    cluster.postgres.stop()
    cluster.postgres.start()

    assert retrieval.search(customer.person, before.collection) == ["The Danube is long"]
    after = files.upload(customer.person, "hills.txt", "The Alps are high")
    assert retrieval.search(customer.elsewhere, after.collection) == ["The Alps are high"]
