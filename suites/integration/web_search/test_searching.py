"""A search from end to end: who may search, which pages are read, and where they are kept."""

import pytest

from harness.client import retrieval
from harness.fakes.web.engines import Hit
from harness.fakes.web.pages import publish
from harness.instance.http import ok

NINE, NOON = "The ferry leaves at nine.", "High water is at noon."


@pytest.fixture
def searxng(engine, set_web):
    set_web(**engine.play("searxng"))
    return engine


def kept(person, response):
    [collection] = ok(response)["collection_names"]
    return sorted(retrieval.search(person, collection))


def test_the_pages_that_were_found_are_read_and_indexed(searxng, search, user, listener):
    searxng.hits = [publish(listener, "Ferry", NINE), publish(listener, "Tides", NOON)]

    found = search("ferry", by=user)

    assert found.json()["filenames"] == [hit.link for hit in searxng.hits]
    assert kept(user, found) == [f"Ferry\n{NINE}", f"Tides\n{NOON}"]


@pytest.mark.parametrize("at_once", [0, 1], ids=["together", "one by one"])
def test_a_page_that_several_queries_find_is_read_once(searxng, set_web, search, listener, at_once):
    set_web(WEB_SEARCH_CONCURRENT_REQUESTS=at_once)
    searxng.hits = [publish(listener, "Ferry", NINE)]

    found = search("ferry", "boat")

    assert sorted(searxng.queries) == ["boat", "ferry"]
    assert (found.json()["loaded_count"], len(listener.requests())) == (1, 1)


def test_searching_again_replaces_what_was_kept(searxng, search, user, listener):
    searxng.hits = [publish(listener, "Ferry", NINE)]
    ok(search("ferry", by=user))
    publish(listener, "Ferry", "It is cancelled.")

    assert kept(user, search("ferry", by=user)) == ["Ferry\nIt is cancelled."]


def test_one_persons_results_are_closed_to_another(searxng, search, server, user, make_user, listener):
    searxng.hits = [publish(listener, "Ferry", NINE)]
    found = search("ferry", by=user)
    assert kept(user, found) == [f"Ferry\n{NINE}"]
    form = {"collection_name": found.json()["collection_names"][0], "query": "ferry"}

    read = make_user(on=server).client().post(f"{retrieval.URL}/query/doc", json=form)

    assert read.status_code == 403


def test_without_the_loader_snippets_are_indexed(searxng, set_web, search, user, listener):
    set_web(BYPASS_WEB_SEARCH_WEB_LOADER=True)
    searxng.hits = [publish(listener, "Ferry", NINE, optional=True)]

    assert kept(user, search("ferry", by=user)) == ["About Ferry"]
    assert listener.requests() == []


def test_without_embedding_pages_are_given_whole(searxng, set_web, search, listener, upstream):
    set_web(BYPASS_WEB_SEARCH_EMBEDDING_AND_RETRIEVAL=True)
    searxng.hits = [publish(listener, "Ferry", NINE)]

    [page] = search("ferry").json()["docs"]

    assert (page["content"], page["metadata"]["title"]) == (f"Ferry\n{NINE}", "Ferry")
    assert upstream.embedded_texts() == []


def test_a_page_that_breaks_off_does_not_spoil_the_others(searxng, search, user, listener):
    searxng.hits = [publish(listener, "Tides", NOON), publish(listener, "Ferry", NINE)]
    listener.fail("cut", "/tides")

    assert kept(user, search("ferry", by=user)) == [f"Ferry\n{NINE}"]


@pytest.mark.known_bug("The text of an error page is indexed as if it were the result")
def test_a_page_that_is_gone_is_left_out(searxng, search, user, listener):
    gone = Hit(listener.route("GET", "/gone", "No such page", status=404), "Gone", "About nothing")
    searxng.hits = [gone, publish(listener, "Ferry", NINE)]

    assert kept(user, search("ferry", by=user)) == [f"Ferry\n{NINE}"]


@pytest.mark.regression(29327, fixed_in="0.12.0")
@pytest.mark.parametrize("how", ["empty", "hang"])
def test_a_search_whose_pages_do_not_load_says_so(searxng, set_web, search, listener, how):
    set_web(WEB_LOADER_TIMEOUT="0.2" if how == "hang" else "")
    searxng.hits = [publish(listener, "Ferry", NINE)]
    listener.fail(how)

    found = search("ferry")

    listener.wait_for("/ferry")
    assert found.status_code == 404
    assert "could be loaded" in found.json()["detail"]


def test_a_search_that_finds_nothing_says_so(searxng, search):
    found = search("ferry")

    assert (found.status_code, searxng.queries) == (404, ["ferry"])
    assert "No results" in found.json()["detail"]


@pytest.mark.parametrize("how", ["error", "cut"])
def test_an_engine_that_is_out_of_order_fails_the_search(searxng, search, server, how):
    server.allow_traceback("search_searxng", because="the engine fails")
    searxng.fail(how)

    assert search("ferry").status_code == 400


def test_an_engine_that_hangs_is_given_up(instance_with, configure, search, engine):
    impatient = instance_with({"AIOHTTP_CLIENT_TIMEOUT": 1})
    impatient.allow_traceback("TimeoutError", because="the engine hangs")
    configure("retrieval", web=engine.play("searxng"), on=impatient)
    engine.fail("hang")

    found = search("ferry", by=impatient)

    engine.wait_for("/search")
    assert found.status_code == 400


@pytest.mark.regression(28942, fixed_in="0.11.1")
def test_an_engine_without_its_key_fails_with_a_message(set_web, search, server):
    server.allow_traceback("No BRAVE_SEARCH_API_KEY", because="the key is missing")
    set_web(ENABLE_WEB_SEARCH=True, WEB_SEARCH_ENGINE="brave")

    found = search("ferry")

    assert found.status_code == 400
    assert "while searching the web" in found.json()["detail"]


def test_a_failure_to_embed_points_at_the_embedding_settings(searxng, search, server, listener, upstream):
    server.allow_traceback("save_docs_to_vector_db", because="the embedding service refuses")
    searxng.hits = [publish(listener, "Ferry", NINE)]
    upstream.fail("refused", "/embeddings")

    found = search("ferry")

    assert found.status_code == 500
    assert "embedding configuration" in found.json()["detail"]


def test_nobody_searches_while_search_is_off(searxng, set_web, search):
    set_web(ENABLE_WEB_SEARCH=False)

    assert (search("ferry").status_code, searxng.requests()) == (403, [])


def test_only_admins_search_without_the_permission(searxng, configure, search, server, user, listener):
    configure("permissions", features={"web_search": False}, on=server)
    searxng.hits = [publish(listener, "Ferry", NINE)]

    refused, allowed = search("by the user", by=user), search("by the admin")

    assert (refused.status_code, allowed.status_code) == (403, 200)
    assert searxng.queries == ["by the admin"]
