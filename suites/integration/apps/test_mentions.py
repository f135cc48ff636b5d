import pytest

from harness.client import apps, channels
from harness.client.apps import MENTIONS, WRITE
from harness.client.sockets import Socket
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.1")


def test_a_mention_gets_a_reply_that_everyone_hears(admin, user, app, channel):
    watching = Socket(admin.client())

    question = channel.post(user, app.mention("ping"))

    channels.wait_for_event(watching, "message", f"Pong, {user.name}")
    answer = channel.messages(admin)[-1]
    assert (answer["user"]["name"], answer["user"]["role"], answer["app_id"]) == ("Reference", "app", app.id)
    assert (answer["reply_to_id"], answer["parent_id"]) == (question.id, None)


@pytest.mark.parametrize("role", ["user", "admin"])
def test_an_app_is_told_who_mentioned_it_and_where(admin, user, app, channel, role):
    person = admin if role == "admin" else user

    question = channel.post(person, app.mention("Hyvää päivää"))

    event = app.wait_for_event("channel.mention")
    assert event["actor"] == {"id": person.id, "name": person.name, "is_admin": role == "admin"}
    assert event["channel"] == {"id": channel.id}
    assert event["data"] == {"text": app.mention("Hyvää päivää"), "message_id": question.id, "parent_id": None}


@pytest.mark.parametrize(("word", "answer"), [("ping", "Pong"), ("announce", "Lunch is served")], ids=["reply", "send"])
def test_a_mention_in_a_thread_is_answered_there(user, app, channel, word, answer):
    topic = channel.post(user, "Lunch?")

    channel.post(user, app.mention(word), thread=topic)

    assert apps.wait_for_post(user, topic, answer)["parent_id"] == topic.id
    assert [(each["content"], each["reply_count"]) for each in channel.messages(user)] == [("Lunch?", 2)]


def test_a_message_that_names_an_app_twice_reaches_it_once(user, app, channel):
    channel.post(user, f"{app.mention('and')} {app.mention('twice')}")

    app.wait_for_event("channel.mention", "twice")
    channel.post(user, app.mention("ping"))
    apps.wait_for_post(user, channel, "Pong")
    assert sorted(each["data"]["text"].split()[-1] for each in app.events()) == ["ping", "twice"]


def test_an_app_finishes_its_message_later(admin, user, app, channel):
    watching = Socket(admin.client())

    channel.post(user, app.mention("work"))

    channels.wait_for_event(watching, "message:update", "Finished")
    assert "Working" in channels.heard(watching)
    assert [each["content"] for each in channel.messages(user) if each["app_id"]] == ["Finished"]


def test_an_apps_failure_is_posted_as_its_reply(user, app, channel):
    question = channel.post(user, app.mention("crash"))

    report = apps.wait_for_post(user, channel, "App error")
    assert "App handler failed" in report["content"]
    assert report["reply_to_id"] == question.id


def test_a_failure_of_an_app_that_may_not_post_is_shown_only_to_the_one_who_asked(admin, user, program, channel):
    app = apps.install(admin, program, scopes=[MENTIONS], into=[channel])
    asking, watching = Socket(user.client()), Socket(admin.client())

    question = channel.post(user, app.mention("crash"))

    notice = asking.wait_for("events:app")
    assert (notice["message_id"], notice["reply"]) == (question.id, {"type": "error", "content": "App handler failed"})
    channel.post(user, "Never mind")
    channels.wait_for_event(watching, "message", "Never mind")
    assert watching.events("events:app") == []


def test_an_app_hears_nothing_from_a_channel_that_it_was_not_added_to(admin, user, app):
    elsewhere, asking = channels.create(admin, "elsewhere", writers=[user]), Socket(user.client())

    elsewhere.post(user, app.mention("ping"))

    assert "Invite the app" in asking.wait_for("events:app")["reply"]["content"]
    assert app.events() == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        pytest.param({"users": []}, "App invocation denied", id="not shared with the user"),
        pytest.param({"scopes": [WRITE]}, "App scope was not granted", id="may not read mentions"),
    ],
)
def test_a_mention_that_is_not_allowed_never_reaches_the_app(admin, user, program, channel, options, cause):
    app = apps.install(admin, program, into=[channel], **options)

    channel.post(user, app.mention("ping"))

    apps.wait_for_post(user, channel, cause)
    assert app.events() == []


def test_an_app_that_checks_again_learns_that_the_user_lost_access(admin, user, app, channel):
    channel.post(user, app.mention("remember"))
    token = app.wait_for_event("channel.mention")["execution_token"]
    assert app.call("authorize", execution_token=token).json()["actor"]["id"] == user.id

    ok(admin.client().patch(app.url, json={"access_grants": []}))

    assert app.call("authorize", execution_token=token).status_code == 403


@pytest.mark.parametrize("how", ["taken out of the channel", "made pending", "deleted", "channels turned off"])
def test_an_app_may_no_longer_act_for_someone_who_cannot_reach_the_channel(admin, user, app, channel, configure, how):
    channel.post(user, app.mention("remember"))
    token = app.wait_for_event("channel.mention")["execution_token"]
    assert ok(app.call("authorize", execution_token=token))["actor"]["is_admin"] is False

    if how == "taken out of the channel":
        channels.share(admin, channel)
    elif how == "made pending":
        ok(admin.client().post(f"{user.url}/update", json={"role": "pending"}))
    elif how == "deleted":
        ok(admin.client().delete(user.url))
    else:
        configure("admin", ENABLE_CHANNELS=False)

    assert app.call("authorize", execution_token=token).status_code == 403


def test_a_token_holds_only_for_its_own_app_and_purpose(admin, user, app, channel, program):
    other = apps.install(admin, program, slug="other", into=[channel])
    channel.post(user, app.mention("remember"))
    token = app.wait_for_event("channel.mention")["execution_token"]

    answers = [
        other.call("authorize", execution_token=token),
        app.call("verify_event", event_token=token),
        app.call("authorize", execution_token=token[1:]),
    ]

    assert [each.json() for each in answers] == [{"detail": "Invalid or expired app context"}] * 3
