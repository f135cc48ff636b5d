"""Searching a collection that another program keeps. The records alone are in knowledge/test_external_connections."""

import json
import subprocess

import pytest

from harness import reply
from harness.chat import ask
from harness.client import external
from harness.client.external import URL
from harness.fakes.models.embeddings import DIMENSIONS, embed
from harness.fakes.stores.qdrant import Qdrant
from harness.instance.http import ok
from harness.services import outside
from harness.services.milvus import start_milvus
from harness.services.pgvector import start_pgvector

pytestmark = pytest.mark.since("0.10.0")

FERRY = "the ferry leaves the harbour at nine"
TICKETS = "ferry tickets cost four coins"
BREAD = "rye bread needs a sour starter"
PASSAGES = {BREAD: {"source": "bakery"}, FERRY: {"source": "timetable"}, TICKETS: {"source": "prices"}}
ROWS = [
    {"id": n, "body": text, "about": about, "vector": embed(text)} for n, (text, about) in enumerate(PASSAGES.items())
]
FIELDS = {"content_field": "body", "metadata_field": "about", "vector_field": "vector"}
FILL_MILVUS = """
import json, sys, pymilvus
client, rows = pymilvus.MilvusClient(sys.argv[1]), json.load(sys.stdin)
client.create_collection("articles", dimension=len(rows[0]["vector"]))
client.insert("articles", rows)
"""


@pytest.fixture
def qdrant(fake):
    return fake(Qdrant)


@pytest.fixture
def in_qdrant(qdrant):
    return external.in_qdrant(qdrant, PASSAGES)


@pytest.fixture
def in_milvus(service, this_run):
    milvus = service(start_milvus)
    milvus.reset()
    command = [outside.programs("milvus", this_run.settings) / "python", "-I", "-c", FILL_MILVUS, milvus.url]
    subprocess.run(command, input=json.dumps(ROWS), text=True, env={}, check=True)
    connection = {"name": "Store", "provider": "milvus", "endpoint": milvus.url}
    return {"connection": connection, "source": {"name": "articles", "config": FIELDS}}


@pytest.fixture
def in_pgvector(service):
    postgres = service(start_pgvector)
    postgres.reset()
    postgres.run(
        "CREATE EXTENSION IF NOT EXISTS vector; CREATE TABLE IF NOT EXISTS texts "
        f"(id int, shelf text, body text, about jsonb, vector vector({DIMENSIONS}))"
    )
    for shelf, row in [*(("articles", row) for row in ROWS), ("drafts", ROWS[1] | {"body": "a draft"})]:
        values = [row["id"], shelf, row["body"], json.dumps(row["about"]), str(row["vector"])]
        postgres.run("INSERT INTO texts VALUES (%s, %s, %s, %s, %s)", values)
    config = FIELDS | {"table_name": "texts", "collection_field": "shelf"}
    connection = {"name": "Store", "provider": "pgvector", "endpoint": postgres.url}
    return {"connection": connection, "source": {"name": "articles", "config": config}}


def cited(person, base, upstream):
    upstream.queue(reply.task("queries", ["ferry harbour"]), reply.text("Done"))
    answer = ask(person.client(), "When is the ferry?", files=[base.attachment])
    return [passage for source in answer.sources for passage in source["document"]]


@pytest.mark.parametrize(
    "kind", ["qdrant", "milvus", pytest.param("pgvector", marks=pytest.mark.regression(26663, fixed_in="0.12.0"))]
)
def test_a_source_is_tried_saved_and_cited_to_its_readers_alone(request, admin, user, make_user, upstream, kind):
    place = request.getfixturevalue(f"in_{kind}")

    tried = admin.client().post(f"{URL}/source/test", json=place | {"query": "ferry harbour", "count": 2})

    assert tried.status_code == 200
    assert tried.json()["documents"] == [FERRY, TICKETS]
    assert [each["source"] for each in tried.json()["metadatas"]] == ["timetable", "prices"]
    assert ok(admin.client().get(f"{URL}/connections"))["items"] == []
    base = external.create(admin, place, readers=[user])
    assert cited(user, base, upstream) == [FERRY, TICKETS, BREAD]
    assert FERRY in str(upstream.chat_requests()[0]["messages"])
    assert cited(make_user(), base, upstream) == []


def test_a_saved_connection_is_checked_and_searched_with_its_key(admin, qdrant, in_qdrant):
    client = admin.client()
    url = f"{URL}/connections/{ok(client.post(f'{URL}/connections', json=in_qdrant['connection']))['id']}"

    checked = client.post(f"{url}/test")
    found = client.post(f"{url}/retrieve-test", json={"source": in_qdrant["source"], "query": "rye", "count": 1})

    assert (checked.json()["ok"], ok(client.get(url))["health"]) == (True, checked.json())
    assert found.json()["documents"] == [BREAD]
    [sent] = [each.json() for each in qdrant.requests("/collections/articles/points/query")]
    assert (sent["query"]["nearest"], sent["limit"]) == (pytest.approx(embed("rye")), 1)


@pytest.mark.known_bug("The check of a connection never calls the store")
def test_the_check_of_a_connection_notices_that_the_store_is_down(admin, qdrant, in_qdrant):
    connection = ok(admin.client().post(f"{URL}/connections", json=in_qdrant["connection"]))
    qdrant.stop()

    checked = admin.client().post(f"{URL}/connections/{connection['id']}/test")

    assert checked.json()["ok"] is False


def test_a_source_moves_to_another_collection_and_keeps_its_key(admin, qdrant, in_qdrant, upstream):
    base = external.create(admin, in_qdrant)
    moved = external.in_qdrant(qdrant, {"the ferry is cancelled": {}}, "news")
    del moved["connection"]["auth_config"]

    changed = admin.client().patch(f"{URL}/source/{base.id}", json=moved | {"name": "News", "test_query": "ferry"})

    assert changed.status_code == 200
    assert ok(admin.client().get(base.url))["name"] == "News"
    assert cited(admin, base, upstream) == ["the ferry is cancelled"]


def test_a_source_that_is_empty_broken_or_silent_is_not_saved(admin, instance, qdrant, in_qdrant):
    instance.allow_traceback("_retrieve_qdrant", because="the store fails")
    in_qdrant["connection"]["config"] = {"timeout": 1}
    qdrant.collections["articles"].items.clear()

    def attempt():
        return admin.client().post(f"{URL}/source/create", json=in_qdrant | {"name": "Articles", "test_query": "a"})

    for how in "error", "malformed", "hang":
        qdrant.fail(how, "/points/query", times=1)
        assert attempt().is_error
    in_qdrant["connection"]["config"] = {}
    empty = attempt()

    assert (empty.status_code, empty.json()["detail"]) == (400, "Test query returned no results.")
    assert ok(admin.client().get(f"{URL}/connections"))["items"] == []
    assert ok(admin.client().get("/api/v1/knowledge/"))["items"] == []


def test_a_chat_goes_on_while_its_source_is_down(admin, instance, qdrant, in_qdrant, upstream):
    instance.allow_traceback("The store is down", because="the store is down")
    base = external.create(admin, in_qdrant)

    qdrant.stop()
    during = cited(admin, base, upstream)
    qdrant.start()

    assert (during, cited(admin, base, upstream)) == ([], [FERRY, TICKETS, BREAD])
