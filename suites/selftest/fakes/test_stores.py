"""The stand-ins for vector stores, as their vendors' clients see them."""

import httpx
import pytest

from harness.fakes.stores.core import KEY, Item
from harness.fakes.stores.opensearch import USER, OpenSearch
from harness.fakes.stores.qdrant import Qdrant
from harness.fakes.stores.weaviate import Weaviate

QDRANT = """
    import json, random, sys, uuid
    from qdrant_client import QdrantClient, models as m

    def story(client):
        rng = random.Random(1)
        vector = lambda: [rng.uniform(-1, 1) for _ in range(4)]
        ids = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(40)]
        shelf = lambda match: m.FieldCondition(key="about.shelf", match=match)
        a, b = shelf(m.MatchValue(value="a")), shelf(m.MatchAny(any=["b", "c"]))
        yield client.collection_exists("books")
        client.create_collection("books", m.VectorParams(size=4, distance=m.Distance.COSINE))
        points = [m.PointStruct(id=i, vector=vector(), payload={"about": {"shelf": rng.choice("abcd")}}) for i in ids]
        client.upload_points("books", points, wait=True)
        client.delete("books", m.PointIdsList(points=ids[:3]))
        client.delete("books", m.FilterSelector(filter=m.Filter(must=[a, m.HasIdCondition(has_id=ids[:20])])))
        for wanted in None, m.Filter(must=[a]), m.Filter(must=[a, b]), m.Filter(should=[a, b]):
            yield client.count("books", wanted).count
            found = client.query_points("books", vector(), query_filter=wanted).points
            yield [(point.id, point.payload, round(point.score, 3)) for point in found]
            page, following = client.scroll("books", wanted, limit=3)
            yield [point.id for point in page + client.scroll("books", wanted, offset=following)[0]]
        yield [each.name for each in client.get_collections().collections]
        client.delete_collection("books")
        yield client.collection_exists("books")

    clients = QdrantClient(url=sys.argv[1], api_key=sys.argv[2]), QdrantClient(":memory:")
    print(json.dumps([list(story(client)) for client in clients]))
"""
WEAVIATE = """
    import json, sys, uuid, weaviate
    from weaviate.classes import config, init, query

    place = "127.0.0.1", int(sys.argv[1]), False, "127.0.0.1", int(sys.argv[2]), False
    key = init.Auth.api_key(sys.argv[3])
    with weaviate.connect_to_custom(*place, auth_credentials=key, skip_init_checks=True) as client:
        books = client.collections.create("Books", vector_config=config.Configure.Vectors.self_provided())
        rows = [("north", [0, 1]), ("east", [1, 0]), ("south", [0, -1]), ("west", [-1, 0])]
        for number, (text, vector) in enumerate(rows):
            row = weaviate.classes.data.DataObject({"text": text, "n": number}, uuid.UUID(int=number + 1), vector)
            books.data.insert_many([row])
        near = books.query.near_vector([0, 2], limit=2, return_metadata=query.MetadataQuery(distance=True)).objects
        books.data.delete_by_id(uuid.UUID(int=1))
        deleted = books.data.delete_many(query.Filter.by_property("text").equal("east")).successful
        left = [each.properties for each in books.iterator(cache_size=1)]
        nearest = [[each.properties["text"], each.metadata.distance] for each in near]
        print(json.dumps([nearest, deleted, left, list(client.collections.list_all())]))
"""
OPENSEARCH = """
    import json, sys
    from opensearchpy import NotFoundError, OpenSearch, helpers

    client = OpenSearch(sys.argv[1], http_auth=tuple(sys.argv[2:]))
    def count(**options):
        found = client.search(index="books", body={"query": {"match_all": {}}, "_source": []}, **options)
        return len(found["hits"]["hits"])

    client.indices.create(index="books", body={})
    rows = [{"_index": "books", "_id": str(n), "vector": [1, n], "shelf": "ab"[n % 2]} for n in range(12)]
    helpers.bulk(client, rows)
    seen = [count()]
    client.indices.refresh(index="books")
    seen += [count(), count(size=50)]
    seen.append(client.delete_by_query(index="books", body={"query": {"term": {"shelf.keyword": "a"}}})["deleted"])
    client.indices.delete(index="books")
    try:
        count()
    except NotFoundError as error:
        print(json.dumps([*seen, error.error]))
"""


def test_qdrant_answers_as_its_clients_local_mode_does(fake, in_backend):
    ours, theirs = in_backend(QDRANT, fake(Qdrant).url, KEY)

    assert ours == theirs
    assert len(theirs[2]) == 10


def test_weaviates_client_stores_searches_and_deletes(fake, in_backend):
    weaviate = fake(Weaviate)

    nearest, deleted, left, names = in_backend(WEAVIATE, weaviate.port, weaviate.grpc_port, KEY)

    assert nearest == [["north", 0], ["east", 1]]
    assert (deleted, left, names) == (1, [{"text": "south", "n": 2}, {"text": "west", "n": 3}], ["Books"])


def test_opensearchs_client_sees_writes_after_a_refresh_and_ten_at_a_time(fake, in_backend):
    assert in_backend(OPENSEARCH, fake(OpenSearch).url, USER, KEY) == [0, 10, 12, 6, "index_not_found_exception"]


@pytest.fixture
def qdrant():
    with Qdrant() as qdrant:
        qdrant.seed("books", [Item("00000000-0000-0000-0000-000000000001", [1.0], {})])
        yield qdrant


def count(qdrant, key=KEY, **form):
    return httpx.post(f"{qdrant.url}/collections/books/points/count", json=form, headers={"api-key": key})


def test_a_store_wants_its_key_and_keeps_its_data_through_an_outage(qdrant):
    qdrant.stop()
    assert count(qdrant).status_code == 503

    qdrant.start()

    assert count(qdrant, "another").status_code == 401
    assert count(qdrant).json()["result"] == {"count": 1}


def test_a_filter_that_a_store_would_ignore_is_a_surprise(qdrant):
    count(qdrant, filter={"must_not": []})

    [problem] = qdrant.problems()
    assert "does not know must_not" in problem
