"""Stored chats, made without a model. `harness.chat.ask` makes one by talking."""

import time
import uuid
from dataclasses import dataclass
from typing import Any

import httpx

from harness.client.actors import Actor
from harness.client.folders import Folder
from harness.client.grants import Principals, grants
from harness.fakes.models.openai import MODEL
from harness.instance.http import ok

URL = "/api/v1/chats"


@dataclass(frozen=True)
class Chat:
    id: str
    title: str
    message_ids: tuple[str, ...]

    @property
    def url(self) -> str:
        return f"/api/v1/chats/{self.id}"


@dataclass(frozen=True)
class Link:
    """A chat's share link."""

    id: str
    chat: Chat

    @property
    def url(self) -> str:
        return f"{URL}/share/{self.id}"

    @property
    def access_url(self) -> str:
        return f"{URL}/shared/{self.chat.id}/access"


def document(title: str, *texts: str) -> dict[str, Any]:
    """A chat as the web client stores it, in which the user and the model take turns with these texts."""
    ids = [str(uuid.uuid4()) for _ in texts]
    messages = [
        {
            "id": ids[turn],
            "parentId": ids[turn - 1] if turn else None,
            "childrenIds": ids[turn + 1 : turn + 2],
            "content": text,
            "timestamp": int(time.time()),
            **(
                {"role": "assistant", "model": MODEL, "done": True} if turn % 2 else {"role": "user", "models": [MODEL]}
            ),
        }
        for turn, text in enumerate(texts)
    ]
    history = {"messages": dict(zip(ids, messages, strict=True)), "currentId": ids[-1] if ids else None}
    return {"title": title, "models": [MODEL], "history": history, "messages": messages}


def create(owner: Actor, title: str = "A chat", *texts: str, folder: Folder | None = None) -> Chat:
    chat = document(title, *(texts or ("Hello", "Hello to you")))
    form = {"chat": chat, "folder_id": folder.id if folder else None}
    made = ok(owner.client().post("/api/v1/chats/new", json=form))
    return Chat(made["id"], title, tuple(chat["history"]["messages"]))


def restore(owner: Actor, chat: dict[str, Any], **fields: Any) -> Chat:
    """Import a `document`, with `fields` that only an import can set, such as `updated_at` or `archived`."""
    [made] = ok(owner.client().post(f"{URL}/import", json={"chats": [{"chat": chat, **fields}]}))
    return Chat(made["id"], chat["title"], tuple(chat["history"]["messages"]))


def tag(owner: Actor, chat: Chat, *names: str) -> Chat:
    for name in names:
        ok(owner.client().post(f"{chat.url}/tags", json={"name": name}))
    return chat


def share(owner: Actor, chat: Chat, *, readers: Principals = (), replies: bool = False) -> Link:
    """The link shows a snapshot. With `replies`, its readers see the live chat and may write in it."""
    link = Link(ok(owner.client().post(f"{chat.url}/share"))["share_id"], chat)
    if wanted := grants(readers):
        form = {"access_grants": wanted, "share_mode": "continue" if replies else None}
        ok(owner.client().post(f"{link.access_url}/update", json=form))
    return link


def titles(listing: httpx.Response) -> list[str]:
    """The titles in a list of chats, in its order."""
    return [chat["title"] for chat in ok(listing)]


def branch(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The messages on a fetched chat's current branch, oldest first."""
    history = record["chat"]["history"]
    messages = []
    message = history["messages"].get(history["currentId"])
    while message:
        messages.append(message)
        message = history["messages"].get(message["parentId"])
    return messages[::-1]


def text(message: dict[str, Any]) -> str:
    """A stored message's text. 0.10 keeps a model's reply only as its output items."""
    return str(message["content"] or output_text(message, "message"))


def output(message: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    return [item for item in message.get("output") or [] if item.get("type") == kind]


def output_text(message: dict[str, Any], kind: str) -> str:
    """The text in a reply's output items of one kind."""
    texts = ("".join(part.get("text", "") for part in item.get("content") or []) for item in output(message, kind))
    return "\n".join(each for each in texts if each.strip())


def shown(chat: httpx.Response) -> list[str]:
    """The texts on that branch."""
    return [text(message) for message in branch(ok(chat))]
