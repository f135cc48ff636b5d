"""Saved prompts, which a slash command inserts."""

import uuid
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared


@dataclass(frozen=True)
class Prompt:
    id: str
    name: str
    command: str

    @property
    def url(self) -> str:
        return f"/api/v1/prompts/id/{self.id}"

    def form(self, content: str, **fields: Any) -> dict[str, Any]:
        """What the editor posts to save this prompt."""
        return {"command": self.command, "name": self.name, "content": content, **fields}


def create(
    owner: Actor,
    content: str = "Summarise this",
    name: str = "A prompt",
    *,
    command: str | None = None,
    readers: Principals = (),
    writers: Principals = (),
    **fields: Any,
) -> Prompt:
    """An owner who is no admin needs the permission "workspace.prompts"."""
    command = command or f"prompt-{uuid.uuid4().hex[:8]}"
    form = {"command": command, "name": name, "content": content, **fields}
    return Prompt(create_shared(owner, "/api/v1/prompts/create", form, readers, writers)["id"], name, command)
