"""Connections that have the same models, and what sets one apart: its prefix, headers and sign-in."""

import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import connections, groups, models
from harness.fakes.models.anthropic import Anthropic
from harness.fakes.models.ollama import Ollama
from harness.fakes.models.openai import SecondProvider


@pytest.fixture
def second(fake):
    return fake(SecondProvider)


def test_a_prefix_tells_two_models_of_one_name_apart(instance, user, upstream, second):
    connections.add(instance, second, prefix_id="lab", tags=[{"name": "trial"}])
    upstream.queue(reply.text("From the first"))
    second.queue(reply.text("From the second"))

    answers = [ask(user.client(), "Hello", model=model).content for model in (MODEL, f"lab.{MODEL}")]

    assert answers == ["From the first", "From the second"]
    listed = models.listed(user)
    assert (listed[MODEL]["tags"], listed[f"lab.{MODEL}"]["tags"]) == ([], [{"name": "trial"}])


def test_a_new_connection_is_listed_at_once_though_the_list_is_cached(instance, admin, configure, second):
    configure("connections", ENABLE_BASE_MODELS_CACHE=True)
    assert f"lab.{MODEL}" not in models.listed(admin)

    connections.add(instance, second, public=False, prefix_id="lab")

    assert f"lab.{MODEL}" in models.listed(admin)


def test_without_a_prefix_the_first_connection_answers(instance, user, upstream, second):
    connections.add(instance, second, public=False)
    upstream.queue(reply.text("From the first"))

    assert ask(user.client(), "Hello").content == "From the first"


def test_an_open_model_does_not_open_its_prefixed_namesake(instance, admin, user, second):
    connections.add(instance, second, public=False, prefix_id="lab")
    form = {"model": f"lab.{MODEL}", "messages": [{"role": "user", "content": "Hello"}]}
    second.queue(reply.text("Hi"))

    statuses = [person.client().post("/openai/chat/completions", json=form).status_code for person in (user, admin)]

    assert statuses == [403, 200]


@pytest.mark.since("0.11.1")
@pytest.mark.parametrize(
    ("kind", "name"), [(Ollama, "lab.llama:1b"), (Anthropic, "lab.Claude Small")], ids=["ollama", "anthropic"]
)
def test_a_prefix_shows_in_a_models_name(instance, admin, fake, kind, name):
    connections.add(instance, fake(kind), public=False, prefix_id="lab")

    assert models.listed(admin)[f"lab.{kind.MODELS[0]}"]["name"] == name


@pytest.mark.regression(32715, fixed_in="0.12.4")
def test_a_prefix_is_taken_off_for_embeddings(instance, user, second):
    connections.add(instance, second, prefix_id="lab")

    user.client().post("/api/embeddings", json={"model": f"lab.{MODEL}", "input": "otters"})

    assert second.wait_for("/v1/embeddings").json() == {"model": MODEL, "input": "otters"}


@pytest.mark.parametrize(
    ("template", "filled"),
    [
        pytest.param("Chat {{CHAT_ID}}", "Chat {chat}", id="chat"),
        pytest.param("{{USER_NAME}}", "Zo%C3%AB%0D%0AX-Extra: 1", id="name"),
        pytest.param("{{USER_GROUPS}} {{CHAT_ID}}", "Cooks {chat}", id="groups", marks=pytest.mark.since("0.11.0")),
        pytest.param("{{AUTH_TYPE}}", "jwt", id="sign-in", marks=pytest.mark.since("0.11.4")),
    ],
)
def test_a_connections_headers_are_filled_in_for_each_chat(instance, admin, make_user, second, template, filled):
    user = make_user(name="Zoë\r\nX-Extra: 1")
    groups.create(admin, "Cooks", members=[user])
    connections.add(instance, second, prefix_id="lab", headers={"X-About": template})
    second.queue(reply.text("Hi"))

    answer = ask(user.client(), "Hello", model=f"lab.{MODEL}")

    sent = [each.headers["x-about"] for each in second.requests("/v1/chat/completions")]
    assert sent == [filled.format(chat=answer.chat_id)]


@pytest.mark.parametrize("auth_type", ["session", "none"])
def test_a_connection_signs_in_as_the_user_or_not_at_all(admin, user, configure, listener, auth_type):
    listener.route("POST", "/v1/chat/completions", {"choices": [{"message": {"content": "Hi"}}]})
    configure("openai", **models.connection(f"{listener.url}/v1", auth_type=auth_type, model_ids=[MODEL]))
    models.listed(admin)

    ask(user.client(), "Hello", stream=False)

    sent = listener.wait_for("/v1/chat/completions").headers.get("authorization")
    assert sent == (f"Bearer {user.token}" if auth_type == "session" else None)


@pytest.mark.regression(28749, fixed_in="0.11.1")
def test_tags_that_a_connection_has_as_plain_text_are_shown_on_its_models(instance, admin, second):
    connections.add(instance, second, public=False, prefix_id="lab", tags=["trial"])

    assert models.listed(admin)[f"lab.{MODEL}"]["tags"] == [{"name": "trial"}]


@pytest.mark.parametrize(
    ("model", "field"),
    [
        ("gpt-4o", "max_tokens"),
        ("gpt-5", "max_completion_tokens"),
        pytest.param(
            "us.openai.gpt-6-sol", "max_completion_tokens", marks=pytest.mark.regression(30976, fixed_in="0.12.0")
        ),
    ],
)
def test_a_token_limit_goes_by_the_name_that_the_model_accepts(instance, user, second, model, field):
    second.models = [model]
    connections.add(instance, second)
    second.queue(reply.text("Hi"))

    ask(user.client(), "Hello", model=model, params={"max_tokens": 64})

    assert {name: value for name, value in second.chat_requests()[0].items() if name.startswith("max_")} == {field: 64}
