"""An Ollama server: its models, what it does with them, and the routes in which it imitates others."""

import hashlib
from collections.abc import Iterator
from typing import Any

from starlette.responses import Response
from starlette.types import ASGIApp

from harness.fakes.base import Received, route
from harness.fakes.models.completions import Completion, TextCompletion
from harness.fakes.models.embeddings import embed, embedding_list, inputs
from harness.fakes.models.messages import Message
from harness.fakes.models.ndjson import NDJSON, OllamaChat, OllamaGeneration, line
from harness.fakes.models.responses import ModelResponse
from harness.fakes.models.script import Hold
from harness.fakes.models.scripted import Scripted
from harness.fakes.models.wire import Json, Wire, in_pieces

LLAMA = "llama:1b"
QWEN = "qwen:4b"
# The one model that can be pulled besides those.
PULLABLE = "tiny:latest"
UNLOADS_AT = "2100-01-01T00:00:00Z"

_DETAILS = {"format": "gguf", "family": "llama", "parameter_size": "1B", "quantization_level": "Q4_0"}
_WIRES: dict[str, type[Wire]] = {
    "/api/chat": OllamaChat,
    "/api/generate": OllamaGeneration,
    "/v1/chat/completions": Completion,
    "/v1/completions": TextCompletion,
    "/v1/messages": Message,
    "/v1/responses": ModelResponse,
}
Steps = Iterator[Json | Hold]


class _Absent(Exception):
    """A request names a model that is not there."""


class Ollama(Scripted):
    """Its state is `models`, `loaded`, `pushed`, `blobs` and `version`. Like the real one, it wants no key."""

    name = "Ollama server"
    MODELS = (LLAMA, QWEN)
    root = ""

    def reset(self) -> None:
        super().reset()
        self.loaded: set[str] = set()
        self.pushed: list[str] = []
        self.blobs: dict[str, bytes] = {}
        self.version = "0.12.0"
        self._halfway: list[Hold] = []

    def hold_downloads(self) -> Hold:
        """Have downloads pause when they are half done."""
        self._halfway = [Hold()]
        self._holds += self._halfway
        return self._halfway[0]

    def answer(self, request: Received) -> Any:
        try:
            return super().answer(request)
        except _Absent as absent:
            return _WIRES.get(request.path, OllamaChat).error(404, f"model '{absent}' not found")

    @route("GET", "/api/version")
    def _version(self, request: Received) -> Json:
        return {"version": self.version}

    @route("GET", "/api/tags")
    def _tags(self, request: Received) -> Json:
        return {"models": [_described(model) | {"modified_at": "2025-01-01T00:00:00Z"} for model in self.models]}

    @route("GET", "/api/ps")
    def _running(self, request: Received) -> Json:
        return {"models": [_described(model) | {"expires_at": UNLOADS_AT} for model in sorted(self.loaded)]}

    @route("POST", "/api/show")
    def _show(self, request: Received) -> Json:
        model = self._present(request.json()["model"])
        return {"modelfile": f"FROM {model}", "details": _DETAILS, "model_info": {}, "capabilities": ["completion"]}

    @route("POST", "/api/chat")
    @route("POST", "/api/generate")
    @route("POST", "/v1/chat/completions")
    @route("POST", "/v1/completions")
    @route("POST", "/v1/messages")
    @route("POST", "/v1/responses")
    def _chat(self, request: Received) -> Json | ASGIApp:
        body = request.json()
        model = self._present(body["model"])
        if body.get("keep_alive") == 0 and not (body.get("prompt") or body.get("messages")):
            self.loaded.discard(model)
            return {"model": model, "response": "", "done": True, "done_reason": "unload"}
        self.loaded.add(model)
        return self.complete(body | {"model": model}, _WIRES[request.path])

    @route("POST", "/api/embed")
    def _embed(self, request: Received) -> Json:
        body = request.json()
        return {"model": self._present(body["model"]), "embeddings": [embed(text) for text in inputs(body)]}

    @route("POST", "/api/embeddings")
    def _embed_one(self, request: Received) -> Json:
        self._present(request.json()["model"])
        return {"embedding": embed(request.json()["prompt"])}

    @route("POST", "/v1/embeddings")
    def _embed_as_openai(self, request: Received) -> Json:
        self._present(request.json()["model"])
        return embedding_list(request.json())

    @route("POST", "/api/copy")
    def _copy(self, request: Received) -> Response:
        self._present(request.json()["source"])
        self._keep(request.json()["destination"])
        return Response()

    @route("DELETE", "/api/delete")
    def _delete(self, request: Received) -> Response:
        self.models.remove(self._present(request.json()["model"]))
        return Response()

    @route("POST", "/api/blobs/{digest}")
    def _blob(self, request: Received, digest: str) -> Response:
        if digest != _digest(request.body):
            return OllamaChat.error(400, "digest mismatch")
        self.blobs[digest] = request.body
        return Response(status_code=201)

    @route("POST", "/api/pull")
    def _pull(self, request: Received) -> Json | ASGIApp:
        return self._progress(request, self._downloading(request.json()["model"]))

    @route("POST", "/api/push")
    def _push(self, request: Received) -> Json | ASGIApp:
        self.pushed.append(self._present(request.json()["model"]))
        return self._progress(request, iter([{"status": "retrieving manifest"}, {"status": "pushing manifest"}]))

    @route("POST", "/api/create")
    def _create(self, request: Received) -> Json | ASGIApp:
        body = request.json()
        if not body.get("model") or " " in body["model"]:
            return OllamaChat.error(400, "invalid model name")
        return self._progress(request, self._creating(body))

    def _downloading(self, model: str) -> Steps:
        yield {"status": "pulling manifest"}
        if _tagged(model) not in (*self.MODELS, PULLABLE):
            yield {"error": "pull model manifest: file does not exist"}
        layer = {"status": "pulling a layer", "digest": _digest(model.encode()), "total": 1000}
        yield layer | {"completed": 500}
        yield from self._halfway
        yield layer | {"completed": 1000}
        self._keep(model)

    def _creating(self, body: Json) -> Steps:
        if "from" in body:
            if _tagged(body["from"]) not in self.models:
                yield from self._downloading(body["from"])
        elif not body.get("files"):
            yield {"error": "neither 'from' or 'files' was specified"}
        elif not set(body["files"].values()) <= self.blobs.keys():
            yield {"error": "a blob does not exist"}
        yield {"status": "writing manifest"}
        self._keep(body["model"])

    def _progress(self, request: Received, steps: Steps) -> Json | ASGIApp:
        """Report the steps of a long job. An error ends it, and comes inside a stream that began with a 200."""

        def until_the_end() -> Steps:
            for step in steps:
                yield step
                if isinstance(step, dict) and "error" in step:
                    return
            yield {"status": "success"}

        if request.json().get("stream", True):
            return in_pieces(NDJSON, (step if isinstance(step, Hold) else line(step) for step in until_the_end()))
        last = [step for step in until_the_end() if isinstance(step, dict)][-1]
        return OllamaChat.error(500, last["error"]) if "error" in last else last

    def _present(self, model: str) -> str:
        if _tagged(model) not in self.models:
            raise _Absent(model)
        return _tagged(model)

    def _keep(self, model: str) -> None:
        if _tagged(model) not in self.models:
            self.models.append(_tagged(model))


class SecondOllama(Ollama):
    name = "second Ollama server"


def _tagged(model: str) -> str:
    return model if ":" in model else f"{model}:latest"


def _digest(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def _described(model: str) -> Json:
    digest = _digest(model.encode()).removeprefix("sha256:")
    return {"name": model, "model": model, "size": 10**9, "digest": digest, "details": _DETAILS}
