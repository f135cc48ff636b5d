"""Who a thing is shared with."""

from collections.abc import Iterable
from typing import Any, Literal

from harness.client.actors import Actor
from harness.client.groups import Group
from harness.errors import SetupError
from harness.instance.http import ok

EVERYONE: Literal["*"] = "*"
Principals = Iterable[Actor | Group | Literal["*"]]


def grants(readers: Principals = (), writers: Principals = ()) -> list[dict[str, str]]:
    """The `access_grants` of a form. As in the sharing dialog, a writer may read too."""
    writers = list(writers)
    return [
        {
            "principal_type": "group" if isinstance(who, Group) else "user",
            "principal_id": who if isinstance(who, str) else who.id,
            "permission": permission,
        }
        for permission, people in (("read", [*readers, *writers]), ("write", writers))
        for who in people
    ]


def create_shared(owner: Actor, path: str, form: dict[str, Any], readers: Principals, writers: Principals) -> Any:
    """Post a form with these grants. The server drops without a word those that the owner may not give."""
    wanted = grants(readers, writers)
    made = ok(owner.client().post(path, json=form | {"access_grants": wanted}))
    if wanted and len(made["access_grants"]) < len(wanted):
        raise SetupError(f'{path} dropped grants. Does {owner.name} have the "sharing.*" permission for this?')
    return made
