"""The services that read pages, and Open WebUI's own reading of them."""

import pytest
from starlette.responses import JSONResponse, RedirectResponse

from harness.client import actors, retrieval
from harness.fakes.web.loaders import LOADERS, WebLoader
from harness.fakes.web.pages import publish

AS_SERVED, AS_LOADED = "Please turn on JavaScript.", "The ferry leaves at nine."
SINCE = {"microsoft_web_iq": "0.10.0", "exa": "0.12.0"}


def loaders(*names, **marks):
    """These or all, each from the release that has it, with the marks that are given by its name."""
    since = {name: [pytest.mark.since(version)] for name, version in SINCE.items()}
    return [pytest.param(name, marks=since.get(name, []) + marks.get(name, [])) for name in names or LOADERS]


@pytest.fixture
def loader(fake):
    return fake(WebLoader)


@pytest.fixture
def ferry(listener, loader):
    page = publish(listener, "Ferry", AS_SERVED, optional=True)
    loader.pages[page.link] = AS_LOADED
    return page


@pytest.fixture
def attach(server):
    return lambda url, route="web": server.client().post(f"{retrieval.URL}/process/{route}", json={"url": url})


@pytest.mark.parametrize(
    "name",
    loaders(
        tavily=[pytest.mark.regression(27602, fixed_in="0.11.1")],
        microsoft_web_iq=[pytest.mark.regression(28688, fixed_in="0.11.1")],
    ),
)
def test_an_attached_page_is_read_by_the_loader(server, set_web, attach, loader, proxy, ferry, name):
    set_web(**loader.play(name, proxy))

    attached = attach(ferry.link)

    assert attached.status_code == 200
    assert retrieval.search(actors.owner_of(server), attached.json()["collection_name"]) == [AS_LOADED]


@pytest.mark.parametrize("name", loaders())
def test_a_search_keeps_the_pages_that_the_loader_can_read(
    set_web, search, engine, loader, proxy, listener, ferry, name
):
    set_web(**engine.play("searxng"), **loader.play(name, proxy), BYPASS_WEB_SEARCH_EMBEDDING_AND_RETRIEVAL=True)
    engine.hits = [publish(listener, "Unreadable", AS_SERVED, optional=True), ferry]

    found = search("ferry").json()

    assert [(page["metadata"]["source"], page["content"]) for page in found["docs"]] == [(ferry.link, AS_LOADED)]
    assert (found["items"], listener.requests()) == ([ferry._asdict()], [])


@pytest.mark.parametrize("how", ["refused", "malformed", "empty"])
@pytest.mark.parametrize("name", loaders(external=[pytest.mark.regression(31347, fixed_in="0.12.0")]))
def test_when_the_loader_fails_the_link_is_named(server, set_web, attach, loader, proxy, ferry, name, how):
    server.allow_traceback("Exa web loader", because="this loader raises where the others give nothing")
    set_web(**loader.play(name, proxy))
    loader.fail(how)

    attached = attach(ferry.link)

    assert attached.status_code == 400
    assert f"Could not read content from {ferry.link}" in attached.json()["detail"]


@pytest.mark.parametrize("name", loaders("exa", "microsoft_web_iq"))
def test_a_loader_that_hangs_is_given_up(server, set_web, attach, loader, proxy, ferry, name):
    server.allow_traceback("Exa web loader", because="this loader raises where the others give nothing")
    set_web(**loader.play(name, proxy), WEB_LOADER_TIMEOUT="1")
    loader.fail("hang")

    assert attach(ferry.link).status_code == 400


@pytest.mark.parametrize("name", loaders("firecrawl", "microsoft_web_iq"))
@pytest.mark.parametrize(("errors", "status"), [(2, 200), (3, 400)], ids=["recovers", "stays down"])
def test_a_loader_is_tried_three_times(set_web, attach, loader, proxy, ferry, name, errors, status):
    set_web(**loader.play(name, proxy))
    loader.fail(JSONResponse({}, 503, {"Retry-After": "0"}), times=errors)

    assert (attach(ferry.link).status_code, len(loader.requests())) == (status, 3)


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        (
            "firecrawl",
            {"FIRECRAWL_TIMEOUT": "20", "ENABLE_WEB_LOADER_SSL_VERIFICATION": False},
            {"timeout": 20000, "skipTlsVerification": True, "formats": ["markdown"]},
        ),
        ("tavily", {"TAVILY_EXTRACT_DEPTH": "advanced"}, {"extract_depth": "advanced"}),
        pytest.param(
            "microsoft_web_iq",
            {"MICROSOFT_WEB_IQ_LANGUAGE": "sv"},
            {"language": "sv"},
            marks=pytest.mark.since(SINCE["microsoft_web_iq"]),
        ),
    ],
    ids=["firecrawl", "tavily", "microsoft_web_iq"],
)
def test_a_loader_is_sent_its_own_settings(set_web, attach, loader, proxy, ferry, name, settings, expected):
    set_web(**loader.play(name, proxy), **settings)

    attached = attach(ferry.link)

    assert attached.status_code == 200
    assert [{field: sent.get(field) for field in expected} for sent in loader.sent()] == [expected]


@pytest.mark.parametrize(
    "route",
    [
        pytest.param("url", marks=[pytest.mark.since("0.11.1"), pytest.mark.regression(31347, fixed_in="0.12.0")]),
        pytest.param("web", marks=pytest.mark.known_bug("The text of an error page is taken for the page")),
    ],
)
def test_a_link_to_an_error_page_is_named_as_unreadable(server, attach, listener, route):
    server.allow_traceback("404", because="the page is gone")
    url = listener.route("GET", "/gone", "No such page", status=404)

    attached = attach(url, route)

    assert attached.status_code == 400
    assert f"Could not read content from {url}" in attached.json()["detail"]


def test_a_redirect_is_not_followed(server, attach, listener, ferry):
    server.allow_traceback("content provided is empty", because="a redirect has no text to index")
    url = listener.route("GET", "/short", lambda _: RedirectResponse(ferry.link))

    attached = attach(url)

    assert attached.status_code == 400
    assert {request.path for request in listener.requests()} == {"/short"}


@pytest.mark.usefixtures("needs_namespace")
@pytest.mark.regression(28161, fixed_in="0.11.4")
def test_a_page_on_a_host_without_a_dot_is_read(attach, proxy, listener, ferry):
    proxy.serve("intranet", listener)

    attached = attach("http://intranet:8000/ferry")

    assert attached.status_code == 200
    assert AS_SERVED in attached.json()["file"]["data"]["content"]


@pytest.mark.usefixtures("needs_namespace")
def test_a_found_page_is_fetched_through_the_proxy(set_web, search, engine, proxy, listener, ferry):
    set_web(**engine.play("searxng"), BYPASS_WEB_SEARCH_EMBEDDING_AND_RETRIEVAL=True)
    proxy.serve("boats.test", listener)
    engine.hits = [ferry._replace(link="https://boats.test/ferry")]

    [page] = search("ferry").json()["docs"]

    assert AS_SERVED in page["content"]
    assert proxy.forwarded() == ["GET boats.test/ferry"]
