"""What a data set holds, written down as it was sent: who must read what, and who must be refused."""

import hashlib
from collections.abc import Iterator
from typing import Any

import httpx
from pydantic import BaseModel

from harness.client import actors
from harness.client.actors import Actor
from harness.instance.instance import Instance


class Account(BaseModel):
    id: str
    name: str
    email: str
    password: str
    token: str


class Fact(BaseModel):
    kind: str
    what: str
    url: str
    # Makes the request a POST.
    form: Any = None
    # A part of the answer: other keys may stand beside these, and a list may be in any order.
    expected: Any
    readers: list[str]
    outsiders: list[str] = []

    def ask(self, person: Actor) -> httpx.Response:
        return person.client().request("POST" if self.form else "GET", self.url, json=self.form)

    def read(self, person: Actor) -> Any:
        """Equal to `expected` if all is well."""
        response = self.ask(person)
        if not response.is_success:
            return f"status {response.status_code}"
        is_json = "json" in response.headers.get("content-type", "")
        return narrowed(response.json() if is_json else checksum(response.content), self.expected)


class Manifest(BaseModel):
    release: str
    secret_key: str
    # The address of the provider that was there when the data was written. The settings hold it.
    provider_url: str
    accounts: dict[str, Account] = {}
    # For tests that go on working with a thing.
    ids: dict[str, str] = {}
    facts: list[Fact] = []

    def person(self, name: str, instance: Instance) -> Actor:
        """With the session that the old release gave out."""
        return Actor(instance, **self.accounts[name].model_dump())

    def broken(self, instance: Instance) -> Iterator[str]:
        """All that this server gets wrong."""
        for name, account in self.accounts.items():
            if not actors.sign_in(instance, account.email, account.password).is_success:
                yield f"account: the password of {name} is refused"
        for fact in self.facts:
            for name in fact.readers:
                if (found := fact.read(self.person(name, instance))) != fact.expected:
                    yield f"{fact.kind}: {name} reads {fact.what} as {found!r:.1500}"
            for name in fact.outsiders:
                if not (response := fact.ask(self.person(name, instance))).is_client_error:
                    yield f"{fact.kind}: {name} is not refused {fact.what}, but gets status {response.status_code}"


def checksum(content: bytes) -> dict[str, str]:
    """What a download is expected as."""
    return {"sha256": hashlib.sha256(content).hexdigest()}


def narrowed(actual: Any, expected: Any) -> Any:
    """`actual` without the keys that `expected` does not name, and with its lists in the expected order."""
    if isinstance(actual, dict) and isinstance(expected, dict) and expected:
        return {key: narrowed(actual[key], part) for key, part in expected.items() if key in actual}
    if isinstance(actual, list) and isinstance(expected, list):
        found, rest = [], list(actual)
        for wanted in expected:
            for index, item in enumerate(rest):
                if narrowed(item, wanted) == wanted:
                    found.append(wanted)
                    del rest[index]
                    break
        return found + [narrowed(item, expected[0]) if expected else item for item in rest]
    return actual
