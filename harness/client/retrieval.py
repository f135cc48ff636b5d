"""What the vector store holds, read as a search reads it."""

import httpx

from harness.client.actors import Actor
from harness.instance.http import ok

URL = "/api/v1/retrieval"


def passages(response: httpx.Response) -> list[str]:
    """The texts of a query's result, best first. A collection that is gone has none."""
    documents = (ok(response) or {}).get("documents")
    return documents[0] if documents else []


def search(person: Actor, collection: str, query: str = "anything", *, k: int = 100) -> list[str]:
    """The passages of a collection, best first. With the defaults, all of them."""
    form = {"collection_name": collection, "query": query, "k": k}
    return passages(person.client().post(f"{URL}/query/doc", json=form))
