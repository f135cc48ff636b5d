"""Skills: instructions that a model is given, or reads when it needs them."""

import uuid
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared


@dataclass(frozen=True)
class Skill:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/skills/id/{self.id}"

    @property
    def mention(self) -> str:
        """What the message input writes when this skill is picked."""
        return f"<${self.id}|{self.name}>"

    def form(self, content: str, **fields: Any) -> dict[str, Any]:
        """What the editor posts to save this skill."""
        return {"id": self.id, "name": self.name, "content": content, **fields}


def create(
    owner: Actor,
    content: str = "Answer in rhyme",
    name: str | None = None,
    *,
    readers: Principals = (),
    writers: Principals = (),
    **fields: Any,
) -> Skill:
    """An owner who is no admin needs the permission "workspace.skills". No two skills may share a name."""
    suffix = uuid.uuid4().hex[:8]
    skill = Skill(f"skill-{suffix}", name or f"Skill {suffix}")
    form = skill.form(content, **{"description": "A skill", **fields})
    create_shared(owner, "/api/v1/skills/create", form, readers, writers)
    return skill
