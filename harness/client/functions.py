"""Functions: the pipes, filters and actions that an admin installs."""

import textwrap
import uuid
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.instance.http import ok


@dataclass(frozen=True)
class Function:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/functions/id/{self.id}"

    def form(self, source: str, **fields: Any) -> dict[str, Any]:
        """What the editor posts to save this source."""
        content, meta = textwrap.dedent(source).lstrip(), {"description": self.name}
        return {"id": self.id, "name": self.name, "content": content, "meta": meta, **fields}


def create(
    admin: Actor, source: str, name: str = "A function", *, active: bool = True, everywhere: bool = False
) -> Function:
    """`everywhere` makes a filter or an action global."""
    function, client = Function(f"function_{uuid.uuid4().hex[:8]}", name), admin.client()
    ok(client.post("/api/v1/functions/create", json=function.form(source)))
    if active:
        ok(client.post(f"{function.url}/toggle"))
    if everywhere:
        ok(client.post(f"{function.url}/toggle/global"))
    ok(client.get("/api/models"))  # Until the list is fetched again, chats do not know the function.
    return function
