"""The media engines, as OpenAI's own client and real decoders see them."""

import base64

import httpx
import openai
import pytest

from harness.fakes.media import realtime, samples
from harness.fakes.media.easel import Drawn
from harness.fakes.media.images import Images
from harness.fakes.media.keys import KEY
from harness.fakes.media.realtime import Realtime
from harness.fakes.media.speech import WORDS, Heard, Speech, Spoken


def client_of(engine, key=KEY):
    return openai.OpenAI(base_url=f"{engine.url}/v1", api_key=key, max_retries=0)


def test_openais_client_speaks_and_transcribes(fake):
    speech = fake(Speech)
    audio = client_of(speech).audio

    sound = audio.speech.create(model="tts-1", voice="nova", input="Hello").content
    heard = audio.transcriptions.create(model="whisper-1", file=("a.mp3", sound), language="en")

    assert (sound, heard.text) == (speech.sound, WORDS)
    assert (speech.spoken, speech.heard) == ([Spoken("Hello", "nova", "tts-1")], [Heard(sound, "whisper-1", "en")])


def test_openais_client_draws_and_edits(fake):
    images = fake(Images)
    client = client_of(images).images

    drawn = [base64.b64decode(each.b64_json) for each in client.generate(model="m", prompt="Cats", n=2).data]
    [edited] = client.edit(model="m", prompt="Hats", image=[("a.png", each) for each in drawn]).data

    assert images.drawn == [Drawn("Cats", "m"), Drawn("Hats", "m", None, tuple(drawn))]
    assert images.made == [*drawn, base64.b64decode(edited.b64_json)]
    assert len(set(images.made)) == 3


def test_openais_client_holds_a_realtime_call(fake, in_backend):
    engine = fake(Realtime)
    engine.will_say("Hello")

    events = in_backend(
        """
        import json, sys, openai
        client = openai.OpenAI(api_key=sys.argv[2], websocket_base_url=sys.argv[1].replace("http", "ws") + "/v1")
        with client.realtime.connect(model="m") as call:
            call.session.update(session={"type": "realtime", "instructions": "Be brief"})
            call.response.create()
            events = [call.recv() for _ in range(7)]
        # The client builds its objects without checking them.
        print(json.dumps([type(event).model_validate(event.to_dict()).to_dict() for event in events]))
        """,
        engine.url,
        KEY,
    )

    _, updated, _, *pieces, transcript, done = events
    assert (updated["session"]["instructions"], transcript["transcript"]) == ("Be brief", "Hello")
    assert b"".join(base64.b64decode(piece["delta"]) for piece in pieces) == realtime.SOUND
    assert done["response"]["status"] == "completed"


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        (Speech, "/v1/audio/speech"),
        (Speech, "/v1/listen"),
        (Speech, "/elevenlabs/v1/text-to-speech/any"),
        (Speech, "/azure/cognitiveservices/v1"),
        (Speech, "/mistral/v1/audio/speech"),
        (Images, "/v1/images/generations"),
        (Images, "/v1beta/models/any:predict"),
        (Images, "/sdapi/v1/txt2img"),
        (Images, "/comfyui/prompt"),
    ],
)
def test_every_engine_refuses_a_wrong_key(fake, kind, path):
    assert httpx.post(fake(kind).url + path, headers={"authorization": "Bearer wrong"}).status_code == 401


def test_a_response_that_was_never_asked_for_is_a_problem():
    engine = Realtime()

    engine.will_say("Hello")

    assert engine.problems() == ["The realtime engine was never asked for a scripted response"]


def test_the_samples_are_what_decoders_take_them_for(in_backend, tmp_path):
    for name, content in {"mp3": samples.mp3(1), "wav": samples.wav(1, 8000), "png": samples.png(5, 3, 9)}.items():
        (tmp_path / name).write_bytes(content)

    found = in_backend(
        """
        import json, os, sys, av, PIL.Image
        os.chdir(sys.argv[1])
        seconds = [sum(frame.samples / frame.rate for frame in av.open(name).decode()) for name in ("mp3", "wav")]
        picture = PIL.Image.open("png")
        print(json.dumps([seconds, picture.size, picture.getcolors()]))
        """,
        tmp_path,
    )

    assert found == [pytest.approx([1, 1], abs=0.03), [5, 3], [[15, 9]]]
