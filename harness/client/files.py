"""Uploaded files."""

from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.errors import SetupError
from harness.instance.http import ok


@dataclass(frozen=True)
class File:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/files/{self.id}"

    @property
    def attachment(self) -> dict[str, Any]:
        """This file as an entry of a message's `files`."""
        return {"type": "file", "id": self.id, "name": self.name, "url": self.id, "status": "uploaded"}


def upload(
    owner: Actor, name: str = "notes.txt", content: str | bytes = "Some text", *, process: bool = True
) -> File:
    """Upload a file. With `process`, its text has been extracted and embedded when this returns."""
    options = {"process": process, "process_in_background": False}
    body = content.encode() if isinstance(content, str) else content
    file = File(
        ok(owner.client().post("/api/v1/files/", params=options, files={"file": (name, body)}))["id"], name
    )
    if process and (data := ok(owner.client().get(file.url))["data"]).get("status") == "failed":
        raise SetupError(f"The server could not process {name}: {data.get('error')}")
    return file
