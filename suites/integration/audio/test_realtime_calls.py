"""Realtime voice calls: the server stands between a tab and the voice model."""

import json
from base64 import b64decode

import pytest

from harness.chat import UNLISTED_MODEL
from harness.client import calls, chats, config, models
from harness.client.calls import Call
from harness.fakes.media import samples
from harness.fakes.media.keys import KEY
from harness.fakes.media.realtime import MODEL, SOUND, VOICE
from harness.wait import wait_for

pytestmark = pytest.mark.since("0.12.0")

TRANSCRIBED = "conversation.item.input_audio_transcription.completed"
AZURE = pytest.param("azure", marks=pytest.mark.since("0.12.1"))


@pytest.fixture
def engine(configure, realtime):
    configure("audio", realtime=realtime.settings())
    return realtime


def ask_aloud(call, engine, words):
    item = engine.hear(words)
    call.wait_for(TRANSCRIBED)
    call.send("bridge.respond", item_id=item)
    return item


def ending(call):
    """The reason for which the server ended the call."""
    call.wait_until_ended()
    return call.wait_for("bridge.error")["message"]


@pytest.mark.parametrize("provider", ["openai", AZURE])
def test_a_call_is_set_up_as_the_admin_chose(user, configure, realtime, provider):
    chosen = {"TRANSCRIPTION_MODEL": "test-ears", "REALTIME_CALL_PROMPT_TEMPLATE": "Be brief"}
    configure("audio", realtime=realtime.settings(provider, **chosen))

    call = Call(user)

    assert call.first == {"type": "bridge.ready", "model": MODEL, "voice": VOICE, "sample_rate": 24000}
    session = realtime.wait_for_event("session.update")["session"]
    assert (session["instructions"], session["audio"]["output"]["voice"]) == ("Be brief", VOICE)
    assert session["audio"]["input"]["transcription"] == {"model": "test-ears"}
    assert [tool["name"] for tool in session["tools"]] == ["generate_chat_completion"]
    assert realtime.received[0].query["model"] == MODEL


def test_a_model_speaks_with_its_own_voice(admin, engine):
    preset = models.create(admin, meta={"voice": {"voice": "ballad"}})

    call = Call(admin, model_id=preset.id)

    assert call.first["voice"] == engine.events("session.update")[0]["session"]["audio"]["output"]["voice"] == "ballad"


def test_sound_goes_both_ways(user, engine):
    call, microphone = calls.start(user), samples.encoded(samples.pcm(0.1))
    engine.will_say("Hello to you")

    call.send("input_audio_buffer.append", audio=microphone)
    item = ask_aloud(call, engine, "Hello")

    assert call.wait_for("response.done")["response"]["metadata"] == {"input_item_id": item}
    assert [event["audio"] for event in engine.events("input_audio_buffer.append")] == [microphone]
    assert b"".join(b64decode(event["delta"]) for event in call.events("response.output_audio.delta")) == SOUND
    assert call.wait_for("response.output_audio_transcript.done")["transcript"] == "Hello to you"


def test_the_chat_models_answer_is_handed_to_the_voice_model(user, engine):
    call = calls.start(user)
    delegated = engine.will_call("generate_chat_completion", {"request": "What is 6 times 7?"})
    engine.will_say("It is 42")
    ask_aloud(call, engine, "What is 6 times 7?")
    call.wait_for("response.done")

    call.send("bridge.result", call_id=delegated, status="completed", answer="42")
    call.send("bridge.respond", call_id=delegated)

    assert call.wait_for("response.output_audio_transcript.done")["transcript"] == "It is 42"
    item = engine.wait_for_event("conversation.item.create")["item"]
    assert (item["call_id"], json.loads(item["output"])) == (delegated, {"status": "completed", "answer": "42"})


def test_a_new_view_of_the_chat_replaces_the_last(user, engine):
    call = calls.start(user)

    for text in "First", "Second":
        call.send("bridge.context", messages=[{"role": "user", "content": text}])

    engine.wait_for_event("conversation.item.create", lambda event: "Second" in str(event))
    first = engine.events("conversation.item.create")[0]["item"]
    assert "First" in first["content"][0]["text"]
    assert [event["item_id"] for event in engine.events("conversation.item.delete")] == [first["id"]]


@pytest.mark.regression(32248, fixed_in="0.12.1")
def test_a_noise_is_taken_out_of_the_conversation(user, engine):
    call = calls.start(user)

    noise, speech = engine.hear(" "), engine.hear("Hello")

    wait_for(lambda: speech in str(call.events(TRANSCRIBED)), what="the second transcript")
    call.send("input_audio_buffer.clear")
    engine.wait_for_event("input_audio_buffer.clear")
    assert [event["item_id"] for event in engine.events("conversation.item.delete")] == [noise]


def test_hanging_up_ends_the_engines_session(user, engine):
    call = calls.start(user)
    assert len(engine.calls) == 1

    call.hang_up()

    wait_for(lambda: not engine.calls, what="the engine's socket to close")


@pytest.mark.parametrize(
    ("auth", "reason"),
    [
        pytest.param(lambda other: {"token": "wrong"}, "Authentication expired or invalid", id="token"),
        pytest.param(lambda other: {"chat_id": chats.create(other).id}, "Chat not found", id="foreign-chat"),
        pytest.param(lambda other: {"model_id": UNLISTED_MODEL}, "Chat model access denied", id="closed-model"),
    ],
)
def test_a_call_that_is_not_ones_to_make_never_reaches_the_engine(user, make_user, engine, auth, reason):
    calls.start(user, chat_id=chats.create(user).id)

    call = Call(user, **auth(make_user()))

    assert (ending(call), len(engine.received)) == (reason, 1)


def test_a_call_needs_the_permission(admin, user, configure, engine):
    configure("permissions", chat={"call": False})

    assert (ending(Call(user)), Call(admin).first["type"]) == ("Call permission denied", "bridge.ready")


def test_a_call_needs_the_feature(admin, configure, realtime):
    configure("audio", realtime=realtime.settings(ENABLED=False))

    assert ending(Call(admin)) == "Realtime calls are disabled"


@pytest.mark.parametrize(
    ("kind", "fields", "reason"),
    [
        ("session.update", {"session": {"instructions": "Sing"}}, "Unsupported call command"),
        ("response.create", {}, "Unsupported call command"),
        ("bridge.respond", {"item_id": "unheard"}, "Unknown or already answered input"),
        ("input_audio_buffer.append", {"audio": samples.encoded(samples.pcm(1.1))}, "Invalid microphone audio"),
    ],
    ids=["own-settings", "own-response", "unknown-input", "too-much-sound"],
)
def test_a_tab_cannot_steer_the_voice_model(user, engine, kind, fields, reason):
    call = calls.start(user)
    before = engine.events(kind)

    call.send(kind, **fields)

    assert ending(call) == reason
    wait_for(lambda: not engine.calls, what="the engine's socket to close")
    assert engine.events(kind) == before


@pytest.mark.parametrize(
    ("go_wrong", "reason"),
    [
        (lambda engine: engine.hang_up(), "Voice provider connection closed"),
        (lambda engine: engine.push({"type": "error", "error": {"message": KEY}}), "Voice provider rejected a request"),
        (lambda engine: engine.push({"type": "response.created"}), "Voice connection failed"),
    ],
    ids=["hangs-up", "error", "malformed"],
)
def test_a_failing_engine_ends_the_call_with_a_reason(user, engine, go_wrong, reason):
    call = calls.start(user)

    go_wrong(engine)

    assert ending(call) == reason


@pytest.mark.since("0.12.1")
def test_a_wrong_key_is_named(user, configure, realtime):
    configure("audio", realtime=realtime.settings(OPENAI_API_KEY="wrong"))

    assert "authentication rejected" in ending(Call(user))


def test_a_tab_learns_that_calls_are_on_but_not_their_key(admin, user, engine):
    assert KEY in str(config.read(admin.client(), "audio"))

    shown = user.client().get("/api/config")

    assert (shown.json()["audio"]["realtime"]["enabled"], KEY in shown.text) == (True, False)
