"""Workspace tools: Python that a model can call."""

import textwrap
import uuid
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared

ADDER = '''
class Tools:
    def add(self, a: int, b: int) -> str:
        """Add two numbers."""
        return f"The sum is {a + b}"
'''


@dataclass(frozen=True)
class Tool:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/tools/id/{self.id}"

    def form(self, source: str, **fields: Any) -> dict[str, Any]:
        """What the editor posts to save this source."""
        content, meta = textwrap.dedent(source).lstrip(), {"description": self.name}
        return {"id": self.id, "name": self.name, "content": content, "meta": meta, **fields}


def create(
    owner: Actor,
    source: str = ADDER,
    name: str = "A tool",
    *,
    readers: Principals = (),
    writers: Principals = (),
) -> Tool:
    """An owner who is no admin needs the permission "workspace.tools"."""
    tool = Tool(f"tool_{uuid.uuid4().hex[:8]}", name)
    create_shared(owner, "/api/v1/tools/create", tool.form(source), readers, writers)
    return tool
