"""What a subscriber hears of calendars and automations."""

from datetime import UTC, datetime, timedelta
from unittest.mock import ANY

import pytest

from harness import reply
from harness.client import automations, calendar, channels, folders
from harness.client.grants import grants
from harness.instance.http import ok
from harness.wait import wait_for

pytestmark = [pytest.mark.since("0.10.0"), pytest.mark.journey]


def test_a_calendar_is_followed_from_its_making_to_its_deletion(heard, user):
    client, own = user.client(), calendar.personal(user)

    work = calendar.create(user, "Work")
    heard.that(user, "calendar.created", work.id, {"name": "Work"})

    ok(client.post(f"{work.url}/update", json={"name": "Office"}))
    heard.that(user, "calendar.updated", work.id, {"name": "Office"})

    for chosen, name in (work, "Office"), (own, own.name):
        ok(client.post(f"{chosen.url}/default"))
        heard.that(user, "calendar.default_updated", chosen.id, {"name": name})

    ok(client.delete(f"{work.url}/delete"))
    heard.that(user, "calendar.deleted", work.id, {"name": "Office"})
    assert heard.others("calendar.") == []


@pytest.mark.since("0.12.4")
def test_sharing_a_calendar_is_an_update(heard, admin, user):
    work = calendar.create(admin, "Work")

    ok(admin.client().post(f"{work.url}/access/update", json={"access_grants": grants([user])}))

    heard.that(admin, "calendar.updated", work.id, {"name": "Work"})


def test_an_appointment_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    work = calendar.create(admin)
    there = {"calendar_id": work.id}

    party = work.add(admin, "Party", attendees=[{"user_id": user.id}])
    heard.that(admin, "calendar.event.created", party.id, there | {"title": "Party"})

    ok(user.client().post(f"{party.url}/rsvp", json={"status": "declined"}))
    heard.that(user, "calendar.event.rsvp_updated", party.id, {"status": "declined"})

    ok(admin.client().post(f"{party.url}/update", json={"title": "Dinner"}))
    heard.that(admin, "calendar.event.updated", party.id, there | {"title": "Dinner"})

    ok(admin.client().delete(f"{party.url}/delete"))
    heard.that(admin, "calendar.event.deleted", party.id, there | {"title": "Dinner"})
    assert heard.others("calendar.event.") == []


@pytest.mark.since("0.11.0")
def test_a_reminder_says_what_starts_where_and_how_soon(equipped, heard_there, make_user):
    person = make_user(on=equipped)
    own, details = calendar.personal(person), {"description": "About the roof", "location": "Room 2"}
    # Only whole minutes are counted, so this is "in 5 min" for nearly a minute.
    start = datetime.now(UTC) + timedelta(minutes=5, seconds=59)

    call = own.add(person, "Call", start, **details)

    ids = {"user_id": person.id, "calendar_id": own.id, "event_id": call.id}
    times = {"start_at": calendar.nanoseconds(start), "minutes_until": 5, "starts_in": "in 5 min"}
    told = ids | times | details | {"title": "Call", "message": "Call: starting in 5 min"}
    heard_there.that(None, "calendar.alert", call.id, told, kind="calendar.event", source="scheduler", message="Call")


def test_an_automation_is_followed_from_its_making_to_its_deletion(heard, admin, upstream):
    client, named = admin.client(), {"name": "Digest"}
    upstream.queue(reply.text("All quiet"))

    automation = automations.create(admin, "News")
    heard.that(admin, "automation.created", automation.id, {"name": "News", "is_active": True})

    ok(client.post(f"{automation.url}/update", json=automations.form("Digest", is_active=False)))
    heard.that(admin, "automation.updated", automation.id, named | {"is_active": False})

    for event in "automation.enabled", "automation.disabled":
        ok(client.post(f"{automation.url}/toggle"))
        heard.that(admin, event, automation.id, named)

    ok(client.post(f"{automation.url}/run"))
    [run] = automation.wait_for_runs(admin)
    heard.that(admin, "automation.run_started", automation.id, named)
    heard.that(admin, "automation.run_completed", automation.id, named | {"chat_id": run["chat_id"]})

    ok(client.delete(f"{automation.url}/delete"))
    heard.that(admin, "automation.deleted", automation.id, named)
    assert heard.others("automation.") == []


@pytest.mark.since("0.11.0")
def test_the_events_of_an_automation_name_its_folder(heard, admin):
    first, second = folders.create(admin, "News"), folders.create(admin, "Digests")

    automation = automations.create(admin, folder_id=first.id)
    ok(admin.client().post(f"{automation.url}/update", json=automations.form(folder_id=second.id)))

    heard.that(admin, "automation.created", automation.id, {"folder_id": first.id})
    heard.that(admin, "automation.updated", automation.id, {"folder_id": second.id})


@pytest.mark.since("0.12.2")
def test_a_run_whose_reply_fails_is_reported_with_the_reason_and_the_chat(instance, heard, admin, upstream):
    instance.allow_traceback("Out of credit", because="the server logs why the automation failed")
    automation = automations.create(admin, "News")
    upstream.queue(reply.error(402, "Out of credit"))

    ok(admin.client().post(f"{automation.url}/run"))

    [run] = automation.wait_for_runs(admin)
    failure = heard.that(ANY, "automation.run_failed", automation.id, {"name": "News", "chat_id": run["chat_id"]})
    assert "Out of credit" in failure["data"]["error"]
    assert heard.others("automation.run_completed") == []


@pytest.mark.since("0.11.1")
def test_a_run_in_a_channel_names_its_reply(heard, admin, upstream, configure):
    configure("admin", ENABLE_CHANNELS=True)
    channel = channels.create(admin)
    automation = automations.create(admin, "News", target={"type": "channel", "channel_id": channel.id})
    upstream.queue(reply.text("All quiet"))

    ok(admin.client().post(f"{automation.url}/run"))

    done = heard.that(admin, "automation.run_completed", automation.id, {"name": "News", "channel_id": channel.id})
    answer = channels.Message(done["data"]["message_id"], channel.id)
    wait_for(lambda: admin.client().get(answer.url).text, lambda text: "All quiet" in text, what="the reply")
