"""Knowledge bases."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.files import File
from harness.client.grants import Principals, create_shared
from harness.instance.http import ok


@dataclass(frozen=True)
class Knowledge:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/knowledge/{self.id}"

    @property
    def attachment(self) -> dict[str, Any]:
        """This knowledge base as an entry of a message's `files`, or of a model's `knowledge`."""
        return {"type": "collection", "id": self.id, "name": self.name}


def create(
    owner: Actor,
    name: str = "A knowledge base",
    *,
    description: str = "",
    files: Iterable[File] = (),
    readers: Principals = (),
    writers: Principals = (),
) -> Knowledge:
    """An owner who is no admin needs the permission "workspace.knowledge"."""
    form = {"name": name, "description": description}
    base = Knowledge(create_shared(owner, "/api/v1/knowledge/create", form, readers, writers)["id"], name)
    for file in files:
        ok(owner.client().post(f"{base.url}/file/add", json={"file_id": file.id}))
    return base
