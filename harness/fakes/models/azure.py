"""Azure OpenAI: the routes that name a deployment and a version, and the newer ones under /openai/v1."""

from typing import Any, ClassVar

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from harness.fakes.base import Received, route
from harness.fakes.models.completions import Completion
from harness.fakes.models.embeddings import embedding_list
from harness.fakes.models.responses import ModelResponse
from harness.fakes.models.scripted import Scripted
from harness.fakes.models.wire import Json

API_VERSION = "2024-10-21"
DEPLOYMENTS = ("gpt-4o", "o3", "text-embedding-3")


class _AzureResponse(ModelResponse):
    @classmethod
    def objection(cls, request: Json) -> str | None:
        for index, item in enumerate([] if isinstance(request["input"], str) else request["input"]):
            if item.get("type") == "reasoning" and "status" in item:
                return f"Unknown parameter: 'input[{index}].status'."
        return super().objection(request)


class Azure(Scripted):
    name = "Azure OpenAI resource"
    MODELS = DEPLOYMENTS
    root = ""
    key = "azure-scripted"
    settings: ClassVar = {"provider": "azure", "api_version": API_VERSION, "model_ids": DEPLOYMENTS}

    def has_key(self, request: Received) -> bool:
        return request.headers.get("api-key") == self.key or (_is_v1(request) and super().has_key(request))

    def answer(self, request: Received) -> Any:
        return super().answer(request) if _is_v1(request) or request.query.get("api-version") else self._absent(request)

    @route("GET", "/openai/models")
    @route("GET", "/openai/v1/models")
    def _list(self, request: Received) -> Json:
        return self.model_list()

    @route("POST", "/openai/deployments/{model}/chat/completions")
    @route("POST", "/openai/v1/chat/completions")
    def _chat(self, request: Received, **deployment: str) -> ASGIApp:
        return self.complete(request.json() | deployment, Completion)

    @route("POST", "/openai/deployments/{model}/embeddings")
    @route("POST", "/openai/v1/embeddings")
    def _embed(self, request: Received, **deployment: str) -> Json | Response:
        body = request.json() | deployment
        return embedding_list(body) if body["model"] in self.models else self._absent(request)

    @route("POST", "/openai/responses")
    @route("POST", "/openai/v1/responses")
    def _respond(self, request: Received) -> ASGIApp:
        return self.complete(request.json(), _AzureResponse)

    # Unlike the others, the Responses route takes its deployment from the body.
    @route("POST", "/openai/deployments/{model}/responses")
    def _absent(self, request: Received, **_: str) -> Response:
        return JSONResponse({"error": {"code": "404", "message": "Resource not found"}}, 404)


class AzureV1(Azure):
    """The same resource, connected by its newer address."""

    root = "/openai/v1"


def _is_v1(request: Received) -> bool:
    return request.path.startswith("/openai/v1/")
