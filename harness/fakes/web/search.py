"""The search engine, in any shape of `ENGINES`."""

from functools import reduce
from typing import Any
from urllib.parse import urlsplit

from harness.fakes.network.proxy import Proxy
from harness.fakes.web.engines import ENGINES, Engine, Hit
from harness.fakes.web.shapes import Shaped


class SearchEngine(Shaped[Engine]):
    """Finds `hits` whatever it is asked, and keeps what that was in `queries`."""

    name = "search engine"
    shapes = ENGINES
    chosen_by = "WEB_SEARCH_ENGINE"

    def __init__(self) -> None:
        super().__init__()
        self.hits: list[Hit] = []
        self.queries: list[str] = []

    def play(self, name: str, proxy: Proxy | None = None) -> dict[str, Any]:
        return {"ENABLE_WEB_SEARCH": True, **super().play(name, proxy)}

    def respond(self, shape: Engine, fields: dict[str, Any]) -> Any:
        self.queries.append(_at(fields, shape.query))
        # Google counts its pages from `start`, and Exa filters by itself.
        hits = self.hits[int(fields.get("start", 1)) - 1 :]
        if domains := fields.get("includeDomains"):
            endings = tuple(f".{domain}" for domain in domains)
            hits = [hit for hit in hits if f".{urlsplit(hit.link).hostname}".endswith(endings)]
        return shape.answer(hits[: int(_at(fields, shape.count))] if shape.count else hits)

    def reset(self) -> None:
        super().reset()
        self.hits, self.queries = [], []


def _at(fields: Any, path: str) -> Any:
    return reduce(lambda inner, key: inner[int(key) if isinstance(inner, list) else key], path.split("."), fields)
