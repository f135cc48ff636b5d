"""Open WebUI in front of Ollama, for programs: Ollama's own routes, and those in which it imitates others."""

import json

import pytest

from harness import reply
from harness.chat import conversation
from harness.client import connections, models, sdks
from harness.fakes.models.embeddings import embed
from harness.fakes.models.ollama import LLAMA, QWEN, Ollama, SecondOllama

MESSAGES = [{"role": "user", "content": "Hello"}]
# What each route is sent, and where its answer has the reply.
WRITING = {
    "api/chat": ({"messages": MESSAGES, "options": {"seed": 7}}, lambda got: got["message"]["content"]),
    "api/generate": ({"prompt": "Hello", "suffix": "Bye", "options": {"seed": 7}}, lambda got: got["response"]),
    "v1/chat/completions": ({"messages": MESSAGES, "seed": 7}, lambda got: got["choices"][0]["message"]["content"]),
    "v1/completions": ({"prompt": "Hello", "seed": 7}, lambda got: got["choices"][0]["text"]),
    "v1/messages": ({"messages": MESSAGES, "max_tokens": 9}, lambda got: got["content"][0]["text"]),
    "v1/responses": ({"input": "Hello", "store": False}, lambda got: got["output"][0]["content"][0]["text"]),
}
EMBEDDING = {
    "api/embed": ({"input": ["otters"], "truncate": False}, lambda got: got["embeddings"][0]),
    "api/embeddings": ({"prompt": "otters", "keep_alive": "5m"}, lambda got: got["embedding"]),
    "v1/embeddings": ({"input": "otters"}, lambda got: got["data"][0]["embedding"]),
}
FORMS = {route: form for route, (form, _) in (WRITING | EMBEDDING).items()}
EMBEDDING_ROUTES = ["api/embed", "api/embeddings", pytest.param("v1/embeddings", marks=pytest.mark.since("0.11.0"))]
ROUTES = [*WRITING, *EMBEDDING_ROUTES]


@pytest.mark.parametrize("route", WRITING)
def test_a_request_and_its_reply_pass_unchanged(user, addressed, route):
    (ollama, index), (form, text_in) = addressed, WRITING[route]
    form = {"model": LLAMA, "stream": False, **form}
    ollama.queue(reply.text("Good ", "morning"))

    answered = user.client().post(f"/ollama/{route}{index}", json=form)

    assert text_in(answered.json()) == "Good morning"
    assert [sent.json() for sent in ollama.requests(f"/{route}")] == [form]


@pytest.mark.parametrize("route", EMBEDDING_ROUTES)
def test_a_text_is_embedded(user, addressed, route):
    (ollama, index), (form, vector_in) = addressed, EMBEDDING[route]

    answered = user.client().post(f"/ollama/{route}{index}", json={"model": LLAMA, **form})

    assert vector_in(answered.json()) == embed("otters")
    assert [sent.json() for sent in ollama.requests(f"/{route}")] == [{"model": LLAMA, **form}]


@pytest.mark.parametrize("route", WRITING)
def test_a_stream_arrives_while_it_is_written(user, ollama, route):
    ollama.queue(reply.text("Early", hold := reply.Hold(), "Late"))
    form = {"model": LLAMA, "stream": True, **FORMS[route]}

    with user.client().stream("POST", f"/ollama/{route}", json=form) as response:
        lines = response.iter_lines()
        assert any("Early" in line for line in lines)
        hold.release()
        assert any("Late" in line for line in list(lines))

    assert ("x-ndjson" if route.startswith("api") else "event-stream") in response.headers["content-type"]


def test_ollamas_own_chat_is_streamed_unless_the_caller_says_otherwise(user, ollama):
    ollama.queue(reply.text("Good ", "morning"))

    answered = user.client().post("/ollama/api/chat", json={"model": LLAMA, "messages": MESSAGES})

    chunks = [(chunk["message"]["content"], chunk["done"]) for chunk in map(json.loads, answered.iter_lines())]
    assert chunks == [("Good ", False), ("morning", False), ("", True)]


@pytest.mark.parametrize("route", ROUTES)
def test_a_prefix_is_taken_off(instance, user, fake, route):
    ollama = fake(Ollama)
    connections.add(instance, ollama, prefix_id="attic")
    ollama.queue(*[reply.text("Hi")] * (route in WRITING))

    answered = user.client().post(f"/ollama/{route}", json={"model": f"attic.{LLAMA}", **FORMS[route]})

    assert (answered.status_code, ollama.wait_for(f"/{route}").json()["model"]) == (200, LLAMA)


@pytest.mark.parametrize("route", ROUTES)
def test_a_user_reaches_no_closed_model_and_no_server_that_lacks_theirs(instance, user, ollama, fake, route):
    other = fake(SecondOllama)
    other.models = [QWEN]
    connections.add(instance, other, public=False)
    calls = [("", QWEN), ("/0", QWEN), ("/1", LLAMA)]

    refused = [user.client().post(f"/ollama/{route}{at}", json={"model": model, **FORMS[route]}) for at, model in calls]

    assert [response.status_code for response in refused] == [403] * 3
    assert ollama.requests(f"/{route}") == other.requests(f"/{route}") == []


@pytest.mark.parametrize("route", ROUTES)
def test_an_unknown_model_and_ollamas_own_error_are_named(admin, ollama, route):
    ollama.fail("error", route, times=1)

    unknown, failed = (
        admin.client().post(f"/ollama/{route}", json={"model": model, **FORMS[route]}) for model in ("nope:1b", LLAMA)
    )

    assert (unknown.status_code, "nope:1b" in unknown.text) == (400, True)
    assert (failed.status_code, "out of order" in failed.text) == (500, True)


@pytest.mark.parametrize("route", ["api/chat", "v1/chat/completions"])
def test_a_preset_brings_its_base_model_prompt_and_parameters(admin, ollama, route):
    preset = models.create(admin, base=LLAMA, params={"system": "Be brief.", "temperature": 0.2})
    ollama.queue(reply.text("Hi"))

    admin.client().post(f"/ollama/{route}", json={"model": preset.id, "messages": MESSAGES})

    [sent] = ollama.chat_requests()
    assert (sent["model"], sent.get("options", sent)["temperature"]) == (LLAMA, 0.2)
    assert conversation(sent) == [("system", "Be brief."), ("user", "Hello")]


def test_openais_client_lists_what_a_user_may_use(user, admin, ollama):
    def listed(person):
        return [model.id for model in sdks.openai_client(person, "/ollama/v1").models.list()]

    assert (listed(user), listed(admin)) == ([LLAMA], [LLAMA, QWEN])


def test_the_common_embeddings_route_translates_for_ollama(user, ollama):
    made = sdks.openai_client(user).embeddings.create(model=LLAMA, input=["otters", "rockets"])

    assert [(each.index, each.embedding) for each in made.data] == [(0, embed("otters")), (1, embed("rockets"))]
    assert ollama.wait_for("/api/embed").json()["input"] == ["otters", "rockets"]


@pytest.mark.regression(29824, fixed_in="0.11.4")
def test_a_stream_does_not_repeat_ollamas_server_and_date_headers(user, ollama):
    ollama.queue(reply.text("Hi"))

    answered = user.client().post("/ollama/api/chat", json={"model": LLAMA, "messages": MESSAGES})

    assert [len(answered.headers.get_list(name)) for name in ("server", "date")] == [1, 1]


@pytest.mark.known_bug("A reply that is not JSON is passed on as null, with the status 200")
@pytest.mark.parametrize("how", ["malformed", "empty"])
def test_an_unreadable_reply_is_an_error(user, ollama, how):
    ollama.fail(how, "/api/chat")

    answered = user.client().post("/ollama/api/chat", json={"model": LLAMA, "messages": MESSAGES, "stream": False})

    assert answered.is_server_error
