"""Connections to Ollama: checking one, what it is sent, and several at once."""

import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import connections, models
from harness.fakes.models.ollama import LLAMA, PULLABLE, QWEN, Ollama, SecondOllama
from harness.instance.http import ok

CHAT = {"model": LLAMA, "messages": [{"role": "user", "content": "Hello"}]}


def tags(person, index=""):
    return [model["model"] for model in person.client().get(f"/ollama/api/tags{index}").json()["models"]]


def test_anyone_may_ask_whether_the_ollama_routes_are_up(instance):
    got, head = instance.anonymous().get("/ollama/"), instance.anonymous().head("/ollama/")

    assert (got.json(), head.status_code, head.content) == ({"status": True}, 200, b"")


def test_switching_ollama_on_stores_its_servers_and_brings_their_models(admin, preserve, fake):
    preserve("ollama")
    kept = {"ENABLE_OLLAMA_API": True, "OLLAMA_BASE_URLS": [fake(Ollama).url], "OLLAMA_API_CONFIGS": {"0": {}}}
    assert admin.client().get("/ollama/api/tags").status_code == 503

    saved = admin.client().post("/ollama/config/update", json=kept | {"OLLAMA_API_CONFIGS": {"0": {}, "7": {}}})

    assert saved.json() == admin.client().get("/ollama/config").json() == kept
    assert tags(admin) == [LLAMA, QWEN]


def test_with_ollama_switched_off_nothing_reaches_it(admin, ollama, configure):
    configure("ollama", ENABLE_OLLAMA_API=False)
    form = CHAT | {"input": "Hello", "prompt": "Hello"}
    ollama.received.clear()

    actions = ["chat", "generate", "embed", "embeddings", "pull", "create", "show"]
    statuses = {admin.client().post(f"/ollama/api/{action}", json=form).status_code for action in actions}

    assert (statuses, admin.client().get("/ollama/api/version").json()) == ({503}, {"version": False})
    assert (LLAMA in models.listed(admin), ollama.requests()) == (False, [])


def test_verifying_gives_the_servers_version(admin, fake):
    verified = admin.client().post("/ollama/verify", json={"url": fake(Ollama).url, "key": "gate-key"})

    assert verified.json() == {"version": "0.12.0"}
    assert fake(Ollama).wait_for("/api/version").headers["authorization"] == "Bearer gate-key"


@pytest.mark.parametrize("how", ["refused", "malformed", "cut"])
def test_verifying_a_broken_server_fails(instance, admin, fake, how):
    instance.allow_traceback("verify_connection", because="the server is broken")
    fake(Ollama).fail(how)

    verified = admin.client().post("/ollama/verify", json={"url": fake(Ollama).url})

    assert (verified.status_code, "key is not valid" in verified.text) == (500, how == "refused")


def test_a_user_is_shown_only_the_open_models(user, admin, ollama):
    assert (tags(user), tags(admin)) == ([LLAMA], [LLAMA, QWEN])
    assert {LLAMA, QWEN} & set(models.listed(user)) == {LLAMA}


def test_a_connection_filters_prefixes_and_tags_its_models(instance, admin, fake):
    options = {"model_ids": [QWEN], "prefix_id": "attic", "tags": [{"name": "slow"}], "connection_type": "external"}

    connections.add(instance, fake(Ollama), public=False, **options)

    [model] = [each for each in models.listed(admin).values() if each["owned_by"] == "ollama"]
    assert (model["id"], model["tags"], model["connection_type"]) == (f"attic.{QWEN}", [{"name": "slow"}], "external")


def test_two_servers_are_listed_as_one_and_each_by_its_index(instance, admin, ollama, fake):
    other = fake(SecondOllama)
    other.models, other.version = [QWEN, "rare:1b"], "0.9.6-rc1"
    connections.add(instance, other, public=False)
    get = admin.client().get

    merged = {model["model"]: model["urls"] for model in get("/ollama/api/tags").json()["models"]}

    assert merged == {LLAMA: [0], QWEN: [0, 1], "rare:1b": [1]}
    assert tags(admin, "/1") == [model["id"] for model in get("/ollama/v1/models/1").json()["data"]] == other.models
    # The lowest of them, by number and not by spelling.
    assert get("/ollama/api/version").json() == {"version": "0.9.6-rc1"}
    assert get("/ollama/api/version/0").json() == {"version": "0.12.0"}


def test_a_chat_goes_to_the_server_that_has_the_model(instance, user, ollama, fake):
    other = fake(SecondOllama)
    other.models = ["rare:1b"]
    connections.add(instance, other)
    ollama.queue(reply.text("From the first"))
    other.queue(reply.text("From the second"))

    answers = [ask(user.client(), "Hello", model=model).content for model in (LLAMA, "rare:1b")]

    assert answers == ["From the first", "From the second"]


@pytest.mark.parametrize("how", ["error", "malformed", "empty", "cut"])
def test_a_broken_server_does_not_hide_the_others(instance, admin, fake, how):
    fake(SecondOllama).fail(how)
    connections.add(instance, fake(SecondOllama), public=False)
    connections.add(instance, fake(Ollama))

    assert {MODEL, LLAMA} <= set(models.listed(admin))


@pytest.mark.known_bug("An error in JSON is taken for a version, and the route fails with a KeyError")
def test_the_version_comes_from_the_servers_that_answer(instance, admin, ollama, fake):
    instance.allow_traceback("KeyError", because="this is the bug")
    connections.add(instance, fake(SecondOllama), public=False)
    fake(SecondOllama).fail("refused", "/api/version")

    assert admin.client().get("/ollama/api/version").status_code == 200


def test_a_server_that_is_switched_off_is_not_asked(instance, admin, ollama, fake):
    other = fake(SecondOllama)
    other.models, other.version = ["rare:1b"], "0.1.0"

    connections.add(instance, other, public=False, enable=False)

    assert (tags(admin), admin.client().get("/ollama/api/version").json()) == ([LLAMA, QWEN], {"version": "0.12.0"})
    assert other.requests() == []


@pytest.mark.regression(31487, fixed_in="0.12.0")
@pytest.mark.parametrize(("auth_type", "authorization"), [("bearer", "Bearer gate-key"), ("none", None)])
def test_every_request_carries_the_connections_headers_and_sign_in(instance, admin, fake, auth_type, authorization):
    ollama, client = fake(Ollama), admin.client()
    options = {"key": "gate-key", "auth_type": auth_type, "headers": {"X-Gate": "open"}}
    connections.add(instance, ollama, **options)
    ollama.queue(reply.text("Hi"), reply.text("Hi"))

    client.post("/ollama/verify", json={"url": ollama.url, "key": "gate-key", "config": options})
    for path in "api/tags/0", "api/version", "api/version/0", "api/ps", "v1/models/0":
        client.get(f"/ollama/{path}")
    for action in "chat", "generate", "embed", "embeddings", "show", "unload":
        client.post(f"/ollama/api/{action}", json=CHAT | {"input": "Hello", "prompt": "Hello"})
    client.post("/ollama/api/pull", json={"model": PULLABLE})
    client.post("/ollama/api/copy", json={"source": LLAMA, "destination": "spare"})
    client.post("/ollama/models/upload", files={"file": ("homemade.gguf", b"GGUF")})
    client.request("DELETE", "/ollama/api/delete", json={"model": QWEN})

    assert ollama.models == [LLAMA, PULLABLE, "spare:latest", "homemade:latest"]
    sent = {(each.headers.get("x-gate"), each.headers.get("authorization")) for each in ollama.requests()}
    assert sent == {("open", authorization)}


@pytest.mark.regression(29619, fixed_in="0.11.4")
@pytest.mark.parametrize("path", ["api/tags", "api/version", "v1/models"])
def test_only_admins_ask_one_server_however_it_is_named(admin, user, ollama, path):
    urls = [f"/ollama/{path}/0", f"/ollama/{path}?url_idx=0"]

    statuses = [[person.client().get(url).status_code for url in urls] for person in (admin, user)]

    assert statuses == [[200, 200], [401, 401]]


@pytest.mark.regression(28202, fixed_in="0.11.1")
def test_switching_a_model_off_under_both_of_its_names_leaves_the_others_listed(admin, ollama):
    short = models.create(admin, id=LLAMA.partition(":")[0], base=None)
    for model in LLAMA, short.id:
        ok(admin.client().post("/api/v1/models/model/toggle", params={"id": model}))

    listed = admin.client().get("/api/models")

    assert listed.status_code == 200
    assert {LLAMA, QWEN} & {model["id"] for model in listed.json()["data"]} == {QWEN}
