"""One request, sent by everyone who might try it.

outcome = access.matrix(cast, make_note, lambda client, note: client.delete(f"{note.url}/delete"))
assert outcome.allowed == outcome.changed == {"owner", "writer", "admin"}
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import httpx

from harness.client import actors, groups
from harness.client.actors import Actor
from harness.errors import SetupError
from harness.instance.http import Client, ok
from harness.instance.instance import Instance


class Cast:
    """The people around a shared thing. The admin is not its owner, and has been given nothing."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.owner, self.stranger, self.reader, self.writer = self.users = [
            actors.create(instance, name=name) for name in ("owner", "stranger", "reader", "writer")
        ]
        self.admin = actors.create(instance, "admin", name="admin")
        self.pending = actors.create(instance, "pending", name="pending")

    def permit(self, *permissions: str) -> None:
        """Give all four users these permissions, so that only the sharing tells them apart."""
        groups.permit(self.users, *permissions)

    def sharing(self, via: str = "user") -> dict[str, Any]:
        """A builder's `readers=` and `writers=`, as grants to a "user" or to a "group".

        The pending account is a writer too, so that its role alone has to keep it out.
        """
        people = {"readers": [self.reader], "writers": [self.writer, self.pending]}
        if via == "user":
            return people
        return {name: [groups.create(self.admin, members=members)] for name, members in people.items()}

    def clients(self) -> dict[str, Client]:
        """By role, with those who should get the least first."""
        people: list[Actor] = [self.pending, self.stranger, self.reader, self.writer, self.admin, self.owner]
        return {"anonymous": self.instance.anonymous()} | {person.name: person.client() for person in people}

    def who_sees(self, path: str, text: str) -> set[str]:
        """The roles whose answer to a GET holds this text."""
        return {role for role, client in self.clients().items() if text in client.get(path).text}


@dataclass
class Outcome:
    responses: dict[str, httpx.Response] = field(default_factory=dict)
    # The roles whose request succeeded, and those whose request changed the owner's copy.
    allowed: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)

    def saw(self, text: str) -> set[str]:
        """The roles whose response holds this text, whatever its status."""
        return {role for role, response in self.responses.items() if text in response.text}


def _unordered(value: Any) -> Any:
    """Postgres gives rows such as members and grants in another order after any write to their table."""
    if isinstance(value, list):
        return sorted(map(_unordered, value), key=repr)
    return {key: _unordered(each) for key, each in value.items()} if isinstance(value, dict) else value


def matrix[Thing](
    cast: Cast,
    make: Callable[[], Thing],
    request: Callable[[Client, Thing], httpx.Response],
    *,
    read: Callable[[Client, Any], httpx.Response] = lambda owner, thing: owner.get(thing.url),
) -> Outcome:
    """Send `request` as each role, for a thing from `make` that no earlier role has changed.

    `read` fetches the owner's copy. A server error, or a refusal after which that copy differs, fails.
    """
    outcome, owner, before = Outcome(), cast.owner.client(), None
    for role, client in cast.clients().items():
        if before is None:
            thing = make()
            before = ok(read(owner, thing))
        response = outcome.responses[role] = request(client, thing)
        said = f"{response.status_code} {response.text:.300}"
        if response.status_code == httpx.codes.UNPROCESSABLE_ENTITY:
            raise SetupError(f"The request of {role} is malformed, so it tests no access check: {said}")
        if response.is_server_error:
            raise AssertionError(f"The request of {role} broke the server: {said}")
        # Some routes refuse with a successful "null" or "false".
        if response.is_success and response.text not in ("null", "false"):
            outcome.allowed.add(role)
        copy = read(owner, thing)
        if not copy.is_success or _unordered(copy.json()) != _unordered(before):
            if role not in outcome.allowed:
                raise AssertionError(
                    f"The request of {role} was refused ({said}), but the owner's copy changed\n"
                    f"from {before}\nto   {copy.text}"
                )
            outcome.changed.add(role)
            before = None
    return outcome
