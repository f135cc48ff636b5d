"""Accounts."""

import itertools
import uuid
from dataclasses import dataclass, replace

import httpx

from harness.instance.baseline import OWNER
from harness.instance.http import Client, ok
from harness.instance.instance import Instance

PASSWORD = "Test-password-1"
_numbers = itertools.count(1)


@dataclass(frozen=True)
class Actor:
    instance: Instance
    id: str
    name: str
    email: str
    password: str
    token: str

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @property
    def url(self) -> str:
        return f"/api/v1/users/{self.id}"

    def client(self) -> Client:
        return Client(self.instance, self.token, self.name)

    def at(self, other: Instance) -> Actor:
        """The same session, sent to another server of a cluster."""
        return replace(self, instance=other)

    def signed_in_again(self) -> Actor:
        """The same person in another session."""
        return replace(self, token=ok(sign_in(self.instance, self.email, self.password))["token"])


def sign_in(instance: Instance, email: str, password: str) -> httpx.Response:
    return instance.anonymous().post("/api/v1/auths/signin", json={"email": email, "password": password})


def signed_in_as(client: Client) -> str | None:
    """The id of the account that a client's session belongs to, or None if the session is refused."""
    response = client.get("/api/v1/auths/")
    return None if response.status_code == httpx.codes.UNAUTHORIZED else str(ok(response)["id"])


def new_email() -> str:
    """Never the same twice: the server counts sign-ins by address, and remembers that between tests."""
    return f"{uuid.uuid4().hex[:12]}@example.com"


def owner_of(instance: Instance) -> Actor:
    """The first account, which is the primary admin. A fresh instance gets it now."""
    instance.use()
    if not instance.owner_session:
        instance.sign_up_owner()
    session = instance.owner_session or {}
    return Actor(instance, session["id"], session["name"], session["email"], OWNER["password"], session["token"])


def create(
    instance: Instance,
    role: str = "user",
    *,
    name: str | None = None,
    email: str | None = None,
    password: str = PASSWORD,
) -> Actor:
    name, email = name or f"{role.title()} {next(_numbers)}", email or new_email()
    form = {"name": name, "email": email, "password": password, "role": role}
    added = ok(owner_of(instance).client().post("/api/v1/auths/add", json=form))
    return Actor(instance, added["id"], name, added["email"], password, added["token"])
