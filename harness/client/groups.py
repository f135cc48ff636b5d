"""Groups, and the permissions that come with them."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor, owner_of
from harness.instance.http import ok


@dataclass(frozen=True)
class Group:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/groups/id/{self.id}"


def create(
    admin: Actor,
    name: str | None = None,
    *,
    members: Iterable[Actor] = (),
    permissions: Iterable[str] = (),
    **fields: Any,
) -> Group:
    """`permissions` are the switches to turn on, such as "workspace.knowledge"."""
    switches: dict[str, dict[str, bool]] = {}
    for permission in permissions:
        area, switch = permission.split(".")
        switches.setdefault(area, {})[switch] = True
    name = name or f"Group {uuid.uuid4().hex[:6]}"
    form = {"name": name, "description": "", "permissions": switches, **fields}
    group = Group(ok(admin.client().post("/api/v1/groups/create", json=form))["id"], name)
    if ids := [member.id for member in members]:
        ok(admin.client().post(f"{group.url}/users/add", json={"user_ids": ids}))
    return group


def permit(people: Actor | Iterable[Actor], *permissions: str) -> Group:
    """Give people permissions through a new group, which leaves the global settings alone."""
    members = [people] if isinstance(people, Actor) else list(people)
    return create(owner_of(members[0].instance), members=members, permissions=permissions)
