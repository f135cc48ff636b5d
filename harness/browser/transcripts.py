"""A conversation as plain texts: what was stored, and what a model was sent."""

from typing import Any

from harness.chat import Answer, Json
from harness.client.actors import Actor
from harness.client.chats import branch
from harness.instance.http import ok
from harness.wait import wait_for


def sent(request: Json) -> list[Any]:
    """The contents of a provider request's messages."""
    return [message["content"] for message in request["messages"]]


def record(person: Actor, chat_id: str) -> Json:
    chat: Json = ok(person.client().get(f"/api/v1/chats/{chat_id}"))
    return chat


def messages(person: Actor, chat_id: str) -> dict[str, Json]:
    """The stored messages of all branches, by their text."""
    stored = record(person, chat_id)["chat"]["history"]["messages"].values()
    return {Answer(chat_id, message, []).content: message for message in stored}


def thread(person: Actor, chat_id: str) -> list[str]:
    """The texts of the branch at which the stored chat stands."""
    return [Answer(chat_id, message, []).content for message in branch(record(person, chat_id))]


def expect_thread(person: Actor, chat_id: str, *texts: str) -> None:
    wait_for(lambda: thread(person, chat_id), list(texts).__eq__, what=f"the stored thread {texts}")


def titles(person: Actor, listing: str = "all") -> list[str]:
    """Sorted. `listing` is a route below /chats, such as "pinned", "archived" or "folder/<id>"."""
    url = "/api/v1/chats/list?include_pinned=true&include_folders=true"
    listed = ok(person.client().get(url if listing == "all" else f"/api/v1/chats/{listing}"))
    return sorted(chat["title"] for chat in listed)


def expect_titles(person: Actor, *expected: str, listing: str = "all") -> None:
    """The default listing has every chat that is not archived."""
    wait_for(lambda: titles(person, listing), sorted(expected).__eq__, what=f"{listing} chats to be {expected}")
