"""What a person has asked the models to remember."""

from dataclasses import dataclass

from harness.client import retrieval
from harness.client.actors import Actor
from harness.instance.http import ok

URL = "/api/v1/memories"


@dataclass(frozen=True)
class Memory:
    id: str

    @property
    def url(self) -> str:
        return f"{URL}/{self.id}"


def add(owner: Actor, content: str, **fields: str) -> Memory:
    """`fields` are `type` ("user" or "context") and `path`."""
    return Memory(ok(owner.client().post(f"{URL}/add", json={"content": content, **fields}))["id"])


def listed(owner: Actor) -> list[str]:
    """The contents of all their memories, sorted."""
    return sorted(memory["content"] for memory in ok(owner.client().get(f"{URL}/")))


def recalled(owner: Actor, text: str = "anything", *, k: int = 10) -> list[str]:
    """Their memories that are closest to a text, best first."""
    return retrieval.passages(owner.client().post(f"{URL}/query", json={"content": text, "k": k}))
