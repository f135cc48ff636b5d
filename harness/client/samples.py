"""The smallest request that an operation's OpenAPI description accepts."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

# The value for a parameter or a field of this name, or None where any will do.
Known = Callable[[str], object]


def sample_request(
    openapi: dict[str, Any],
    operation: str,
    known: Known,
    *,
    body: Mapping[str, Any] | None = None,
    query: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Arguments for `Client.request`. `body` and `query` are laid over what is required."""
    method, path = operation.split(" ")
    described = openapi["paths"][path][method.lower()]

    def resolved(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return resolved(openapi["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
        return resolved(schema["anyOf"][0]) if "anyOf" in schema else schema

    def sample(schema: dict[str, Any], name: str) -> Any:
        schema = resolved(schema)
        if values := [schema["const"]] if "const" in schema else schema.get("enum"):
            return values[0]
        if schema.get("format") == "binary" or "contentMediaType" in schema:
            return b"sample"
        match schema.get("type"):
            case "object":
                return {field: sample(schema["properties"][field], field) for field in schema.get("required", [])}
            case "array":
                return [sample(schema["items"], name) for _ in range(schema.get("minItems", 0))]
            case "integer" | "number":
                return int(schema.get("minimum", 1))
            case "boolean":
                return False
        return known(name) or "sample".ljust(schema.get("minLength", 0), "e")[: schema.get("maxLength")]

    parameters = [each for each in described.get("parameters", []) if each.get("required") and each["in"] == "query"]
    request: dict[str, Any] = {
        "method": method,
        "url": re.sub(r"\{(\w+)\}", lambda found: quote(str(known(found[1]) or "sample")), path),
        "params": {each["name"]: sample(each["schema"], each["name"]) for each in parameters} | dict(query or {}),
    }
    content = described.get("requestBody", {}).get("content", {})
    if form := content.get("multipart/form-data"):
        schema, request["files"], request["data"] = resolved(form["schema"]), [], {}
        for field in schema.get("required", []):
            part = resolved(schema["properties"][field])
            if isinstance(value := sample(part.get("items", part), field), bytes):
                request["files"].append((field, ("sample.txt", value, "text/plain")))
            else:
                request["data"][field] = value
    elif content or body:
        made = sample(content["application/json"]["schema"], "") if content else {}
        request["json"] = _overlaid(made, body) if body else made
    return request


def _overlaid(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, Mapping):
        return under | {name: _overlaid(under.get(name), value) for name, value in over.items()}
    return over
