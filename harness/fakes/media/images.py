"""The engines that draw and edit pictures: OpenAI, Gemini and Automatic1111 here, ComfyUI in its own module."""

import json
from base64 import b64decode
from typing import Any

from starlette.responses import Response

from harness.fakes.base import Received, route
from harness.fakes.media import comfyui
from harness.fakes.media.easel import MODEL, MODELS, Drawn
from harness.fakes.media.keys import KEY, LOGIN, refusal
from harness.fakes.media.samples import encoded

# By the start of a path.
_VENDORS = {"/v1/": "openai", "/v1beta/": "gemini", "/sdapi/": "automatic1111", "/comfyui/": "comfyui"}


class Images(comfyui.ComfyUI):
    """All four engines at one address. `drawn` is what they were asked for, and `made` what they gave."""

    name = "image engine"

    def reset(self) -> None:
        super().reset()
        # Automatic1111 has one model loaded, for everyone.
        self.checkpoint = MODEL
        # Where OpenAI's answers link to, in place of holding the pictures.
        self.links_to: str | None = None

    def generation(self, engine: str = "openai", **changes: Any) -> dict[str, Any]:
        """The image settings that generate with an engine. "gemini-imagen" is Gemini's method `predict`."""
        gemini = {"IMAGES_GEMINI_API_BASE_URL": f"{self.url}/v1beta", "IMAGES_GEMINI_API_KEY": KEY}
        own: dict[str, dict[str, Any]] = {
            "openai": {"IMAGES_OPENAI_API_BASE_URL": f"{self.url}/v1", "IMAGES_OPENAI_API_KEY": KEY},
            "gemini": {**gemini, "IMAGES_GEMINI_ENDPOINT_METHOD": "generateContent"},
            "gemini-imagen": {**gemini, "IMAGES_GEMINI_ENDPOINT_METHOD": "predict"},
            "automatic1111": {"AUTOMATIC1111_BASE_URL": self.url, "AUTOMATIC1111_API_AUTH": LOGIN},
            "comfyui": self.workflow_settings("COMFYUI_", editing=False),
        }
        chosen = {"IMAGE_GENERATION_ENGINE": engine.partition("-")[0], "IMAGE_GENERATION_MODEL": MODEL}
        return {"ENABLE_IMAGE_GENERATION": True, **chosen, **own[engine], **changes}

    def editing(self, engine: str = "openai", **changes: Any) -> dict[str, Any]:
        """The image settings that edit with an engine."""
        own: dict[str, dict[str, Any]] = {
            "openai": {"IMAGES_EDIT_OPENAI_API_BASE_URL": f"{self.url}/v1", "IMAGES_EDIT_OPENAI_API_KEY": KEY},
            "gemini": {"IMAGES_EDIT_GEMINI_API_BASE_URL": f"{self.url}/v1beta", "IMAGES_EDIT_GEMINI_API_KEY": KEY},
            "comfyui": self.workflow_settings("IMAGES_EDIT_COMFYUI_", editing=True),
        }
        return {
            "ENABLE_IMAGE_EDIT": True,
            "IMAGE_EDIT_ENGINE": engine,
            "IMAGE_EDIT_MODEL": MODEL,
            **own[engine],
            **changes,
        }

    def answer(self, request: Received) -> Any:
        vendor = next((name for start, name in _VENDORS.items() if request.path.startswith(start)), None)
        return (vendor and refusal(vendor, request.headers)) or super().answer(request)

    @route("POST", "/v1/images/generations")
    def _openai_generation(self, request: Received) -> Any:
        return self._openai(request.json(), ())

    @route("POST", "/v1/images/edits")
    def _openai_edit(self, request: Received) -> Any:
        form = request.form()
        given = form.get("image") or form["image[]"]
        uploads = given if isinstance(given, list) else [given]
        if any(each.content_type not in ("image/png", "image/jpeg", "image/webp") for each in uploads):
            return Response('{"error": {"message": "Unsupported mimetype"}}', 400, media_type="application/json")
        return self._openai(form, tuple(each.content for each in uploads))

    def _openai(self, body: dict[str, Any], sources: tuple[bytes, ...]) -> Any:
        if body["model"].startswith("gpt-image") and "response_format" in body:
            return self.surprise("takes no response_format for a GPT image model")
        first = len(self.made)
        pictures = self.draw(Drawn(body["prompt"], body["model"], body.get("size"), sources), int(body.get("n", 1)))
        links = [{"url": f"{self.links_to}/pictures/{at}"} for at in range(first, len(self.made))]
        return {"created": 0, "data": links if self.links_to else [{"b64_json": encoded(each)} for each in pictures]}

    @route("GET", "/pictures/{number}")
    def _linked(self, _: Received, number: str) -> Response:
        return Response(self.made[int(number)], media_type="image/png")

    @route("POST", "/v1beta/models/{model}:predict")
    def _imagen(self, request: Received, model: str) -> Any:
        body = request.json()
        # Google's APIs take a single value for a list of one.
        [instance] = body["instances"] if isinstance(body["instances"], list) else [body["instances"]]
        pictures = self.draw(Drawn(instance["prompt"], model), body["parameters"]["sampleCount"])
        return {"predictions": [{"mimeType": "image/png", "bytesBase64Encoded": encoded(each)} for each in pictures]}

    @route("POST", "/v1beta/models/{model}:generateContent")
    def _gemini(self, request: Received, model: str) -> Any:
        parts = request.json()["contents"][-1]["parts"]
        sources = tuple(b64decode(part["inline_data"]["data"]) for part in parts if "inline_data" in part)
        [picture] = self.draw(Drawn("".join(part.get("text", "") for part in parts), model, None, sources))
        answer = [{"text": "Here it is"}, {"inlineData": {"mimeType": "image/png", "data": encoded(picture)}}]
        return {"candidates": [{"content": {"role": "model", "parts": answer}, "finishReason": "STOP"}]}

    @route("GET", "/sdapi/v1/options")
    def _options(self, _: Received) -> Any:
        return {"sd_model_checkpoint": self.checkpoint, "samples_format": "png"}

    @route("POST", "/sdapi/v1/options")
    def _set_options(self, request: Received) -> None:
        self.checkpoint = request.json()["sd_model_checkpoint"]

    @route("GET", "/sdapi/v1/sd-models")
    def _checkpoints(self, _: Received) -> Any:
        return [{"title": name, "model_name": name, "filename": f"{name}.safetensors"} for name in MODELS]

    @route("POST", "/sdapi/v1/txt2img")
    def _automatic1111(self, request: Received) -> Any:
        body = request.json()
        asked = Drawn(body["prompt"], self.checkpoint, f"{body['width']}x{body['height']}")
        pictures = [encoded(each) for each in self.draw(asked, body["batch_size"])]
        return {"images": pictures, "parameters": body, "info": json.dumps({"prompt": body["prompt"]})}
