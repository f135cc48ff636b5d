"""ComfyUI: a workflow is queued over HTTP, its progress comes on a WebSocket, and its results lie in a history."""

import json
import uuid
from typing import Any

from starlette.responses import Response
from starlette.websockets import WebSocket

from harness.fakes.base import WEBSOCKET, Received, route
from harness.fakes.media.easel import MODELS, Drawn, Easel
from harness.fakes.media.keys import KEY, refusal


def workflow(*, editing: bool = False, output: str = "SaveImage") -> str:
    """A workflow in ComfyUI's API format, cut down to the nodes that Open WebUI fills in."""
    nodes = {
        "loader": ("CheckpointLoaderSimple", {"ckpt_name": ""}),
        "prompt": ("CLIPTextEncode", {"text": "", "clip": ["loader", 1]}),
        "canvas": ("EmptyLatentImage", {"width": 1, "height": 1, "batch_size": 1}),
        "sampler": ("KSampler", {"seed": 0, "steps": 1, "positive": ["prompt", 0], "latent_image": ["canvas", 0]}),
        "output": (output, {"images": ["sampler", 0]}),
        **({"source": ("LoadImage", {"image": ""})} if editing else {}),
    }
    return json.dumps({id: {"class_type": kind, "inputs": inputs} for id, (kind, inputs) in nodes.items()})


# Open WebUI's name for a value, and the node and the input that take it.
_BOTH = [("model", "loader", "ckpt_name"), ("prompt", "prompt", "text"), ("seed", "sampler", "seed")]
_EDITING = [("image", "source", "image")]
_GENERATING = [
    ("width", "canvas", "width"),
    ("height", "canvas", "height"),
    ("n", "canvas", "batch_size"),
    ("steps", "sampler", "steps"),
]


class ComfyUI(Easel):
    """Runs the workflows of `workflow()`, behind a proxy that asks for the key."""

    def reset(self) -> None:
        super().reset()
        # Makes each run end with this error.
        self.breaks_with: str | None = None
        self._sockets: dict[str, WebSocket] = {}
        self._history: dict[str, Any] = {}
        self._files: dict[tuple[str, str], bytes] = {}

    def workflow_settings(self, prefix: str, *, editing: bool) -> dict[str, Any]:
        filled = _BOTH + (_EDITING if editing else _GENERATING)
        return {
            f"{prefix}BASE_URL": f"{self.url}/comfyui",
            f"{prefix}API_KEY": KEY,
            f"{prefix}WORKFLOW": workflow(editing=editing),
            f"{prefix}WORKFLOW_NODES": [{"type": kind, "node_ids": [id], "key": key} for kind, id, key in filled],
        }

    @route(WEBSOCKET, "/comfyui/ws")
    async def _progress(self, socket: WebSocket) -> None:
        if refused := refusal("comfyui", socket.headers):
            await socket.send_denial_response(refused)
            return
        self._sockets[client := socket.query_params["clientId"]] = socket
        await socket.accept()
        await socket.send_json(
            {"type": "status", "data": {"status": {"exec_info": {"queue_remaining": 0}}, "sid": client}}
        )
        await socket.receive()

    @route("POST", "/comfyui/prompt")
    async def _queue(self, request: Received) -> Any:
        body, id = request.json(), str(uuid.uuid4())
        socket = self._sockets[body["client_id"]]
        await socket.send_json({"type": "executing", "data": {"node": "sampler", "prompt_id": id}})
        await socket.send_bytes(b"\0\0\0\1\0\0\0\2")  # The header of a preview.
        if self.breaks_with:
            error = {"prompt_id": id, "node_id": "sampler", "exception_message": self.breaks_with}
            await socket.send_json({"type": "execution_error", "data": error})
        outputs = {} if self.breaks_with else {"output": {"images": self._run(body["prompt"])}}
        status = {"status_str": "success" if outputs else "error", "completed": bool(outputs)}
        self._history[id] = {"outputs": outputs, "status": status}
        await socket.send_json({"type": "executing", "data": {"node": None, "prompt_id": id}})
        return {"prompt_id": id, "number": len(self._history), "node_errors": {}}

    def _run(self, nodes: dict[str, Any]) -> list[dict[str, str]]:
        inputs = {key: value for node in nodes.values() for key, value in node["inputs"].items()}
        sources = (self._files["input", inputs["image"]],) if "image" in inputs else ()
        size = None if sources else f"{inputs['width']}x{inputs['height']}"
        saved = []
        for picture in self.draw(Drawn(inputs["text"], inputs["ckpt_name"], size, sources), inputs["batch_size"]):
            self._files["output", name := f"ComfyUI {len(self._files):05}_.png"] = picture
            saved.append({"filename": name, "subfolder": "", "type": "output"})
        return saved

    @route("GET", "/comfyui/history/{id}")
    def _result(self, _: Received, id: str) -> Any:
        return {id: self._history[id]} if id in self._history else {}

    @route("GET", "/comfyui/view")
    def _view(self, request: Received) -> Response:
        return Response(self._files[request.query["type"], request.query["filename"]], media_type="image/png")

    @route("POST", "/comfyui/api/upload/image")
    def _upload(self, request: Received) -> Any:
        upload = request.form()["image"]
        # As for a name that is taken, so that a caller has to use the one that it is given.
        self._files["input", name := f"(1) {upload.filename}"] = upload.content
        return {"name": name, "subfolder": "", "type": "input"}

    @route("GET", "/comfyui/object_info")
    def _node_kinds(self, _: Received) -> Any:
        return {"CheckpointLoaderSimple": {"input": {"required": {"ckpt_name": [MODELS, {}]}}}}
