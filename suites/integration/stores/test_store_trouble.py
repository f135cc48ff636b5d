"""Stores that are busy, strict, full or broken, which only a stand-in can be on demand."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import files, knowledge, retrieval
from harness.instance.http import ok
from harness.instance.log import tracebacks

FERRY = "the ferry leaves the harbour at nine"
BREAD = "rye bread needs a sour starter"

on_qdrant = pytest.mark.parametrize("store_name", ["qdrant", "qdrant-shared"])
on_default_qdrant = pytest.mark.parametrize("store_name", ["qdrant-shared"])


def outcome_of_upload(person, text):
    uploaded = person.client().post("/api/v1/files/?process_in_background=false", files={"file": ("a.txt", text)})
    return ok(person.client().get(f"/api/v1/files/{ok(uploaded)['id']}"))["data"]["status"]


@on_qdrant
@pytest.mark.regression(31959, fixed_in="0.12.0")
def test_a_file_on_a_busy_qdrant_is_stored_when_its_upload_ends(store, owner):
    store.is_busy = True

    file = files.upload(owner, content=FERRY)

    assert retrieval.search(owner, file.collection) == [FERRY]


@on_qdrant
@pytest.mark.regression(31459, fixed_in="0.12.0")
def test_a_hybrid_search_works_in_qdrants_strict_mode(server, store, owner, configure, hybrid):
    server.allow_traceback("Limit exceeded", because="it is the search that shows this, where it happens")
    base = knowledge.with_texts(owner, FERRY, BREAD)
    configure("retrieval", **hybrid, on=server)
    store.max_query_limit = 1000

    found = owner.client().post(
        f"{retrieval.URL}/query/collection", json={"collection_names": [base.id], "query": "ferry"}
    )

    assert found.status_code == 200
    assert retrieval.passages(found) == [FERRY, BREAD]


@on_default_qdrant
@pytest.mark.regression(31459, fixed_in="0.12.0")
def test_a_chat_searches_by_meaning_when_the_words_cannot_be_read(server, store, owner, configure, upstream):
    server.allow_traceback("out of order", because="the store fails")
    base = knowledge.with_texts(owner, FERRY)
    configure("retrieval", ENABLE_RAG_HYBRID_SEARCH=True, on=server)
    store.fail("error", "/points/scroll")
    upstream.queue(reply.text("At nine"))

    answer = ask(owner.client(), "When is the ferry?", files=[base.attachment])

    assert [source["document"] for source in answer.sources] == [[FERRY]]


@on_default_qdrant
def test_qdrant_is_sent_each_passage_with_its_tenant(store, owner):
    file = files.upload(owner, "ferry.txt", FERRY)

    [point] = store.collections["open-webui_files"].items.values()
    assert (point.at("text"), point.at("tenant_id"), point.at("metadata.name")) == (FERRY, file.collection, "ferry.txt")
    indexed = [each.json()["field_name"] for each in store.requests("/collections/open-webui_files/index")]
    assert sorted(indexed) == ["metadata.file_id", "metadata.hash", "tenant_id"]


@pytest.mark.parametrize("how", ["error", "malformed", "empty", "cut"])
@pytest.mark.parametrize(("store_name", "path"), [("qdrant-shared", "/points"), ("opensearch", "/_bulk")])
def test_an_upload_fails_when_the_store_does_not_confirm_it(server, store, owner, path, how):
    server.allow_traceback("save_docs_to_vector_db", because="the store fails")
    assert outcome_of_upload(owner, BREAD) == "completed"
    store.fail(how, path)

    assert outcome_of_upload(owner, FERRY) == "failed"


@pytest.mark.parametrize("store_name", ["weaviate"])
@pytest.mark.known_bug("Objects that Weaviate refuses in a batch count as stored")
def test_an_upload_fails_when_weaviate_refuses_its_passages(server, store, owner):
    server.allow_traceback("read-only", because="the store refuses")
    store.is_read_only = True

    assert outcome_of_upload(owner, FERRY) == "failed"


@on_default_qdrant
@pytest.mark.known_bug("A file that is removed during an outage of the store is still found afterwards")
def test_a_removal_during_an_outage_is_refused_or_takes_effect(server, store, owner):
    server.allow_traceback("The store is down", because="the store is down")
    file = files.upload(owner, content=FERRY)
    base = knowledge.create(owner, files=[file])
    store.stop()

    owner.client().post(f"{base.url}/file/remove?delete_file=false", json={"file_id": file.id})

    store.start()
    assert len(retrieval.search(owner, base.id)) == len(base.file_names(owner))


@on_default_qdrant
@pytest.mark.regression(29981, fixed_in="0.11.4")
def test_a_chat_goes_on_during_an_outage_which_is_logged_once(server, store, owner, upstream):
    server.allow_traceback("The store is down", because="the store is down")
    base = knowledge.with_texts(owner, FERRY)
    upstream.queue(reply.task("queries", ["ferry", "harbour", "nine"]), reply.text("I do not know"))
    store.stop()

    answer = ask(owner.client(), "When is the ferry?", files=[base.attachment])

    assert answer.content == "I do not know"
    assert [base.id in record for record in tracebacks(server.settled_log())] == [True]


@on_default_qdrant
def test_a_search_gives_up_on_a_qdrant_that_hangs(server, store, owner):
    server.allow_traceback("timed out", because="the store hangs")
    file = files.upload(owner, content=FERRY)
    store.fail("hang", "/points/query", times=1)

    given_up = owner.client().post(
        f"{retrieval.URL}/query/doc", json={"collection_name": file.collection, "query": "a"}
    )

    assert given_up.status_code == 400
    assert retrieval.search(owner, file.collection) == [FERRY]
