"""A Pipelines server: models of its own, filters around any model, and the routes that manage both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from harness.fakes.base import Received, route
from harness.fakes.models.completions import Completion
from harness.fakes.models.scripted import Scripted
from harness.fakes.models.wire import Json

PIPE = "poet"
Hook = Callable[[Json], object]


@dataclass
class Pipeline:
    """A pipe, or a filter if it has `targets`. A hook changes a body in place, and refuses it with `ValueError`."""

    targets: Sequence[str] | None = None
    priority: int = 0
    inlet: Hook | None = None
    outlet: Hook | None = None
    valves: Json = field(default_factory=dict)
    # The file that was uploaded, or the address that was given. Nothing is run or fetched.
    source: bytes | str = b""

    @property
    def kind(self) -> str:
        return "pipe" if self.targets is None else "filter"


class Pipelines(Scripted):
    """`installed` holds its pipelines by id. Its pipes answer from the script."""

    name = "Pipelines server"
    MODELS = (PIPE,)
    root = ""
    key = "pipelines-scripted"

    def reset(self) -> None:
        super().reset()
        self.installed = {PIPE: Pipeline(valves={"scheme": "ABAB"})}

    def install(self, id_: str, pipeline: Pipeline) -> None:
        self.installed[id_] = pipeline
        self.models = list(self.installed)

    def answer(self, request: Received) -> Any:
        try:
            return super().answer(request)
        except HTTPException as refusal:
            return JSONResponse({"detail": refusal.detail}, refusal.status_code)

    @route("GET", "/models")
    def _models(self, request: Received) -> Json:
        listed = self.model_list()
        for model in listed["data"]:
            pipeline = self.installed[model["id"]]
            model["pipeline"] = {"type": pipeline.kind, "valves": bool(pipeline.valves)}
            if pipeline.targets is not None:
                model["pipeline"] |= {"pipelines": list(pipeline.targets), "priority": pipeline.priority}
        return listed | {"pipelines": True}

    @route("GET", "/pipelines")
    def _list(self, request: Received) -> Json:
        return {
            "data": [
                {"id": id_, "name": id_, "type": each.kind, "valves": bool(each.valves)}
                for id_, each in self.installed.items()
            ]
        }

    @route("POST", "/pipelines/add")
    def _add(self, request: Received) -> Json:
        return self._received(request.json()["url"], request.json()["url"])

    @route("POST", "/pipelines/upload")
    def _upload(self, request: Received) -> Json:
        file = request.form()["file"]
        return self._received(file.filename, file.content)

    @route("DELETE", "/pipelines/delete")
    def _delete(self, request: Received) -> Json:
        self._find(id_ := request.json()["id"])
        del self.installed[id_]
        self.models.remove(id_)
        return {"status": True, "detail": f"Deleted {id_}"}

    @route("GET", "/{id_}/valves")
    def _valves(self, request: Received, id_: str) -> Json:
        return self._find(id_).valves

    @route("GET", "/{id_}/valves/spec")
    def _spec(self, request: Received, id_: str) -> Json:
        fields = {name: {"title": name.title(), "type": "string"} for name in self._find(id_).valves}
        return {"title": "Valves", "type": "object", "properties": fields}

    @route("POST", "/{id_}/valves/update")
    def _update(self, request: Received, id_: str) -> Json:
        valves = self._find(id_).valves
        valves.update({name: value for name, value in request.json().items() if name in valves})
        return valves

    @route("POST", "/{id_}/filter/{side}")
    def _filter(self, request: Received, id_: str, side: str) -> Json:
        body: Json = request.json()["body"]
        try:
            if hook := getattr(self._find(id_), side):
                hook(body)
        except ValueError as refusal:
            raise HTTPException(500, str(refusal)) from None
        return body

    @route("POST", "/chat/completions")
    def _chat(self, request: Received) -> ASGIApp:
        return self.complete(request.json(), Completion)

    def _received(self, path: str, source: bytes | str) -> Json:
        file = PurePosixPath(path)
        if file.suffix != ".py":
            raise HTTPException(400, "That is no Python file")
        self.install(file.stem, Pipeline(source=source))
        return {"status": True, "detail": f"Installed {file.name}"}

    def _find(self, id_: str) -> Pipeline:
        if id_ not in self.installed:
            raise HTTPException(404, f"There is no pipeline {id_}")
        return self.installed[id_]
