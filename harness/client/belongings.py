"""One of each kind of thing for a person, made when a request first names it."""

from collections.abc import Callable
from functools import cached_property

from harness.client import (
    actors,
    automations,
    calendar,
    channels,
    chats,
    feedback,
    files,
    folders,
    functions,
    groups,
    knowledge,
    memories,
    models,
    notes,
    prompts,
    skills,
    tools,
)
from harness.client.actors import Actor
from harness.instance.http import ok

# What a bare `id` means in each area of the API.
_ID = {
    "automations": "automation_id",
    "channels": "channel_id",
    "chats": "chat_id",
    "evaluations": "feedback_id",
    "files": "file_id",
    "folders": "folder_id",
    "functions": "function_id",
    "groups": "group_id",
    "knowledge": "knowledge_id",
    "models": "model_id",
    "notes": "note_id",
    "skills": "skill_id",
    "tools": "tool_id",
}
_PLUGIN = """
from pydantic import BaseModel

class {}:
    class Valves(BaseModel):
        level: int = 1

    class UserValves(BaseModel):
        level: int = 1
"""


class Belongings:
    """The owner needs the permission to make each thing. What only an admin can make is the primary admin's."""

    def __init__(self, owner: Actor, area: str) -> None:
        self._owner, self._area, self._admin = owner, area, actors.owner_of(owner.instance)
        self._ids: dict[str, str | None] = {}

    def id(self, name: str) -> str | None:
        """The id for a parameter or a field of this name, or None if it names no thing."""
        name = _ID.get(self._area, name) if name == "id" else name
        if name not in self._ids:
            self._ids[name] = self._make(name)
        return self._ids[name]

    @cached_property
    def _chat(self) -> chats.Chat:
        return chats.create(self._owner)

    @cached_property
    def _channel(self) -> channels.Channel:
        is_admin = ok(self._owner.client().get("/api/v1/auths/"))["role"] == "admin"
        return channels.create(self._owner) if is_admin else channels.group(self._owner)

    @cached_property
    def _calendar(self) -> calendar.Calendar:
        return calendar.create(self._owner)

    def _post(self, url: str, **form: object) -> str:
        return str(ok(self._owner.client().post(url, json=form))["id"])

    def _make(self, name: str) -> str | None:
        owner, in_channel = self._owner, self._area == "channels"
        makers: dict[str, Callable[[], str | None]] = {
            # With a model that does not exist, a run ends before it reaches the provider.
            "automation_id": lambda: automations.create(owner, model="absent").id,
            "calendar_id": lambda: self._calendar.id,
            "channel_id": lambda: self._channel.id,
            "chat_id": lambda: self._chat.id,
            "collection_name": lambda: f"file-{self.id('file_id')}",
            "dir_id": lambda: self._post(f"/api/v1/knowledge/{self.id('knowledge_id')}/dirs/create", name="Drawer"),
            "event_id": lambda: self._calendar.add(owner).id,
            "feedback_id": lambda: feedback.give(owner).id,
            "file_id": lambda: files.upload(owner).id,
            "folder_id": lambda: folders.create(owner, actors.new_email()).id,
            "function_id": lambda: functions.create(self._admin, _PLUGIN.format("Filter")).id,
            "group_id": lambda: groups.create(self._admin).id,
            "knowledge_id": lambda: knowledge.create(owner).id,
            "memory_id": lambda: memories.add(owner, "Likes tea").id,
            "message_id": lambda: self._channel.post(owner, "Hello").id if in_channel else self._chat.message_ids[-1],
            "model_id": lambda: models.create(owner).id if self._area == "models" else None,
            "note_id": lambda: notes.create(owner).id,
            "prompt_id": lambda: prompts.create(owner).id,
            "share_id": lambda: chats.share(owner, self._chat).id,
            "skill_id": lambda: skills.create(owner).id,
            "tool_id": lambda: tools.create(owner, _PLUGIN.format("Tools")).id,
            "user_id": lambda: actors.create(owner.instance).id,
            "webhook_id": lambda: (
                self._post(f"{self._channel.url}/webhooks/create", name="Hook") if in_channel else None
            ),
        }
        return makers[name]() if name in makers else None
