"""The services that read a web page for Open WebUI."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from harness.fakes.web.shapes import BEARER, KEY, Shape, Shaped

# The text of each page that was asked for, by address. None for one that cannot be read.
Texts = dict[str, str | None]


@dataclass(frozen=True)
class Loader(Shape):
    # The field of a request that has one address or several.
    urls: str
    answer: Callable[[Texts], Any]


def _exa(texts: Texts) -> Any:
    return {
        "results": [{"id": url, "url": url, "text": text} for url, text in texts.items() if text],
        "statuses": [{"id": url, "status": "success" if text else "error"} for url, text in texts.items()],
    }


def _external(texts: Texts) -> Any:
    return [{"page_content": text, "metadata": {"source": url}} for url, text in texts.items() if text]


def _firecrawl(texts: Texts) -> Any:
    [(url, text)] = texts.items()
    return {"success": True, "data": {"markdown": text or "", "metadata": {"sourceURL": url}}}


def _tavily(texts: Texts) -> Any:
    return {
        "results": [{"url": url, "raw_content": text} for url, text in texts.items() if text],
        "failed_results": [{"url": url, "error": "Failed to fetch"} for url, text in texts.items() if not text],
    }


def _web_iq(texts: Texts) -> Any:
    [(url, text)] = texts.items()
    return {"url": url, "content": text or ""}


# fmt: off
LOADERS = {
    "exa": Loader("POST https://api.exa.ai/contents", {"EXA_API_KEY": KEY}, BEARER, "urls", _exa),
    "external": Loader(
        "POST /load", {"EXTERNAL_WEB_LOADER_URL": "{url}/load", "EXTERNAL_WEB_LOADER_API_KEY": KEY}, BEARER,
        "urls", _external),
    "firecrawl": Loader(
        "POST https://api.firecrawl.dev/v2/scrape", {"FIRECRAWL_API_KEY": KEY}, BEARER, "url", _firecrawl),
    "microsoft_web_iq": Loader(
        "POST https://api.microsoft.ai/v3/browse", {"MICROSOFT_WEB_IQ_API_KEY": KEY}, ("x-apikey", KEY),
        "url", _web_iq),
    "tavily": Loader("POST https://api.tavily.com/extract", {"TAVILY_API_KEY": KEY}, BEARER, "urls", _tavily),
}
# fmt: on


class WebLoader(Shaped[Loader]):
    """Answers with the texts in `pages`, by address. It fetches nothing."""

    name = "web loader"
    shapes = LOADERS
    chosen_by = "WEB_LOADER_ENGINE"

    def __init__(self) -> None:
        super().__init__()
        self.pages: dict[str, str] = {}

    def respond(self, shape: Loader, fields: dict[str, Any]) -> Any:
        urls = fields[shape.urls]
        return shape.answer({url: self.pages.get(url) for url in ([urls] if isinstance(urls, str) else urls)})

    def reset(self) -> None:
        super().reset()
        self.pages = {}
