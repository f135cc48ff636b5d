"""The table of search engines: how each is called, and how it answers."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from html import escape
from typing import Any, NamedTuple

from starlette.responses import HTMLResponse

from harness.fakes.web.shapes import BEARER, KEY, Shape

# Azure AI Search can be set up only in the environment.
AZURE_ENV = {
    "AZURE_AI_SEARCH_API_KEY": KEY,
    "AZURE_AI_SEARCH_ENDPOINT": "https://owui.search.test",
    "AZURE_AI_SEARCH_INDEX_NAME": "pages",
}


class Hit(NamedTuple):
    link: str
    title: str
    snippet: str


Answer = Callable[[list[Hit]], Any]


@dataclass(frozen=True)
class Engine(Shape):
    # The fields of a request. Dots lead into an object, and an engine that takes no count has None.
    query: str
    count: str | None
    answer: Answer


def _list(at: str, fields: str) -> Answer:
    """A JSON list under a dotted path, with these names for the link, the title and the snippet."""

    def answer(hits: list[Hit]) -> Any:
        listed: Any = [dict(zip(fields.split(), hit, strict=True)) for hit in hits]
        return reduce(lambda inner, key: {key: inner}, reversed(at.split(".")) if at else [], listed)

    return answer


def _brave_context(hits: list[Hit]) -> Any:
    return {"grounding": {"generic": [{"url": link, "title": title, "snippets": [text]} for link, title, text in hits]}}


def _duckduckgo(hits: list[Hit]) -> Any:
    entry = '<div class="result__body"><h2><a href="{0}">{1}</a></h2><a href="{0}">{2}</a></div>'
    return HTMLResponse(f"<html><body>{''.join(entry.format(*map(escape, hit)) for hit in hits)}</body></html>")


def _perplexity(hits: list[Hit]) -> Any:
    said = {"role": "assistant", "content": " ".join(hit.snippet for hit in hits)}
    return {"citations": [hit.link for hit in hits], "choices": [{"message": said}]}


def _sogou(hits: list[Hit]) -> Any:
    return {"Response": {"Pages": [json.dumps(page) for page in _list("", "url title passage")(hits)]}}


def _yacy(hits: list[Hit]) -> Any:
    return {"channels": [_list("items", "link title description")(hits)]}


def _yandex(hits: list[Hit]) -> Any:
    entry = "<group><doc><url>{}</url><title>{}</title><passages><passage>{}</passage></passages></doc></group>"
    groups = "".join(entry.format(*map(escape, hit)) for hit in hits)
    xml = f"<yandexsearch><response><results><grouping>{groups}</grouping></results></response></yandexsearch>"
    return {"rawData": base64.b64encode(xml.encode()).decode()}


# fmt: off
ENGINES = {
    "azure": Engine(
        "POST https://owui.search.test/indexes('pages')/docs/search.post.search", {}, ("api-key", KEY),
        "search", "top", _list("value", "url title content")),
    "bing": Engine(
        "GET https://api.bing.microsoft.com/v7.0/search", {"BING_SEARCH_V7_SUBSCRIPTION_KEY": KEY},
        ("ocp-apim-subscription-key", KEY), "q", "count", _list("webPages.value", "url name snippet")),
    "bocha": Engine(
        "POST https://api.bochaai.com/v1/web-search", {"BOCHA_SEARCH_API_KEY": KEY}, BEARER,
        "query", "count", _list("data.webPages.value", "url name summary")),
    "brave": Engine(
        "GET https://api.search.brave.com/res/v1/web/search", {"BRAVE_SEARCH_API_KEY": KEY},
        ("x-subscription-token", KEY), "q", "count", _list("web.results", "url title description")),
    "brave_llm_context": Engine(
        "GET https://api.search.brave.com/res/v1/llm/context", {"BRAVE_SEARCH_API_KEY": KEY},
        ("x-subscription-token", KEY), "q", "count", _brave_context),
    "duckduckgo": Engine(
        "POST https://html.duckduckgo.com/html/", {"DDGS_BACKEND": "duckduckgo"}, None,
        "q", None, _duckduckgo),
    "exa": Engine(
        "POST https://api.exa.ai/search", {"EXA_API_KEY": KEY}, BEARER,
        "query", "numResults", _list("results", "url title text")),
    "external": Engine(
        "POST /find", {"EXTERNAL_WEB_SEARCH_URL": "{url}/find", "EXTERNAL_WEB_SEARCH_API_KEY": KEY}, BEARER,
        "query", "count", _list("", "link title snippet")),
    "firecrawl": Engine(
        "POST https://api.firecrawl.dev/v2/search", {"FIRECRAWL_API_KEY": KEY}, BEARER,
        "query", "limit", _list("data.web", "url title description")),
    "google_pse": Engine(
        "GET https://www.googleapis.com/customsearch/v1", {"GOOGLE_PSE_API_KEY": KEY, "GOOGLE_PSE_ENGINE_ID": "ours"},
        ("key", KEY), "q", "num", _list("items", "link title snippet")),
    "jina": Engine(
        "POST https://s.jina.ai/", {"JINA_API_KEY": f"Bearer {KEY}"}, BEARER,
        "q", "count", _list("data", "url title content")),
    "kagi": Engine(
        "POST https://kagi.com/api/v1/search", {"KAGI_SEARCH_API_KEY": KEY}, BEARER,
        "query", "limit", _list("data.search", "url title snippet")),
    "linkup": Engine(
        "POST https://api.linkup.so/v1/search", {"LINKUP_API_KEY": KEY}, BEARER,
        "q", "maxResults", _list("sources", "url name snippet")),
    "microsoft_web_iq": Engine(
        "POST https://api.microsoft.ai/v3/search/web", {"MICROSOFT_WEB_IQ_API_KEY": KEY}, ("x-apikey", KEY),
        "query", "maxResults", _list("webResults", "url title content")),
    "mojeek": Engine(
        "GET https://api.mojeek.com/search", {"MOJEEK_SEARCH_API_KEY": KEY}, ("api_key", KEY),
        "q", "t", _list("response.results", "url title desc")),
    "ollama_cloud": Engine(
        "POST https://ollama.com/api/web_search", {"OLLAMA_CLOUD_WEB_SEARCH_API_KEY": KEY}, BEARER,
        "query", "max_results", _list("results", "url title content")),
    "openserp": Engine(
        "GET /mega/search", {"OPENSERP_BASE_URL": "{url}"}, None,
        "text", "limit", _list("results", "url title snippet")),
    "perplexity": Engine(
        "POST https://api.perplexity.ai/chat/completions", {"PERPLEXITY_API_KEY": KEY}, BEARER,
        "messages.-1.content", None, _perplexity),
    "perplexity_search": Engine(
        "POST https://api.perplexity.ai/search", {"PERPLEXITY_API_KEY": KEY}, BEARER,
        "query", "max_results", _list("results", "url title snippet")),
    "searchapi": Engine(
        "GET https://www.searchapi.io/api/v1/search", {"SEARCHAPI_API_KEY": KEY}, ("api_key", KEY),
        "q", None, _list("organic_results", "link title snippet")),
    "searxng": Engine(
        "GET /search", {"SEARXNG_QUERY_URL": "{url}/search"}, None,
        "q", None, _list("results", "url title content")),
    "serpapi": Engine(
        "GET https://serpapi.com/search", {"SERPAPI_API_KEY": KEY}, ("api_key", KEY),
        "q", None, _list("organic_results", "link title snippet")),
    "serper": Engine(
        "POST https://google.serper.dev/search", {"SERPER_API_KEY": KEY}, ("x-api-key", KEY),
        "q", None, _list("organic", "link title snippet")),
    "serphouse": Engine(
        "GET https://api.serphouse.com/serp/live", {"SERPHOUSE_API_KEY": KEY}, BEARER,
        "q", "num_result", _list("results.results.organic", "link title snippet")),
    "serply": Engine(
        "GET https://api.serply.io/v1/search/*", {"SERPLY_API_KEY": KEY}, ("x-api-key", KEY),
        "q", None, _list("results", "link title description")),
    "serpstack": Engine(
        "GET https://api.serpstack.com/search", {"SERPSTACK_API_KEY": KEY}, ("access_key", KEY),
        "query", None, _list("organic_results", "url title snippet")),
    "sougou": Engine(
        "POST https://tms.tencentcloudapi.com/", {"SOUGOU_API_SID": KEY, "SOUGOU_API_SK": "secret"},
        ("authorization", f"TC3-HMAC-SHA256 Credential={KEY}/"), "Query", None, _sogou),
    "staan": Engine(
        "GET https://api.staan.ai/v2/search/web", {"STAAN_API_KEY": KEY}, BEARER,
        "q", None, _list("web.results", "url title snippet")),
    "tavily": Engine(
        "POST https://api.tavily.com/search", {"TAVILY_API_KEY": KEY}, BEARER,
        "query", "max_results", _list("results", "url title content")),
    "yacy": Engine(
        "GET /yacysearch.json", {"YACY_QUERY_URL": "{url}"}, None,
        "query", "maximumRecords", _yacy),
    "yandex": Engine(
        "POST https://searchapi.api.cloud.yandex.net/v2/web/search", {"YANDEX_WEB_SEARCH_API_KEY": KEY},
        ("authorization", f"Api-Key {KEY}"), "query.queryText", "groupSpec.groupsOnPage", _yandex),
    "youcom": Engine(
        "GET https://ydc-index.io/v1/search", {"YOUCOM_API_KEY": KEY}, ("x-api-key", KEY),
        "query", "count", _list("results.web", "url title description")),
}
# fmt: on
