"""Connections to OpenAI-compatible providers, and managing the models of those that allow it."""

import gzip

import pytest
from starlette.responses import Response

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, UNLISTED_MODEL, ask
from harness.client import models
from harness.fakes.models.openai import API_KEY

LIST = {"data": [{"id": "tiny"}]}


@pytest.fixture
def connect(configure, listener):
    return lambda **options: configure("openai", **models.connection(f"{listener.url}/v1", **options))


def test_only_admins_read_and_write_the_connections(admin, user):
    settings = admin.client().get("/openai/config").json()

    read, written = user.client().get("/openai/config"), user.client().post("/openai/config/update", json=settings)

    assert settings["OPENAI_API_KEYS"] == [API_KEY]
    assert (read.status_code, written.status_code) == (401, 401)


def test_each_connection_gets_its_own_models_and_key(admin, configure, upstream, listener):
    listener.route("GET", "/v1/models", LIST)
    listener.route("POST", "/v1/chat/completions", {"choices": [{"message": {"content": "From the listener"}}]})
    upstream.queue(reply.text("From the provider"))
    configure(
        "openai",
        OPENAI_API_BASE_URLS=[upstream.base_url, f"{listener.url}/v1"],
        OPENAI_API_KEYS=[API_KEY, "sk-listener"],
        OPENAI_API_CONFIGS={"1": {"prefix_id": "lab", "headers": {"X-Team": "cooks"}}},
    )
    models.listed(admin)

    answers = [ask(admin.client(), "Hello", model=model, stream=False) for model in (MODEL, "lab.tiny")]

    assert [answer.content for answer in answers] == ["From the provider", "From the listener"]
    sent = listener.wait_for("/v1/chat/completions")
    assert sent.json()["model"] == "tiny"
    assert (sent.headers["authorization"], sent.headers["x-team"]) == ("Bearer sk-listener", "cooks")


def test_a_failing_connection_does_not_hide_the_others(admin, configure, upstream, listener):
    listener.route("GET", "/v1/models", {"error": "Broken"}, status=500)
    urls = [f"{listener.url}/v1", upstream.base_url]

    configure("openai", OPENAI_API_BASE_URLS=urls, OPENAI_API_KEYS=["sk-listener", API_KEY])

    assert MODEL in models.listed(admin)


@pytest.mark.parametrize("enabled", [True, False], ids=["on", "off"])
def test_a_connection_with_named_models_lists_them_while_it_is_on(admin, connect, enabled):
    connect(model_ids=["tiny"], enable=enabled)

    assert ("tiny" in models.listed(admin)) is enabled


def test_the_providers_list_is_filtered_for_users(admin, user):
    def ids(person, path):
        return {model["id"] for model in person.client().get(path).json()["data"]}

    assert ids(user, "/openai/models") == {MODEL, SECOND_MODEL}
    assert ids(admin, "/openai/models/0") == {MODEL, SECOND_MODEL, UNLISTED_MODEL}
    assert user.client().get("/openai/models/0").status_code == 401


@pytest.mark.parametrize(("status", "body"), [(200, LIST), (401, {"error": "Wrong key"})], ids=["good", "bad"])
def test_verifying_a_connection_shows_an_admin_what_it_answers(admin, user, listener, status, body):
    listener.route("GET", "/v1/models", body, status=status)
    form = {"url": f"{listener.url}/v1", "key": "sk-new"}
    assert user.client().post("/openai/verify", json=form).status_code == 401

    verified = admin.client().post("/openai/verify", json=form)

    assert (verified.status_code, verified.json()) == (status, body)
    assert [request.headers["authorization"] for request in listener.requests()] == ["Bearer sk-new"]


@pytest.mark.since("0.11.1")
@pytest.mark.parametrize(
    ("provider", "call", "forwarded"),
    [
        ("llama.cpp", "GET /openai/models/0/catalog", "/models"),
        ("llama.cpp", "POST /openai/models/0/download", "/models"),
        ("llama.cpp", "POST /openai/models/0/load", "/models/load"),
        ("llama.cpp", "POST /openai/models/0/unload", "/models/unload"),
        ("llama.cpp", "POST /api/models/unload", "/models/unload"),
        ("llama.cpp", "DELETE /openai/models/0?model=lab.tiny", "/models"),
        ("lmstudio", "GET /openai/models/0/catalog", "/api/v1/models"),
        ("lmstudio", "POST /openai/models/0/download", "/api/v1/models/download"),
        ("lmstudio", "GET /openai/models/0/download/status/job1", "/api/v1/models/download/status/job1"),
        ("lmstudio", "POST /openai/models/0/load", "/api/v1/models/load"),
    ],
)
def test_an_admin_manages_a_providers_models(admin, user, connect, listener, provider, call, forwarded):
    method, path = call.split()
    form = {"model": "lab.tiny"} if method == "POST" else None
    listener.route(method, forwarded, {"success": True})
    connect(provider=provider, prefix_id="lab", model_ids=["tiny"])
    models.listed(admin)
    assert user.client().request(method, path, json=form).status_code == 401

    managed = admin.client().request(method, path, json=form)

    assert managed.json() == {"success": True}
    [sent] = listener.requests(forwarded)
    named = (sent.json() if form else sent.query).get("model")
    assert named == (None if method == "GET" else "tiny")


@pytest.mark.since("0.11.1")
def test_a_providers_progress_events_are_passed_on(admin, connect, listener):
    events = 'data: {"model": "tiny", "progress": 0.5}\n\n'
    listener.route("GET", "/models/sse", lambda _: Response(events, media_type="text/event-stream"))
    connect(provider="llama.cpp", model_ids=["tiny"])

    assert admin.client().get("/openai/models/0/sse").text == events


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "DELETE"])
def test_other_paths_are_passed_to_the_provider_only_when_that_is_allowed(
    instance_with, admin, make_user, configure, listener, method
):
    server = instance_with({"ENABLE_OPENAI_API_PASSTHROUGH": "true"})
    configure("openai", on=server, **models.connection(f"{listener.url}/v1", model_ids=["tiny"]))
    listener.route(method, "/v1/moderations", {"results": []})

    by_default = admin.client().request(method, "/openai/moderations", json={"input": "Hello"})
    allowed = make_user(on=server).client().request(method, "/openai/moderations", json={"input": "Hello"})

    assert (by_default.status_code, allowed.json()) == (403, {"results": []})
    [sent] = listener.requests()
    assert (sent.json(), sent.headers["authorization"]) == ({"input": "Hello"}, "Bearer sk-listener")


@pytest.mark.regression(29619, fixed_in="0.11.4")
def test_a_user_cannot_list_one_connections_models_by_naming_it_in_the_query(admin, user):
    for_admin, for_user = (person.client().get("/openai/models?url_idx=0") for person in (admin, user))

    assert UNLISTED_MODEL in for_admin.text
    assert for_user.status_code == 401


def test_a_stream_that_was_unpacked_is_not_passed_on_as_packed(admin, connect, listener):
    stream = b'data: {"choices": [{"delta": {"content": "Hi"}}]}\n\ndata: [DONE]\n\n'
    packed = Response(gzip.compress(stream), media_type="text/event-stream", headers={"content-encoding": "gzip"})
    listener.route("POST", "/v1/chat/completions", lambda _: packed)
    connect(model_ids=["tiny"])
    models.listed(admin)
    form = {"model": "tiny", "messages": [{"role": "user", "content": "Hello"}], "stream": True}

    with admin.client().stream(
        "POST", "/openai/chat/completions", json=form, headers={"Accept-Encoding": "identity"}
    ) as response:
        assert (response.headers.get("content-encoding"), b"".join(response.iter_raw())) == (None, stream)
