"""Memories that a model keeps: with its tools, and in the review that follows a turn."""

import json
from unittest.mock import ANY

import pytest

from harness import reply
from harness.chat import ask, conversation
from harness.client import groups, memories
from harness.instance.http import ok
from harness.wait import wait_for

pytestmark = pytest.mark.since("0.10.0")

MEMORY = {"features": {"memory": True}}


def test_a_model_files_memories_by_type_and_path_and_finds_them_so(user, use_tools):
    soup = {"content": "Likes soup", "type": "user", "path": "food"}
    oven = {"content": "The oven is slow", "type": "context", "path": "home/kitchen"}
    added = use_tools(user, ("add_memory", soup), ("add_memory", oven), **MEMORY)
    soup["id"], oven["id"] = (each["id"] for each in added)
    bread = {"content": "Likes bread", "type": "context", "path": "bakery"}

    by_type, by_path, by_text, replaced, deleted, left = use_tools(
        user,
        ("search_memories", {"type": "user"}),
        ("search_memories", {"path": "home"}),
        ("search_memories", {"query": "oven"}),
        ("replace_memory_content", {"memory_id": soup["id"], **bread}),
        ("delete_memory", {"memory_id": oven["id"]}),
        ("list_memories", {}),
        **MEMORY,
    )

    dated = {"created_at": ANY, "updated_at": ANY}
    assert added[1] == {"status": "success", "id": oven["id"], "type": "context", "path": "home/kitchen"}
    assert (by_type, by_path, by_text) == ([soup | dated], [oven | dated], [oven | dated])
    assert (replaced, left) == (soup | bread | {"status": "success"}, [soup | bread | dated])
    assert deleted == {"status": "success", "message": f"Memory {oven['id']} deleted"}
    assert memories.recalled(user) == ["bakery\nLikes bread"]


def test_a_question_that_names_a_path_brings_the_memories_around_it(user, upstream, configure):
    configure("retrieval", RELEVANCE_THRESHOLD=0.99)
    for content, path in ("Is slow", "home/oven"), ("Drips", "home/tap"), ("Is red", "garage/bike"):
        memories.add(user, content, type="context", path=path)
    upstream.queue(reply.text("Wait longer"))

    ask(user.client(), "Why is nothing baked in my oven?", **MEMORY)

    assert conversation(upstream.chat_requests()[0])[0] == (
        "system",
        "<memory_context>\n[Memory Neighborhood]\n- home/oven: Is slow\n- home/tap: Drips\n</memory_context>",
    )


@pytest.fixture
def review_every(instance):
    """No admin page has these two settings, so they are imported."""

    def set_review(turns, on=True):
        settings = {"memories.background_review.enable": on, "memories.review_interval_turns": turns}
        ok(instance.client().post("/api/v1/configs/import", json={"config": settings}))

    yield set_review
    set_review(10, on=False)


def verdict(*operations):
    return reply.text(f"Here: {json.dumps({'operations': operations})}", when="Existing memories:")


def reviews(upstream):
    return [conversation(request)[-1][1] for request in upstream.chat_requests() if not request["stream"]]


@pytest.mark.regression(26705, fixed_in="0.11.0")
def test_a_chat_is_reviewed_at_the_set_interval_and_the_memories_follow(user, upstream, review_every):
    review_every(2)
    old = memories.add(user, "Lives in Oslo", type="user", path="home")
    changes = {"action": "remove", "id": old.id}, {"action": "add", "content": "Lives in Rome"}
    upstream.queue(reply.text("Where to?"), reply.text("Lovely"), verdict(*changes))
    first = ask(user.client(), "I have moved", **MEMORY)

    ask(user.client(), "To Rome", after=first, **MEMORY)

    wait_for(lambda: memories.listed(user), ["Lives in Rome"].__eq__, what="the review to change the memories")
    [review] = reviews(upstream)
    assert f"- id={old.id} type=user path=home content=Lives in Oslo" in review
    assert "user: I have moved\n\nassistant: Where to?\n\nuser: To Rome" in review
    assert "assistant_final: Lovely" in review


def test_the_chat_of_someone_who_may_have_no_memories_is_not_reviewed(
    user, make_user, configure, upstream, review_every
):
    review_every(1)
    configure("permissions", features={"memories": False})
    groups.permit(user, "features.memories")
    upstream.queue(reply.text("Noted", when="I like tea"), reply.text("Noted", when="I like soup"))
    upstream.queue(verdict({"action": "add", "content": "Likes soup"}))

    ask(make_user().client(), "I like tea", **MEMORY)
    ask(user.client(), "I like soup", **MEMORY)

    wait_for(lambda: reviews(upstream), lambda sent: "I like soup" in str(sent), what="the later chat's review")
    assert ["I like tea" in review for review in reviews(upstream)] == [False]
    wait_for(lambda: memories.listed(user), what="the review to end")
