"""Every search engine: what it is sent, and what becomes of its answer."""

import hashlib
from urllib.request import parse_http_list, parse_keqv_list

import pytest
from starlette.responses import JSONResponse, Response

from harness.fakes.web.engines import ENGINES, Hit

QUERY = "färja #1 tider"
FERRY = Hit("https://www.boats.test/ferry?day=1&to=isle", "Ferry & bus", "It leaves at nine.")
ADVERT = Hit("https://adverts.test/cruise", "Cruise", "Book now.")
TIDES = Hit("https://boats.test/tides", "Tides", "High water is at noon.")
SINCE = {"microsoft_web_iq": "0.10.0", "serphouse": "0.10.0", "openserp": "0.11.0", "staan": "0.11.4"}
UNFILTERED = pytest.mark.known_bug("The domain filter is not applied to Jina's results")
SWALLOWED = pytest.mark.known_bug("A refused key is reported as a search that found nothing")


def engines(**marks):
    """Each engine that a release can run, with the marks that are given by its name."""
    since = {name: [pytest.mark.since(version)] for name, version in SINCE.items()}
    return [
        pytest.param(name, marks=since.get(name, []) + ([marks[name]] if name in marks else []))
        for name in ENGINES
        if name != "sougou"
    ]


def links(response):
    return response.json().get("filenames")


@pytest.fixture
def use(engine, proxy, set_web):
    """Choose an engine, and have searches give its results as they are."""

    def choose(name, **settings):
        engine.hits = [FERRY, ADVERT, TIDES]
        as_found = {"BYPASS_WEB_SEARCH_WEB_LOADER": True, "BYPASS_WEB_SEARCH_EMBEDDING_AND_RETRIEVAL": True}
        set_web(**engine.play(name, proxy) | as_found | settings)

    return choose


@pytest.mark.parametrize(
    "name", [*engines(), pytest.param("sougou", marks=pytest.mark.known_bug("No release installs Sogou's client"))]
)
def test_an_engine_is_asked_with_its_key_and_gives_the_set_number_of_results(use, search, server, engine, name):
    if name == "sougou":
        server.allow_traceback("No module named 'tencentcloud'", because="that is the bug")
    use(name, WEB_SEARCH_RESULT_COUNT=2)

    found = search(QUERY)

    assert (found.status_code, engine.queries) == (200, [QUERY])
    expected = [FERRY, ADVERT]
    if name == "perplexity":  # It gives one answer, and the bare links of its sources.
        expected = [Hit(FERRY.link, "Source 1", " ".join(hit.snippet for hit in engine.hits))]
        expected.append(Hit(ADVERT.link, "Source 2", ""))
    assert [Hit(**item) for item in found.json()["items"]] == expected


@pytest.mark.parametrize(
    "name",
    engines(
        kagi=pytest.mark.regression(32004, fixed_in="0.12.0"),
        perplexity_search=pytest.mark.regression(32005, fixed_in="0.12.0"),
        jina=UNFILTERED,
    ),
)
def test_the_domain_filter_holds_for_every_engine(use, search, name):
    use(name, WEB_SEARCH_DOMAIN_FILTER_LIST=["boats.test"])

    assert links(search(QUERY)) == [FERRY.link, TIDES.link]


@pytest.mark.parametrize(
    ("name", "entries", "expected"),
    [
        pytest.param("searxng", ["!adverts.test"], [FERRY, TIDES], id="blocked"),
        pytest.param("searxng", ["boats.test", "!www.boats.test"], [TIDES], id="blocked within allowed"),
        pytest.param("searxng", ["www.boats.test", "adverts.test"], [FERRY, ADVERT], id="two allowed"),
        pytest.param("searxng", ["oats.test", "adverts.test"], [ADVERT], id="a label matches only whole"),
        pytest.param("searxng", [" Boats.Test ", ""], [FERRY, TIDES], id="as typed"),
        pytest.param(
            "exa",
            ["!adverts.test"],
            [FERRY, TIDES],
            id="blocked, with Exa",
            marks=pytest.mark.known_bug("A blocked domain is sent to Exa as the only one to include"),
        ),
    ],
)
def test_the_domain_filter_allows_and_blocks(use, search, name, entries, expected):
    use(name, WEB_SEARCH_DOMAIN_FILTER_LIST=entries)

    assert links(search(QUERY)) == [hit.link for hit in expected]


@pytest.mark.parametrize(
    "name",
    engines(
        searchapi=pytest.mark.regression(30305, fixed_in="0.11.4"),
        **dict.fromkeys(["exa", "external", "firecrawl", "microsoft_web_iq", "ollama_cloud"], SWALLOWED),
        **dict.fromkeys(["perplexity", "perplexity_search", "serpapi", "yandex"], SWALLOWED),
    ),
)
def test_a_refusal_is_reported_as_a_failure(use, search, server, engine, name):
    server.allow_traceback("401|Unauthorized|key is not valid|DDGSException", because="the engine refuses")
    use(name)
    engine.fail("refused")

    assert search(QUERY).status_code == 400


@pytest.mark.parametrize("name", engines())
def test_an_answer_of_no_use_ends_that_search_alone(use, search, server, engine, name):
    server.allow_traceback("search_web", because="the engine's answer cannot be read")
    use(name)
    engine.fail("malformed", times=1)
    engine.fail("empty", times=1)

    malformed, empty, sound = search(QUERY), search(QUERY), search(QUERY)

    assert {malformed.status_code, empty.status_code} <= {400, 404}
    assert links(sound) == [FERRY.link, ADVERT.link, TIDES.link]


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("searxng", {"SEARXNG_LANGUAGE": "sv"}, {"language": "sv", "format": "json"}),
        ("google_pse", {"GOOGLE_PSE_ENGINE_ID": "boats"}, {"cx": "boats"}),
        ("brave_llm_context", {"BRAVE_SEARCH_CONTEXT_TOKENS": 2048}, {"maximum_number_of_tokens": "2048"}),
        ("serpapi", {"SERPAPI_ENGINE": "bing"}, {"engine": "bing"}),
        ("perplexity", {"PERPLEXITY_MODEL": "sonar-pro"}, {"model": "sonar-pro"}),
        ("linkup", {"LINKUP_SEARCH_PARAMS": {"depth": "deep"}}, {"depth": "deep"}),
        (
            "yandex",
            {"YANDEX_WEB_SEARCH_CONFIG": '{"query": {"searchType": "SEARCH_TYPE_COM"}}'},
            {"query": {"searchType": "SEARCH_TYPE_COM", "queryText": QUERY}},
        ),
        pytest.param(
            "serphouse", {"SERPHOUSE_DOMAIN": "bing.com"}, {"domain": "bing.com"}, marks=pytest.mark.since("0.10.0")
        ),
        pytest.param(
            "staan",
            {"STAAN_MARKET": "fr-fr", "STAAN_MAX_SNIPPETS": 2},
            {"market": "fr-fr", "max_snippets": "2"},
            marks=pytest.mark.since("0.11.4"),
        ),
        pytest.param(
            "exa",
            {"EXA_MAX_CONTENT_LENGTH": 50},
            {"contents": {"text": {"maxCharacters": 50}}},
            marks=pytest.mark.since("0.11.4"),
        ),
        pytest.param(
            "tavily", {"TAVILY_SEARCH_DEPTH": "fast"}, {"search_depth": "fast"}, marks=pytest.mark.since("0.12.0")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_engine_is_sent_its_own_settings(use, search, engine, name, settings, expected):
    use(name, **settings)

    found = search(QUERY)

    [sent] = engine.sent()
    assert found.status_code == 200
    assert {field: sent.get(field) for field in expected} == expected


def test_google_is_asked_page_by_page(use, search, engine):
    use("google_pse", WEB_SEARCH_RESULT_COUNT=12)
    engine.hits = [Hit(f"https://boats.test/{number}", "Boat", "A boat") for number in range(30)]

    found = search(QUERY)

    assert links(found) == [f"https://boats.test/{number}" for number in range(12)]
    assert [(sent["start"], sent["num"]) for sent in engine.sent()] == [("1", "10"), ("11", "2")]


def test_searxng_results_are_taken_by_score(use, search, engine):
    use("searxng", WEB_SEARCH_RESULT_COUNT=2)
    scores = {ADVERT: 0.1, TIDES: 0.5, FERRY: 2}
    results = [{"url": hit.link, "content": hit.snippet, "score": score} for hit, score in scores.items()]
    engine.fail(JSONResponse({"results": results}))

    assert links(search(QUERY)) == [FERRY.link, TIDES.link]


def test_a_searxng_address_may_have_a_place_for_the_query(use, search, engine):
    use("searxng", SEARXNG_QUERY_URL=f"{engine.url}/search?q=<query>")

    assert search(QUERY).status_code == 200
    assert engine.requests()[0].query.getlist("q") == [QUERY]


@pytest.mark.regression(30305, fixed_in="0.11.4")
def test_searchapi_gives_its_news_too_and_is_asked_for_resolved_links(use, search, engine):
    use("searchapi")
    engine.fail(JSONResponse({"organic_results": [FERRY._asdict()], "top_stories": [TIDES._asdict()]}))

    assert links(search(QUERY)) == [FERRY.link, TIDES.link]
    assert engine.sent()[0]["link"] == "resolved"


@pytest.mark.parametrize("name", ["brave", "firecrawl"])
def test_an_engine_that_is_busy_is_asked_again(use, search, engine, name):
    use(name)
    engine.fail(JSONResponse({}, 429, {"Retry-After": "0"}), times=1)

    assert links(search(QUERY)) == [FERRY.link, ADVERT.link, TIDES.link]
    assert len(engine.requests()) == 2


def test_yacy_is_signed_in_to_with_a_digest(use, search, engine):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    use("yacy", YACY_USERNAME="peer", YACY_PASSWORD="secret")
    engine.fail(Response(status_code=401, headers={"WWW-Authenticate": 'Digest realm="YaCy", nonce="n1"'}), times=1)

    assert search(QUERY).status_code == 200

    digest = parse_keqv_list(parse_http_list(engine.requests()[1].headers["authorization"].removeprefix("Digest ")))
    assert digest["response"] == md5(md5("peer", "YaCy", "secret"), "n1", md5("GET", digest["uri"]))
