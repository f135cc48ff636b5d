"""Anthropic's API: its own routes, and the OpenAI-compatible one that chats go to."""

from starlette.types import ASGIApp

from harness.fakes.base import Received, route
from harness.fakes.models.completions import Completion
from harness.fakes.models.messages import Message
from harness.fakes.models.openai import token_count
from harness.fakes.models.scripted import Scripted
from harness.fakes.models.wire import Json

# Open WebUI knows Anthropic by this name anywhere in the address, so it is a part of the path here.
_ROOT = "/api.anthropic.com/v1"
_PAGE = 2


class Anthropic(Scripted):
    """Lists its models two at a time, however many are asked for."""

    name = "Anthropic API"
    MODELS = ("claude-small", "claude-medium", "claude-large")
    root = _ROOT
    key = "sk-ant-scripted"

    def has_key(self, request: Received) -> bool:
        """Anthropic's own client sends the key as a bearer token, and Open WebUI in a header of its own."""
        versioned = "anthropic-version" in request.headers or request.path.endswith("/chat/completions")
        return versioned and (request.headers.get("x-api-key") == self.key or super().has_key(request))

    @route("GET", f"{_ROOT}/models")
    def _list(self, request: Received) -> Json:
        start = self.models.index(request.query["after_id"]) + 1 if "after_id" in request.query else 0
        page = self.models[start : start + _PAGE]
        common = {"type": "model", "created_at": "2025-01-01T00:00:00Z", "lifecycle": "active"}
        return {
            "data": [common | {"id": id_, "display_name": id_.replace("-", " ").title()} for id_ in page],
            "has_more": start + _PAGE < len(self.models),
            "first_id": page[0] if page else None,
            "last_id": page[-1] if page else None,
        }

    @route("POST", f"{_ROOT}/chat/completions")
    def _chat(self, request: Received) -> ASGIApp:
        return self.complete(request.json(), Completion)

    @route("POST", f"{_ROOT}/messages")
    def _message(self, request: Received) -> ASGIApp:
        return self.complete(request.json(), Message)

    @route("POST", f"{_ROOT}/messages/count_tokens")
    def _count(self, request: Received) -> Json:
        return token_count(request.json())
