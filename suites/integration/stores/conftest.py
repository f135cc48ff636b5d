"""`store` is one of the vector stores, empty, and `server` is an Open WebUI that keeps its vectors there."""

from functools import partial

import pytest

from harness.client import actors
from harness.fakes.stores.opensearch import OpenSearch
from harness.fakes.stores.qdrant import Qdrant
from harness.fakes.stores.reranker import Reranker
from harness.fakes.stores.weaviate import Weaviate
from harness.services.chroma import start_chroma
from harness.services.milvus import start_milvus
from harness.services.pgvector import start_pgvector

STAND_INS = {"qdrant": Qdrant, "weaviate": Weaviate, "opensearch": OpenSearch}
SETTINGS = {
    # With no connection left open, this one can be forked.
    "chroma": {"CHROMA_HTTP_HEADERS": "Connection=close"},
    "qdrant-shared": {"ENABLE_QDRANT_MULTITENANCY_MODE": True},
    "qdrant": {"ENABLE_QDRANT_MULTITENANCY_MODE": False},
}


def pytest_collection_modifyitems(items):
    """Run the tests of one store together, since its server takes seconds to start."""
    places = [place for place, item in enumerate(items) if "store_name" in getattr(item, "fixturenames", ())]
    grouped = sorted((items[place] for place in places), key=lambda item: item.callspec.params["store_name"])
    for place, item in zip(places, grouped, strict=True):
        items[place] = item


@pytest.fixture(scope="session")
def programs(target):
    return {"chroma": partial(start_chroma, python=target.python), "pgvector": start_pgvector, "milvus": start_milvus}


@pytest.fixture
def store(store_name, fake, service, programs):
    product = store_name.removesuffix("-shared")
    if product in STAND_INS:
        return fake(STAND_INS[product])
    program = service(programs[product])
    program.reset()
    return program


@pytest.fixture
def server(store_name, store, package_instance_with):
    server = package_instance_with(store.env | SETTINGS.get(store_name, {}))
    if store_name == "milvus":
        server.allow_traceback("limit None: '>' not supported", because="see the known bug about edits")
    return server


@pytest.fixture
def hybrid(fake, target):
    return fake(Reranker).plain_hybrid(target)


@pytest.fixture
def owner(server):
    return actors.owner_of(server)
