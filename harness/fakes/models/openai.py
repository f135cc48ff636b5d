"""The scripted OpenAI-compatible provider."""

import base64
import json
import struct
from typing import Any

from starlette.responses import JSONResponse, Response

from harness.fakes.base import Fake, Received
from harness.fakes.models import tasks
from harness.fakes.models.completions import Completion, error_response
from harness.fakes.models.embeddings import embed
from harness.fakes.models.script import Hold, Reply

# Everyone may use the first two. The third has no record in Open WebUI, so only admins see it.
MODEL = "scripted"
SECOND_MODEL = "second"
UNLISTED_MODEL = "unlisted"
EMBEDDING_MODEL = "scripted-embedding"
API_KEY = "sk-scripted"


class Provider(Fake):
    """Answers each chat request with the first queued reply that fits it. With `echo`, no script is needed."""

    name = "provider"

    def __init__(self, *, echo: bool = False) -> None:
        super().__init__()
        self.models = [MODEL, SECOND_MODEL, UNLISTED_MODEL]
        # Seconds between the chunks of a stream.
        self.pace = 0.0
        self._echo = echo
        self._queued: list[Reply] = []
        self._holds: list[Hold] = []

    @property
    def base_url(self) -> str:
        return f"{self.url}/v1"

    def queue(self, *replies: Reply) -> None:
        self._queued += replies
        self._holds += [part for reply in replies for part in reply.parts if isinstance(part, Hold)]

    def chat_requests(self) -> list[dict[str, Any]]:
        """The bodies of the chat requests so far, without Open WebUI's own tasks."""
        return self.task_requests(None)

    def task_requests(self, task: str | None) -> list[dict[str, Any]]:
        return [body for body in self._bodies("/v1/chat/completions") if tasks.task_of(body) == task]

    def embedded_texts(self) -> list[str]:
        return [text for body in self._bodies("/v1/embeddings") for text in _inputs(body)]

    def answer(self, request: Received) -> Response:
        if request.headers.get("authorization") != f"Bearer {API_KEY}":
            return self.surprise(f"was not given its key with {request.method} {request.path}")
        match request.method, request.path:
            case "GET", "/v1/models":
                listed = [{"id": id_, "object": "model", "created": 0, "owned_by": "openai"} for id_ in self.models]
                return JSONResponse({"object": "list", "data": listed})
            case "POST", "/v1/embeddings":
                return _embeddings(request.json())
            case "POST", "/v1/chat/completions":
                return self._complete(request.json())
            case "POST", "/v1/messages/count_tokens":
                # Open WebUI asks every provider for this before it answers in Anthropic's protocol.
                words = sum(len(tasks.text_of(each).split()) for each in request.json()["messages"])
                return JSONResponse({"input_tokens": words})
        return self.surprise(f"has no route for {request.method} {request.path}")

    def problems(self) -> list[str]:
        return super().problems() + [f"The provider was never asked for its reply {each}" for each in self._queued]

    def reset(self) -> None:
        super().reset()
        self.models = [MODEL, SECOND_MODEL, UNLISTED_MODEL]
        self._queued.clear()
        while self._holds:
            self._holds.pop().release()

    def transcript(self) -> str:
        lines = []
        for body in self._bodies("/v1/chat/completions")[-6:]:
            if task := tasks.task_of(body):
                lines.append(f"({task} task)")
                continue
            # The definitions of the built-in tools would bury the rest.
            tools = [tool.get("function", {}).get("name") for tool in body.get("tools") or []]
            lines.append(f"{json.dumps(body | ({'tools': tools} if tools else {}), ensure_ascii=False):.4000}")
        return "\n".join(lines + [f"embed {text!r:.200}" for text in self.embedded_texts()[-6:]])

    def _bodies(self, path: str) -> list[dict[str, Any]]:
        return [request.json() for request in self.received if request.path == path]

    def _complete(self, body: dict[str, Any]) -> Response:
        prompt, model, task = tasks.prompt_of(body), body["model"], tasks.task_of(body)
        if model not in self.models:
            return self.surprise(f"was asked for the model {model!r}, which it does not have")
        fitting = [reply for reply in self._queued if reply.fits(prompt, model, task)]
        if fitting:
            # A reply that is tied to this request goes before one that would take any.
            reply = min(fitting, key=lambda each: not (each.when or each.model))
            self._queued.remove(reply)
        elif task:
            reply = Reply((tasks.default_answer(task),))
        elif self._echo:
            reply = Reply((f"You said: {prompt}",))
        else:
            return self.surprise(f"has no reply queued for {prompt!r:.300} to {model}")
        if reply.status != 200:
            return error_response(reply.status, reply.error, reply.headers)
        return Completion(reply, body, self.pace)


def _inputs(body: dict[str, Any]) -> list[str]:
    return [body["input"]] if isinstance(body["input"], str) else list(body["input"])


def _embeddings(body: dict[str, Any]) -> Response:
    def encoded(vector: list[float]) -> list[float] | str:
        if body.get("encoding_format") == "base64":
            return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
        return vector

    texts = _inputs(body)
    data = [{"object": "embedding", "index": i, "embedding": encoded(embed(text))} for i, text in enumerate(texts)]
    words = sum(len(text.split()) for text in texts)
    usage = {"prompt_tokens": words, "total_tokens": words}
    return JSONResponse({"object": "list", "data": data, "model": body["model"], "usage": usage})
