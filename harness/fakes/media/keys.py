"""The one key of the media engines, and the header in which each vendor expects it."""

from collections.abc import Mapping

from starlette.responses import JSONResponse, Response

from harness.fakes.media.samples import encoded

KEY = "media-key"
LOGIN = f"painter:{KEY}"

_BEARER = ("authorization", f"Bearer {KEY}")
_HEADERS = {
    "openai": _BEARER,
    "mistral": _BEARER,
    "comfyui": _BEARER,
    "elevenlabs": ("xi-api-key", KEY),
    "deepgram": ("authorization", f"Token {KEY}"),
    "azure": ("ocp-apim-subscription-key", KEY),
    "azure-openai": ("api-key", KEY),
    "gemini": ("x-goog-api-key", KEY),
    "automatic1111": ("authorization", f"Basic {encoded(LOGIN.encode())}"),
}


def refusal(vendor: str, headers: Mapping[str, str]) -> Response | None:
    """The answer to a request that lacks the key."""
    name, value = _HEADERS[vendor]
    return None if headers.get(name) == value else JSONResponse({"error": {"message": "The key is not valid"}}, 401)
