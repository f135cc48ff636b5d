"""Weaviate, as far as Open WebUI uses it: the schema over REST, and objects over gRPC."""

import re
from array import array
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self
from uuid import UUID

import grpc
from google.protobuf.json_format import MessageToDict
from google.protobuf.unknown_fields import UnknownFieldSet
from starlette.responses import Response

from harness.fakes.base import Received, route
from harness.fakes.stores.core import KEY, Collection, Condition, Item, Refusal, Store
from harness.fakes.stores.weaviate_messages import MESSAGES
from harness.sandbox.ports import HOST

# What a query without a limit gets: the default of QUERY_DEFAULTS_LIMIT.
_DEFAULT_LIMIT = 10
_EQUAL, _AND, _OR = 1, 7, 8
_SERVING = 1
_CODES = {401: grpc.StatusCode.UNAUTHENTICATED, 503: grpc.StatusCode.UNAVAILABLE}
_VALUES = {str: "text_value", float: "number_value", bool: "bool_value"}
_INDEX = {"distance": "cosine", "vectorCacheMaxObjects": 10**12}


class Weaviate(Store):
    name = "Weaviate stand-in"
    credentials = ("authorization", f"Bearer {KEY}")
    # As when its disk is nearly full: it answers, and refuses each object of a batch.
    is_read_only = False

    def __enter__(self) -> Self:
        calls = {
            "Search": self._call(self._search, "SearchRequest", "SearchReply"),
            "BatchObjects": self._call(self._put, "BatchObjectsRequest", "BatchObjectsReply"),
            "BatchDelete": self._call(self._delete_matching, "BatchDeleteRequest", "BatchDeleteReply"),
        }
        health = grpc.unary_unary_rpc_method_handler(lambda *_: MESSAGES["Health"](status=_SERVING).SerializeToString())
        services = {"weaviate.v1.Weaviate": calls, "grpc.health.v1.Health": {"Check": health}}
        handlers = [grpc.method_handlers_generic_handler(*service) for service in services.items()]
        self._grpc = grpc.server(ThreadPoolExecutor(1), handlers)
        self.grpc_port: int = self._grpc.add_insecure_port(f"{HOST}:0")
        self._grpc.start()
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        self._grpc.stop(None).wait()
        super().__exit__()

    @property
    def env(self) -> dict[str, str]:
        return {
            "VECTOR_DB": "weaviate",
            "WEAVIATE_HTTP_HOST": HOST,
            "WEAVIATE_HTTP_PORT": str(self.port),
            "WEAVIATE_GRPC_HOST": HOST,
            "WEAVIATE_GRPC_PORT": str(self.grpc_port),
            "WEAVIATE_API_KEY": KEY,
            # One of the checks asks PyPI for the client's newest version.
            "WEAVIATE_SKIP_INIT_CHECKS": "true",
        }

    def reset(self) -> None:
        super().reset()
        self.is_read_only = False

    def error(self, refusal: Refusal) -> Any:
        return {"error": [{"message": refusal.message}]}

    @route("GET", "/v1/meta")
    def _version(self, request: Received) -> Any:
        return {"hostname": self.url, "version": "1.34.0", "modules": {}}

    @route("GET", "/v1/nodes")
    def _nodes(self, request: Received) -> Any:
        return {"nodes": [{"name": "node1", "status": "HEALTHY", "batchStats": {"queueLength": 0, "ratePerSecond": 0}}]}

    @route("GET", "/v1/schema")
    def _list(self, request: Received) -> Any:
        return {"classes": [collection.definition for collection in self.collections.values()]}

    @route("GET", "/v1/schema/{name}")
    def _describe(self, request: Received, name: str) -> Any:
        return self.collection(name).definition

    @route("POST", "/v1/schema")
    def _create(self, request: Received) -> Any:
        definition = request.json()
        name = definition["class"]
        if name in self.collections or not re.fullmatch(r"[A-Z]\w*", name, re.ASCII):
            raise Refusal(422, f"The class {name!r} exists, or its name is not valid")
        self.collections[name] = Collection(_with_defaults(definition))
        return self.collections[name].definition

    @route("DELETE", "/v1/schema/{name}")
    def _drop(self, request: Received, name: str) -> Any:
        self.collections.pop(name, None)
        return Response()

    @route("DELETE", "/v1/objects/{name}/{id_}")
    def _delete(self, request: Received, name: str, id_: str) -> Any:
        return Response(status_code=204 if self.collection(name).items.pop(id_, None) else 404)

    def _call(self, method: Callable[[Any], dict[str, Any]], takes: str, gives: str) -> Any:
        def handle(request: Any, context: Any) -> Any:
            try:
                self.admit(dict(context.invocation_metadata()))
                if unknown := [field.field_number for field in UnknownFieldSet(request)]:
                    raise NotImplementedError(f"does not know the fields {unknown}")
                return MESSAGES[gives](**method(request)).SerializeToString()
            except Refusal as refusal:
                context.abort(_CODES.get(refusal.status, grpc.StatusCode.UNKNOWN), refusal.message)
            except Exception as error:
                self.surprise(f"could not make sense of a {takes}: {error!r}")
                context.abort(grpc.StatusCode.UNIMPLEMENTED, repr(error))

        return grpc.unary_unary_rpc_method_handler(handle, MESSAGES[takes].FromString)

    def _put(self, request: Any) -> dict[str, Any]:
        if self.is_read_only:
            return {"errors": [{"index": n, "error": "store is read-only"} for n in range(len(request.objects))]}
        for each in request.objects:
            fields = MessageToDict(each.properties.non_ref_properties)
            self.collection(each.collection).put([Item(each.uuid, array("f", each.vector_bytes), fields)])
        return {}

    def _delete_matching(self, request: Any) -> dict[str, Any]:
        count = self.collection(request.collection).remove(_condition(request.filters))
        return {"matches": count, "successful": count}

    def _search(self, request: Any) -> dict[str, Any]:
        collection, condition = self.collection(request.collection), _condition(request.filters)
        if request.HasField("near_vector"):
            near = request.near_vector
            vector = array("f", near.vector_bytes or near.vectors[0].vector_bytes)
            found = [
                (item, {"distance": max(0, round(1 - cosine, 6)), "distance_present": True})
                for cosine, item in collection.nearest(vector, condition)
            ]
        else:
            found = [(item, {}) for item in collection.matching(condition) if item.id > request.after]
        return {"results": [_result(request.collection, *each) for each in found[: request.limit or _DEFAULT_LIMIT]]}


def _with_defaults(definition: dict[str, Any]) -> dict[str, Any]:
    """The real one answers with every setting filled in. These are the ones that the client insists on."""
    indexed = {"indexFilterable": True, "indexSearchable": True}
    flat = {"vectorIndexType": "flat", "vectorIndexConfig": _INDEX}
    return definition | {
        "properties": [indexed | each for each in definition.get("properties", [])],
        "vectorConfig": {name: vector | flat for name, vector in definition["vectorConfig"].items()},
    }


def _result(collection: str, item: Item, metadata: dict[str, Any]) -> dict[str, Any]:
    fields = [{"key": key, "value": {_VALUES[type(value)]: value}} for key, value in item.fields.items()]
    return {
        "properties": {"target_collection": collection, "non_ref_props": {"fields": fields}},
        "metadata": {"id": item.id, "id_as_bytes": UUID(item.id).bytes, **metadata},
    }


def _condition(filters: Any) -> Condition:
    parts = [_condition(each) for each in filters.filters]
    if filters.operator == _OR:
        return lambda item: any(holds(item) for holds in parts)
    if filters.operator == _AND or not filters.ByteSize():
        return lambda item: all(holds(item) for holds in parts)
    if filters.operator == _EQUAL and filters.HasField("value_text"):
        return lambda item: bool(item.at(filters.target.property) == filters.value_text)
    raise NotImplementedError("filters only by equal text")
