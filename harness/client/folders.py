"""Folders of chats."""

from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.instance.http import ok


@dataclass(frozen=True)
class Folder:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/folders/{self.id}"


def create(owner: Actor, name: str = "A folder", *, parent: Folder | None = None, **fields: Any) -> Folder:
    form = {"name": name, **({"parent_id": parent.id} if parent else {}), **fields}
    return Folder(ok(owner.client().post("/api/v1/folders/", json=form))["id"], name)
