"""Calendars, their events, repeats and invitations."""

import pytest

from harness.client import calendar
from harness.client.calendar import URL, agenda
from harness.instance.http import ok


def names(person):
    return [each["name"] for each in ok(person.client().get(f"{URL}/"))]


@pytest.mark.smoke
def test_an_event_is_added_moved_and_deleted(user):
    form, client = calendar.personal(user).form("Dentist", "2040-03-05 09:00", location="Town"), user.client()

    url = f"{URL}/events/{client.post(f'{URL}/events/create', json=form).json()['id']}"
    assert agenda(user) == [("2040-03-05 09:00", "Dentist")]

    client.post(f"{url}/update", json={"start_at": calendar.nanoseconds("2040-03-06 10:00")})
    assert agenda(user) == [("2040-03-06 10:00", "Dentist")]
    assert client.get(url).json()["location"] == "Town"

    client.delete(f"{url}/delete")
    assert agenda(user) == []


def test_a_new_person_gets_one_personal_calendar(user):
    assert names(user) == names(user) == ["Personal"]


@pytest.mark.known_bug("The personal calendar is only made for someone who can see no calendar at all")
def test_a_new_person_gets_a_personal_calendar_beside_a_shared_one(admin, user):
    calendar.create(admin, "Holidays", readers=[user])

    assert sorted(names(user)) == ["Holidays", "Personal"]


def test_the_default_calendar_can_be_deleted_only_when_another_has_taken_its_place(user):
    personal, work = calendar.personal(user), calendar.create(user, "Work")
    personal.add(user, "Dentist")
    work.add(user, "Meeting")
    assert user.client().delete(f"{personal.url}/delete").status_code == 400

    user.client().post(f"{work.url}/default")
    deleted = user.client().delete(f"{personal.url}/delete")

    assert deleted.status_code == 200
    assert calendar.personal(user) == work
    assert agenda(user) == [("2040-03-05 09:00", "Meeting")]


def test_choosing_a_default_calendar_leaves_the_defaults_of_others(admin, user):
    admins, work = calendar.personal(admin), calendar.create(user, "Work")

    chosen = user.client().post(f"{work.url}/default")

    assert chosen.json()["is_default"] is True
    assert ok(admin.client().get(admins.url))["is_default"] is True


def test_a_range_holds_the_events_that_overlap_it(user):
    own = calendar.personal(user)
    own.add(user, "Ends at its start", "2040-02-29 23:00", "2040-03-01 00:00")
    own.add(user, "Runs into it", "2040-02-29 23:30", "2040-03-01 00:30")
    own.add(user, "At its start", "2040-03-01 00:00")
    own.add(user, "At its end", "2040-04-01 00:00")
    ok(user.client().post(f"{own.add(user, 'Cancelled').url}/update", json={"is_cancelled": True}))
    calendar.create(user).add(user, "In another calendar")

    assert [title for _, title in agenda(user, calendar_ids=own.id)] == ["Runs into it", "At its start"]


@pytest.mark.regression(29067, fixed_in="0.11.3", broken_in="0.11.1")
def test_an_event_that_is_moved_past_its_end_stays_visible(user):
    event = calendar.personal(user).add(user, "Dentist", "2040-02-05 09:00", "2040-02-05 10:00")

    ok(user.client().post(f"{event.url}/update", json={"start_at": calendar.nanoseconds("2040-03-05 09:00")}))

    assert agenda(user) == [("2040-03-05 09:00", "Dentist")]


def test_events_are_found_by_title_description_and_place(user):
    own = calendar.personal(user)
    own.add(user, "Harbour tour", "2040-03-01")
    own.add(user, "Lunch", "2040-03-02", description="By the harbour")
    own.add(user, "Ferry", "2040-03-03", location="HARBOUR")
    own.add(user, "Dentist")

    found = user.client().get(f"{URL}/events/search", params={"query": "harbour", "limit": 2}).json()

    assert (found["total"], [event["title"] for event in found["items"]]) == (3, ["Ferry", "Lunch"])


@pytest.mark.since("0.10.0")
@pytest.mark.parametrize(
    ("start", "rule", "days"),
    [
        pytest.param("2040-03-05", "FREQ=DAILY;COUNT=3", [5, 6, 7], id="three times"),
        pytest.param("2040-02-27", "FREQ=WEEKLY", [5, 12, 19, 26], id="weekly from before the range"),
        pytest.param("2040-03-05", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR", [5, 9, 19, 23], id="every other week"),
        pytest.param("2040-03-05", "FREQ=DAILY;UNTIL=20400306T235959Z", [5, 6], id="until a day"),
        pytest.param("2040-01-27", "FREQ=MONTHLY;BYDAY=-1FR", [30], id="last Friday"),
    ],
)
def test_an_event_repeats_by_its_rule(user, start, rule, days):
    calendar.personal(user).add(user, "Class", f"{start} 09:00", rrule=rule)

    assert agenda(user) == [(f"2040-03-{day:02} 09:00", "Class") for day in days]


@pytest.mark.regression(27774, fixed_in="0.11.1")
@pytest.mark.since("0.10.0")
def test_a_repeat_keeps_its_local_time_when_the_clocks_change(user):
    ok(user.client().post("/api/v1/auths/update/timezone", json={"timezone": "Europe/Berlin"}))

    calendar.personal(user).add(user, "Class", "2040-03-19 09:00+01:00", rrule="FREQ=WEEKLY")

    assert agenda(user) == [("2040-03-19 08:00", "Class"), ("2040-03-26 07:00", "Class")]


@pytest.mark.regression(31605, fixed_in="0.12.0")
@pytest.mark.since("0.10.0")
def test_a_repeat_that_runs_past_midnight_shows_on_the_next_day(user):
    calendar.personal(user).add(user, "Shift", "2040-03-05 23:00", "2040-03-06 01:00", rrule="FREQ=WEEKLY")

    assert agenda(user, "2040-03-13", "2040-03-14") == [("2040-03-12 23:00", "Shift")]


@pytest.mark.since("0.11.2")
@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=HOURLY",
        pytest.param("FREQ=HOURLY;COUNT=10", marks=pytest.mark.regression(29262, fixed_in="0.11.4")),
        "FREQ=SOMETIMES",
    ],
)
def test_a_rule_that_is_too_frequent_or_malformed_is_refused(user, rule):
    calendar.personal(user).add(user, "Accepted", rrule="FREQ=DAILY;COUNT=1")

    refused = user.client().post(f"{URL}/events/create", json=calendar.personal(user).form("Class", rrule=rule))

    assert refused.status_code == 422
    assert agenda(user) == [("2040-03-05 09:00", "Accepted")]


def test_a_guest_sees_only_the_event_and_only_until_they_decline(user, make_user):
    guest, own = make_user(), calendar.personal(user)
    party = own.add(user, "Party", attendees=[{"user_id": guest.id}])
    own.add(user, "Private")
    own.add(user, "With someone else", attendees=[{"user_id": make_user().id}])
    assert agenda(guest) == [("2040-03-05 09:00", "Party")]

    guest.client().post(f"{party.url}/rsvp", json={"status": "declined"})

    assert agenda(guest) == []
    assert [each["status"] for each in ok(user.client().get(party.url))["attendees"]] == ["declined"]


def test_only_a_guest_answers_an_invitation(user, make_user):
    guest = make_user()
    party = calendar.personal(user).add(user, "Party", attendees=[{"user_id": guest.id}])
    ok(guest.client().post(f"{party.url}/rsvp", json={"status": "tentative"}))

    user.client().post(f"{party.url}/update", json={"attendees": [{"user_id": guest.id, "status": "accepted"}]})
    uninvited = make_user().client().post(f"{party.url}/rsvp", json={"status": "accepted"})

    assert uninvited.status_code == 404
    assert [each["status"] for each in ok(user.client().get(party.url))["attendees"]] == ["tentative"]
