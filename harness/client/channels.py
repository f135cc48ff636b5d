"""Channels and their messages. Channels are off until `configure("admin", ENABLE_CHANNELS=True)`."""

from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared
from harness.instance.http import ok


@dataclass(frozen=True)
class Message:
    id: str
    channel_id: str

    @property
    def url(self) -> str:
        return f"/api/v1/channels/{self.channel_id}/messages/{self.id}"


@dataclass(frozen=True)
class Channel:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/channels/{self.id}"

    def post(self, author: Actor, content: str, *, thread: Message | None = None, **fields: Any) -> Message:
        form = {"content": content, "parent_id": thread.id if thread else None, **fields}
        return Message(ok(author.client().post(f"{self.url}/messages/post", json=form))["id"], self.id)


def create(
    owner: Actor, name: str = "general", *, readers: Principals = (), writers: Principals = (), **fields: Any
) -> Channel:
    form = {"name": name, **fields}
    return Channel(create_shared(owner, "/api/v1/channels/create", form, readers, writers)["id"], name)
