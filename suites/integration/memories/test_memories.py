"""Keeping, finding and forgetting memories."""

import pytest

from harness import access
from harness.client import memories, retrieval
from harness.client.memories import URL, recalled
from harness.instance.http import ok

CAT = "My cat is called Pebble"
TEA = "I drink green tea"
BIKE = "I ride a red bike"

with_types_and_paths = pytest.mark.since("0.10.0")


def indexed(admin, person):
    return sorted(retrieval.search(admin, f"user-memory-{person.id}"))


def test_a_memory_is_listed_and_recalled_by_its_meaning(user):
    memories.add(user, TEA)

    added = user.client().post(f"{URL}/add", json={"content": CAT})

    assert added.json()["content"] == CAT
    assert memories.listed(user) == [TEA, CAT]
    assert recalled(user, "What is my cat called?") == [CAT, TEA]
    assert recalled(user, "green tea", k=1) == [TEA]


def test_the_relevance_threshold_leaves_out_unrelated_memories(user, configure):
    memories.add(user, TEA)
    memories.add(user, CAT)
    configure("retrieval", RELEVANCE_THRESHOLD=0.7)

    assert recalled(user, "What is my cat called?") == [CAT]


def test_a_changed_memory_is_recalled_in_its_new_words(user):
    memory = memories.add(user, CAT)

    updated = user.client().post(f"{memory.url}/update", json={"content": BIKE})

    assert updated.status_code == 200
    assert memories.listed(user) == recalled(user) == [BIKE]


def test_a_deleted_memory_is_not_recalled(user):
    memory = memories.add(user, CAT)
    memories.add(user, TEA)

    deleted = user.client().delete(memory.url)

    assert deleted.json() is True
    assert memories.listed(user) == recalled(user) == [TEA]


def test_forgetting_everything_spares_other_people(admin, user):
    memories.add(user, CAT)
    memories.add(admin, TEA)

    deleted = user.client().delete(f"{URL}/delete/user")

    assert deleted.json() is True
    assert memories.listed(user) == indexed(admin, user) == []
    assert memories.listed(admin) == indexed(admin, admin) == [TEA]


def test_a_reset_rebuilds_only_ones_own_index(admin, user):
    memories.add(user, CAT)
    memories.add(admin, TEA)
    ok(admin.client().post(f"{retrieval.URL}/reset/db"))

    reset = user.client().post(f"{URL}/reset")

    assert reset.json() is True
    assert (indexed(admin, user), indexed(admin, admin)) == ([CAT], [])


@pytest.mark.since("0.11.1")
def test_an_admin_rebuilds_everyones_index(admin, user):
    memories.add(user, CAT)
    memories.add(admin, TEA)
    ok(admin.client().post(f"{retrieval.URL}/reset/db"))
    assert user.client().post(f"{URL}/reindex").status_code == 401

    reindexed = admin.client().post(f"{URL}/reindex")

    assert reindexed.json()["total_memories"] == 2
    assert (indexed(admin, user), indexed(admin, admin)) == ([CAT], [TEA])


@with_types_and_paths
def test_several_operations_apply_in_one_request(user):
    replaced, moved, removed = (memories.add(user, text) for text in ("Old", TEA, "Wrong"))
    operations = [
        {"action": "add", "content": CAT},
        {"action": "replace", "id": replaced.id, "content": BIKE},
        {"action": "move", "id": moved.id, "path": "/food//drinks/"},
        {"action": "remove", "id": removed.id},
    ]

    applied = user.client().post(f"{URL}/update", json={"operations": operations})

    assert [each["status"] for each in applied.json()] == ["created", "updated", "updated", "deleted"]
    assert memories.listed(user) == [TEA, BIKE, CAT]
    assert sorted(recalled(user)) == [BIKE, CAT, f"food/drinks\n{TEA}"]


@with_types_and_paths
def test_a_memory_is_a_duplicate_only_of_ones_own(admin, user):
    form = {"operations": [{"action": "add", "content": CAT}]}

    added = [person.client().post(f"{URL}/update", json=form).json() for person in (admin, user, user)]

    assert [each["status"] for [each] in added] == ["created", "created", "skipped"]
    assert memories.listed(admin) == memories.listed(user) == [CAT]


@with_types_and_paths
@pytest.mark.parametrize("action", ["replace", "move"])
def test_an_operation_does_not_reach_anothers_memory(admin, user, action):
    memory = memories.add(user, CAT, path="pets")
    operation = {"action": action, "id": memory.id, "content": TEA, "path": "food"}

    applied = admin.client().post(f"{URL}/update", json={"operations": [operation]})

    assert applied.status_code == 404
    assert [(each["content"], each["path"]) for each in ok(user.client().get(f"{URL}/"))] == [(CAT, "pets")]


@with_types_and_paths
@pytest.mark.parametrize(
    ("bad", "status"),
    [
        pytest.param({"action": "remove", "id": "missing"}, 404, id="unknown memory"),
        pytest.param({"action": "add", "content": " "}, 400, id="empty"),
        pytest.param({"action": "add", "content": TEA, "path": "a/../b"}, 400, id="bad path"),
    ],
)
def test_one_bad_operation_undoes_the_others(user, bad, status):
    memory = memories.add(user, CAT)
    operations = [{"action": "remove", "id": memory.id}, {"action": "add", "content": BIKE}, bad]

    applied = user.client().post(f"{URL}/update", json={"operations": operations})

    assert applied.status_code == status
    assert memories.listed(user) == recalled(user) == [CAT]


@pytest.fixture
def filed(user):
    memories.add(user, "I live by the sea", type="user", path="home")
    memories.add(user, CAT, path="home/pets")
    memories.add(user, "Pebble eats fish", path="home/pets/food")
    memories.add(user, BIKE, path="travel")


@with_types_and_paths
@pytest.mark.usefixtures("filed")
@pytest.mark.parametrize(
    ("form", "found"),
    [
        pytest.param({"query": "PEBBLE"}, {CAT, "Pebble eats fish"}, id="text"),
        pytest.param({"type": "user"}, {"I live by the sea"}, id="type"),
        pytest.param({"path": "travel"}, {BIKE}, id="path"),
        pytest.param({"path": "home/pets", "limit": 1}, {CAT}, id="the exact path first"),
    ],
)
def test_memories_are_searched(user, form, found):
    searched = user.client().post(f"{URL}/search", json=form)

    assert {memory["content"] for memory in searched.json()} == found


@with_types_and_paths
@pytest.mark.usefixtures("filed")
def test_paths_are_listed_with_their_children(user):
    listed = user.client().post(f"{URL}/paths", json={})

    children = {each["path"]: each["children"] for each in listed.json()["paths"]}
    assert children == {"home": ["home/pets"], "home/pets": ["home/pets/food"], "home/pets/food": [], "travel": []}


@with_types_and_paths
@pytest.mark.usefixtures("filed")
def test_a_path_is_read_with_what_lies_below_and_above_it(user):
    read = user.client().post(f"{URL}/path", json={"path": "home/pets"}).json()

    assert (read["parents"], read["children"]) == (["home"], ["home/pets/food"])
    assert [memory["content"] for memory in read["memories"]] == [CAT, "Pebble eats fish", "I live by the sea"]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda client, it: client.post(f"{it.url}/update", json={"content": TEA}), id="update"),
        pytest.param(lambda client, it: client.delete(it.url), id="delete"),
        pytest.param(
            lambda client, it: client.post(f"{URL}/update", json={"operations": [{"action": "remove", "id": it.id}]}),
            marks=with_types_and_paths,
            id="operation",
        ),
    ],
)
def test_not_even_an_admin_changes_anothers_memory(cast, change):
    outcome = access.matrix(
        cast, lambda: memories.add(cast.owner, CAT), change, read=lambda owner, _: owner.get(f"{URL}/")
    )

    assert outcome.allowed == outcome.changed == {"owner"}


@with_types_and_paths
def test_no_user_reads_anothers_memories(cast):
    memory = memories.add(cast.owner, CAT, path="pets")
    memories.add(cast.stranger, TEA, path="pets")
    query = {"collection_name": f"user-memory-{cast.owner.id}", "query": "cat"}
    views = {
        "list": lambda client, _: client.get(f"{URL}/"),
        "query": lambda client, _: client.post(f"{URL}/query", json={"content": "cat", "k": 9}),
        "search": lambda client, _: client.post(f"{URL}/search", json={"memory_id": memory.id}),
        "path": lambda client, _: client.post(f"{URL}/path", json={"path": "pets"}),
        "collection": lambda client, _: client.post(f"{retrieval.URL}/query/doc", json=query),
    }

    seen = {
        name: access.matrix(cast, lambda: memory, view, read=lambda owner, _: owner.get(f"{URL}/")).saw(CAT)
        for name, view in views.items()
    }

    assert seen == {name: {"owner"} for name in views} | {"collection": {"owner", "admin"}}


@pytest.mark.parametrize(
    ("section", "settings", "status"),
    [("permissions", {"features": {"memories": False}}, 403), ("admin", {"ENABLE_MEMORIES": False}, 404)],
    ids=["no permission", "switched off"],
)
def test_memories_can_be_closed(user, configure, target, section, settings, status):
    memory, client = memories.add(user, CAT), user.client()
    configure(section, **settings)

    responses = [
        client.get(f"{URL}/"),
        *(client.post(url, json={"content": TEA}) for url in (f"{URL}/add", f"{URL}/query", f"{memory.url}/update")),
        client.delete(memory.url),
        client.post(f"{URL}/reset"),
        client.delete(f"{URL}/delete/user"),
    ]
    if target.has("0.10.0"):
        form = {"path": "pets", "operations": [{"action": "add", "content": TEA}]}
        responses += [client.post(f"{URL}/{path}", json=form) for path in ("update", "search", "paths", "path")]

    assert [response.status_code for response in responses] == [status] * len(responses)


@pytest.mark.regression(32420, fixed_in="0.12.2")
def test_a_rebuild_embeds_memories_in_batches(user, upstream, configure):
    configure("embedding", RAG_EMBEDDING_BATCH_SIZE=2)
    for memory in CAT, TEA, BIKE:
        memories.add(user, memory)
    before = len(upstream.requests("/v1/embeddings"))

    user.client().post(f"{URL}/reset")

    assert sorted(len(sent.json()["input"]) for sent in upstream.requests("/v1/embeddings")[before:]) == [1, 2]
