"""The web in a chat: a search before the reply, and the model's own tools."""

import pytest

from harness import reply
from harness.chat import ask, conversation, offered_tools, use_tool
from harness.fakes.web.engines import Hit
from harness.fakes.web.pages import publish

NINE = "The ferry leaves at nine."
QUESTION = "When is the ferry?"
SEARCH_FIRST = {"features": {"web_search": True}, "params": {"function_calling": "legacy"}}
WITH_TOOLS = {"features": {"web_search": True}, "params": {"function_calling": "native"}}


@pytest.fixture(autouse=True)
def ferry(engine, set_web, listener):
    set_web(**engine.play("external"))
    engine.hits = [publish(listener, "Ferry", NINE, optional=True)]
    return engine.hits[0]


def last_status(answer):
    return [status for status in answer.message["statusHistory"] if status["action"] == "web_search"][-1]


@pytest.mark.parametrize("whole", [False, True], ids=["retrieved", "whole"])
def test_what_a_search_finds_reaches_the_model_and_is_cited(user, upstream, engine, set_web, ferry, whole):
    set_web(BYPASS_WEB_SEARCH_EMBEDDING_AND_RETRIEVAL=whole)
    upstream.queue(reply.task("queries", ["ferry times"]), reply.text("At nine [1]."))

    answer = ask(user.client(), QUESTION, **SEARCH_FIRST)

    assert engine.queries == ["ferry times"]
    assert NINE in conversation(upstream.chat_requests()[0])[-1][1]
    [source] = answer.sources
    assert (source["document"], source["metadata"][0]["source"]) == ([f"Ferry\n{NINE}"], ferry.link)
    assert (last_status(answer)["urls"], last_status(answer)["done"]) == ([ferry.link], True)


def test_without_query_generation_the_question_is_searched(server, configure, user, upstream, engine):
    server.allow_traceback("generate_queries", because="that it is turned off is logged as an error")
    configure("tasks", ENABLE_SEARCH_QUERY_GENERATION=False, on=server)
    upstream.queue(reply.text("At nine."))

    ask(user.client(), QUESTION, **SEARCH_FIRST)

    assert engine.queries == [QUESTION]


def test_nothing_is_searched_if_the_model_sees_no_need(user, upstream, engine):
    upstream.queue(reply.task("queries", []), reply.text("Hello"))

    answer = ask(user.client(), "Good morning", **SEARCH_FIRST)

    assert (answer.content, engine.requests()) == ("Hello", [])
    assert last_status(answer)["description"] == "No search query generated"


def test_a_failed_search_is_shown_and_the_model_still_replies(server, user, upstream, engine):
    server.allow_traceback("process_web_search", because="the engine fails")
    engine.fail("error")
    upstream.queue(reply.task("queries", ["ferry times"]), reply.text("I do not know."))

    answer = ask(user.client(), QUESTION, **SEARCH_FIRST)

    assert (answer.content, answer.sources, last_status(answer)["error"]) == ("I do not know.", [], True)


def test_an_external_engine_is_told_who_searches(user, upstream, engine):
    use_tool(upstream, user, "search_web", {"query": "ferry"}, **WITH_TOOLS)

    [request] = engine.requests()
    assert (request.headers["x-openwebui-user-id"], request.headers["x-openwebui-user-email"]) == (user.id, user.email)


@pytest.mark.parametrize(("count", "expected"), [(None, 3), (1, 1), (50, 3)], ids=["unsaid", "fewer", "too many"])
def test_the_model_gets_as_many_results_as_it_wants_and_may_have(user, upstream, engine, count, expected):
    engine.hits = [Hit(f"https://boats.test/{number}", f"Boat {number}", "It floats") for number in range(5)]
    arguments = {"query": "boats"} | ({"count": count} if count else {})

    told = use_tool(upstream, user, "search_web", arguments, **WITH_TOOLS)

    assert [Hit(**result) for result in told] == engine.hits[:expected]
    assert engine.queries == ["boats"]


def test_the_model_is_told_that_its_search_failed(server, user, upstream, engine, set_web):
    server.allow_traceback("search_searxng", because="the engine fails")
    set_web(**engine.play("searxng"))
    engine.fail("error")

    told = use_tool(upstream, user, "search_web", {"query": "ferry"}, **WITH_TOOLS)

    # What else the message holds is not asserted.
    assert "500" in told["error"]


@pytest.mark.regression(29627, fixed_in="0.11.4")
def test_only_a_page_that_the_model_has_read_is_cited(user, upstream, engine, listener, ferry):
    engine.hits.append(publish(listener, "Tides", "High water is at noon.", optional=True))
    calls = reply.tool_call("search_web", {"query": "ferry"}), reply.tool_call("fetch_url", {"url": ferry.link})
    upstream.queue(*calls, reply.text("At nine [1]."))

    answer = ask(user.client(), QUESTION, **WITH_TOOLS)

    assert [cited["source"] for source in answer.sources for cited in source["metadata"]] == [ferry.link]
    assert NINE in answer.sources[0]["document"][0]


def test_a_fetched_page_is_cut_at_the_set_length(user, upstream, set_web, ferry):
    set_web(WEB_FETCH_MAX_CONTENT_LENGTH=15)

    told = use_tool(upstream, user, "fetch_url", {"url": ferry.link}, **WITH_TOOLS)

    assert told == "Ferry\nThe ferry\n\n[Content truncated...]"


def test_the_model_is_told_that_an_address_is_not_one(user, upstream):
    told = use_tool(upstream, user, "fetch_url", {"url": "the ferry page"}, **WITH_TOOLS)

    assert "invalid" in told["error"]


@pytest.mark.parametrize(
    ("section", "change"),
    [("retrieval", {"web": {"ENABLE_WEB_SEARCH": False}}), ("permissions", {"features": {"web_search": False}})],
    ids=["turned off", "not permitted"],
)
def test_the_web_tools_are_withdrawn_at_once(server, configure, user, upstream, section, change):
    upstream.queue(reply.text("Before"), reply.text("After"))
    first = ask(user.client(), QUESTION, **WITH_TOOLS)

    configure(section, **change, on=server)
    ask(user.client(), QUESTION, after=first, **WITH_TOOLS)

    before, after = map(offered_tools, upstream.chat_requests())
    assert before - after == {"search_web", "fetch_url"}


@pytest.mark.regression(27758, fixed_in="0.11.1")
def test_a_tab_that_still_asks_for_a_search_gets_none_once_it_is_off(user, upstream, engine, set_web):
    set_web(ENABLE_WEB_SEARCH=False)
    upstream.queue(reply.text("I do not know."))

    answer = ask(user.client(), QUESTION, **SEARCH_FIRST)

    assert (upstream.task_requests("queries"), engine.requests()) == ([], [])
    assert answer.content == "I do not know."
