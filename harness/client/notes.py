"""Notes."""

from dataclasses import dataclass

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared


@dataclass(frozen=True)
class Note:
    id: str
    title: str

    @property
    def url(self) -> str:
        return f"/api/v1/notes/{self.id}"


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
