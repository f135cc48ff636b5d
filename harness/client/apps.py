"""Installations of the reference app, on a server that has `environment(app)`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import httpx

from harness.client.actors import Actor
from harness.client.channels import Channel, Message
from harness.client.grants import EVERYONE, Principals, grants
from harness.instance.http import ok
from harness.services.oix import ReferenceApp
from harness.wait import wait_for

MENTIONS, READ, WRITE = "channels:mentions:read", "channels:messages:read", "channels:messages:write"
CHANNELS = "channels:read"

Json = dict[str, Any]


@dataclass(frozen=True)
class Installation:
    program: ReferenceApp
    id: str
    installation_id: str

    @property
    def url(self) -> str:
        return f"/api/v1/apps/{self.id}"

    def mention(self, text: str) -> str:
        """A message to the app, as the message box writes it."""
        return f"<@A:{self.id}|Reference> {text}"

    def invite(self, manager: Actor, channel: Channel) -> None:
        ok(manager.client().post(f"{channel.url}/apps", json={"app_id": self.id}))

    def press(self, person: Actor, message: Message, button: str) -> httpx.Response:
        return person.client().post(f"{self.url}/interactions", json={"message_id": message.id, "action_id": button})

    def call(self, method: str, **arguments: Any) -> httpx.Response:
        """Have the app call a method of the SDK's client. The response has Open WebUI's status and answer."""
        return self.program.remote.post(f"/client/{self.installation_id}/{method}", json=arguments)

    def events(self, kind: str = "") -> list[Json]:
        """The events of a type that starts so, which the app has verified and handled."""
        return [each for each in ok(self.program.remote.get(f"/journal/{self.id}")) if each["type"].startswith(kind)]

    def wait_for_event(self, kind: str, containing: str = "") -> Json:
        fitting = wait_for(lambda: [each for each in self.events(kind) if containing in str(each)], what=kind)
        return fitting[0]

    def wait_for_status(self, admin: Actor, status: str) -> None:
        wait_for(
            lambda: ok(admin.client().get(self.url))["connection_status"],
            status.__eq__,
            what=f"the app to be {status}",
            timeout=60,  # Open WebUI pauses for up to 30 s between its attempts to connect.
        )


def environment(program: ReferenceApp, *other_origins: str) -> dict[str, object]:
    origins = ",".join([program.origin, *other_origins])
    return {"ENABLE_APPS": True, "ENABLE_CHANNELS": True, "APP_ALLOWED_PRIVATE_ORIGINS": origins}


def form(
    program: ReferenceApp, *, scopes: Iterable[str] = (MENTIONS, WRITE), users: Principals = (EVERYONE,), **fields: Any
) -> Json:
    """What the admin's dialog posts to register the app."""
    return {
        "manifest": ok(program.remote.get(program.url)),
        "url": program.url,
        "api_key": program.api_key,
        "slug": "reference",
        "granted_scopes": list(scopes),
        "access_grants": grants(users),
        **fields,
    }


def install(admin: Actor, program: ReferenceApp, *, into: Iterable[Channel] = (), **options: Any) -> Installation:
    """Register and connect the app, and invite it into channels. The options are those of `form`."""
    app_id = ok(admin.client().post("/api/v1/apps", json=form(program, **options)))["id"]
    connected = ok(admin.client().post(f"/api/v1/apps/{app_id}/connect", json={}))
    installation = Installation(program, app_id, connected["data"]["installation_id"])
    for channel in into:
        installation.invite(admin, channel)
    return installation


def wait_for_post(reader: Actor, where: Channel | Message, containing: str) -> Json:
    """The first message with that text that an app has posted in a channel, or in a message's thread."""
    path = f"{where.url}/messages" if isinstance(where, Channel) else f"{where.url}/thread"

    def fits(message: Json) -> bool:
        return bool(message["app_id"]) and containing in message["content"]

    listed = wait_for(
        lambda: ok(reader.client().get(path)), lambda all_: any(map(fits, all_)), what=f"an app to post {containing!r}"
    )
    return next(filter(fits, reversed(listed)))
