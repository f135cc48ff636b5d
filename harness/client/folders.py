"""Folders of chats."""

from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, grants
from harness.instance.http import ok

URL = "/api/v1/folders"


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


def share(
    owner: Actor, folder: Folder, *, readers: Principals = (), writers: Principals = (), replies: bool = False
) -> Folder:
    """An owner who is no admin needs the permission "sharing.folders". `replies` lets readers write in its chats."""
    form = {"access_grants": grants(readers, writers), "share_mode": "continue" if replies else None}
    ok(owner.client().post(f"{folder.url}/access/update", json=form))
    return folder


def listed(owner: Actor) -> dict[str, Any]:
    """Their own folders, as the sidebar gets them, by name."""
    return {folder["name"]: folder for folder in ok(owner.client().get(f"{URL}/"))}
