"""Writing down a recording, with each engine."""

import json

import pytest

from harness.client import files
from harness.fakes.failures import MESSAGE
from harness.fakes.media import samples
from harness.fakes.media.speech import MODEL, WORDS, Heard
from harness.instance.http import ok

MP3 = samples.mp3()
WAYS = ["openai", "deepgram", "azure", "mistral", "mistral-chat"]
AS_JSON = pytest.param("openai-json", marks=pytest.mark.since("0.10.2"))


def transcribe(client, file=("note.mp3", MP3, "audio/mpeg"), **form):
    return client.post("/api/v1/audio/transcriptions", files={"file": file}, data=form)


@pytest.mark.parametrize("engine", [*WAYS, AS_JSON])
def test_a_recording_is_written_down(use, speech, engine):
    speech.words = "Grüße aus 東京"
    # Azure has no choice of model, and takes its languages from the admin. Mistral's chat gets them in a prompt.
    model, language = {"azure": (None, None), "mistral-chat": (MODEL, None)}.get(engine, (MODEL, "de"))

    answer = transcribe(use(stt=speech.stt(engine)), language="de")

    assert answer.json()["text"] == "Grüße aus 東京"
    assert speech.heard == [Heard(MP3, model, language)]


def test_azure_gets_the_admins_languages_and_number_of_speakers(use, speech):
    transcribe(use(stt=speech.stt("azure", AZURE_LOCALES="de-DE,ja-JP", AZURE_MAX_SPEAKERS="4")))

    definition = json.loads(speech.received[0].form()["definition"])
    assert (definition["locales"], int(definition["diarization"]["maxSpeakers"])) == (["de-DE", "ja-JP"], 4)


def test_a_language_that_the_engine_refuses_is_left_out_at_a_second_try(use, speech):
    speech.fail("error", times=1)

    answer = transcribe(use(stt=speech.stt()), language="tlh")

    assert answer.json()["text"] == WORDS
    assert [request.form().get("language") for request in speech.received] == ["tlh", None]


def test_uncompressed_sound_reaches_the_engine_as_an_mp3(use, speech):
    answer = transcribe(use(stt=speech.stt()), ("note.wav", samples.wav(), "audio/wav"))

    upload = speech.received[0].form()["file"]
    assert (answer.json()["text"], upload.filename[-4:], upload.content[:3]) == (WORDS, ".mp3", b"ID3")


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        pytest.param(("note.mp3", MP3, "text/plain"), "not supported", id="type"),
        pytest.param(("note.exe", MP3, "audio/mpeg"), "extension", id="extension"),
        pytest.param(("note.wav", b"Not a sound", "audio/wav"), "corrupted or empty", id="corrupt"),
        pytest.param(("note.wav", b"", "audio/wav"), "corrupted or empty", id="empty"),
    ],
)
def test_what_is_no_recording_never_reaches_the_engine(use, speech, file, reason):
    person = use(stt=speech.stt())

    refused, accepted = transcribe(person, file), transcribe(person)

    assert (refused.status_code, accepted.status_code, len(speech.received)) == (400, 200, 1)
    assert reason in refused.json()["detail"]


def test_an_uploaded_recording_is_stored_with_its_transcript(user, configure, speech):
    configure("audio", stt=speech.stt())

    upload = {"file": ("note.mp3", MP3, "audio/mpeg")}
    uploaded = user.client().post("/api/v1/files/", params={"process_in_background": False}, files=upload)

    assert files.text(user, files.File(ok(uploaded)["id"], "note.mp3")) == WORDS


@pytest.mark.parametrize("how", ["error", "malformed", "empty", "cut"])
@pytest.mark.parametrize("engine", WAYS)
def test_a_failing_engine_gives_an_error_and_no_text(server, use, speech, engine, how):
    server.allow_traceback("transcri", because="the engine fails")
    speech.fail(how)

    answer = transcribe(use(stt=speech.stt(engine)))

    assert (answer.status_code in (400, 500), list(answer.json())) == (True, ["detail"])


CLOSED_EARLY = pytest.mark.known_bug("Azure's and Mistral's answers are closed before their reason is read")


@pytest.mark.parametrize(
    "engine",
    [
        pytest.param("openai", marks=pytest.mark.regression(32009, fixed_in="0.12.0")),
        pytest.param("deepgram", marks=pytest.mark.regression(32009, fixed_in="0.12.0")),
        pytest.param("azure", marks=CLOSED_EARLY),
        pytest.param("mistral", marks=CLOSED_EARLY),
    ],
)
def test_a_refusal_gives_the_engines_reason(server, use, speech, engine):
    server.allow_traceback("transcri", because="the engine fails")
    speech.fail("error")

    assert MESSAGE in transcribe(use(stt=speech.stt(engine))).json()["detail"]
