"""The scripted OpenAI-compatible providers."""

from typing import Any, ClassVar

from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from harness.fakes.base import Received, route
from harness.fakes.models import tasks
from harness.fakes.models.completions import Completion
from harness.fakes.models.embeddings import embedding_list
from harness.fakes.models.responses import ModelResponse
from harness.fakes.models.scripted import Scripted
from harness.fakes.models.wire import Json

# Everyone may use the first two. The third has no record in Open WebUI, so only admins see it.
MODEL = "scripted"
SECOND_MODEL = "second"
UNLISTED_MODEL = "unlisted"
EMBEDDING_MODEL = "scripted-embedding"
API_KEY = "sk-scripted"


class Provider(Scripted):
    name = "provider"
    MODELS: tuple[str, ...] = (MODEL, SECOND_MODEL, UNLISTED_MODEL)
    key = API_KEY

    @route("GET", "/v1/models")
    def _list(self, request: Received) -> Json:
        return self.model_list()

    @route("POST", "/v1/embeddings")
    def _embed(self, request: Received) -> Json:
        return embedding_list(request.json())

    @route("POST", "/v1/chat/completions")
    def _chat(self, request: Received) -> ASGIApp:
        return self.complete(request.json(), Completion)

    # Open WebUI asks every provider for this before it answers in Anthropic's protocol.
    @route("POST", "/v1/messages/count_tokens")
    def _count(self, request: Received) -> Json:
        return token_count(request.json())


class SecondProvider(Provider):
    """Another one with the same models, and a key of its own."""

    name = "second provider"
    key = "sk-second"


class ResponsesProvider(Scripted):
    """One that speaks only the Responses protocol."""

    name = "Responses provider"
    MODELS = ("responder",)
    key = "sk-responses"
    settings: ClassVar = {"api_type": "responses"}

    @route("GET", "/v1/models")
    def _list(self, request: Received) -> Json:
        return self.model_list()

    @route("POST", "/v1/responses")
    def _respond(self, request: Received) -> ASGIApp:
        return self.complete(request.json(), ModelResponse)


class DirectProvider(Provider):
    """One that lets a browser call it, as a person's direct connection does."""

    name = "direct provider"
    MODELS = ("homebrew",)
    key = "sk-my-own"

    def answer(self, request: Received) -> Any:
        answer = Response() if request.method == "OPTIONS" else super().answer(request)
        app = answer if callable(answer) else JSONResponse(answer)
        return CORSMiddleware(app, allow_origins=["*"], allow_methods=["*"], allow_headers=["*"])


def token_count(body: Json) -> Json:
    """A token is a word."""
    return {"input_tokens": sum(len(tasks.text_of(each).split()) for each in body["messages"])}
