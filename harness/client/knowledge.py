"""Knowledge bases."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.files import File, upload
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

    def add(self, person: Actor, file: File, directory: str | None = None) -> File:
        form = {"file_id": file.id, "directory_id": directory}
        ok(person.client().post(f"{self.url}/file/add", json=form))
        return file

    def make_directory(self, person: Actor, name: str, parent: str | None = None) -> str:
        """Returns the new directory's id."""
        form = {"name": name, "parent_id": parent}
        return str(ok(person.client().post(f"{self.url}/dirs/create", json=form))["id"])

    def file_names(self, person: Actor, **filters: Any) -> list[str]:
        """Sorted. `directory_id=""` lists the top level alone."""
        listed = ok(person.client().get(f"{self.url}/files", params=filters))
        return sorted(file["filename"] for file in listed["items"])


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
        base.add(owner, file)
    return base


def with_texts(owner: Actor, *texts: str, readers: Principals = ()) -> Knowledge:
    """A knowledge base with one file for each text."""
    return create(owner, files=[upload(owner, content=text) for text in texts], readers=readers)
