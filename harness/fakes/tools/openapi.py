"""An OpenAPI tool server: a small library, with one operation for each way to take input or to answer."""

import base64
from typing import Any

from starlette.middleware.cors import CORSMiddleware
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from harness.fakes.base import Fake, Received, route

Json = dict[str, Any]

KEY = "library-key"
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
HOURS = "Open from nine to five"
FLOOR_PLAN = "<h1>Ground floor</h1>"

# A browser asks each tool server here whether it has a system prompt.
PROBE = "/api/config"

_TEXT = {"type": "string"}


def _operation(name: str, summary: str, *parameters: Json, **more: Any) -> Json:
    answers = {"200": {"description": "Done"}}
    return {"operationId": name, "summary": summary, "parameters": list(parameters), "responses": answers, **more}


def _parameter(name: str, place: str, schema: Json = _TEXT) -> Json:
    return {"name": name, "in": place, "required": place == "path", "schema": schema, "description": f"The {name}"}


def _named(schema: str) -> Json:
    return {"$ref": f"#/components/schemas/{schema}"}


SPEC: Json = {
    "openapi": "3.1.0",
    "info": {"title": "Library", "version": "1", "description": "Books to borrow"},
    "paths": {
        "/books": {
            "get": _operation(
                "find_books",
                "Find books",
                _parameter("tags", "query", {"type": "array", "items": _TEXT}),
                _parameter("language", "query"),
            )
        },
        "/books/{title}": {
            "parameters": [_parameter("title", "path")],
            "get": _operation("read_book", "Read a book"),
            "delete": _operation("discard_book", "Discard a book"),
        },
        "/shelves/{shelf}": {
            "put": _operation(
                "shelve_book",
                "Put a book on a shelf",
                _parameter("shelf", "path"),
                requestBody={"content": {"application/json": {"schema": _named("Book")}}},
            )
        },
        "/hours": {"get": _operation("opening_hours", "Say when the library is open")},
        "/cover": {"get": _operation("show_cover", "Show a picture")},
        "/plan": {"get": _operation("show_floor_plan", "Show a page")},
    },
    "components": {
        "schemas": {
            "Book": {
                "type": "object",
                "properties": {"title": _TEXT, "series": _named("Series")},
                "required": ["title"],
                "additionalProperties": False,
            },
            "Series": {"type": "object", "properties": {"name": _TEXT}},
        }
    },
}


class OpenApiServer(Fake):
    """Wants `key` as a bearer token, or nothing if that is None. A page of any origin may call it."""

    name = "OpenAPI tool server"
    key: str | None = KEY

    def reset(self) -> None:
        super().reset()
        self.key = KEY

    def calls(self) -> list[Received]:
        """The requests that were for a tool."""
        return [
            each for each in self.received if each.path not in ("/openapi.json", PROBE) and each.method != "OPTIONS"
        ]

    def answer(self, request: Received) -> Any:
        answer: Any
        # A preflight has no key. It is answered by the middleware, so its refusal is never sent.
        if request.method == "OPTIONS" or (self.key and request.headers.get("authorization") != f"Bearer {self.key}"):
            answer = JSONResponse({"detail": "Not authenticated"}, 401)
        else:
            answer = super().answer(request)
        return CORSMiddleware(answer, allow_origins=["*"], allow_methods=["*"], allow_headers=["*"])

    @route("GET", "/openapi.json")
    def _spec(self, request: Received) -> Response:
        return JSONResponse(SPEC)

    @route("GET", PROBE)
    def _probe(self, request: Received) -> Response:
        return JSONResponse({"detail": "Not Found"}, 404)

    @route("GET", "/books")
    def _find(self, request: Received) -> Response:
        return JSONResponse([f"A book on {tag}" for tag in request.query.getlist("tags")])

    @route("GET", "/books/{title:path}")
    def _read(self, request: Received, title: str) -> Response:
        return JSONResponse({"title": title, "pages": 412})

    @route("DELETE", "/books/{title:path}")
    def _discard(self, request: Received, title: str) -> Response:
        return JSONResponse({"discarded": title})

    @route("PUT", "/shelves/{shelf}")
    def _shelve(self, request: Received, shelf: str) -> Response:
        book = request.json()
        if "title" not in book or book.keys() - {"title", "series"}:
            return JSONResponse({"detail": "That is not a book"}, 422)
        return JSONResponse({"shelf": shelf, "book": book})

    @route("GET", "/hours")
    def _hours(self, request: Received) -> Response:
        return PlainTextResponse(HOURS)

    @route("GET", "/cover")
    def _cover(self, request: Received) -> Response:
        return Response(base64.b64decode(PICTURE), media_type="image/png")

    @route("GET", "/plan")
    def _plan(self, request: Received) -> Response:
        return HTMLResponse(FLOOR_PLAN, headers={"Content-Disposition": "inline"})
