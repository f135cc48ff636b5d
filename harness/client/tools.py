"""Workspace tools: Python that a model can call."""

import textwrap
import uuid
from dataclasses import dataclass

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
    form = {
        "id": tool.id,
        "name": name,
        "content": textwrap.dedent(source).lstrip(),
        "meta": {"description": name},
    }
    create_shared(owner, "/api/v1/tools/create", form, readers, writers)
    return tool
