"""What has to hold whichever store keeps the vectors. "qdrant-shared" is Qdrant's multitenancy mode."""

import pytest

from harness.chat import use_tool
from harness.client import files, knowledge, memories, retrieval
from harness.instance.http import ok
from harness.wait import wait_for

STORES = ["chroma", "pgvector", "qdrant", "qdrant-shared", "milvus", "weaviate", "opensearch"]
FERRY = "the ferry leaves the harbour at nine"
TICKETS = "ferry tickets cost four coins"
BREAD = "rye bread needs a sour starter"
# More than the ten that several stores give when they are told no limit.
STOPS = [f"stop S{number} is on the line" for number in range(10, 24)]


def every_store(*, but=(), **marks):
    cases = [pytest.param(name, marks=marks.get(name, ())) for name in STORES if name not in but]
    return pytest.mark.parametrize("store_name", cases)


def query(person, base, text, **options):
    form = {"collection_names": [base.id], "query": text, **options}
    return person.client().post(f"{retrieval.URL}/query/collection", json=form)


@pytest.fixture
def one_passage_a_line(server, configure):
    configure("retrieval", CHUNK_SIZE=30, CHUNK_OVERLAP=0, on=server)


@every_store(weaviate=pytest.mark.regression(31527, fixed_in="0.12.0"))
def test_a_search_gives_the_closest_passages_of_its_own_base(owner):
    uploaded = {text: files.upload(owner, f"{text.split()[0]}.txt", text) for text in (BREAD, FERRY, TICKETS)}
    base = knowledge.create(owner, files=uploaded.values())
    other = knowledge.with_texts(owner, "the ferry leaves the harbour at ten")

    found = query(owner, base, FERRY, k=2)

    assert retrieval.passages(found) == [FERRY, TICKETS]
    sources = [(each["name"], each["file_id"]) for each in found.json()["metadatas"][0]]
    assert sources == [("the.txt", uploaded[FERRY].id), ("ferry.txt", uploaded[TICKETS].id)]
    exact, related = found.json()["distances"][0]
    assert exact == pytest.approx(1, abs=0.001)
    assert 0 < related < 0.9
    assert retrieval.search(owner, other.id) == ["the ferry leaves the harbour at ten"]


@every_store(weaviate=pytest.mark.known_bug("Weaviate is asked for a file's passages without a limit, and gives ten"))
@pytest.mark.usefixtures("one_passage_a_line")
def test_every_passage_of_a_long_file_reaches_the_base(owner):
    base, file = knowledge.create(owner), files.upload(owner, content="\n".join(STOPS))

    added = owner.client().post(f"{base.url}/file/add", json={"file_id": file.id})

    assert added.status_code == 200
    assert sorted(retrieval.search(owner, base.id)) == STOPS


@every_store(milvus=pytest.mark.known_bug("Every lookup by metadata fails on Milvus, so the old passages stay"))
def test_an_edit_replaces_a_files_passages(owner):
    base = knowledge.with_texts(owner, BREAD)
    file = base.add(owner, files.upload(owner, content=FERRY))

    edited = owner.client().post(f"{file.url}/data/content/update", json={"content": TICKETS})

    assert edited.status_code == 200
    assert sorted(retrieval.search(owner, base.id)) == [TICKETS, BREAD]
    assert retrieval.search(owner, file.collection) == [TICKETS]


@every_store()
def test_a_removed_file_stays_in_other_bases(owner):
    base, file = knowledge.with_texts(owner, BREAD), files.upload(owner, content=FERRY)
    other = knowledge.create(owner, files=[base.add(owner, file)])

    removed = owner.client().post(f"{base.url}/file/remove?delete_file=false", json={"file_id": file.id})

    assert removed.status_code == 200
    assert retrieval.search(owner, base.id) == [BREAD]
    assert retrieval.search(owner, other.id) == [FERRY]


@every_store()
def test_a_reset_base_starts_empty_and_spares_the_others(owner):
    base, other = knowledge.with_texts(owner, FERRY), knowledge.with_texts(owner, BREAD)

    reset = owner.client().post(f"{base.url}/reset")

    assert reset.status_code == 200
    base.add(owner, files.upload(owner, content=TICKETS))
    assert retrieval.search(owner, base.id) == [TICKETS]
    assert retrieval.search(owner, other.id) == [BREAD]


@every_store()
def test_resetting_the_store_drops_every_passage(owner):
    def index(text):
        form = {"name": "Notice", "content": text, "collection_name": "notices"}
        ok(owner.client().post(f"{retrieval.URL}/process/text", json=form))

    index(FERRY)
    assert retrieval.search(owner, "notices") == [FERRY]

    reset = owner.client().post(f"{retrieval.URL}/reset/db")

    assert reset.status_code == 200
    index(BREAD)
    assert retrieval.search(owner, "notices") == [BREAD]


@every_store()
def test_memories_are_changed_and_deleted_for_one_person_alone(server, owner, make_user):
    bob = make_user(on=server)
    changed, deleted, _ = (memories.add(owner, text) for text in ("I like tea", "I live in Oslo", "I have a cat"))
    memories.add(bob, "I like coffee")

    ok(owner.client().post(f"{changed.url}/update", json={"content": "I like cocoa"}))
    ok(owner.client().delete(deleted.url))

    assert memories.recalled(owner, "like cocoa") == ["I like cocoa", "I have a cat"]
    assert memories.recalled(bob) == ["I like coffee"]


@every_store()
def test_a_model_finds_only_the_bases_that_its_user_may_read(server, owner, make_user, upstream):
    bob = make_user(on=server)
    knowledge.create(owner, "Ferry times")
    knowledge.create(owner, "Ferry prices", readers=[bob])
    knowledge.create(owner, "Bread", readers=[bob])
    wish = {"query": "Ferry times", "count": 1}

    found = [use_tool(upstream, person, "query_knowledge_bases", wish) for person in (owner, bob)]

    assert [[base["name"] for base in each] for each in found] == [["Ferry times"], ["Ferry prices"]]


@every_store()
def test_a_hybrid_search_finds_by_rare_words_or_by_meaning(server, owner, configure, hybrid):
    ticket = "ferry ticket X42 is valid for one day"
    base = knowledge.with_texts(owner, "ferry", ticket, TICKETS, FERRY)
    configure("retrieval", **hybrid, on=server)

    found = [query(owner, base, "ferry X42", k=1, hybrid_bm25_weight=weight) for weight in (1, 0)]

    assert [retrieval.passages(each) for each in found] == [[ticket], ["ferry"]]


@every_store(opensearch=pytest.mark.known_bug("OpenSearch is asked for a whole index without a size, and gives ten"))
@pytest.mark.usefixtures("one_passage_a_line")
def test_a_search_by_words_reaches_every_passage(server, owner, configure, hybrid):
    file = files.upload(owner, content="\n".join(STOPS))
    configure("retrieval", **hybrid, on=server)
    form = {"collection_name": file.collection, "query": "stop line", "k": 20, "k_reranker": 20}

    found = owner.client().post(f"{retrieval.URL}/query/doc", json=form | {"hybrid_bm25_weight": 1})

    assert sorted(retrieval.passages(found)) == STOPS


@every_store(but=["milvus"])
def test_an_outage_refuses_new_passages_and_loses_none(server, store, owner):
    server.allow_traceback("(?i)connect|The store is down|status code: 503", because="the store is down")
    base, late = knowledge.with_texts(owner, FERRY), files.upload(owner, content=BREAD)
    store.stop()

    refused = owner.client().post(f"{base.url}/file/add", json={"file_id": late.id})

    store.start()
    assert refused.status_code == 400
    assert retrieval.search(owner, base.id) == [FERRY]
    assert len(base.file_names(owner)) == 1
    base.add(owner, late)
    assert sorted(retrieval.search(owner, base.id)) == [BREAD, FERRY]


# Earlier releases connect anew for each query, and so report the outage at once.
@pytest.mark.since("0.11.0")
@pytest.mark.parametrize("store_name", ["milvus"])
def test_an_upload_waits_out_an_outage_of_milvus_that_loses_nothing(store, owner):
    base = knowledge.with_texts(owner, FERRY)
    store.stop()

    uploaded = owner.client().post("/api/v1/files/", files={"file": ("bread.txt", BREAD.encode())})

    store.start()
    late = files.File(ok(uploaded)["id"], "bread.txt")
    outcome = wait_for(
        lambda: ok(owner.client().get(late.url))["data"],
        lambda data: data["status"] in ("completed", "failed"),
        what="the upload",
        timeout=60,
    )
    assert (outcome["status"], outcome.get("error")) == ("completed", None)
    assert retrieval.search(owner, late.collection) == [BREAD]
    assert retrieval.search(owner, base.id) == [FERRY]
