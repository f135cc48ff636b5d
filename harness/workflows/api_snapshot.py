"""The compact form in which an OpenAPI description is stored. docs/api-checks.md describes it."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from harness.errors import SetupError

# A type name or "#Schema", several of them joined by "|", a dict with a "type", or a list of alternatives.
Shape = str | dict[str, Any] | list[Any]
REQUIRED, OPTIONAL = "!", "?"
LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


class Operation(BaseModel, extra="forbid"):
    # By "query page?" and the like. A path's parameters go by position, since no client sends their names.
    params: dict[str, Shape] = {}
    # By "application/json!" and the like.
    body: dict[str, Shape] = {}
    statuses: dict[str, Shape] = {}


class Snapshot(BaseModel, extra="forbid"):
    format: Literal[1]
    operations: dict[str, Operation]
    schemas: dict[str, Shape]

    @classmethod
    def of(cls, openapi: dict[str, Any]) -> Snapshot:
        operations = {
            f"{method.upper()} {path}": _operation(path, described)
            for path, methods in openapi["paths"].items()
            for method, described in methods.items()
        }
        schemas = openapi.get("components", {}).get("schemas", {})
        return cls(format=1, operations=operations, schemas={name: _shape(each) for name, each in schemas.items()})

    @classmethod
    def read(cls, path: Path) -> Snapshot:
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except (ValidationError, UnicodeDecodeError) as error:
            raise SetupError(
                f"{path} is no snapshot of format 1. Restore it, or write it again with `invoke contract --write`. "
                f"{error!s:.300}"
            ) from None

    def text(self) -> str:
        by_path = sorted(self.operations.items(), key=lambda each: each[0].split(" ", 1)[::-1])
        operations = _lines([(name, each.model_dump(exclude_defaults=True)) for name, each in by_path])
        schemas = _lines(sorted(self.schemas.items()))
        return f'{{"format":{self.format},\n"operations":{{\n{operations}\n}},\n"schemas":{{\n{schemas}\n}}}}\n'


def _lines(entries: list[tuple[str, Any]]) -> str:
    return ",\n".join(
        f"{json.dumps(name)}:{json.dumps(entry, sort_keys=True, separators=(',', ':'))}" for name, entry in entries
    )


def _marked(name: str, required: bool | None) -> str:
    return name + (REQUIRED if required else OPTIONAL)


def _operation(path: str, described: dict[str, Any]) -> Operation:
    params = {}
    for each in described.get("parameters", []):
        name = each["name"]
        if each["in"] == "path":
            name = path.partition(f"{{{name}}}")[0].count("{") + 1
        params[_marked(f"{each['in']} {name}", each.get("required"))] = _shape(each.get("schema", {}))
    body = described.get("requestBody", {})
    return Operation(
        params=params,
        body={
            _marked(media, body.get("required")): _shape(content.get("schema", {}))
            for media, content in body.get("content", {}).items()
        },
        statuses={
            status: _union([_shape(content.get("schema", {})) for content in response.get("content", {}).values()])
            for status, response in described.get("responses", {}).items()
        },
    )


def _union(shapes: list[Shape]) -> Shape:
    if all(isinstance(each, str) for each in shapes):
        return "|".join(sorted(set(map(str, shapes)))) or "never"
    return shapes[0] if len(shapes) == 1 else sorted(shapes, key=lambda each: json.dumps(each, sort_keys=True))


def _shape(schema: dict[str, Any] | bool) -> Shape:
    if isinstance(schema, bool):
        return "any" if schema else "never"
    if "$ref" in schema:
        return "#" + str(schema["$ref"]).rpartition("/")[2]
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return _union([_shape(each) for each in alternatives])
    details = {key: schema[key] for key in (*LOWER_LIMITS, *UPPER_LIMITS, "pattern") if key in schema}
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        details["enum"] = sorted(values, key=json.dumps)
    if properties := schema.get("properties"):
        required = schema.get("required", [])
        details["fields"] = {_marked(name, name in required): _shape(each) for name, each in properties.items()}
    if (inside := _shape(schema.get("items", schema.get("additionalProperties", True)))) != "any":
        details["of"] = inside
    kind: str = schema.get("type", "any")
    return {"type": kind, **details} if details else kind
