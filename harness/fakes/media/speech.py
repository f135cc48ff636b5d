"""The engines that read a text aloud and write down a recording: OpenAI, ElevenLabs, Azure, Mistral and Deepgram."""

from base64 import b64decode
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from starlette.responses import Response

from harness.fakes.base import Fake, Received, route
from harness.fakes.media import samples
from harness.fakes.media.keys import KEY, refusal

MODEL = "test-audio"
VOICES = {"en-GB-Ada": "Ada", "de-DE-Ben": "Ben"}
VOICE, OTHER_VOICE = VOICES
WORDS = "See you at noon"

_SSML = "{http://www.w3.org/2001/10/synthesis}"
# By the start of a path. Deepgram's and OpenAI's are their true ones, for requests that come through a proxy.
_VENDORS = {
    "/v1/listen": "deepgram",
    "/v1/": "openai",
    "/elevenlabs/": "elevenlabs",
    "/azure/": "azure",
    "/mistral/": "mistral",
}
# Servers that imitate OpenAI have these lists, and give them to anyone.
_OPEN = ("/v1/audio/voices", "/v1/audio/models")


@dataclass(frozen=True)
class Spoken:
    text: str
    voice: str
    model: str | None


@dataclass(frozen=True)
class Heard:
    audio: bytes
    model: str | None
    language: str | None


class Speech(Fake):
    """Answers every text with `sound`, and every recording with `words`."""

    name = "speech engine"

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.spoken: list[Spoken] = []
        self.heard: list[Heard] = []
        self.sound, self.sound_type = samples.mp3(), "audio/mpeg"
        self.words = WORDS

    @property
    def env(self) -> dict[str, str]:
        """The address that only the environment can set."""
        return {"ELEVENLABS_API_BASE_URL": f"{self.url}/elevenlabs"}

    def tts(self, engine: str = "openai", **changes: Any) -> dict[str, Any]:
        """The audio settings' group `tts` for an engine."""
        own = {
            "openai": {"OPENAI_API_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY},
            "elevenlabs": {"API_KEY": KEY},
            "azure": {"AZURE_SPEECH_BASE_URL": f"{self.url}/azure", "API_KEY": KEY},
            "mistral": {"MISTRAL_API_BASE_URL": f"{self.url}/mistral/v1", "MISTRAL_API_KEY": KEY},
        }
        return {"ENGINE": engine, "MODEL": MODEL, "VOICE": VOICE, **own[engine], **changes}

    def stt(self, engine: str = "openai", **changes: Any) -> dict[str, Any]:
        """The audio settings' group `stt` for an engine. "openai-json" and "mistral-chat" are their second ways."""
        openai = {"OPENAI_API_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY}
        mistral = {"MISTRAL_API_BASE_URL": f"{self.url}/mistral/v1", "MISTRAL_API_KEY": KEY}
        own: dict[str, dict[str, Any]] = {
            "openai": {**openai},
            "openai-json": {**openai, "OPENAI_API_REQUEST_FORMAT": "json"},
            "deepgram": {"DEEPGRAM_API_KEY": KEY},
            "azure": {"AZURE_BASE_URL": f"{self.url}/azure", "AZURE_API_KEY": KEY},
            "mistral": {**mistral},
            "mistral-chat": {**mistral, "MISTRAL_USE_CHAT_COMPLETIONS": True},
        }
        return {"ENGINE": engine.partition("-")[0], "MODEL": MODEL, **own[engine], **changes}

    def answer(self, request: Received) -> Any:
        vendor = next((name for start, name in _VENDORS.items() if request.path.startswith(start)), None)
        refused = vendor and request.path not in _OPEN and refusal(vendor, request.headers)
        return refused or super().answer(request)

    def _speak(self, text: str, voice: str, model: str | None) -> Response:
        self.spoken.append(Spoken(text, voice, model))
        return Response(self.sound, media_type=self.sound_type)

    def _hear(self, audio: bytes, model: str | None, language: str | None) -> str:
        self.heard.append(Heard(audio, model, language))
        return self.words

    @route("POST", "/v1/audio/speech")
    def _openai_speech(self, request: Received) -> Response:
        body = request.json()
        return self._speak(body["input"], body["voice"], body["model"])

    @route("POST", "/elevenlabs/v1/text-to-speech/{voice}")
    def _elevenlabs_speech(self, request: Received, voice: str) -> Response:
        return self._speak(request.json()["text"], voice, request.json().get("model_id"))

    @route("POST", "/azure/cognitiveservices/v1")
    def _azure_speech(self, request: Received) -> Response:
        if request.headers["content-type"] != "application/ssml+xml" or not request.headers["x-microsoft-outputformat"]:
            return self.surprise("needs SSML and an output format")
        [voice] = ElementTree.fromstring(request.body).findall(f"{_SSML}voice")
        return self._speak("".join(voice.itertext()), voice.attrib["name"], None)

    @route("POST", "/mistral/v1/audio/speech")
    def _mistral_speech(self, request: Received) -> Any:
        body = request.json()
        self._speak(body["input"], body["voice_id"], body["model"])
        return {"audio_data": samples.encoded(self.sound)}

    @route("GET", "/v1/audio/voices")
    def _openai_voices(self, _: Received) -> Any:
        return {"voices": [{"id": id, "name": name} for id, name in VOICES.items()]}

    @route("GET", "/elevenlabs/v1/voices")
    def _elevenlabs_voices(self, _: Received) -> Any:
        return {"voices": [{"voice_id": id, "name": name} for id, name in VOICES.items()]}

    @route("GET", "/azure/cognitiveservices/voices/list")
    def _azure_voices(self, _: Received) -> Any:
        return [{"ShortName": id, "DisplayName": name, "Locale": id[:5]} for id, name in VOICES.items()]

    @route("GET", "/mistral/v1/audio/voices")
    def _mistral_voices(self, _: Received) -> Any:
        return {"items": [{"id": id, "name": name} for id, name in VOICES.items()], "total": len(VOICES)}

    @route("GET", "/v1/audio/models")
    def _openai_models(self, _: Received) -> Any:
        return {"models": [{"id": MODEL}]}

    @route("GET", "/elevenlabs/v1/models")
    def _elevenlabs_models(self, _: Received) -> Any:
        return [{"model_id": MODEL, "name": "Test audio", "can_do_text_to_speech": True}]

    @route("POST", "/v1/audio/transcriptions")
    @route("POST", "/mistral/v1/audio/transcriptions")
    def _transcription(self, request: Received) -> Any:
        as_json = request.headers["content-type"] == "application/json" and request.path.startswith("/v1/")
        body = request.json() if as_json else request.form()
        audio = b64decode(body["input_audio"]["data"]) if as_json else body["file"].content
        return {"text": self._hear(audio, body["model"], body.get("language"))}

    @route("POST", "/mistral/v1/chat/completions")
    def _mistral_chat(self, request: Received) -> Any:
        body = request.json()
        [audio] = [part["input_audio"] for part in body["messages"][-1]["content"] if part["type"] == "input_audio"]
        text = self._hear(b64decode(audio["data"]), body["model"], None)
        return {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]}

    @route("POST", "/v1/listen")
    def _deepgram(self, request: Received) -> Any:
        text = self._hear(request.body, request.query.get("model"), request.query.get("language"))
        return {"results": {"channels": [{"alternatives": [{"transcript": text, "confidence": 1, "words": []}]}]}}

    @route("POST", "/azure/speechtotext/transcriptions:transcribe")
    def _azure_transcription(self, request: Received) -> Any:
        if "api-version" not in request.query:
            return self.surprise("needs an api-version")
        return {"combinedPhrases": [{"text": self._hear(request.form()["audio"].content, None, None)}], "phrases": []}
