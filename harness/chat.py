"""Talking to a model as the web client does: a request over HTTP, and the reply over a socket."""

import json
import time
import uuid
from dataclasses import dataclass
from typing import Any

from harness import reply
from harness.client.actors import Actor
from harness.client.chats import output, output_text
from harness.client.sockets import Socket
from harness.errors import SetupError
from harness.fakes.models.openai import MODEL, SECOND_MODEL, UNLISTED_MODEL, Provider
from harness.fakes.models.tasks import text_of
from harness.instance.http import Client, ok

__all__ = [
    "MODEL",
    "SECOND_MODEL",
    "UNLISTED_MODEL",
    "Answer",
    "Turn",
    "ask",
    "begin_story",
    "conversation",
    "offered_tools",
    "request_body",
    "send",
    "use_tool",
]

Json = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """A reply as the server stored it."""

    chat_id: str
    message: Json
    # What the socket was sent about this reply: {"type": ..., "data": ...}.
    events: list[Json]

    @property
    def id(self) -> str:
        return str(self.message["id"])

    @property
    def chat_url(self) -> str:
        return f"/api/v1/chats/{self.chat_id}"

    @property
    def content(self) -> str:
        """The text that the web client shows, without reasoning and tool calls."""
        return output_text(self.message, "message") if self.message.get("output") else self.message.get("content") or ""

    @property
    def reasoning(self) -> str:
        return output_text(self.message, "reasoning")

    @property
    def error(self) -> Any:
        return (self.message.get("error") or {}).get("content")

    @property
    def sources(self) -> list[Json]:
        return self.message.get("sources") or []

    @property
    def tool_results(self) -> list[str]:
        return [text_of({"content": item["output"]}) for item in self.output("function_call_output")]

    def output(self, kind: str) -> list[Json]:
        """The stored items of one kind, such as "function_call" or "function_call_output"."""
        return output(self.message, kind)


@dataclass(frozen=True)
class Turn:
    """A message that has been sent, whose reply may still be coming."""

    client: Client
    socket: Socket
    chat_id: str
    message_id: str
    task_ids: list[str]
    # How many events the socket had before this turn. An earlier turn's end is not this one's.
    began: int

    def events(self) -> list[Json]:
        return [each["data"] for each in self.socket.events("events", self._is_ours)]

    def wait_for_event(self, kind: str, containing: str = "") -> Json:
        """The first event of a type that starts with `kind`, and with that text somewhere in it."""

        def fits(each: Json) -> bool:
            return self._is_ours(each) and each["data"]["type"].startswith(kind) and containing in str(each["data"])

        event: Json = self.socket.wait_for("events", fits)["data"]
        return event

    def stored(self) -> Answer:
        """The reply as it is stored at this moment."""
        chat = ok(self.client.get(f"/api/v1/chats/{self.chat_id}"))["chat"]
        return Answer(self.chat_id, chat["history"]["messages"][self.message_id], self.events())

    def wait(self) -> Answer:
        """Wait until the server has finished with the chat, and return the stored reply."""
        self.socket.wait_for("events", self._is_the_end, since=self.began)
        return self.stored()

    def _is_ours(self, event: Json) -> bool:
        return event.get("message_id") == self.message_id and not event.get("shared")

    def _is_the_end(self, event: Json) -> bool:
        data = event["data"]
        return event["chat_id"] == self.chat_id and data["type"] == "chat:active" and not data["data"]["active"]


def request_body(
    socket: Socket,
    text: str,
    *,
    model: str = MODEL,
    after: Answer | None = None,
    system: str | None = None,
    files: list[Json] | None = None,
    tasks: bool = False,
    **fields: Any,
) -> Json:
    """What the web client posts to /api/chat/completions.

    `after` continues a chat below that reply, which makes a branch if it already has a follower. `tasks` asks
    for a title, tags and follow-ups. Other `fields`, such as `params` or `tool_ids`, go into the body.
    """
    reply_id, parent_id = str(uuid.uuid4()), after.id if after else None
    attached = {"files": files} if files else {}
    question: Json = {"id": str(uuid.uuid4()), "parentId": parent_id, "childrenIds": [reply_id], "role": "user"}
    question |= {"content": text, "models": [model], "timestamp": int(time.time()), **attached}
    wanted = ["follow_up_generation"] if after else ["follow_up_generation", "title_generation", "tags_generation"]
    return {
        "stream": True,
        "model": model,
        "params": {},
        "features": {},
        "variables": {},
        "session_id": socket.id,
        "id": reply_id,
        "parent_id": parent_id,
        "user_message": question,
        "background_tasks": dict.fromkeys(wanted, True) if tasks else {},
        **({"chat_id": after.chat_id} if after else {}),
        **({"messages": [{"role": "system", "content": system}]} if system else {}),
        **attached,
        **fields,
    }


def send(client: Client, text: str, *, socket: Socket | None = None, **options: Any) -> Turn:
    """Send a message without waiting for the reply. The options are those of `request_body`."""
    socket = socket or Socket(client)
    body = request_body(socket, text, **options)
    if not client.instance.target.has("0.10.0"):
        # What later became the default, in which a model is offered tools and calls them itself.
        body["params"] = {"function_calling": "native"} | body["params"]
    began = len(socket.received)
    accepted = ok(client.post("/api/chat/completions", json=body))
    return Turn(client, socket, accepted["chat_id"], body["id"], accepted["task_ids"], began)


def ask(client: Client, text: str, **options: Any) -> Answer:
    """Send a message, and return the stored reply."""
    return send(client, text, **options).wait()


def conversation(request: Json) -> list[tuple[str, str]]:
    """The role and text of each message in a request to the provider."""
    return [(message["role"], text_of(message)) for message in request["messages"]]


def offered_tools(request: Json) -> set[str]:
    """The names of the tools in a request to the provider."""
    return {tool["function"]["name"] for tool in request.get("tools") or []}


def call_tools(provider: Provider, person: Actor, *calls: tuple[str, Json | None], **options: Any) -> list[str]:
    """Have the model make these calls in one reply. Gives the text of each tool result that it was then sent."""
    provider.queue(reply.text(*(reply.call(*call) for call in calls)), reply.text("Done"))
    ask(person.client(), "Go ahead", **options)
    asked, told = provider.chat_requests()[-2:]
    if missing := {name for name, _ in calls} - offered_tools(asked):
        raise SetupError(f"{person.name} was not offered the tool {', '.join(sorted(missing))}")
    return [text for role, text in conversation(told) if role == "tool"]


def use_tool(provider: Provider, person: Actor, name: str, arguments: Json | None = None, **options: Any) -> Any:
    """Have the model call one tool in this person's chat. Gives what it was told, parsed if that is JSON."""
    result = call_tools(provider, person, (name, arguments), **options)[-1]
    try:
        return json.loads(result)
    except json.JSONDecodeError:
        return result


def begin_story(provider: Provider, client: Client, **options: Any) -> tuple[Turn, reply.Hold]:
    """Start a reply that has said "Once upon", and says " a time" when the hold is released."""
    hold = reply.Hold()
    provider.queue(reply.text("Once upon", hold, " a time"))
    turn = send(client, "A story, please", **options)
    turn.wait_for_event("", containing="Once upon")
    return turn, hold
