"""Whisper in the server's own process. The recording is Opus in WebM, as a browser makes it, in Flite's voice "rms"."""

import re
from pathlib import Path

import pytest

from harness.client import files, retrieval
from harness.instance.http import ok

RECORDING = ("meeting.webm", Path(__file__).with_name("meeting.webm").read_bytes(), "audio/webm")
SAID = "good morning the meeting is in the kitchen"


def words(text):
    return " ".join(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("form", [{}, {"language": "en"}], ids=["detected-language", "given-language"])
def test_a_recording_is_written_down(user, form):
    answer = user.client().post("/api/v1/audio/transcriptions", files={"file": RECORDING}, data=form)

    assert words(answer.json()["text"]) == SAID


def test_an_uploaded_recording_becomes_searchable(user):
    uploaded = user.client().post("/api/v1/files/", params={"process_in_background": False}, files={"file": RECORDING})

    file = files.File(ok(uploaded)["id"], RECORDING[0])
    assert list(map(words, retrieval.search(user, file.collection, "Where do we gather?"))) == [SAID]
