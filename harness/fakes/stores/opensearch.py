"""OpenSearch with its k-NN plugin, as far as Open WebUI uses it."""

import json
from base64 import b64encode
from fnmatch import fnmatchcase
from typing import Any

from starlette.responses import Response

from harness.fakes.base import Received, route
from harness.fakes.stores.core import KEY, Collection, Condition, Item, Refusal, Store, only

USER = "admin"
_DEFAULT_SIZE = 10
# The stand-in runs no scripts. It knows what this one comes to.
_SCORE = "(cosineSimilarity(params.query_value, doc[params.field]) + 1.0) / 2.0"


class OpenSearch(Store):
    """As in the real one, a search sees a write only after a refresh."""

    name = "OpenSearch stand-in"
    credentials = ("authorization", f"Basic {b64encode(f'{USER}:{KEY}'.encode()).decode()}")

    def __init__(self) -> None:
        super().__init__()
        self._searchable: dict[str, Collection] = {}

    @property
    def env(self) -> dict[str, str]:
        account = {"OPENSEARCH_USERNAME": USER, "OPENSEARCH_PASSWORD": KEY}
        return {"VECTOR_DB": "opensearch", "OPENSEARCH_URI": self.url, "OPENSEARCH_SSL": "false", **account}

    def error(self, refusal: Refusal) -> Any:
        kind = "index_not_found_exception" if refusal.status == 404 else "exception"
        cause = {"type": kind, "reason": refusal.message}
        return {"error": {"root_cause": [cause], **cause}, "status": refusal.status}

    @route("POST", "/_bulk")
    @route("PUT", "/_bulk")
    def _bulk(self, request: Received) -> Any:
        lines, outcomes = map(json.loads, request.body.splitlines()), []
        for line in lines:
            [(action, target)] = only(line, "index", "update", "delete").items()
            index, id_ = self.collection(target["_index"]), target["_id"]
            before = index.items.pop(id_, None)
            if action == "delete":
                status = 200 if before else 404
            else:
                source = next(lines) if action == "index" else _merged(before, next(lines))
                index.put([Item(id_, source["vector"], source)])
                status = 200 if before else 201
            outcomes.append({action: {**target, "status": status}})
        return {"took": 0, "errors": False, "items": outcomes}

    @route("HEAD", "/{name}")
    def _exists(self, request: Received, name: str) -> Any:
        return Response(status_code=200 if name in self.collections else 404)

    @route("GET", "/{pattern}")
    def _list(self, request: Received, pattern: str) -> Any:
        return {name: index.definition for name, index in self.collections.items() if fnmatchcase(name, pattern)}

    @route("PUT", "/{name}")
    def _create(self, request: Received, name: str) -> Any:
        if name in self.collections or name != name.lower():
            raise Refusal(400, f"The index [{name}] exists, or is not in lower case")
        self.collections[name], self._searchable[name] = Collection(request.json()), Collection()
        return {"acknowledged": True, "index": name}

    @route("DELETE", "/{name}")
    def _drop(self, request: Received, name: str) -> Any:
        self.collection(name)
        del self.collections[name]
        return {"acknowledged": True}

    @route("POST", "/{name}/_refresh")
    def _refresh(self, request: Received, name: str) -> Any:
        self._visible(name).items = dict(self.collection(name).items)
        return {"_shards": {"total": 1, "successful": 1, "failed": 0}}

    @route("POST", "/{name}/_delete_by_query")
    def _delete_matching(self, request: Received, name: str) -> Any:
        found = self._visible(name).matching(_condition(only(request.json(), "query")["query"]))
        return {"deleted": self.collection(name).remove(lambda item: item in found), "failures": []}

    @route("POST", "/{name}/_search")
    def _search(self, request: Received, name: str) -> Any:
        form, index = only(request.json(), "query", "size", "_source"), self._visible(name)
        if scoring := form["query"].get("script_score"):
            if scoring["script"]["source"] != _SCORE:
                raise NotImplementedError("knows only one script")
            nearest = index.nearest(scoring["script"]["params"]["query_value"], _condition(scoring["query"]))
            found = [((cosine + 1) / 2, item) for cosine, item in nearest]
        else:
            found = [(1.0, item) for item in index.matching(_condition(form["query"]))]
        hits = [
            {"_id": item.id, "_score": score, "_source": {key: item.at(key) for key in form["_source"]}}
            for score, item in found[: int(request.query.get("size", form.get("size", _DEFAULT_SIZE)))]
        ]
        return {"hits": {"total": {"value": len(found), "relation": "eq"}, "hits": hits}}

    def _visible(self, name: str) -> Collection:
        self.collection(name)
        return self._searchable[name]


def _merged(before: Item | None, update: dict[str, Any]) -> Any:
    if not (before or update.get("doc_as_upsert")):
        raise NotImplementedError("has no document to update")
    old = before.fields if before else {}
    return old | {key: old.get(key, {}) | new if isinstance(new, dict) else new for key, new in update["doc"].items()}


def _condition(query: dict[str, Any]) -> Condition:
    [(kind, clause)] = only(query, "match_all", "bool", "term", "terms").items()
    if kind in ("match_all", "bool"):
        parts = [_condition(each) for each in only(clause, "filter").get("filter", [])]
        return lambda item: all(holds(item) for holds in parts)
    [(field, wanted)] = clause.items()
    if not field.endswith(".keyword"):
        raise NotImplementedError("compares only keywords")
    return lambda item: item.at(field.removesuffix(".keyword")) in (wanted if kind == "terms" else [wanted])
