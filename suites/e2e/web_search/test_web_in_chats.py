"""Searching the web, and attaching pages and videos, as a person does it."""

import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.transcripts import sent
from harness.browser.widgets import choose, confirm, dialog, toast, wait_until_at_rest
from harness.client import retrieval
from harness.fakes.network.proxy import Proxy
from harness.fakes.web import youtube
from harness.fakes.web.pages import publish
from harness.fakes.web.search import SearchEngine
from harness.instance.http import ok

NINE = "The ferry leaves at nine."
QUESTION = "When is the ferry?"


@pytest.fixture
def server(instance_with, fake):
    return instance_with({**fake(Proxy).trust_env, "ENABLE_RAG_LOCAL_WEB_FETCH": True})


@pytest.fixture
def user(server, make_user):
    return make_user(on=server)


@pytest.fixture
def ferry(listener):
    return publish(listener, "Ferry", NINE, optional=True)


@pytest.fixture
def engine(server, configure, fake, ferry):
    made = fake(SearchEngine)
    made.hits = [ferry]
    configure("retrieval", web=made.play("searxng"), on=server)
    return made


@pytest.fixture
def searches_first(user):
    settings = {"ui": {"params": {"function_calling": "legacy"}}}
    ok(user.client().post("/api/v1/users/user/settings/update", json=settings))


@pytest.fixture
def video(needs_namespace, server, configure, fake):
    fake(Proxy).serve(youtube.HOST, fake(youtube.YouTube))
    configure("retrieval", web={"YOUTUBE_LOADER_PROXY_URL": fake(Proxy).url}, on=server)
    return fake(youtube.YouTube)


def attach(chat, *urls):
    chat.add("Attach Webpage")
    dialog(chat.page).get_by_role("textbox").fill("\n".join(urls))
    with chat.page.expect_response(lambda done: "/process/" in done.url and urls[-1] in done.request.post_data):
        confirm(chat.page, "Add")


@pytest.mark.journey
@pytest.mark.usefixtures("searches_first")
def test_a_search_shows_its_sites_and_the_reply_cites_them(user, page_for, upstream, engine, ferry):
    upstream.queue(reply.task("queries", ["ferry times"]), reply.text("At nine [1]."))
    chat = ChatPage.load(page_for(user, None))

    chat.switch_on("Web Search")
    chat.ask(QUESTION)

    assert engine.queries == ["ferry times"]
    chat.button("Toggle status history").click()
    chat.log.get_by_text("Searched 1 site").click()
    expect(chat.log.get_by_role("link", name="Ferry")).to_have_attribute("href", ferry.link)
    wait_until_at_rest(chat.log)
    chat.log.get_by_role("button", name=re.compile("^View source")).click()
    expect(dialog(chat.page)).to_contain_text(NINE)


@pytest.mark.usefixtures("searches_first")
def test_a_failed_search_is_shown_above_the_reply(server, user, page_for, upstream, engine):
    server.allow_traceback("process_web_search", because="the engine fails")
    engine.fail("error")
    upstream.queue(reply.task("queries", ["ferry times"]), reply.text("I do not know."))
    chat = ChatPage.load(page_for(user, None))

    chat.switch_on("Web Search")
    chat.ask(QUESTION)

    expect(chat.message("I do not know.")).to_contain_text("while searching the web")


@pytest.mark.regression(31963, fixed_in="0.12.0")
@pytest.mark.since("0.10.0")
def test_the_model_searches_once_the_person_has_agreed(server, configure, user, page_for, upstream, engine, ferry):
    warning = {"ENABLE_WEB_SEARCH_CONFIRMATION": True, "WEB_SEARCH_CONFIRMATION_CONTENT": "This leaves the house."}
    configure("retrieval", web=warning, on=server)
    calls = reply.tool_call("search_web", {"query": "ferry times"}), reply.tool_call("fetch_url", {"url": ferry.link})
    upstream.queue(*calls, reply.text("At nine."))
    chat = ChatPage.load(page_for(user, None))

    chat.composer.get_by_label("Integrations", exact=True).click()
    choose(chat.page, "Web Search")
    expect(dialog(chat.page)).to_contain_text("This leaves the house.")
    expect(chat.page.get_by_role("menu")).to_be_hidden()
    confirm(chat.page, "Continue")
    chat.ask(QUESTION)

    assert engine.queries == ["ferry times"]
    chat.button("Toggle 1 source").click()
    chat.log.get_by_role("button", name=re.compile("^View source")).click()
    expect(dialog(chat.page)).to_contain_text(NINE)


@pytest.mark.journey
def test_an_attached_page_and_video_reach_the_model(user, page_for, upstream, ferry, video):
    video.caption("Bring a coat.")
    upstream.queue(reply.text("At nine, with a coat."))
    chat = ChatPage(page_for(user))

    attach(chat, ferry.link, youtube.URL)
    chat.ask(QUESTION)

    prompt = str(sent(upstream.chat_requests()[0]))
    assert NINE in prompt
    assert "Bring a coat." in prompt
    expect(chat.button("Toggle 2 sources")).to_be_visible()


@pytest.mark.regression(28361, fixed_in="0.11.1")
def test_a_video_that_youtube_withholds_is_explained(user, page_for, video):
    video.refusal = "age"
    chat = ChatPage(page_for(user))

    attach(chat, youtube.URL)

    expect(toast(chat.page, "age restricted")).to_be_visible()
    expect(chat.composer).not_to_contain_text(youtube.VIDEO)


@pytest.mark.journey
def test_an_admin_sets_up_an_engine(server, make_user, user, preserve, page_for, fake, ferry):
    preserve("retrieval", on=server)
    engine = fake(SearchEngine)
    engine.hits = [ferry]
    settings = Settings(page_for(make_user("admin", on=server), path_of("admin:web")))

    settings.switch("Web Search").click()
    settings.field("Web Search Engine").select_option("searxng")
    settings.dialog.get_by_placeholder("Enter Searxng Query URL").fill(engine.play("searxng")["SEARXNG_QUERY_URL"])
    settings.save()

    found = user.client().post(f"{retrieval.URL}/process/web/search", json={"queries": ["ferry"]})
    assert found.json()["filenames"] == [ferry.link]
