"""The search engine, the web loader and YouTube, with the clients that exist for them."""

import httpx
import pytest

from harness.errors import SetupError
from harness.fakes.network.proxy import Proxy
from harness.fakes.web import youtube
from harness.fakes.web.engines import AZURE_ENV, Hit
from harness.fakes.web.loaders import WebLoader
from harness.fakes.web.search import SearchEngine
from harness.fakes.web.shapes import KEY

HITS = [Hit("https://one.test/?a=1&b=2", "Fish & chips", "1 < 2"), Hit("https://two.test/", "Two", "Second")]
AUTHORIZED = {"Authorization": f"Bearer {KEY}"}


@pytest.fixture
def proxy(fake):
    return fake(Proxy)


@pytest.fixture
def behind_proxy(in_backend, proxy):
    return lambda script: in_backend(f"import json, os; os.environ.update({proxy.env!r})\nif True:{script}")


@pytest.fixture
def engine():
    with SearchEngine() as started:
        started.hits = HITS
        yield started


def test_ddgs_reads_the_duckduckgo_page(engine, proxy, behind_proxy):
    engine.play("duckduckgo", proxy)

    found = behind_proxy("""
        from ddgs import DDGS
        print(json.dumps(DDGS(proxy=os.environ["https_proxy"], timeout=60).text("ferry", backend="duckduckgo")))
    """)

    assert [(each["href"], each["title"], each["body"]) for each in found] == HITS
    assert engine.queries == ["ferry"]


def test_azures_client_searches_the_index(engine, proxy, behind_proxy):
    engine.play("azure", proxy)

    found = behind_proxy(f"""
        from azure.core.credentials import AzureKeyCredential
        from azure.search.documents import SearchClient
        client = SearchClient({AZURE_ENV["AZURE_AI_SEARCH_ENDPOINT"]!r}, "pages", AzureKeyCredential({KEY!r}))
        print(json.dumps([each["url"] for each in client.search("ferry", top=1)]))
    """)

    assert (found, engine.queries) == ([HITS[0].link], ["ferry"])


def test_the_transcript_client_reads_captions_and_knows_a_missing_video(fake, proxy, behind_proxy):
    proxy.serve(youtube.HOST, site := fake(youtube.YouTube))
    site.caption("Fish & chips", "to go", generated=True)

    told = behind_proxy(f"""
        from youtube_transcript_api import VideoUnavailable, YouTubeTranscriptApi
        transcript = YouTubeTranscriptApi().fetch({youtube.VIDEO!r})
        try:
            YouTubeTranscriptApi().fetch("other_video")
        except VideoUnavailable:
            print(json.dumps([transcript.is_generated, *(line.text for line in transcript)]))
    """)

    assert told == [True, "Fish & chips", "to go"]


def test_a_wrong_key_is_refused(engine):
    url, form = engine.play("external")["EXTERNAL_WEB_SEARCH_URL"], {"query": "ferry", "count": 1}

    assert httpx.post(url, json=form, headers=AUTHORIZED).json() == [HITS[0]._asdict()]
    assert httpx.post(url, json=form, headers={"Authorization": "Bearer other"}).status_code == 401


@pytest.mark.parametrize(
    ("method", "path", "form"),
    [("GET", "/find", {"query": "a", "count": 1}), ("POST", "/search", {"query": "a"}), ("POST", "/find", {"q": "a"})],
    ids=["method", "path", "fields"],
)
def test_a_call_in_another_shape_is_a_surprise(engine, method, path, form):
    engine.play("external")

    answer = httpx.request(method, engine.url + path, json=form, headers=AUTHORIZED)

    assert (answer.status_code, len(engine.problems())) == (400, 1)


def test_an_engine_with_a_fixed_host_needs_the_proxy(engine):
    with pytest.raises(SetupError, match="Pass the proxy"):
        engine.play("brave")


def test_the_loader_gives_only_the_pages_that_it_has(fake):
    loader = fake(WebLoader)
    url = loader.play("external")["EXTERNAL_WEB_LOADER_URL"]
    loader.pages = {"https://one.test/": "One"}

    loaded = httpx.post(url, json={"urls": ["https://one.test/", "https://two.test/"]}, headers=AUTHORIZED)

    assert loaded.json() == [{"page_content": "One", "metadata": {"source": "https://one.test/"}}]
