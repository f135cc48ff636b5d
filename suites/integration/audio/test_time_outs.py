"""Engines that accept a request and then say nothing."""

import pytest

from harness.fakes.media import samples
from harness.fakes.media.speech import VOICE


@pytest.fixture
def server(instance_with, fixed_hosts):
    impatient = instance_with({**fixed_hosts, "AIOHTTP_CLIENT_TIMEOUT": 1})
    impatient.allow_traceback("TimeoutError", because="the engine hangs")
    return impatient


@pytest.mark.parametrize("engine", ["openai", "elevenlabs", "azure", "mistral"])
def test_speaking_gives_up(use, speech, text, engine):
    speech.fail("hang", VOICE if engine == "elevenlabs" else "")

    answer = use(tts=speech.tts(engine)).post("/api/v1/audio/speech", json={"input": text, "voice": VOICE})

    assert (answer.status_code, answer.json()["detail"]) == (500, "Open WebUI: Server Connection Error")


@pytest.mark.parametrize("engine", ["openai", "deepgram", "azure", "mistral"])
def test_transcribing_gives_up(server, use, speech, engine):
    speech.fail("hang")

    recording = {"file": ("note.mp3", samples.mp3(), "audio/mpeg")}
    answer = use(stt=speech.stt(engine)).post("/api/v1/audio/transcriptions", files=recording)

    assert answer.status_code == 500
    assert "Error transcribing" in answer.json()["detail"]
