"""OpenAI's Realtime API, also as Azure hosts it: a voice model on a WebSocket."""

import json
from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Any

from starlette.websockets import WebSocket

from harness import loop
from harness.fakes.base import WEBSOCKET, Fake, route
from harness.fakes.media import samples
from harness.fakes.media.keys import KEY, refusal
from harness.wait import wait_for

Event = dict[str, Any]

MODEL = "test-realtime"
VOICE = "cedar"
SOUND = samples.pcm()

_BASES = {"openai": "/v1", "azure": "/openai/v1"}
# Events that a client may send, and that need no answer here.
_UNANSWERED = {
    *("input_audio_buffer.append", "input_audio_buffer.commit", "input_audio_buffer.clear", "response.cancel"),
    *("conversation.item.create", "conversation.item.delete", "conversation.item.truncate"),
}


class Realtime(Fake):
    """Each `response.create` takes the next script. `hear`, `push` and `hang_up` act on the call that is open."""

    name = "realtime engine"

    def __init__(self) -> None:
        super().__init__()
        self._numbers = count(1)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.calls: list[WebSocket] = []
        self._events: list[Event] = []
        self._scripts: deque[Callable[[Event], list[Event]]] = deque()

    def settings(self, provider: str = "openai", **changes: Any) -> dict[str, Any]:
        """The audio settings' group `realtime`."""
        address = {"OPENAI_API_BASE_URL": self.url + _BASES[provider], "OPENAI_API_KEY": KEY}
        return {"ENABLED": True, "PROVIDER": provider, "MODEL": MODEL, "VOICE": VOICE, **address, **changes}

    def tts(self, **changes: Any) -> dict[str, Any]:
        """The audio settings' group `tts`, for reading aloud through this API."""
        address = {"OPENAI_API_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY}
        return {"ENGINE": "openai-realtime", "MODEL": MODEL, "VOICE": VOICE, **address, **changes}

    def will_say(self, text: str, sound: bytes = SOUND, *, status: str = "completed") -> None:
        part = {"item_id": self._id("item"), "output_index": 0, "content_index": 0}
        halves = sound[: len(sound) // 4 * 2], sound[len(sound) // 4 * 2 :]
        audio = [{"type": "response.output_audio.delta", "delta": samples.encoded(half), **part} for half in halves]
        self._will_respond(
            [*audio, {"type": "response.output_audio_transcript.done", "transcript": text, **part}], status
        )

    def will_call(self, name: str, arguments: Event) -> str:
        """Respond with a function call. Gives its id."""
        call = {"type": "function_call", "id": self._id("item"), "status": "completed", "call_id": self._id("call")}
        call |= {"name": name, "arguments": json.dumps(arguments)}
        self._will_respond([{"type": "response.output_item.done", "output_index": 0, "item": call}], "completed")
        return call["call_id"]

    def will_reject(self, message: str) -> None:
        self._scripts.append(lambda _: [_error(message)])

    def hear(self, words: str) -> str:
        """Report that the caller has said this, or with no words, a noise. Gives the id of that item."""
        item = self._id("item")
        self.push({"type": "input_audio_buffer.speech_started", "item_id": item, "audio_start_ms": 0})
        self.push({"type": "input_audio_buffer.speech_stopped", "item_id": item, "audio_end_ms": 500})
        transcribed = "conversation.item.input_audio_transcription.completed"
        self.push({"type": transcribed, "item_id": item, "content_index": 0, "transcript": words})
        return item

    def push(self, event: Event) -> None:
        loop.submit(self._send(self.calls[-1], event)).result()

    def hang_up(self) -> None:
        loop.submit(self.calls[-1].close()).result()

    def events(self, kind: str) -> list[Event]:
        """What the engine was sent."""
        return [event for event in self._events if event["type"] == kind]

    def wait_for_event(self, kind: str, where: Callable[[Event], object] = bool) -> Event:
        seen = wait_for(lambda: self.events(kind), lambda all_: any(map(where, all_)), what=f"a {kind} event")
        return next(filter(where, seen))

    def problems(self) -> list[str]:
        return super().problems() + [f"The {self.name} was never asked for a scripted response" for _ in self._scripts]

    @route(WEBSOCKET, "/v1/realtime")
    @route(WEBSOCKET, "/openai/v1/realtime")
    async def _call(self, socket: WebSocket) -> None:
        if refused := refusal("openai" if socket.url.path == "/v1/realtime" else "azure-openai", socket.headers):
            return await socket.send_denial_response(refused)
        session = {"type": "realtime", "id": self._id("sess"), "model": socket.query_params["model"]}
        await socket.accept()
        calls, events = self.calls, self._events  # A call that outlives its test writes to that test's lists.
        calls.append(socket)
        try:
            await self._send(socket, {"type": "session.created", "session": session})
            while (message := await socket.receive())["type"] != "websocket.disconnect":
                events.append(event := json.loads(message["text"]))
                for answer in self._answers(event, session):
                    await self._send(socket, answer)
        finally:
            calls.remove(socket)

    def _answers(self, event: Event, session: Event) -> list[Event]:
        if event["type"] == "session.update":
            return [{"type": "session.updated", "session": session | event["session"]}]
        if event["type"] == "response.create" and self._scripts:
            return self._scripts.popleft()(event.get("response", {}))
        if event["type"] in _UNANSWERED:
            return []
        self.surprise(f"has no script for {event!s:.500}")
        return [_error("Nobody scripted this")]

    def _will_respond(self, parts: list[Event], status: str) -> None:
        def respond(asked: Event) -> list[Event]:
            response = {"id": self._id("resp"), "object": "realtime.response", "metadata": asked.get("metadata")}
            return [
                {"type": "response.created", "response": {**response, "status": "in_progress"}},
                *({**part, "response_id": response["id"]} for part in parts),
                {"type": "response.done", "response": {**response, "status": status}},
            ]

        self._scripts.append(respond)

    async def _send(self, socket: WebSocket, event: Event) -> None:
        await socket.send_json({"event_id": self._id("event"), **event})

    def _id(self, kind: str) -> str:
        return f"{kind}_{next(self._numbers)}"


def _error(message: str) -> Event:
    return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
