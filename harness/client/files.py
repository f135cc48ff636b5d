"""Uploaded files."""

from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.errors import SetupError
from harness.instance.http import ok
from harness.instance.instance import Instance


@dataclass(frozen=True)
class File:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/files/{self.id}"

    @property
    def collection(self) -> str:
        """The name under which the vector store keeps this file's passages."""
        return f"file-{self.id}"

    @property
    def attachment(self) -> dict[str, Any]:
        """This file as an entry of a message's `files`."""
        return {"type": "file", "id": self.id, "name": self.name, "url": self.id, "status": "uploaded"}


def upload(owner: Actor, name: str = "notes.txt", content: str | bytes = "Some text", *, process: bool = True) -> File:
    """Upload a file. With `process`, its text has been extracted and embedded when this returns."""
    options = {"process": process, "process_in_background": False}
    body = content.encode() if isinstance(content, str) else content
    file = File(ok(owner.client().post("/api/v1/files/", params=options, files={"file": (name, body)}))["id"], name)
    if process and (data := ok(owner.client().get(file.url))["data"]).get("status") == "failed":
        raise SetupError(f"The server could not process {name}: {data.get('error')}")
    return file


def text(person: Actor, file: File) -> str:
    """The text that the server extracted."""
    return str(ok(person.client().get(f"{file.url}/data/content"))["content"])


def on_disk(instance: Instance) -> list[bytes]:
    """The contents of everything in the server's upload folder, sorted."""
    return sorted(path.read_bytes() for path in (instance.data_dir / "uploads").iterdir())
