"""Whether an engine learns who is asking. `server` has ENABLE_FORWARD_USER_INFO_HEADERS; `instance` does not."""

import pytest

from harness.client import calls
from harness.fakes.media import samples

HEADER = "x-openwebui-user-email"


@pytest.fixture
def people(instance, server, make_user, configure, speech):
    for each in server, instance:
        configure("audio", on=each, tts=speech.tts(), stt=speech.stt())
    return make_user(on=server), make_user()


def test_speech_and_transcription_name_the_person_only_if_the_admin_says_so(people, speech, text):
    for person in people:
        person.client().post("/api/v1/audio/speech", json={"input": text})
        person.client().post("/api/v1/audio/transcriptions", files={"file": ("a.mp3", samples.mp3(), "audio/mpeg")})

    assert [sent.headers.get(HEADER) for sent in speech.received] == [people[0].email] * 2 + [None] * 2


@pytest.mark.since("0.12.4")
def test_a_call_names_the_person_only_if_the_admin_says_so(instance, server, people, configure, realtime):
    for each in server, instance:
        configure("audio", on=each, realtime=realtime.settings())

    for person in people:
        calls.start(person)

    assert [sent.headers.get(HEADER) for sent in realtime.received] == [people[0].email, None]
