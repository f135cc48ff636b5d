"""Stored chats, made without a model. `harness.chat.ask` makes one by talking."""

import time
import uuid
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.folders import Folder
from harness.fakes.models.openai import MODEL
from harness.instance.http import ok


@dataclass(frozen=True)
class Chat:
    id: str
    title: str
    message_ids: tuple[str, ...]

    @property
    def url(self) -> str:
        return f"/api/v1/chats/{self.id}"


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
                {"role": "assistant", "model": MODEL, "done": True}
                if turn % 2
                else {"role": "user", "models": [MODEL]}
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
