"""How Open WebUI is set up for each extraction service."""

from dataclasses import dataclass, field
from typing import Any

KEY = "extraction-key"
BEARER = ("authorization", f"Bearer {KEY}")
X_API_KEY = ("x-api-key", KEY)


@dataclass(frozen=True)
class Engine:
    # Open WebUI's name for it, and the settings that take its address and its key.
    kind: str
    url_setting: str
    key_setting: str | None
    # The header that the service wants its key in.
    credentials: tuple[str, str] | None
    # The end of the path of the call that starts the work, for `fail`.
    work: str
    more: dict[str, Any] = field(default_factory=dict)


_MARKER = ("datalab_marker", "DATALAB_MARKER_API_BASE_URL", "DATALAB_MARKER_API_KEY", X_API_KEY)
_MINERU = ("mineru", "MINERU_API_URL", "MINERU_API_KEY", BEARER)
_MISTRAL = ("mistral_ocr", "MISTRAL_OCR_API_BASE_URL", "MISTRAL_OCR_API_KEY", BEARER, "/ocr")

# Each is served under its name.
ENGINES = {
    "tika-3": Engine("tika", "TIKA_SERVER_URL", None, None, "/tika/text"),
    "tika-4": Engine("tika", "TIKA_SERVER_URL", None, None, "/tika/json/md", {"TIKA_SERVER_VERSION": "4"}),
    "docling": Engine("docling", "DOCLING_SERVER_URL", "DOCLING_API_KEY", X_API_KEY, "/convert/file"),
    "external": Engine(
        "external", "EXTERNAL_DOCUMENT_LOADER_URL", "EXTERNAL_DOCUMENT_LOADER_API_KEY", BEARER, "/process"
    ),
    "azure": Engine(
        "document_intelligence",
        "DOCUMENT_INTELLIGENCE_ENDPOINT",
        "DOCUMENT_INTELLIGENCE_KEY",
        ("ocp-apim-subscription-key", KEY),
        ":analyze",
    ),
    "marker": Engine(*_MARKER, "/marker"),
    "marker-cloud": Engine(*_MARKER, "/marker-cloud"),
    "mineru-3": Engine("mineru", "MINERU_API_URL", None, None, "/file_parse"),
    "mineru-4": Engine(*_MINERU, "/parse/jobs"),
    "mineru-cloud": Engine(*_MINERU, "/file-urls/batch", {"MINERU_API_MODE": "cloud"}),
    "mistral": Engine(*_MISTRAL),
    "mistral-inline": Engine(*_MISTRAL, {"MISTRAL_OCR_USE_BASE64": True}),
    "paddle": Engine(
        "paddleocr_vl",
        "PADDLEOCR_VL_BASE_URL",
        "PADDLEOCR_VL_TOKEN",
        ("authorization", f"token {KEY}"),
        "/layout-parsing",
    ),
}
