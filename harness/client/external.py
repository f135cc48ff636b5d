"""Knowledge bases whose passages another program keeps in a vector store."""

from typing import Any

from harness.client.actors import Actor
from harness.client.grants import Principals, create_shared
from harness.client.knowledge import Knowledge
from harness.fakes.models.embeddings import embed
from harness.fakes.stores.core import KEY, Item
from harness.fakes.stores.qdrant import Qdrant

URL = "/api/v1/knowledge/external"


def in_qdrant(qdrant: Qdrant, passages: dict[str, dict[str, Any]], collection: str = "articles") -> dict[str, Any]:
    """Store these texts with their metadata, and give the `connection` and the `source` that lead to them."""
    points = [
        Item(f"00000000-0000-0000-0000-{number:012}", embed(text), {"text": text, "metadata": metadata})
        for number, (text, metadata) in enumerate(passages.items())
    ]
    qdrant.seed(collection, points)
    return {
        "connection": {"name": "Store", "provider": "qdrant", "endpoint": qdrant.url, "auth_config": {"api_key": KEY}},
        "source": {"name": collection, "config": {"content_field": "payload.text"}},
    }


def create(admin: Actor, place: dict[str, Any], name: str = "Articles", *, readers: Principals = ()) -> Knowledge:
    """`place` has a `connection` and a `source`."""
    form = {"name": name, "test_query": "anything", **place}
    return Knowledge(create_shared(admin, f"{URL}/source/create", form, readers, ())["id"], name)
