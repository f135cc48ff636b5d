"""Ratings of models' replies."""

from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.fakes.models.openai import MODEL
from harness.instance.http import ok

URL = "/api/v1/evaluations"


@dataclass(frozen=True)
class Feedback:
    id: str

    @property
    def url(self) -> str:
        return f"{URL}/feedback/{self.id}"


def form(rating: int = 1, model: str = MODEL, *, against: str | None = None, **data: Any) -> dict[str, Any]:
    """A thumb up is 1, and a thumb down -1. `against` is a model that answered the same question."""
    siblings = [against] if against else None
    return {"type": "rating", "data": {"rating": rating, "model_id": model, "sibling_model_ids": siblings, **data}}


def give(person: Actor, rating: int = 1, model: str = MODEL, *, chat_id: str | None = None, **options: Any) -> Feedback:
    body = form(rating, model, **options) | ({"meta": {"chat_id": chat_id}} if chat_id else {})
    return Feedback(ok(person.client().post(f"{URL}/feedback", json=body))["id"])
