"""Which operation of the OpenAPI description a request went to."""

import re
from collections.abc import Iterable
from typing import Any

_PARAMETER = re.compile(r"\{[^}]*\}")


def operations(openapi: dict[str, Any]) -> list[str]:
    return [f"{method.upper()} {path}" for path, methods in openapi["paths"].items() for method in methods]


def reached(known: list[str], calls: Iterable[str]) -> set[str]:
    """The operations that these calls went to. Where several fit, the most literal one is taken.

    The description does not say which parameters may hold slashes, so those are tried last.
    """
    by_literalness = sorted(known, key=lambda operation: -len(_PARAMETER.sub("", operation)))
    patterns = [
        (operation, re.compile(parameter.join(map(re.escape, _PARAMETER.split(operation)))))
        for parameter in ("[^/]+", ".+")
        for operation in by_literalness
    ]
    matches = (next((operation for operation, pattern in patterns if pattern.fullmatch(call)), "") for call in calls)
    return set(matches) - {""}


def area_of(operation: str) -> str:
    path = operation.partition(" ")[2]
    match = re.match(r"/api/v1/(\w+)|/(openai|ollama|oauth)/", path)
    return (match[1] or match[2]) if match else "main"
