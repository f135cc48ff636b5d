"""Reminders of events that are about to start."""

from datetime import UTC, datetime, timedelta

import pytest

from harness.client import automations, calendar
from harness.client.sockets import Socket
from harness.instance.http import ok


@pytest.fixture
def person(package_instance_with, make_user):
    return make_user(on=package_instance_with(automations.QUICK_SCHEDULER))


def in_minutes(minutes):
    return datetime.now(UTC) + timedelta(minutes=minutes)


def reminders(person, tab):
    """The titles of the reminders so far, once the scheduler has gone through all events again."""
    # A round has no set order, so only a reminder from the next round shows that it is over.
    for _ in range(2):
        last = calendar.personal(person).add(person, "Last", in_minutes(9))
        tab.wait_for("events", lambda each, last=last: each["data"]["data"].get("event_id") == last.id)
    alerts = tab.events("events", lambda each: each["data"]["type"] == "calendar:alert")
    return sorted(title for each in alerts if (title := each["data"]["data"]["title"]) != "Last")


def test_a_reminder_comes_once_and_only_within_the_time_asked_for(person):
    tab, own = Socket(person.client()), calendar.personal(person)

    own.add(person, "Soon", in_minutes(5))
    own.add(person, "Later", in_minutes(20))
    own.add(person, "Early warning", in_minutes(20), meta={"alert_minutes": 30})
    own.add(person, "Last minute", in_minutes(5), meta={"alert_minutes": 1})
    own.add(person, "Silent", in_minutes(5), meta={"alert_minutes": -1})

    assert reminders(person, tab) == ["Early warning", "Soon"]


@pytest.mark.regression(28790, fixed_in="0.11.1")
def test_a_reminder_time_that_is_no_number_silences_nobody(person, make_user):
    tab, careless = Socket(person.client()), make_user(on=person.instance)
    calendar.personal(careless).add(careless, "Odd", in_minutes(5), meta={"alert_minutes": "soon"})

    calendar.personal(person).add(person, "Call", in_minutes(5))

    assert (
        tab.wait_for("events", lambda each: each["data"]["type"] == "calendar:alert")["data"]["data"]["title"] == "Call"
    )


@pytest.mark.regression(32357, fixed_in="0.12.1")
def test_a_moved_event_reminds_again(person):
    tab = Socket(person.client())
    event = calendar.personal(person).add(person, "Call", in_minutes(5))
    assert reminders(person, tab) == ["Call"]

    ok(person.client().post(f"{event.url}/update", json={"start_at": calendar.nanoseconds(in_minutes(7))}))

    assert reminders(person, tab) == ["Call", "Call"]


@pytest.mark.known_bug("Reminders look only at an event's first start, and never at its repeats")
def test_a_repeating_event_reminds_of_its_later_occurrences(person):
    tab = Socket(person.client())

    calendar.personal(person).add(person, "Stand-up", in_minutes(5) - timedelta(days=1), rrule="FREQ=DAILY")

    assert reminders(person, tab) == ["Stand-up"]
