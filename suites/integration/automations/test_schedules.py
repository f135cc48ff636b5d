"""Making and managing automations, and when they are due."""

from datetime import UTC, datetime, timedelta

import pytest

from harness import access
from harness.client import automations, calendar, folders, groups
from harness.client.automations import URL
from harness.instance.http import ok


def names(person, **filters):
    return sorted(item["name"] for item in ok(person.client().get(f"{URL}/list", params=filters))["items"])


def test_a_schedule_is_read_in_its_owners_time_zone(admin):
    ok(admin.client().post("/api/v1/auths/update/timezone", json={"timezone": "Europe/Berlin"}))
    form = automations.form(rrule="DTSTART:20400324T090000\nRRULE:FREQ=DAILY;COUNT=2")

    made = admin.client().post(f"{URL}/create", json=form).json()

    # The clocks go forward between the two runs.
    assert [calendar.written(run) for run in made["next_runs"]] == ["2040-03-24 08:00", "2040-03-25 07:00"]
    assert made["next_run_at"] == made["next_runs"][0]


@pytest.mark.regression(32263, fixed_in="0.12.1")
def test_a_daily_schedule_without_a_start_runs_on_the_minute(admin):
    hour = (datetime.now(UTC) + timedelta(hours=12)).hour
    form = automations.form(rrule=f"RRULE:FREQ=DAILY;BYHOUR={hour};BYMINUTE=30")

    made = admin.client().post(f"{URL}/create", json=form).json()

    runs = [datetime.fromtimestamp(run // 10**9, UTC) for run in (made["next_run_at"], *made["next_runs"])]
    assert {(run.hour, run.minute, run.second) for run in runs} == {(hour, 30, 0)}


def test_the_calendar_shows_the_coming_runs_of_an_active_automation(admin, make_user):
    automations.create(make_user("admin"), "Somebody else's")
    report = automations.create(admin, "Report")
    twice = automations.form("Digest", rrule="DTSTART:20400310T180000\nRRULE:FREQ=WEEKLY;COUNT=2")

    admin.client().post(f"{report.url}/update", json=twice)
    assert calendar.agenda(admin) == [("2040-03-10 18:00", "Digest"), ("2040-03-17 18:00", "Digest")]

    admin.client().post(f"{report.url}/toggle")
    assert calendar.agenda(admin) == []


@pytest.mark.regression(31600, fixed_in="0.12.0")
def test_the_calendar_shows_only_the_runs_that_are_left_of_a_count(admin):
    first = datetime.now(UTC) - timedelta(hours=36)
    last = first + timedelta(days=2)

    automations.create(admin, "Thrice", rrule=f"DTSTART:{first:%Y%m%dT%H%M00}\nRRULE:FREQ=DAILY;COUNT=3")

    shown = calendar.agenda(admin, f"{first:%Y-%m-%d}", f"{first + timedelta(days=10):%Y-%m-%d}")
    assert shown == [(f"{last:%Y-%m-%d %H:%M}", "Thrice")]


def test_the_list_is_filtered_by_words_and_state(admin):
    automations.create(admin, "Weather", "Will it rain?")
    automations.create(admin, "News", "Headlines", is_active=False)

    assert names(admin) == ["News", "Weather"]
    assert names(admin, query="RAIN") == names(admin, status="active") == ["Weather"]
    assert names(admin, query="news") == names(admin, status="paused") == ["News"]


@pytest.mark.regression(28399, fixed_in="0.11.1")
def test_a_prompt_is_found_by_a_word_in_another_alphabet(admin):
    automations.create(admin, "Weather", "Какая погода?")
    automations.create(admin, "News", "Какие новости?")

    assert names(admin, query="погода") == ["Weather"]


@pytest.mark.parametrize(
    "rule",
    [
        pytest.param("Whenever", id="malformed"),
        pytest.param("DTSTART:20200101T090000\nRRULE:FREQ=DAILY;COUNT=1", id="over"),
        pytest.param(
            "RRULE:FREQ=DAILY;COUNT=3",
            id="a count without a start",
            marks=pytest.mark.regression(27780, fixed_in="0.11.1"),
        ),
    ],
)
def test_a_schedule_that_cannot_be_kept_is_refused(admin, rule):
    automations.create(admin, "Accepted")

    refused = admin.client().post(f"{URL}/create", json=automations.form(rrule=rule))

    assert refused.status_code == 400
    assert names(admin) == ["Accepted"]


def test_users_need_the_permission_and_keep_to_the_limits(admin, user, configure):
    automations.create(admin, "Not counted")
    configure("admin", AUTOMATION_MAX_COUNT=1, AUTOMATION_MIN_INTERVAL=3600)
    often = automations.form("Often", rrule="DTSTART:20400305T090000\nRRULE:FREQ=MINUTELY;INTERVAL=5")
    assert user.client().post(f"{URL}/create", json=automations.form()).status_code == 403
    groups.permit(user, "features.automations")

    assert user.client().post(f"{URL}/create", json=often).status_code == 400
    daily = automations.create(user, "Daily")
    assert user.client().post(f"{daily.url}/update", json=often).status_code == 400
    assert user.client().post(f"{URL}/create", json=automations.form("Second")).status_code == 403
    assert names(user) == ["Daily"]


@pytest.mark.since("0.11.0")
def test_an_automation_cannot_file_its_chats_in_somebody_elses_folder(admin, user):
    groups.permit(user, "features.automations")
    own, form = automations.create(user, "Unfiled"), automations.form(folder_id=folders.create(admin).id)

    statuses = [user.client().post(url, json=form).status_code for url in (f"{URL}/create", f"{own.url}/update")]

    assert statuses == [404, 404]
    assert names(user) == ["Unfiled"]


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize(
    ("method", "path", "body", "changes"),
    [
        pytest.param("GET", "", None, False, id="read"),
        pytest.param("GET", "/runs", None, False, id="runs"),
        pytest.param("POST", "/update", automations.form("Changed"), True, id="edit"),
        pytest.param("POST", "/toggle", None, True, id="pause"),
        pytest.param("DELETE", "/delete", None, True, id="delete"),
    ],
)
def test_an_automation_is_its_owners_alone(cast, method, path, body, changes):
    cast.permit("features.automations")

    outcome = access.matrix(
        cast,
        lambda: automations.create(cast.owner),
        lambda client, it: client.request(method, it.url + path, json=body),
    )

    assert outcome.allowed == {"owner"}
    assert outcome.changed == ({"owner"} if changes else set())


@pytest.mark.since("0.11.0")
def test_others_can_neither_list_nor_run_an_automation(admin, make_user):
    other, automation = make_user("admin"), automations.create(admin)

    refused = other.client().post(f"{automation.url}/run")

    assert refused.status_code == 404
    assert ok(admin.client().get(automation.url))["last_run_at"] is None
    assert names(other) == []


@pytest.mark.parametrize(
    ("section", "switch"),
    [("admin", lambda on: {"ENABLE_AUTOMATIONS": on}), ("permissions", lambda on: {"features": {"automations": on}})],
    ids=["for everyone", "for users"],
)
def test_while_automations_are_off_even_the_owner_is_kept_out(user, configure, section, switch):
    configure("permissions", features={"automations": True})
    own, form = automations.create(user, "Daily"), automations.form("Changed")
    calls = [("GET", url) for url in (f"{URL}/list", own.url, f"{own.url}/runs")]
    calls += [("POST", url) for url in (f"{URL}/create", f"{own.url}/update", f"{own.url}/toggle", f"{own.url}/run")]
    calls += [("DELETE", f"{own.url}/delete")]
    configure(section, **switch(False))

    statuses = {call: user.client().request(*call, json=form).status_code for call in calls}

    assert statuses == dict.fromkeys(calls, 403)
    configure(section, **switch(True))
    assert names(user, status="active") == ["Daily"]
