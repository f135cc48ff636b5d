"""Qdrant's REST API, as far as Open WebUI uses it."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from harness.fakes.base import Received, route
from harness.fakes.stores.core import KEY, Collection, Condition, Item, Refusal, Store, only

_DEFAULT_LIMIT = 10
_ONE = "/collections/{name}"


class Qdrant(Store):
    name = "Qdrant stand-in"
    credentials = ("api-key", KEY)
    # Strict mode's `max_query_limit`.
    max_query_limit: int | None = None
    # A busy Qdrant has not yet applied the points that nobody waited for.
    is_busy = False

    @property
    def env(self) -> dict[str, str]:
        return {"VECTOR_DB": "qdrant", "QDRANT_URI": self.url, "QDRANT_API_KEY": KEY}

    def seed(self, name: str, points: Sequence[Item]) -> None:
        """Make a collection, as another program would have."""
        self.collections[name] = Collection({"vectors": {"size": len(points[0].vector), "distance": "Cosine"}})
        self.collections[name].put(points)

    def reset(self) -> None:
        super().reset()
        self.max_query_limit, self.is_busy = None, False

    def error(self, refusal: Refusal) -> Any:
        return {"status": {"error": refusal.message}, "time": 0}

    @route("GET", "/")
    def _version(self, request: Received) -> Any:
        return {"title": "qdrant - vector search engine", "version": "1.17.0"}

    @route("GET", "/collections")
    def _list(self, request: Received) -> Any:
        return _ok({"collections": [{"name": name} for name in self.collections]})

    @route("GET", f"{_ONE}/exists")
    def _exists(self, request: Received, name: str) -> Any:
        return _ok({"exists": name in self.collections})

    @route("PUT", _ONE)
    def _create(self, request: Received, name: str) -> Any:
        if name in self.collections:
            raise Refusal(409, f"Wrong input: Collection `{name}` already exists!")
        definition = only(request.json(), "vectors", "hnsw_config")
        if definition["vectors"]["distance"] != "Cosine":
            raise NotImplementedError("measures only cosines")
        self.collections[name] = Collection(definition)
        return _ok(True)

    @route("DELETE", _ONE)
    def _drop(self, request: Received, name: str) -> Any:
        return _ok(self.collections.pop(name, None) is not None)

    @route("PUT", f"{_ONE}/index")
    def _index(self, request: Received, name: str) -> Any:
        self.collection(name)
        return _done()

    @route("PUT", f"{_ONE}/points")
    def _upsert(self, request: Received, name: str) -> Any:
        collection, waits = self.collection(name), request.query.get("wait") == "true"
        points = [
            Item(_id(point["id"]), _sized(collection, point["vector"]), point.get("payload") or {})
            for point in only(request.json(), "points")["points"]
        ]
        if waits or not self.is_busy:
            collection.put(points)
        return _done("completed" if waits else "acknowledged")

    @route("POST", f"{_ONE}/points/delete")
    def _delete(self, request: Received, name: str) -> Any:
        form = only(request.json(), "points", "filter")
        self.collection(name).remove(_condition({"has_id": form["points"]} if "points" in form else form["filter"]))
        return _done()

    @route("POST", f"{_ONE}/points/count")
    def _count(self, request: Received, name: str) -> Any:
        form = only(request.json(), "filter", "exact")
        return _ok({"count": len(self.collection(name).matching(_condition(form.get("filter", {}))))})

    @route("POST", f"{_ONE}/points/scroll")
    def _scroll(self, request: Received, name: str) -> Any:
        form = only(request.json(), "filter", "limit", "offset", "with_payload", "with_vector")
        matching = self.collection(name).matching(_condition(form.get("filter", {})))
        rest, limit = [item for item in matching if item.id >= form.get("offset", "")], self._limit(form)
        following = rest[limit].id if len(rest) > limit else None
        return _ok({"points": [_point(item, form) for item in rest[:limit]], "next_page_offset": following})

    @route("POST", f"{_ONE}/points/query")
    def _query(self, request: Received, name: str) -> Any:
        form = only(request.json(), "query", "filter", "limit", "with_payload", "with_vector")
        collection = self.collection(name)
        found = collection.nearest(_sized(collection, form["query"]["nearest"]), _condition(form.get("filter", {})))
        best = found[: self._limit(form)]
        return _ok({"points": [_point(item, form) | {"version": 0, "score": score} for score, item in best]})

    def _limit(self, form: dict[str, Any]) -> int:
        limit: int = form.get("limit", _DEFAULT_LIMIT)
        if self.max_query_limit and limit > self.max_query_limit:
            raise Refusal(400, f'Bad request: Limit exceeded {limit} > {self.max_query_limit} for "limit".')
        return limit


def _ok(result: Any) -> Any:
    return {"result": result, "status": "ok", "time": 0}


def _done(status: str = "completed") -> Any:
    return _ok({"operation_id": 0, "status": status})


def _id(given: str) -> str:
    try:
        return str(UUID(given))
    except ValueError:
        raise Refusal(400, f"value {given} is not a valid point ID") from None


def _sized(collection: Collection, vector: list[float]) -> list[float]:
    if len(vector) != (size := collection.definition["vectors"]["size"]):
        raise Refusal(400, f"Wrong input: Vector dimension error: expected dim: {size}, got {len(vector)}")
    return vector


def _point(item: Item, form: dict[str, Any]) -> dict[str, Any]:
    return {"id": item.id, "payload": item.fields if form.get("with_payload") else None}


def _condition(given: dict[str, Any]) -> Condition:
    clause = only(given, "must", "should", "has_id", "key", "match")
    if "has_id" in clause:
        return lambda item: item.id in clause["has_id"]
    if "key" in clause:
        match = only(clause["match"], "value", "any")
        return lambda item: item.at(clause["key"]) in match.get("any", [match.get("value")])
    must, should = ([_condition(each) for each in clause.get(kind, [])] for kind in ("must", "should"))
    return lambda item: all(holds(item) for holds in must) and (not should or any(holds(item) for holds in should))
