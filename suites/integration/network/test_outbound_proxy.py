"""A server that reaches the outside only through the proxy of its environment."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import files, retrieval
from harness.fakes.models.openai import API_KEY, MODEL
from harness.fakes.network.proxy import Proxy

# Nothing but the proxy knows this name.
PROVIDER = "models.owui.test"


@pytest.fixture
def proxy(fake, upstream):
    made = fake(Proxy)
    made.serve(PROVIDER, upstream)
    return made


@pytest.fixture
def server(instance_with, proxy):
    return instance_with({**proxy.env, "no_proxy": "127.0.0.1"})


@pytest.fixture
def connect(server, configure):
    def to(origin):
        configure("openai", OPENAI_API_BASE_URLS=[f"{origin}/v1"], on=server)
        return server.client()

    return to


def complete(client):
    return client.post("/api/chat/completions", json={"model": MODEL, "messages": [{"role": "user", "content": "Hi"}]})


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_provider_is_listed_and_chatted_with_through_the_proxy(connect, proxy, upstream, scheme):
    client = connect(f"{scheme}://{PROVIDER}")
    upstream.queue(reply.text("Hel", "lo"))

    listed = client.get("/api/models?refresh=true").json()["data"]
    answer = ask(client, "Good morning")

    assert MODEL in [model["id"] for model in listed]
    assert answer.content == "Hello"
    assert set(proxy.forwarded()) == {f"GET {PROVIDER}/v1/models", f"POST {PROVIDER}/v1/chat/completions"}


@pytest.mark.parametrize(("host", "proxied"), [("127.0.0.1", False), ("localhost", True)])
def test_only_the_hosts_in_no_proxy_are_reached_directly(connect, proxy, upstream, host, proxied):
    proxy.serve(host, upstream)
    upstream.queue(reply.text("Hello"))

    answer = ask(connect(f"http://{host}:{upstream.port}"), "Good morning")

    assert answer.content == "Hello"
    assert (f"POST {host}/v1/chat/completions" in proxy.forwarded()) == proxied


def test_a_new_connection_is_verified_through_the_proxy(server, proxy):
    verified = server.client().post("/openai/verify", json={"url": f"https://{PROVIDER}/v1", "key": API_KEY})

    assert MODEL in [model["id"] for model in verified.json()["data"]]
    assert proxy.forwarded() == [f"GET {PROVIDER}/v1/models"]


def test_ollama_is_verified_through_the_proxy(server, proxy, listener):
    listener.route("GET", "/api/version", {"version": "0.12.0"})
    proxy.serve("ollama.owui.test", listener)

    verified = server.client().post("/ollama/verify", json={"url": "https://ollama.owui.test"})

    assert verified.json() == {"version": "0.12.0"}


def test_a_tool_server_is_verified_through_the_proxy(server, proxy, listener):
    listener.route("GET", "/openapi.json", {"openapi": "3.1.0", "info": {"title": "Boats"}, "paths": {}})
    proxy.serve("tools.owui.test", listener)
    form = {"url": "https://tools.owui.test", "path": "openapi.json", "auth_type": "none", "key": "", "config": {}}

    verified = server.client().post("/api/v1/configs/tool_servers/verify", json=form)

    assert verified.json()["info"]["title"] == "Boats"


def test_a_file_is_embedded_through_the_proxy(server, configure, make_user, proxy):
    configure("embedding", openai_config={"url": f"https://{PROVIDER}/v1"}, on=server)
    user = make_user(on=server)

    file = files.upload(user, content="The ferry leaves at nine.")

    assert retrieval.search(user, file.collection) == ["The ferry leaves at nine."]
    assert set(proxy.forwarded()) == {f"POST {PROVIDER}/v1/embeddings"}


@pytest.mark.parametrize(
    "how",
    ["error", pytest.param("cut", marks=pytest.mark.known_bug("The error for a cut answer has status 200"))],
)
def test_a_chat_fails_with_the_proxy_and_works_again_with_it(server, connect, proxy, upstream, how):
    server.allow_traceback("out of order|ClientPayloadError", because="the proxy fails")
    client = connect(f"https://{PROVIDER}")
    proxy.fail(how, "/chat/completions", times=1)
    upstream.queue(reply.text("Hello"))

    failed, again = complete(client), complete(client)

    assert again.json()["choices"][0]["message"]["content"] == "Hello"
    assert failed.is_error
