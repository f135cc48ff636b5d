"""One server for the whole area, which reaches the outside through the proxy."""

import pytest

from harness.client import retrieval
from harness.fakes.network.proxy import Proxy
from harness.fakes.web.engines import AZURE_ENV
from harness.fakes.web.search import SearchEngine


@pytest.fixture
def proxy(fake):
    return fake(Proxy)


@pytest.fixture
def engine(fake):
    return fake(SearchEngine)


@pytest.fixture
def server(package_instance_with, proxy):
    return package_instance_with({**proxy.env, **AZURE_ENV, "ENABLE_RAG_LOCAL_WEB_FETCH": True})


@pytest.fixture
def user(server, make_user):
    return make_user(on=server)


@pytest.fixture
def set_web(server, configure):
    return lambda **settings: configure("retrieval", web=settings, on=server)


@pytest.fixture
def search(server):
    """`search(*queries, by=)` gives the raw response. It is the owner who searches, if nobody else does."""
    url = f"{retrieval.URL}/process/web/search"
    return lambda *queries, by=server: by.client().post(url, json={"queries": queries})
