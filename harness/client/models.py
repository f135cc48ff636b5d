"""Model presets, and the list of models."""

import uuid
from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared
from harness.fakes.models.openai import MODEL
from harness.instance.http import ok


@dataclass(frozen=True)
class Preset:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"/api/v1/models/model?id={self.id}"


def create(
    owner: Actor,
    name: str = "A preset",
    *,
    base: str | None = MODEL,
    id: str | None = None,
    params: dict[str, Any] | None = None,
    meta: dict[str, Any] | None = None,
    readers: Principals = (),
    writers: Principals = (),
) -> Preset:
    """An owner who is no admin needs the permission "workspace.models"."""
    preset = Preset(id or f"preset-{uuid.uuid4().hex[:8]}", name)
    form = {"id": preset.id, "name": name, "base_model_id": base, "params": params or {}, "meta": meta or {}}
    create_shared(owner, "/api/v1/models/create", form, readers, writers)
    ok(owner.client().get("/api/models"))  # Until the list is fetched again, chats do not know the preset.
    return preset


def listed(person: Actor) -> dict[str, Any]:
    """The models that this person may choose from, by id and in order."""
    return {model["id"]: model for model in ok(person.client().get("/api/models"))["data"]}


def connection(url: str, key: str = "sk-listener", **options: Any) -> dict[str, Any]:
    """For `configure("openai", **connection(...))`: makes this the only connection."""
    return {"OPENAI_API_BASE_URLS": [url], "OPENAI_API_KEYS": [key], "OPENAI_API_CONFIGS": {"0": options}}
