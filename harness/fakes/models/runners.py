"""llama.cpp's router and LM Studio: OpenAI-compatible servers whose models an admin downloads and loads."""

from typing import ClassVar

from starlette.responses import Response

from harness.fakes.base import Received, route
from harness.fakes.models.completions import Completion
from harness.fakes.models.openai import Provider
from harness.fakes.models.wire import Json

_DONE = {"success": True}


class Runner(Provider):
    """`loaded` holds the models that are in memory."""

    MODELS = ("qwen", "gemma")

    def reset(self) -> None:
        super().reset()
        self.loaded: set[str] = set()

    def _load(self, model: str, answer: Json) -> Json | Response:
        if model not in self.models:
            return Completion.error(404, "model is not found")
        self.loaded.add(model)
        return answer

    def _unload(self, model: str, answer: Json) -> Json | Response:
        if model not in self.loaded:
            return Completion.error(400, "model is not loaded")
        self.loaded.remove(model)
        return answer


class LlamaCpp(Runner):
    name = "llama.cpp server"
    key = "sk-llama-cpp"
    settings: ClassVar = {"provider": "llama.cpp"}

    @route("GET", "/models")
    @route("GET", "/v1/models")
    def _catalog(self, request: Received) -> Json:
        listed = self.model_list()
        for model in listed["data"]:
            model["status"] = {"value": "loaded" if model["id"] in self.loaded else "unloaded"}
        return listed

    @route("POST", "/models")
    def _download(self, request: Received) -> Json:
        self.models.append(request.json()["model"])
        return _DONE

    @route("DELETE", "/models")
    def _delete(self, request: Received) -> Json:
        self.models.remove(request.query["model"])
        return _DONE

    @route("POST", "/models/load")
    def _start(self, request: Received) -> Json | Response:
        return self._load(request.json()["model"], _DONE)

    @route("POST", "/models/unload")
    def _stop(self, request: Received) -> Json | Response:
        return self._unload(request.json()["model"], _DONE)


class LMStudio(Runner):
    """A loaded model is an instance, whose id is the model's."""

    name = "LM Studio server"
    key = "sk-lm-studio"
    settings: ClassVar = {"provider": "lmstudio"}

    @route("GET", "/api/v1/models")
    def _catalog(self, request: Received) -> Json:
        def described(key: str) -> Json:
            instances = [{"id": key}] if key in self.loaded else []
            return {"type": "llm", "key": key, "display_name": key.title(), "loaded_instances": instances}

        return {"models": [described(key) for key in self.models]}

    @route("POST", "/api/v1/models/download")
    def _download(self, request: Received) -> Json:
        self.models.append(request.json()["model"])
        return {"job_id": f"job_{len(self.models)}", "status": "downloading"}

    @route("GET", "/api/v1/models/download/status/{job}")
    def _progress(self, request: Received, job: str) -> Json:
        return {"job_id": job, "status": "completed"}

    @route("POST", "/api/v1/models/load")
    def _start(self, request: Received) -> Json | Response:
        model = request.json()["model"]
        return self._load(model, {"type": "llm", "instance_id": model, "status": "loaded"})

    @route("POST", "/api/v1/models/unload")
    def _stop(self, request: Received) -> Json | Response:
        instance = request.json()["instance_id"]
        return self._unload(instance, {"instance_id": instance})
