"""Calendars and their events. The server counts time in nanoseconds."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared
from harness.instance.http import ok

URL = "/api/v1/calendars"
# A moment, or one in ISO 8601. Without an offset, that is in UTC.
Time = datetime | str


def nanoseconds(time: Time) -> int:
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) * 10**9


def written(time: int) -> str:
    """One of the server's times, in UTC and to the minute: "2040-03-05 09:00"."""
    return f"{datetime.fromtimestamp(time // 10**9, UTC):%Y-%m-%d %H:%M}"


@dataclass(frozen=True)
class Event:
    id: str
    title: str

    @property
    def url(self) -> str:
        return f"{URL}/events/{self.id}"


@dataclass(frozen=True)
class Calendar:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"{URL}/{self.id}"

    def form(self, title: str, start: Time = "2040-03-05 09:00", end: Time | None = None, **fields: Any) -> Any:
        """What the editor posts to add an event to this calendar."""
        times = {"start_at": nanoseconds(start), "end_at": nanoseconds(end) if end else None}
        return {"calendar_id": self.id, "title": title, **times, **fields}

    def add(self, person: Actor, title: str = "An event", *times: Time, **fields: Any) -> Event:
        """`times` are the start and the end."""
        made = ok(person.client().post(f"{URL}/events/create", json=self.form(title, *times, **fields)))
        return Event(made["id"], title)


def create(owner: Actor, name: str = "A calendar", *, readers: Principals = (), writers: Principals = ()) -> Calendar:
    return Calendar(create_shared(owner, f"{URL}/create", {"name": name}, readers, writers)["id"], name)


def personal(owner: Actor) -> Calendar:
    """Their default calendar, which the server makes when they first list their calendars."""
    [default] = [
        each for each in ok(owner.client().get(f"{URL}/")) if each["is_default"] and each["user_id"] == owner.id
    ]
    return Calendar(default["id"], default["name"])


def agenda(person: Actor, start: str = "2040-03-01", end: str = "2040-04-01", **filters: str) -> list[tuple[str, str]]:
    """The start and title of each occurrence that this person sees between two days, sorted."""
    days = {"start": f"{start}T00:00:00Z", "end": f"{end}T00:00:00Z"}
    events = ok(person.client().get(f"{URL}/events", params=days | filters))
    return sorted((written(event["start_at"]), event["title"]) for event in events)
