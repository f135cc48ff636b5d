"""What the tools for calendars and automations store, and what they tell the model."""

import pytest

from harness.chat import MODEL, SECOND_MODEL
from harness.client import automations, calendar, folders, groups
from harness.instance.http import ok

ONCE = "DTSTART:20900101T090000\nRRULE:FREQ=DAILY;COUNT=1"
LUNCH = {"title": "Lunch", "description": "Soup", "start": "2040-03-05 12:00", "location": "Canteen"}
PLAIN = {"all_day": False, "color": None, "is_cancelled": False}


@pytest.fixture(autouse=True)
def _in_tokyo(user):
    groups.permit(user, "features.automations", "features.calendar")
    ok(user.client().post("/api/v1/auths/update/timezone", json={"timezone": "Asia/Tokyo"}))


def test_events_are_added_to_a_shared_calendar_and_found_by_day_and_text(admin, user, use_tools):
    shared = calendar.create(admin, writers=[groups.create(admin, members=[user])])
    lunch = LUNCH | {"calendar_id": shared.id, "end": "2040-03-05 12:30", "reminder_minutes": 0}
    walk = {"calendar_id": shared.id, "title": "Walk", "start": "2040-03-06 08:00"}

    made_lunch, made_walk, *found = use_tools(
        user,
        ("create_calendar_event", lunch),
        ("create_calendar_event", walk),
        ("search_calendar_events", {"start": "2040-03-06 00:00", "end": "2040-03-07 00:00"}),
        ("search_calendar_events", {"end": "2040-03-07 00:00", "query": "CANTEEN"}),
        ("search_calendar_events", {"query": "walk"}),
    )

    lunch |= PLAIN | {"id": made_lunch["id"]}
    walk |= PLAIN | {"id": made_walk["id"], "end": "2040-03-06 09:00", "reminder_minutes": 10}
    walk |= {"description": "", "location": ""}
    assert [made_lunch, made_walk] == [event | {"status": "success"} for event in (lunch, walk)]
    assert found == [{"events": [event], "total": 1} for event in (walk, lunch, walk)]
    assert calendar.agenda(admin) == [("2040-03-05 03:00", "Lunch"), ("2040-03-05 23:00", "Walk")]


def test_a_calendars_writer_changes_everything_about_an_event_and_deletes_another(admin, user, use_tools):
    shared = calendar.create(admin, writers=[groups.create(admin, members=[user])])
    kept, dropped = shared.add(admin, "Breakfast"), shared.add(admin, "Tea")
    changes = LUNCH | {"end": "2040-03-05 14:00", "all_day": True, "is_cancelled": True, "reminder_minutes": 30}

    updated, unclear, deleted = use_tools(
        user,
        ("update_calendar_event", {"event_id": kept.id, **changes}),
        ("update_calendar_event", {"event_id": kept.id, "start": "noon"}),
        ("delete_calendar_event", {"event_id": dropped.id}),
    )

    assert updated == changes | {"status": "success", "id": kept.id, "calendar_id": shared.id, "color": None}
    assert unclear["error"].startswith("Invalid start datetime")
    assert deleted == {"status": "success", "message": 'Event "Tea" deleted'}
    assert calendar.written(ok(admin.client().get(kept.url))["start_at"]) == "2040-03-05 03:00"
    assert admin.client().get(dropped.url).status_code == 404


@pytest.mark.since("0.11.1")
def test_an_automation_is_made_moved_and_paused_in_the_users_time_zone(user, use_tools):
    folder = folders.create(user)
    form = {"name": "Menu", "prompt": "Plan lunch", "rrule": ONCE, "folder_id": folder.id}
    later = ONCE.replace("T09", "T10")

    [made] = use_tools(user, ("create_automation", form))
    which = {"automation_id": made["id"]}
    in_folder, updated, left_in_folder, paused, active = use_tools(
        user,
        ("list_automations", {"folder_id": folder.id}),
        ("update_automation", {**which, "name": "Card", "rrule": later, "model_id": SECOND_MODEL, "folder_id": None}),
        ("list_automations", {"folder_id": folder.id}),
        ("toggle_automation", which),
        ("list_automations", {"status": "active"}),
    )

    menu = {"id": made["id"], "name": "Menu", "folder_id": folder.id, "model_id": MODEL, "target": None}
    menu |= {"is_active": True, "next_runs": [calendar.nanoseconds("2090-01-01 00:00")]}
    card = {"name": "Card", "folder_id": None, "model_id": SECOND_MODEL}
    listed = menu | {"prompt_snippet": "Plan lunch", "rrule": ONCE, "last_run_at": None}
    assert (made, in_folder) == (menu | {"status": "success"}, {"automations": [listed], "total": 1})
    assert updated == made | card | {"next_runs": [calendar.nanoseconds("2090-01-01 01:00")]}
    assert paused == {"status": "success", "id": made["id"], "name": "Card", "is_active": False}
    assert left_in_folder == active == {"automations": [], "total": 0}


def stored(person):
    return ok(person.client().get(f"{automations.URL}/list"))["items"]


@pytest.mark.since("0.11.0")
def test_no_automation_is_put_into_another_users_folder(admin, user, use_tools):
    folder, own = folders.create(admin), automations.create(user)
    before = stored(user)
    arguments = {"automation_id": own.id, "name": "Ad", "prompt": "Buy", "rrule": ONCE, "folder_id": folder.id}

    told = use_tools(user, *((tool, arguments) for tool in ("create_automation", "update_automation")))

    assert (told, stored(user)) == ([{"error": "Folder not found"}] * 2, before)


@pytest.mark.regression(27523, fixed_in="0.11.0")
def test_a_model_is_held_to_the_limits_on_automations(user, configure, use_tools):
    configure("admin", AUTOMATION_MAX_COUNT=1, AUTOMATION_MIN_INTERVAL=3600)
    own = automations.create(user)
    before = stored(user)

    told = use_tools(
        user,
        ("create_automation", {"name": "More", "prompt": "Again", "rrule": ONCE}),
        ("update_automation", {"automation_id": own.id, "rrule": "DTSTART:20900101T090000\nRRULE:FREQ=MINUTELY"}),
    )

    assert told == [
        {"error": "Automation limit reached (1)"},
        {"error": "Schedule too frequent. Minimum interval is 3600 seconds."},
    ]
    assert stored(user) == before
