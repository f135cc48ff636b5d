"""Automations that run, by hand and on their schedule."""

from datetime import UTC, datetime, timedelta

import pytest

from harness import reply
from harness.chat import conversation, offered_tools
from harness.client import automations, calendar, channels, chats, folders, groups, models, tools
from harness.client.sockets import Socket
from harness.errors import SetupError
from harness.instance.http import ok
from harness.wait import wait_for


def test_a_run_by_hand_asks_the_model_and_stores_a_chat(user, upstream):
    groups.permit(user, "features.automations")
    automation, tab = automations.create(user, "Briefing", "Brief {{USER_NAME}}"), Socket(user.client())
    upstream.queue(reply.text("All quiet"))

    started = user.client().post(f"{automation.url}/run")

    assert started.status_code == 200
    [run] = automation.wait_for_runs(user)
    assert run["status"] == "success"
    assert tab.wait_for("automation:result")["chat_id"] == run["chat_id"]
    assert conversation(upstream.chat_requests()[0])[-1] == ("user", f"Brief {user.name}")
    assert chats.titles(user.client().get(f"{chats.URL}/")) == ["Briefing"]
    assert chats.shown(user.client().get(f"{chats.URL}/{run['chat_id']}")) == [f"Brief {user.name}", "All quiet"]


def run_by_hand(automation, owner, upstream):
    """Gives what the provider was sent."""
    upstream.queue(reply.text("All quiet"))
    ok(owner.client().post(f"{automation.url}/run"))
    automation.wait_for_runs(owner)
    return wait_for(upstream.chat_requests, what="the provider to be asked", error=SetupError)[0]


def test_a_past_run_shows_in_its_owners_calendar_alone(admin, make_user, upstream):
    days = [f"{datetime.now(UTC) + timedelta(days=offset):%Y-%m-%d}" for offset in (-1, 2)]

    run_by_hand(automations.create(admin, "Briefing"), admin, upstream)

    assert [title for _, title in calendar.agenda(admin, *days)] == ["Briefing"]
    assert calendar.agenda(make_user("admin"), *days) == []


@pytest.mark.regression(31580, fixed_in="0.12.0")
def test_a_run_by_hand_counts_as_the_last_run_and_leaves_the_next(admin, upstream):
    automation = automations.create(admin)
    before = ok(admin.client().get(automation.url))

    run_by_hand(automation, admin, upstream)

    after = ok(admin.client().get(automation.url))
    assert after["last_run_at"] is not None
    assert (before["last_run_at"], before["next_run_at"]) == (None, after["next_run_at"])


@pytest.mark.regression(27694, fixed_in="0.12.0")
@pytest.mark.since("0.10.0")
def test_the_first_run_after_a_restart_has_its_models_tools(instance, admin, upstream):
    preset = models.create(admin, meta={"toolIds": [tools.create(admin).id]})
    automation = automations.create(admin, model=preset.id)
    instance.restart()

    sent = run_by_hand(automation, admin, upstream)

    assert "add" in offered_tools(sent)


@pytest.mark.regression(27653, fixed_in="0.11.1")
def test_a_run_asks_for_token_counts_where_its_model_reports_them(admin, upstream):
    preset = models.create(admin, meta={"capabilities": {"usage": True}})

    sent = run_by_hand(automations.create(admin, model=preset.id), admin, upstream)

    assert sent.get("stream_options") == {"include_usage": True}


@pytest.mark.since("0.10.0")
@pytest.mark.parametrize(
    "is_on", [pytest.param(True, marks=pytest.mark.regression(32337, fixed_in="0.12.1")), False], ids=["on", "off"]
)
def test_a_run_has_the_memory_tools_if_its_owner_has_memory_on(admin, upstream, is_on):
    ok(admin.client().post("/api/v1/users/user/settings/update", json={"ui": {"memory": is_on}}))

    sent = run_by_hand(automations.create(admin), admin, upstream)

    assert ("add_memory" in offered_tools(sent)) is is_on


def test_the_scheduler_runs_what_is_due_but_not_what_is_paused(package_instance_with, make_user, upstream):
    owner = make_user("admin", on=package_instance_with(automations.QUICK_SCHEDULER))
    # Making the first automation starts a process, which would use up the time until the run.
    paused = automations.create(owner, "Paused", is_active=False)
    once = f"DTSTART:{datetime.now(UTC) + timedelta(seconds=3):%Y%m%dT%H%M%S}\nRRULE:FREQ=DAILY;COUNT=1"
    ok(owner.client().post(f"{paused.url}/update", json=automations.form("Paused", rrule=once, is_active=False)))
    upstream.queue(reply.text("On time"))

    due = automations.create(owner, "Due", rrule=once)

    assert [run["status"] for run in due.wait_for_runs(owner)] == ["success"]
    assert ok(owner.client().get(due.url))["next_run_at"] is None
    assert ok(owner.client().get(paused.url))["last_run_at"] is None
    assert chats.titles(owner.client().get(f"{chats.URL}/")) == ["Due"]


def test_a_run_whose_reply_fails_is_recorded_as_an_error(instance, admin, upstream):
    instance.allow_traceback("Out of credit", because="the server logs why the automation failed")
    automation = automations.create(admin)
    upstream.queue(reply.error(402, "Out of credit"))

    admin.client().post(f"{automation.url}/run")

    [run] = automation.wait_for_runs(admin)
    assert run["status"] == "error"
    assert "Out of credit" in run["error"]
    assert admin.client().get(f"{chats.URL}/{run['chat_id']}").status_code == 200


@pytest.mark.since("0.11.0")
def test_runs_are_filed_in_a_folder_until_it_is_deleted(admin, upstream):
    folder = folders.create(admin)
    automation = automations.create(admin, "Briefing", folder_id=folder.id)
    upstream.queue(reply.text("All quiet"))

    admin.client().post(f"{automation.url}/run")

    automation.wait_for_runs(admin)
    assert chats.titles(admin.client().get(f"{chats.URL}/folder/{folder.id}")) == ["Briefing"]
    ok(admin.client().delete(folder.url))
    left = ok(admin.client().get(automation.url))
    assert (left["folder_id"], left["last_run"]["chat_id"]) == (None, None)


@pytest.mark.since("0.11.1")
def test_a_run_posts_to_a_channel(admin, user, upstream, configure):
    configure("admin", ENABLE_CHANNELS=True)
    channel = channels.create(admin, readers=[user])
    automation = automations.create(admin, prompt="Any news?", target={"type": "channel", "channel_id": channel.id})
    upstream.queue(reply.text("All quiet"))

    admin.client().post(f"{automation.url}/run")

    assert automation.wait_for_runs(admin)[0]["status"] == "success"
    [question] = channel.messages(user)
    assert question["content"] == "Any news?"
    thread = f"{channel.url}/messages/{question['id']}/thread"
    wait_for(lambda: user.client().get(thread).text, lambda text: "All quiet" in text, what="the reply in the thread")


@pytest.mark.regression(31577, fixed_in="0.12.0")
@pytest.mark.since("0.11.1")
def test_a_run_posts_nothing_once_its_owner_may_not_use_channels(instance, admin, user, configure):
    instance.allow_traceback("no longer permitted", because="the server logs why the automation failed")
    configure("admin", ENABLE_CHANNELS=True)
    groups.permit(user, "features.automations")
    channel = channels.create(admin, writers=[user])
    automation = automations.create(user, target={"type": "channel", "channel_id": channel.id})
    configure("permissions", features={"channels": False})

    user.client().post(f"{automation.url}/run")

    assert [run["status"] for run in automation.wait_for_runs(user)] == ["error"]
    assert channel.messages(admin) == []


@pytest.mark.since("0.11.1")
def test_a_reader_cannot_point_an_automation_at_a_channel(admin, user, configure):
    configure("admin", ENABLE_CHANNELS=True)
    groups.permit(user, "features.automations")
    form = automations.form(target={"type": "channel", "channel_id": channels.create(admin, readers=[user]).id})

    refused = user.client().post(f"{automations.URL}/create", json=form)

    assert refused.status_code == 403
    assert ok(user.client().get(f"{automations.URL}/list"))["items"] == []


@pytest.mark.since("0.11.1")
def test_only_a_member_who_may_use_channels_points_an_automation_at_a_group(admin, user, configure):
    configure("admin", ENABLE_CHANNELS=True)
    groups.permit(user, "features.automations")
    own, joined, closed = automations.create(user), channels.group(admin, [user]), channels.group(admin, name="closed")

    def point_at(channel):
        form = automations.form(target={"type": "channel", "channel_id": channel.id})
        return user.client().post(f"{own.url}/update", json=form).status_code

    assert [point_at(joined), point_at(closed)] == [200, 403]
    assert ok(user.client().get(own.url))["data"]["target"]["channel_id"] == joined.id
    configure("permissions", features={"channels": False})
    assert point_at(joined) == 403
