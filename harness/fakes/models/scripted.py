"""What every model provider shares: its models, its key and the queue of scripted replies."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar

from starlette.types import ASGIApp

from harness.fakes.base import Fake, Received
from harness.fakes.models import tasks
from harness.fakes.models.embeddings import inputs
from harness.fakes.models.script import Hold, Reply
from harness.fakes.models.wire import Json, Wire

_CHATS = ("/completions", "/responses", "/messages", "/api/chat", "/api/generate")
_EMBEDDINGS = ("/embeddings", "/embed")


class Scripted(Fake):
    """Answers each chat request with the first queued reply that fits it. With `echo`, no script is needed."""

    MODELS: tuple[str, ...] = ()
    # What an admin enters to connect it: the path of its address, its key, and the connection's other settings.
    root = "/v1"
    key = ""
    settings: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, *, echo: bool = False) -> None:
        super().__init__()
        # Seconds between the chunks of a stream.
        self.pace = 0.0
        self._echo = echo
        self._queued: list[Reply] = []
        self._holds: list[Hold] = []
        self.reset()

    @property
    def base_url(self) -> str:
        return self.url + self.root

    def queue(self, *replies: Reply) -> None:
        self._queued += replies
        self._holds += [part for reply in replies for part in reply.parts if isinstance(part, Hold)]

    def chat_requests(self) -> list[Json]:
        """The bodies of the chat requests so far, without Open WebUI's own tasks."""
        return self.task_requests(None)

    def task_requests(self, task: str | None) -> list[Json]:
        return [body for body in self._bodies(_CHATS) if tasks.task_of(body) == task]

    def embedded_texts(self) -> list[str]:
        return [text for body in self._bodies(_EMBEDDINGS) for text in inputs(body)]

    def has_key(self, request: Received) -> bool:
        return not self.key or request.headers.get("authorization") == f"Bearer {self.key}"

    def answer(self, request: Received) -> Any:
        if not self.has_key(request):
            return self.surprise(f"was not given its key with {request.method} {request.path}")
        return super().answer(request)

    def complete(self, body: Json, wire: type[Wire]) -> ASGIApp:
        """Answer a chat request from the script, in that protocol."""
        prompt, model, task = tasks.prompt_of(body), body["model"], tasks.task_of(body)
        if model not in self.models:
            return self.surprise(f"was asked for the model {model!r}, which it does not have")
        if objection := wire.objection(body):
            return wire.error(400, objection)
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
            return wire.error(reply.status, reply.error, reply.headers)
        return wire(reply, body).response(self.pace)

    def model_list(self) -> Json:
        """Its models, as OpenAI lists them."""
        listed = [{"id": id_, "object": "model", "created": 0, "owned_by": "openai"} for id_ in self.models]
        return {"object": "list", "data": listed}

    def problems(self) -> list[str]:
        unused = [f"The {self.name} was never asked for its reply {each}" for each in self._queued]
        return super().problems() + unused

    def reset(self) -> None:
        super().reset()
        self.models = list(self.MODELS)
        self._queued.clear()
        while self._holds:
            self._holds.pop().release()

    def transcript(self) -> str:
        lines = []
        for body in self._bodies(_CHATS)[-6:]:
            if task := tasks.task_of(body):
                lines.append(f"({task} task)")
                continue
            # The definitions of the built-in tools would bury the rest.
            tools = [tool.get("function", tool).get("name") for tool in body.get("tools") or []]
            lines.append(f"{json.dumps(body | ({'tools': tools} if tools else {}), ensure_ascii=False):.4000}")
        lines += [f"embed {text!r:.200}" for text in self.embedded_texts()[-6:]]
        others = [each for each in self.received if each.body and not each.path.endswith(_CHATS + _EMBEDDINGS)]
        return "\n".join(lines + [f"{each!s:.1500}" for each in others[-6:]])

    def _bodies(self, endings: tuple[str, ...]) -> list[Json]:
        return [each.json() for each in self.received if each.method == "POST" and each.path.endswith(endings)]
