"""Channels and their messages. Channels are off until `configure("admin", ENABLE_CHANNELS=True)`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared, grants
from harness.client.sockets import Socket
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

    def messages(self, reader: Actor) -> list[dict[str, Any]]:
        """The messages outside threads, oldest first."""
        return list(reversed(ok(reader.client().get(f"{self.url}/messages"))))

    def listed_for(self, person: Actor) -> dict[str, Any] | None:
        """This channel's entry in that person's sidebar."""
        listed = ok(person.client().get("/api/v1/channels/"))
        return next((entry for entry in listed if entry["id"] == self.id), None)


def create(
    owner: Actor, name: str = "general", *, readers: Principals = (), writers: Principals = (), **fields: Any
) -> Channel:
    form = {"name": name, **fields}
    return Channel(create_shared(owner, "/api/v1/channels/create", form, readers, writers)["id"], name)


def share(admin: Actor, channel: Channel, *, readers: Principals = (), writers: Principals = ()) -> None:
    """Replace a standard channel's grants. Before 0.12.4, they were saved with the rest of its settings."""
    path = "access/update" if admin.instance.target.has("0.12.4") else "update"
    form = {"name": channel.name, "access_grants": grants(readers, writers)}
    ok(admin.client().post(f"{channel.url}/{path}", json=form))


def group(owner: Actor, members: Iterable[Actor] = (), name: str = "team", **fields: Any) -> Channel:
    """A private group channel, which any user may start."""
    form = {"type": "group", "is_private": True, "user_ids": [member.id for member in members], **fields}
    return create(owner, name, **form)


def direct(person: Actor, other: Actor) -> Channel:
    return Channel(ok(person.client().get(f"/api/v1/channels/users/{other.id}"))["id"], "")


def wait_for_event(socket: Socket, kind: str, containing: str = "") -> dict[str, Any]:
    """The first channel event of exactly this type, with that text somewhere in its data."""
    event: dict[str, Any] = socket.wait_for(
        "events:channel", lambda each: each["data"]["type"] == kind and containing in str(each["data"])
    )
    return event


def heard(socket: Socket) -> list[str]:
    """The text of each new message that a socket has been sent."""
    events = socket.events("events:channel", lambda each: each["data"]["type"] == "message")
    return [event["data"]["data"]["content"] for event in events]
