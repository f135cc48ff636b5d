"""A YouTube link stands for its transcript."""

import pytest

from harness import reply
from harness.chat import ask, conversation, use_tool
from harness.client import actors, retrieval
from harness.fakes.web import youtube
from harness.instance.http import ok

pytestmark = pytest.mark.usefixtures("needs_namespace")

SPOKEN = "The ferry leaves at nine."


@pytest.fixture
def video(fake, proxy):
    proxy.serve(youtube.HOST, site := fake(youtube.YouTube))
    return site


@pytest.fixture
def read(server):
    return lambda url=youtube.URL: server.client().post(
        f"{retrieval.URL}/process/youtube?process=false", json={"url": url}
    )


@pytest.mark.parametrize("route", ["youtube", "web", pytest.param("url", marks=pytest.mark.since("0.11.1"))])
def test_a_transcript_is_indexed(server, video, route):
    video.caption("The ferry leaves", "at nine.")

    attached = server.client().post(f"{retrieval.URL}/process/{route}", json={"url": youtube.URL})

    assert attached.status_code == 200
    assert retrieval.search(actors.owner_of(server), attached.json()["collection_name"]) == [SPOKEN]


@pytest.mark.parametrize(
    "form",
    ["https://youtu.be/{}?si=abc", "https://youtube.com/watch?t=9&v={}", "https://www.youtube.com/shorts/{}"],
    ids=["shared", "with a time", "short"],
)
def test_a_video_is_known_by_any_of_its_links(video, read, form):
    video.caption(SPOKEN)

    assert read(form.format(youtube.VIDEO)).json()["content"] == SPOKEN


@pytest.mark.parametrize(
    ("languages", "expected"),
    [(["de", "sv"], "Swedish"), (["sv", "en"], "Swedish"), (["de"], "Written")],
    ids=["the first that exists", "in the given order", "else English, written before generated"],
)
def test_the_transcript_is_chosen_by_language(set_web, video, read, languages, expected):
    set_web(YOUTUBE_LOADER_LANGUAGE=languages)
    video.caption("Generated", generated=True)
    video.caption("Written")
    video.caption("Swedish", language="sv", generated=True)

    assert read().json()["content"] == expected


@pytest.mark.regression(28361, fixed_in="0.11.1")
@pytest.mark.parametrize(
    ("refusal", "languages", "reason"),
    [
        ("blocked", ["en"], "Youtube Proxy URL"),
        ("age", ["en"], "age restricted"),
        ("gone", ["en"], "unavailable"),
        (None, [], "disabled"),
        (None, ["fi"], "in these languages: en"),
    ],
    ids=["blocked", "age", "gone", "no captions", "another language"],
)
def test_a_transcript_that_cannot_be_had_is_explained(video, read, refusal, languages, reason):
    video.refusal = refusal
    for language in languages:
        video.caption(SPOKEN, language=language)

    refused = read()

    assert refused.status_code == 400
    assert reason in refused.json()["detail"]


@pytest.mark.parametrize(
    ("how", "path"), [("error", "/watch"), ("malformed", "/player"), ("empty", "/timedtext"), ("cut", "/timedtext")]
)
def test_when_youtube_fails_the_video_is_named(video, read, how, path):
    video.caption(SPOKEN)
    video.fail(how, path)

    failed = read()

    assert failed.status_code == 400
    assert youtube.VIDEO in failed.json()["detail"]


@pytest.mark.since("0.11.1")
def test_an_attached_video_reaches_the_model(user, upstream, video):
    video.caption(SPOKEN)
    made = ok(user.client().post(f"{retrieval.URL}/process/url", json={"url": youtube.URL}))
    attached = {"type": "text", "name": made["name"], "context": "full", "file": {"data": {"content": made["content"]}}}
    upstream.queue(reply.text("At nine."))

    ask(user.client(), "When is the ferry?", files=[attached])

    assert made["type"] == "youtube"
    assert SPOKEN in conversation(upstream.chat_requests()[0])[-1][1]


def test_the_model_can_fetch_a_video(user, upstream, set_web, video):
    set_web(ENABLE_WEB_SEARCH=True)
    video.caption(SPOKEN)

    assert use_tool(upstream, user, "fetch_url", {"url": youtube.URL}, features={"web_search": True}) == SPOKEN


def test_youtube_can_have_a_proxy_of_its_own(instance_with, configure, proxy, video):
    direct = instance_with({**proxy.trust_env, "ENABLE_RAG_LOCAL_WEB_FETCH": True})
    configure("retrieval", web={"YOUTUBE_LOADER_PROXY_URL": proxy.url}, on=direct)
    video.caption(SPOKEN)

    read = direct.client().post(f"{retrieval.URL}/process/youtube?process=false", json={"url": youtube.URL})

    assert read.json()["content"] == SPOKEN
    assert proxy.forwarded()[0] == "GET www.youtube.com/watch"
