"""Every kind of provider, when it fails or falls silent."""

import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import connections, models
from harness.fakes.models.anthropic import Anthropic
from harness.fakes.models.azure import Azure
from harness.fakes.models.ollama import Ollama
from harness.fakes.models.openai import ResponsesProvider
from harness.fakes.models.pipelines import Pipelines
from harness.fakes.models.runners import LlamaCpp, LMStudio

# Each with the end of the path that a chat goes to.
CHATS = {
    Ollama: "/api/chat",
    ResponsesProvider: "/responses",
    Anthropic: "/chat/completions",
    Azure: "/chat/completions",
    LlamaCpp: "/chat/completions",
    Pipelines: "/chat/completions",
}
LISTED = [ResponsesProvider, Anthropic, LlamaCpp, LMStudio, Pipelines]
PROTOCOLS = [Ollama, ResponsesProvider, Azure]


def chat(person, provider, **options):
    return ask(person.client(), "Hello", model=provider.models[0], **options)


@pytest.mark.parametrize("kind", CHATS)
def test_an_error_is_stored_in_the_providers_words(instance, user, fake, kind):
    connections.add(instance, provider := fake(kind))
    provider.queue(reply.error(429, "Slow down"))

    assert "Slow down" in str(chat(user, provider).error)


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_a_cut_stream_ends_the_reply_with_an_error(instance, user, fake, kind):
    instance.allow_traceback("ClientPayloadError", because="the provider hangs up")
    connections.add(instance, provider := fake(kind))
    provider.queue(reply.text("Half", reply.CUT))

    assert chat(user, provider).error


SILENT = pytest.mark.known_bug("The reply stays empty and unfinished, with no error")


@pytest.mark.parametrize("how", ["malformed", "empty"])
@pytest.mark.parametrize(
    "kind", [Ollama, pytest.param(ResponsesProvider, marks=SILENT), pytest.param(Azure, marks=SILENT)]
)
def test_an_unreadable_answer_ends_the_reply_with_an_error(instance, user, fake, kind, how):
    connections.add(instance, provider := fake(kind))
    provider.fail(how, CHATS[kind])

    assert chat(user, provider, stream=False).error


@pytest.mark.parametrize("how", ["refused", "malformed", "empty"])
def test_providers_that_cannot_list_their_models_do_not_hide_the_others(instance, admin, fake, how):
    for kind in LISTED:
        connections.add(instance, fake(kind), public=False)
        fake(kind).fail(how, "/models")

    listed = models.listed(admin)

    assert (MODEL in listed, [kind for kind in LISTED if kind.MODELS[0] in listed]) == (True, [])


@pytest.fixture
def impatient(instance_with):
    """The list keeps its usual limit here, so that a busy machine cannot make set-up fail."""
    return instance_with({"AIOHTTP_CLIENT_TIMEOUT": 1})


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_a_silent_provider_is_given_up_on(impatient, make_user, fake, kind):
    impatient.allow_traceback("TimeoutError", because="the provider never answers")
    connections.add(impatient, provider := fake(kind))
    provider.fail("hang", CHATS[kind])

    assert chat(make_user(on=impatient), provider).error


def test_silent_providers_do_not_hold_up_the_list(instance_with, make_user, configure, upstream, fake):
    server = instance_with({"AIOHTTP_CLIENT_TIMEOUT_MODEL_LIST": 1})
    # A connection with named models is not asked for them, and so cannot be late.
    configure("openai", on=server, **models.connection(upstream.base_url, upstream.key, model_ids=[MODEL]))
    for kind in Ollama, Anthropic, LlamaCpp:
        connections.add(server, fake(kind), public=False)
    for kind in Ollama, Anthropic, LlamaCpp:
        fake(kind).fail("hang")

    listed = models.listed(make_user("admin", on=server))

    assert {id_ for id_, model in listed.items() if model["owned_by"] != "arena"} == {MODEL}
