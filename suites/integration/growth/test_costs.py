"""Ten times the size costs about ten times as much, in queries and bytes. Squared growth would cost a hundredfold."""

import json
from dataclasses import asdict

import pytest

from harness import reply
from harness.chat import Answer, ask
from harness.client import actors, chats
from harness.instance.http import ok

MOST = 15
# A server's own housekeeping may fall into either measurement.
SLACK = {"queries": 20, "bytes_to_postgres": 20_000, "bytes_to_redis": 20_000, "bytes_to_the_tab": 0}


def out_of_proportion(small, large):
    return {name: (small[name], large[name]) for name in large if large[name] > MOST * small[name] + SLACK[name]}


@pytest.fixture
def person(cluster):
    return actors.create(cluster.nodes[0])


def texts(count):
    return [f"Message {number} " + "word " * 40 for number in range(count)]


def test_saving_and_opening_a_long_chat(cluster, person):
    def cost_of(length):
        with cluster.cost() as cost:
            chat = chats.create(person, "Long", *texts(length))
            opened = person.client().get(chat.url)
        assert chats.shown(opened) == texts(length)
        return asdict(cost) | {"bytes_to_the_tab": len(opened.content)}

    assert out_of_proportion(cost_of(10), cost_of(100)) == {}


def test_one_more_turn_in_a_long_chat(cluster, person, upstream):
    def cost_of(length):
        chat = chats.create(person, "Long", *texts(length))
        upstream.queue(reply.text("Yes"))
        with cluster.cost() as cost:
            answer = ask(person.client(), "More?", after=Answer(chat.id, {"id": chat.message_ids[-1]}, []))
        assert len(upstream.chat_requests()[-1]["messages"]) > length
        return asdict(cost) | {"bytes_to_the_tab": len(json.dumps(answer.events))}

    assert out_of_proportion(cost_of(10), cost_of(100)) == {}


@pytest.mark.parametrize("path", ["/", "/all", "/search?text=Holiday"])
def test_a_list_of_chats_takes_no_query_for_each_chat(cluster, person, path):
    def queries_with(more):
        form = {"chats": [{"chat": chats.document("Holiday", "Hello")} for _ in range(more)]}
        ok(person.client().post(f"{chats.URL}/import", json=form))
        with cluster.cost() as cost:
            listed = person.client().get(chats.URL + path)
        assert listed.text.count("Holiday") >= more
        return cost.queries

    few, many = queries_with(5), queries_with(45)

    assert 0 < many <= few + SLACK["queries"]


# Before, Redis was sent the whole reply anew with each chunk.
@pytest.mark.since("0.12.3")
def test_a_long_stream(cluster, person, upstream):
    def cost_of(chunks):
        upstream.queue(reply.text(*["Twenty letters here. "] * chunks))
        with cluster.cost() as cost:
            answer = ask(person.client(), "Talk")
        assert answer.content.count("Twenty") == chunks
        return asdict(cost) | {"bytes_to_the_tab": len(json.dumps(answer.events))}

    assert out_of_proportion(cost_of(100), cost_of(1000)) == {}
