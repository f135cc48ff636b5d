"""Services that are reached by a name, under both of the server's resolvers."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import retrieval
from harness.fakes.models.openai import API_KEY, MODEL
from harness.fakes.network import ipv6, names
from harness.fakes.web.pages import publish

NINE = "The ferry leaves at nine."
RESOLVERS = {"system": {}, "aiodns": {"AIOHTTP_CLIENT_ASYNC_DNS_RESOLVER": True}}
SEARCH = f"{retrieval.URL}/process/web/search"


@pytest.fixture
def server_with(instance_with, refuses_unknown_names):
    env = {**refuses_unknown_names.env, "ENABLE_RAG_LOCAL_WEB_FETCH": True}
    return lambda resolver: instance_with(env | RESOLVERS[resolver])


@pytest.fixture(params=RESOLVERS)
def server(request, server_with):
    return server_with(request.param)


@pytest.fixture(
    params=[("localhost", 4), ("localhost", 6), (names.IPV6_ONLY, 6)],
    ids=["localhost on IPv4", "localhost on IPv6", "an IPv6-only name"],
)
def place(request, fake, upstream, listener):
    """A name, with the provider and the listener that are behind it."""
    name, family = request.param
    if family == 4:
        return name, upstream, listener
    if not ipv6.is_available():
        pytest.skip("this machine has no IPv6 loopback")
    return name, fake(ipv6.Ipv6Provider), fake(ipv6.Ipv6Listener)


def verify(server, name, upstream):
    return server.client().post("/openai/verify", json={"url": f"http://{name}:{upstream.port}/v1", "key": API_KEY})


def test_a_provider_is_reached_by_name(server, configure, place):
    name, provider, _ = place
    configure("openai", OPENAI_API_BASE_URLS=[f"http://{name}:{provider.port}/v1"], on=server)
    provider.queue(reply.text("Hello"))

    answer = ask(server.client(), "Good morning")

    assert answer.content == "Hello"
    assert provider.requests("/v1/chat/completions")[0].headers["host"] == f"{name}:{provider.port}"


def test_a_search_engine_and_its_pages_are_reached_by_name(server, configure, place):
    name, _, site = place
    origin = f"http://{name}:{site.port}"
    publish(site, "Ferry", NINE)
    site.route("GET", "/search", {"results": [{"url": f"{origin}/ferry"}]})
    web = {"ENABLE_WEB_SEARCH": True, "WEB_SEARCH_ENGINE": "searxng", "SEARXNG_QUERY_URL": f"{origin}/search"}
    configure("retrieval", web=web | {"BYPASS_WEB_SEARCH_EMBEDDING_AND_RETRIEVAL": True}, on=server)

    found = server.client().post(SEARCH, json={"queries": ["ferry"]})

    assert [page["content"] for page in found.json()["docs"]] == [f"Ferry\n{NINE}"]


def test_a_provider_whose_name_is_unknown_does_not_hide_the_others(server, configure, upstream):
    urls = [f"http://{names.UNKNOWN}:{upstream.port}/v1", upstream.base_url]
    configure("openai", OPENAI_API_BASE_URLS=urls, OPENAI_API_KEYS=[API_KEY] * 2, on=server)
    upstream.queue(reply.text("Hello"))

    listed = server.client().get("/api/models?refresh=true").json()["data"]

    assert [model["urlIdx"] for model in listed if model["id"] == MODEL] == [1]
    assert ask(server.client(), "Good morning").content == "Hello"


def test_a_connection_whose_name_is_unknown_is_not_verified(server, upstream):
    server.allow_traceback("ClientConnectorDNSError", because="the name is unknown")

    known, unknown = verify(server, "localhost", upstream), verify(server, names.UNKNOWN, upstream)

    assert (known.status_code, unknown.status_code) == (200, 500)
    assert "Connection Error" in unknown.json()["detail"]


def test_a_chat_with_a_provider_whose_name_is_unknown_ends_in_an_error(server, configure, upstream):
    server.allow_traceback("ClientConnectorDNSError|Connection Error", because="the name is unknown")
    urls, by_hand = [f"http://{names.UNKNOWN}:{upstream.port}/v1"], {"0": {"model_ids": [MODEL]}}
    configure("openai", OPENAI_API_BASE_URLS=urls, OPENAI_API_CONFIGS=by_hand, on=server)

    answer = ask(server.client(), "Good morning")

    assert "Connection Error" in answer.error


@pytest.mark.since("0.11.1")
def test_a_link_whose_name_is_unknown_is_named_as_unreadable(server, listener):
    server.allow_traceback("ClientConnectorDNSError", because="the name is unknown")
    url = f"http://{names.UNKNOWN}:{listener.port}/ferry"

    attached = server.client().post(f"{retrieval.URL}/process/url", json={"url": url})

    assert attached.status_code == 400
    assert f"Could not read content from {url}" in attached.json()["detail"]


@pytest.mark.since("0.11.0")
@pytest.mark.regression(28013, fixed_in="0.11.1")
def test_the_system_looks_names_up_unless_aiodns_is_chosen(server_with, refuses_unknown_names, upstream):
    system, aiodns = server_with("system"), server_with("aiodns")
    system.allow_traceback("ClientConnectorDNSError", because="only aiodns can ask our DNS server")

    assert verify(system, names.IN_DNS_ONLY, upstream).is_error
    assert names.IN_DNS_ONLY not in refuses_unknown_names.asked

    assert verify(aiodns, names.IN_DNS_ONLY, upstream).is_success
    assert names.IN_DNS_ONLY in refuses_unknown_names.asked
