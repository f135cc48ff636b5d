"""Notes."""

from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared
from harness.instance.http import ok


@dataclass(frozen=True)
class Note:
    id: str
    title: str

    @property
    def url(self) -> str:
        return f"/api/v1/notes/{self.id}"

    @property
    def attachment(self) -> dict[str, Any]:
        """This note as an entry of a message's `files`."""
        return {"type": "note", "id": self.id, "name": self.title}

    def text(self, person: Actor) -> str:
        """The stored Markdown."""
        return str(ok(person.client().get(self.url))["data"]["content"]["md"])


def create(
    owner: Actor,
    title: str = "A note",
    text: str = "Some text",
    *,
    readers: Principals = (),
    writers: Principals = (),
) -> Note:
    form = {"title": title, "data": {"content": {"md": text}}}
    return Note(create_shared(owner, "/api/v1/notes/create", form, readers, writers)["id"], title)
