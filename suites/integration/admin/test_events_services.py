"""What a subscriber hears of outside services: providers, pipelines, picture and speech engines, and terminals."""

from unittest.mock import ANY

import pytest
from starlette.responses import JSONResponse, Response

from harness.chat import MODEL
from harness.client import actors, connections, terminals
from harness.fakes.base import WEBSOCKET, Fake, route
from harness.fakes.media import samples
from harness.fakes.media.images import Images
from harness.fakes.media.speech import MODEL as VOICE_MODEL
from harness.fakes.media.speech import Speech
from harness.fakes.models.anthropic import Anthropic
from harness.fakes.models.ollama import LLAMA, Ollama
from harness.fakes.models.pipelines import PIPE, Pipelines
from harness.fakes.models.runners import LlamaCpp
from harness.instance.http import ok
from harness.services.open_terminal import Endpoint

pytestmark = pytest.mark.since("0.10.0")

LONG = "word " * 100
FAILED = "model.provider_request.failed"
QUESTION = {"model": MODEL, "messages": [{"role": "user", "content": "Hello"}]}
PIPELINES, AT = "/api/v1/pipelines", {"urlIdx": 1}


def refusal(status, code="refused", **options):
    return JSONResponse({"error": {"code": code, "message": "Not today"}}, status, **options)


def described(provider, status, error_type):
    """Only the end of the key is told."""
    connection = {"provider": "openai-compatible", "base_url": provider.base_url}
    told = {"status": status, "error_type": error_type, "upstream_message": "Not today"}
    return connection | told | {"api_key_suffix": f"...{provider.key[-4:]}"}


@pytest.mark.since("0.10.2")
class TestFailedRequests:
    def test_a_refused_chat_is_sorted_by_its_cause(self, heard, user, upstream):
        for answer, error_type in [
            (refusal(401), "authentication_failed"),
            (refusal(404, "model_not_found"), "model_not_found"),
            (refusal(404), "upstream_error"),
            (refusal(429, media_type="text/event-stream"), "rate_limited"),
            (Response("Not today", 503, media_type="text/event-stream"), "server_failed"),
        ]:
            upstream.fail(answer, "/chat/completions", times=1)

            user.client().post("/openai/chat/completions", json=QUESTION)

            told = described(upstream, answer.status_code, error_type) | {"requested_model": MODEL}
            assert upstream.key not in str(heard.that(user, FAILED, MODEL, told, kind="model"))
        assert heard.others("model.") == []

    @pytest.mark.parametrize(
        ("path", "onward"),
        [
            pytest.param("/api/embeddings", "/embeddings", id="embeddings"),
            pytest.param("/openai/responses", "/responses", id="responses"),
            pytest.param(
                "/api/v1/messages/count_tokens", "/count_tokens", id="tokens", marks=pytest.mark.since("0.11.0")
            ),
        ],
    )
    def test_other_refused_requests_are_reported_alike(self, heard, user, upstream, path, onward):
        upstream.fail(refusal(429, "slow_down"), onward)

        user.client().post(path, json=QUESTION | {"input": "Hello"})

        told = described(upstream, 429, "rate_limited") | {"upstream_error_code": "slow_down"}
        heard.that(user, FAILED, MODEL, told, kind="model")

    def test_a_refusal_of_a_request_that_is_passed_through_is_reported(self, equipped, heard_there, upstream):
        owner = actors.owner_of(equipped)
        upstream.fail(refusal(403), "/moderations")

        owner.client().post("/openai/moderations", json={"model": MODEL, "input": "Hello"})

        heard_there.that(owner, FAILED, MODEL, described(upstream, 403, "authentication_failed"), kind="model")

    @pytest.mark.since("0.11.0")
    def test_anthropics_refusal_of_a_message_is_reported(self, instance, heard, user, fake):
        anthropic = fake(Anthropic)
        connections.add(instance, anthropic)
        anthropic.fail(refusal(529), "/messages")
        model = anthropic.models[0]

        user.client().post("/api/v1/messages", json=QUESTION | {"model": model, "max_tokens": 10})

        heard.that(user, FAILED, model, described(anthropic, 529, "server_failed"), kind="model")

    @pytest.mark.parametrize(
        ("answer", "more"),
        [
            pytest.param(JSONResponse({"error": "Not today"}, 500), {"upstream_message": "Not today"}, id="json"),
            pytest.param(Response("Bad gateway", 502), {}, id="text"),
        ],
    )
    def test_ollamas_refusal_is_reported(self, instance, heard, user, fake, answer, more):
        ollama = fake(Ollama)
        connections.add(instance, ollama)
        ollama.fail(answer, "/api/chat")

        user.client().post("/ollama/api/chat", json=QUESTION | {"model": LLAMA})

        told = {"provider": "ollama", "status": answer.status_code, "error_type": "server_failed"}
        event = heard.that(user, FAILED, ANY, told | more, kind="model")
        assert event["data"]["base_url"].startswith(ollama.base_url)


def test_a_model_that_is_copied_or_deleted_on_ollama_is_reported(instance, heard, admin, fake):
    connections.add(instance, fake(Ollama))
    there = {"provider": "ollama", "url_idx": 0}

    ok(admin.client().post("/ollama/api/copy/0", json={"source": LLAMA, "destination": "mine:1b"}))
    ok(admin.client().request("DELETE", "/ollama/api/delete/0", json={"model": "mine:1b"}))

    heard.that(admin, "model.provider_model.created", "mine:1b", there | {"source": LLAMA})
    heard.that(admin, "model.provider_model.deleted", "mine:1b", there)


@pytest.mark.since("0.11.1")
def test_a_model_that_is_downloaded_or_deleted_on_a_runner_is_reported(instance, heard, admin, fake):
    connections.add(instance, fake(LlamaCpp))
    there = {"provider": "llama.cpp", "url_idx": 1, "base_url": fake(LlamaCpp).url}

    ok(admin.client().post("/openai/models/1/download", json={"model": "phi"}))
    ok(admin.client().delete("/openai/models/1", params={"model": "phi"}))

    heard.that(admin, "model.provider_model.created", "phi", there)
    heard.that(admin, "model.provider_model.deleted", "phi", there)


def test_pipelines_are_reported_as_they_come_and_go(instance, heard, admin, fake, listener):
    connections.add(instance, fake(Pipelines))
    client, address = admin.client(), f"{listener.url}/verse.py"

    ok(client.post(f"{PIPELINES}/upload", data=AT, files={"file": ("rhyme.py", b"class Pipeline: pass")}))
    ok(client.post(f"{PIPELINES}/add", json=AT | {"url": address}))
    ok(client.request("DELETE", f"{PIPELINES}/delete", json=AT | {"id": PIPE}))

    heard.that(admin, "pipeline.uploaded", "rhyme.py", {"url_idx": 1, "filename": "rhyme.py"})
    heard.that(admin, "pipeline.added", address, {"url_idx": 1, "url": address})
    heard.that(admin, "pipeline.deleted", PIPE, {"url_idx": 1})
    assert heard.others("pipeline.") == []


@pytest.mark.known_bug("The event for a pipeline's updated valves is sent when they are read, and not when saved")
def test_a_pipelines_valves_are_reported_when_saved_and_not_when_read(instance, heard, admin, fake):
    connections.add(instance, fake(Pipelines))
    valves = f"{PIPELINES}/{PIPE}/valves"

    ok(admin.client().get(valves, params=AT))
    assert heard.others("pipeline.") == []

    ok(admin.client().post(f"{valves}/update", params=AT, json={"scheme": "AABB"}))
    heard.that(admin, "pipeline.valves_updated", PIPE, {"url_idx": 1})


def test_a_drawn_or_edited_picture_is_reported_with_what_was_asked(heard, admin, configure, fake):
    engine = fake(Images)
    settings = engine.generation() | engine.editing()
    configure("images", **settings)
    asked = {"model": settings["IMAGE_GENERATION_MODEL"], "size": "256x256", "n": 2}

    for path, event in ("generations", "image.generated"), ("edit", "image.edited"):
        form = asked | {"prompt": LONG, "image": samples.data_url(samples.png())}
        ok(admin.client().post(f"/api/v1/images/{path}", json=form))

        heard.that(admin, event, None, asked | {"prompt_preview": LONG[:300]})


def test_speech_is_reported_as_made_and_then_as_cached(heard, user, configure, fake):
    configure("audio", tts=fake(Speech).tts())

    def speak():
        return user.client().post("/api/v1/audio/speech", json={"input": LONG, "voice": "en-GB-Ada"})

    assert speak().status_code == 200
    told = {"engine": "openai", "model": VOICE_MODEL, "input_preview": LONG[:300], "cached": False}
    recording = heard.that(user, "audio.speech_requested", ANY, told)["subject"]["id"]

    assert speak().status_code == 200
    heard.that(user, "audio.speech_requested", recording, {"engine": "openai", "cached": True})


def test_a_transcription_is_reported_with_its_file_and_language(heard, user, configure, fake):
    configure("audio", stt=fake(Speech).stt())
    recording = {"file": ("note.mp3", samples.mp3(), "audio/mpeg")}

    written = ok(user.client().post("/api/v1/audio/transcriptions", files=recording, data={"language": "de"}))

    told = {"filename": "note.mp3", "content_type": "audio/mpeg", "language": "de"}
    heard.that(user, "audio.transcription_requested", written["filename"].removesuffix(".mp3"), told)


class MuteTerminal(Fake):
    """Keeps a shell's socket open, and says nothing."""

    name = "terminal"

    @route("GET", "/openapi.json")
    @route("GET", "/api/config")
    def _nothing(self, request):
        return {"openapi": "3.1.0", "paths": {}, "features": {}}

    @route(WEBSOCKET, "/api/terminals/{session}")
    async def _shell(self, socket, session):
        await socket.accept()
        async for _ in socket.iter_text():
            pass


def test_a_shell_is_reported_when_it_opens_and_when_it_closes(instance, heard, user, fake):
    workshop = terminals.connect(instance, Endpoint(fake(MuteTerminal).url, "terminal-key"), user)

    shell = terminals.Shell(workshop.of(user), "shell-1")
    heard.that(user, "terminal.session.opened", "shell-1", {"server_id": workshop.id})
    assert heard.others("terminal.") == []

    shell.close()
    heard.that(user, "terminal.session.closed", "shell-1", {"server_id": workshop.id})
