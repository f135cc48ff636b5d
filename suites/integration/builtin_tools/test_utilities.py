"""The clock, pictures, the code interpreter in the tab, and the tools that call an address of the user's."""

from datetime import UTC, datetime, timedelta

import pytest
from starlette.responses import HTMLResponse

from harness import reply
from harness.chat import ask, use_tool
from harness.client.sockets import Socket
from harness.fakes.media import samples
from harness.fakes.media.images import Images
from harness.instance.http import ok

LOCAL_FETCH = {"ENABLE_RAG_LOCAL_WEB_FETCH": "true", "ENABLE_WEB_SEARCH": "true", "ENABLE_USER_WEBHOOKS": "true"}


def test_the_time_is_given_in_the_users_zone_too(user, upstream):
    ok(user.client().post("/api/v1/auths/update/timezone", json={"timezone": "Asia/Tokyo"}))
    before = datetime.now(UTC)

    told = use_tool(upstream, user, "get_current_timestamp")

    local = datetime.fromisoformat(told["user_local_iso"])
    assert before <= local <= datetime.now(UTC)
    assert (local.utcoffset(), told["current_timestamp"]) == (timedelta(hours=9), int(local.timestamp()))


def test_a_time_in_the_past_is_calculated(user, upstream):
    told = use_tool(upstream, user, "calculate_timestamp", {"days_ago": 2, "weeks_ago": 1})

    assert told["current_timestamp"] - told["calculated_timestamp"] == timedelta(days=9).total_seconds()


def test_months_and_years_are_counted_back_by_the_calendar(user, upstream):
    ok(user.client().post("/api/v1/auths/update/timezone", json={"timezone": "Asia/Tokyo"}))

    told = use_tool(upstream, user, "calculate_timestamp", {"months_ago": 12, "years_ago": 3})

    now, then = (datetime.fromisoformat(told[name]) for name in ("current_iso", "calculated_iso"))
    local = [datetime.fromisoformat(told[name]) for name in ("user_local_iso", "calculated_local_iso")]
    assert (then, told["user_timezone"]) == (now.replace(year=now.year - 4), "Asia/Tokyo")
    assert [(each, each.utcoffset()) for each in local] == [(each, timedelta(hours=9)) for each in (now, then)]


def test_a_picture_that_code_prints_is_given_to_the_model_as_a_link(user, upstream):
    output = {"stdout": f"42\n{samples.data_url(samples.png())}", "stderr": "Careful", "result": "7"}
    tab = Socket(user.client())
    tab.answer("events", lambda event: output if event["data"]["type"] == "execute:python" else None)

    told = use_tool(upstream, user, "execute_code", {"code": "plot()"}, socket=tab, features={"code_interpreter": True})

    url = told["stdout"].removeprefix("42\n![Output Image](").removesuffix(")")
    assert told == output | {"status": "success", "stdout": f"42\n![Output Image]({url})"}
    assert user.client().get(url).content == samples.png()


def test_the_tab_is_shown_each_picture_that_a_tool_makes(user, upstream, configure, fake):
    images = fake(Images)
    configure("images", **images.generation(), **images.editing())
    edit = {"prompt": "Add a hat", "image_urls": [samples.data_url(samples.png())]}
    calls = reply.call("generate_image", {"prompt": "A cat"}), reply.call("edit_image", edit)
    upstream.queue(reply.text(*calls), reply.text("Here"))

    answer = ask(user.client(), "Draw two", features={"image_generation": True})

    shown = [event["data"]["files"] for event in answer.events if event["type"] == "chat:message:files"]
    assert [[user.client().get(file["url"]).content for file in each] for each in shown] == [
        images.made[:1],
        images.made,
    ]


def test_code_is_run_by_the_tab_that_asked(user, upstream):
    tab = Socket(user.client())
    tab.answer("events", lambda event: {"stdout": "42"} if event["data"]["type"] == "execute:python" else None)

    told = use_tool(
        upstream, user, "execute_code", {"code": "print(6 * 7)"}, socket=tab, features={"code_interpreter": True}
    )

    [request] = tab.events("events", lambda event: event["data"]["type"] == "execute:python")
    assert (request["data"]["data"]["code"], told["stdout"]) == ("print(6 * 7)", "42")


def test_a_fetched_page_is_given_as_text(instance_with, make_user, upstream, listener):
    person = make_user(on=instance_with(LOCAL_FETCH))
    url = listener.route("GET", "/soup", lambda _: HTMLResponse("<html><body><p>Add salt</p></body></html>"))

    told = use_tool(upstream, person, "fetch_url", {"url": url}, features={"web_search": True})

    assert told.strip() == "Add salt"


@pytest.mark.since("0.11.0")
def test_a_notification_goes_only_to_the_users_own_target(instance_with, make_user, upstream, listener):
    server = instance_with(LOCAL_FETCH)
    server.allow_traceback("target not found", because="the tool logs a refusal with its traceback")
    owner, stranger = make_user("admin", on=server), make_user("admin", on=server)
    target = {"id": "phone", "config": {"url": listener.route("POST", "/phone")}}
    ok(owner.client().post("/api/v1/notifications/targets", json=target))

    use_tool(upstream, stranger, "notify", {"message": "An advert", "target": "phone"})
    told = use_tool(upstream, owner, "notify", {"message": "Soup is ready", "target": "phone"})

    assert told == "Notification sent to phone."
    assert [request.json()["message"] for request in listener.requests("/phone")] == ["Soup is ready"]


@pytest.mark.parametrize(
    ("mode", "run"),
    [("legacy", ["print(6 * 7)"]), pytest.param("native", [], marks=pytest.mark.regression(29024, fixed_in="0.11.1"))],
)
def test_code_in_a_tag_is_run_only_for_a_model_that_calls_no_tools(user, upstream, mode, run):
    tab = Socket(user.client())
    tab.answer("events", lambda event: {"stdout": "42"} if event["data"]["type"] == "execute:python" else None)
    tagged = reply.text('<code_interpreter type="code" lang="python">', "print(6 * 7)", "</code_interpreter>")
    upstream.queue(tagged, *(reply.text("It is 42") for _ in run))

    ask(user.client(), "6 * 7?", socket=tab, features={"code_interpreter": True}, params={"function_calling": mode})

    requests = tab.events("events", lambda event: event["data"]["type"] == "execute:python")
    assert [request["data"]["data"]["code"] for request in requests] == run
