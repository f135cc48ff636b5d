"""Reading a text aloud, with each engine."""

import io
import subprocess
import wave

import pytest

from harness.client import config
from harness.fakes.failures import MESSAGE
from harness.fakes.media import realtime as voice_model
from harness.fakes.media import samples
from harness.fakes.media.keys import KEY
from harness.fakes.media.speech import MODEL, OTHER_VOICE, VOICE, Spoken
from harness.instance.http import ok
from harness.services.programs import FFMPEG

SPEECH = "/api/v1/audio/speech"
ENGINES = ["openai", "elevenlabs", "azure", "mistral"]
# The end of the path at which each engine speaks.
SPEAKS = {"openai": "/speech", "elevenlabs": VOICE, "azure": "/cognitiveservices/v1", "mistral": "/speech"}


def speak(client, text, voice=VOICE):
    return client.post(SPEECH, json={"input": text, "voice": voice})


def seconds_of_mp3(sound):
    command = [FFMPEG.path(), "-v", "error", "-f", "mp3", "-i", "-", "-f", "s8", "-ac", "1", "-ar", "8000", "-"]
    return len(subprocess.run(command, input=sound, capture_output=True).stdout) / 8000


@pytest.mark.parametrize("engine", ENGINES)
def test_a_text_is_spoken_in_the_chosen_voice(use, speech, text, engine):
    person = use(tts=speech.tts(engine))

    answer = speak(person, text, OTHER_VOICE)

    assert (answer.status_code, answer.headers["content-type"], answer.content) == (200, "audio/mpeg", speech.sound)
    assert speech.spoken == [Spoken(text, OTHER_VOICE, None if engine == "azure" else MODEL)]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_voices_are_the_engines_own(use, speech, engine):
    names = ["Ada (en-GB-Ada)", "Ben (de-DE-Ben)"] if engine == "azure" else ["Ada", "Ben"]

    listed = use(tts=speech.tts(engine)).get("/api/v1/audio/voices")

    assert listed.json()["voices"] == [{"id": VOICE, "name": names[0]}, {"id": OTHER_VOICE, "name": names[1]}]


@pytest.mark.parametrize("engine", ["openai", "elevenlabs"])
def test_the_models_are_the_engines_own(use, speech, engine):
    listed = use(tts=speech.tts(engine)).get("/api/v1/audio/models")

    assert [model["id"] for model in listed.json()["models"]] == [MODEL]


@pytest.mark.parametrize(
    ("engine", "how", "left"),
    [("openai", "error", 6), ("elevenlabs", "refused", 0), ("azure", "malformed", 0), ("mistral", "empty", 0)],
)
def test_an_engine_that_cannot_list_its_voices_leaves_only_the_built_in_ones(use, speech, engine, how, left):
    speech.fail(how)

    listed = use(tts=speech.tts(engine)).get("/api/v1/audio/voices")

    assert len(listed.json()["voices"]) == left


def test_openai_gets_the_admins_model_voice_and_parameters(use, speech, text):
    person = use(tts=speech.tts(OPENAI_PARAMS={"speed": 1.5}))

    person.post(SPEECH, json={"input": text, "model": "my-own", "speed": 4})

    sent = speech.wait_for("/v1/audio/speech").json()
    assert sent == {"input": text, "model": MODEL, "voice": VOICE, "speed": 1.5}


def test_azure_gets_the_voices_language_and_the_admins_format(use, speech, text):
    person = use(tts=speech.tts("azure", AZURE_SPEECH_OUTPUT_FORMAT="audio-16khz-32kbitrate-mono-mp3"))

    speak(person, text, OTHER_VOICE)

    sent = speech.wait_for("/azure/cognitiveservices/v1")
    assert sent.headers["x-microsoft-outputformat"] == "audio-16khz-32kbitrate-mono-mp3"
    assert b'xml:lang="de-DE"' in sent.body


def test_elevenlabs_is_not_asked_for_a_voice_that_it_lacks(use, speech, text):
    person = use(tts=speech.tts("elevenlabs"))

    statuses = [speak(person, text, voice).status_code for voice in ("nobody", VOICE)]

    assert (statuses, [each.voice for each in speech.spoken]) == ([400, 200], [VOICE])


@pytest.mark.parametrize(
    ("kind", "sound"),
    [("audio/wav", samples.wav(1)), ("audio/pcm", samples.pcm(1)), ("audio/L16; rate=8000", samples.pcm(1, 8000))],
    ids=["wav", "raw", "raw-at-another-rate"],
)
def test_speech_in_another_format_becomes_an_mp3_of_the_same_length(use, speech, text, kind, sound):
    speech.sound, speech.sound_type = sound, kind

    answer = speak(use(tts=speech.tts()), text)

    assert seconds_of_mp3(answer.content) == pytest.approx(1, abs=0.15)


def test_a_text_is_paid_for_once_for_each_voice_and_model(use, speech, text):
    person = use(tts=speech.tts())

    sounds = [speak(person, text, voice).content for voice in (VOICE, VOICE, OTHER_VOICE)]
    sounds.append(speak(use(tts=speech.tts(MODEL="newer")), text).content)

    assert sounds == [speech.sound] * 4
    assert [(each.voice, each.model) for each in speech.spoken] == [
        (VOICE, MODEL),
        (OTHER_VOICE, MODEL),
        (VOICE, "newer"),
    ]


@pytest.mark.known_bug("Speech is cached without the default voice, so a text keeps its old one")
def test_a_new_default_voice_applies_to_a_text_that_was_spoken_before(use, speech, text):
    for voice in VOICE, OTHER_VOICE:
        use(tts=speech.tts(VOICE=voice)).post(SPEECH, json={"input": text})

    assert [each.voice for each in speech.spoken] == [VOICE, OTHER_VOICE]


def failures():
    kept = pytest.mark.known_bug("An answer that is no sound is passed on as speech, and cached for good")
    for engine in ENGINES:
        for how, status in {"error": 500, "refused": 401, "cut": 500, "malformed": 500, "empty": 500}.items():
            is_kept = engine in ("elevenlabs", "azure") and how in ("malformed", "empty")
            yield pytest.param(engine, how, status, id=f"{engine}-{how}", marks=[kept] if is_kept else [])


@pytest.mark.parametrize(("engine", "how", "status"), list(failures()))
def test_a_failure_is_reported_and_not_remembered(server, use, speech, text, engine, how, status):
    server.allow_traceback("_tts_", because="the engine fails")
    person = use(tts=speech.tts(engine))
    speech.fail(how, SPEAKS[engine], times=1)

    failed, again = speak(person, text), speak(person, text)

    assert (failed.status_code, again.content) == (status, speech.sound)


@pytest.mark.known_bug("A speech engine's answer is closed before its reason is read")
@pytest.mark.parametrize("engine", ENGINES)
def test_a_refusal_gives_the_engines_reason(server, use, speech, text, engine):
    server.allow_traceback("_tts_", because="the engine fails")
    speech.fail("error", SPEAKS[engine])

    assert MESSAGE in speak(use(tts=speech.tts(engine)), text).json()["detail"]


def test_the_server_does_not_speak_while_that_is_left_to_the_browser(use, speech, text):
    assert speak(use(tts=speech.tts()), text).status_code == 200

    assert speak(use(tts=speech.tts(ENGINE="")), text).status_code == 404


@pytest.fixture
def openai_connection(server, configure, make_user):
    """The client of a person whose server has OpenAI's own address among its connections."""
    connection = {"OPENAI_API_BASE_URLS": ["https://api.openai.com/v1"], "OPENAI_API_KEYS": [KEY]}
    configure("openai", on=server, **connection)
    return make_user(on=server).client()


def test_a_connection_to_openai_itself_speaks_and_is_paid_once(openai_connection, speech, text):
    form = {"input": text, "voice": "nova", "model": "tts-1"}

    sounds = [openai_connection.post("/openai/audio/speech", json=form).content for _ in range(2)]

    assert (sounds, speech.spoken) == ([speech.sound] * 2, [Spoken(text, "nova", "tts-1")])


@pytest.mark.parametrize(
    "how", ["error", pytest.param("cut", marks=pytest.mark.known_bug("Speech that broke off is cached as if whole"))]
)
def test_a_failure_of_that_connection_is_not_remembered(server, openai_connection, speech, text, how):
    server.allow_traceback("in speech", because="the engine fails")
    speech.fail(how, "/speech", times=1)
    form = {"input": text, "voice": "nova", "model": "tts-1"}

    failed, again = (openai_connection.post("/openai/audio/speech", json=form) for _ in range(2))

    assert (failed.status_code, again.content) == (500, speech.sound)


@pytest.mark.regression(30208, fixed_in="0.11.4")
def test_settings_that_a_save_leaves_out_are_kept(admin, preserve):
    preserve("audio")
    form = config.read(admin.client(), "audio")
    extensions = form["stt"].pop("ALLOWED_EXTENSIONS")

    ok(admin.client().post("/api/v1/audio/config/update", json=form | {"tts": form["tts"] | {"VOICE": "nova"}}))

    stored = config.read(admin.client(), "audio")
    assert "wav" in extensions
    assert (stored["tts"]["VOICE"], stored["stt"]["ALLOWED_EXTENSIONS"]) == ("nova", extensions)


@pytest.mark.since("0.12.0")
class TestThroughTheRealtimeApi:
    def test_the_pieces_of_a_response_become_one_wav(self, use, realtime, text):
        realtime.will_say(text)

        answer = speak(use(tts=realtime.tts(REALTIME_TTS_PROMPT_TEMPLATE="Read it out")), text, "marin")

        with wave.open(io.BytesIO(answer.content)) as sound:
            assert (sound.getframerate(), sound.readframes(10**6)) == (24000, voice_model.SOUND)
        [update], [create] = realtime.events("session.update"), realtime.events("response.create")
        assert update["session"]["audio"]["output"]["voice"] == "marin"
        assert create["response"]["instructions"] == "Read it out"
        assert create["response"]["input"][0]["content"] == [{"type": "input_text", "text": text}]
        assert realtime.wait_for("/v1/realtime").query["model"] == voice_model.MODEL

    @pytest.mark.parametrize(
        ("go_wrong", "reason"),
        [
            pytest.param(lambda engine: engine.fail("refused", times=1), "HTTP 401", id="refused"),
            pytest.param(lambda engine: engine.will_reject("A detail"), "rejected synthesis", id="error"),
            pytest.param(lambda engine: engine.will_say("", b""), "empty or invalid", id="empty"),
            pytest.param(lambda engine: engine.will_say("", b"odd"), "empty or invalid", id="malformed"),
            pytest.param(lambda engine: engine.will_say("", status="incomplete"), "did not complete", id="cut"),
        ],
    )
    def test_a_failure_is_named_and_not_remembered(self, use, realtime, text, go_wrong, reason):
        person = use(tts=realtime.tts())
        go_wrong(realtime)
        realtime.will_say(text)

        failed, again = speak(person, text), speak(person, text)

        assert (failed.status_code, again.status_code) == (502, 200)
        assert reason in failed.json()["detail"]
        assert again.content.endswith(voice_model.SOUND)
