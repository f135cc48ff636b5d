from datetime import datetime, time
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from harness.browser.calendar import CalendarPage
from harness.browser.chat import ChatPage
from harness.browser.widgets import confirm, dialog, toast
from harness.client import calendar as calendars
from harness.client.calendar import URL, nanoseconds
from harness.instance.http import ok

# Far enough from the server's UTC that a morning there is the day before here.
ZONE = "Asia/Tokyo"


@pytest.fixture
def calendar(user, page_for):
    return CalendarPage(page_for(user, "/calendar", timezone_id=ZONE))


@pytest.fixture
def month(calendar):
    """The month after the one shown. Tests work in it, so that today's date does not matter."""
    return calendar.next_month


def at(month, day, hour):
    """That hour of the browser's day, in the API's nanoseconds."""
    return nanoseconds(datetime.combine(month.replace(day=day), time(hour), ZoneInfo(ZONE)))


def add_event(person, title, start, **fields):
    """An hour from `start`, in their own calendar unless `calendar_id` names another. Gives its URL."""
    return calendars.personal(person).add(person, title, start_at=start, end_at=start + 3600 * 10**9, **fields).url


def events_of(person, month):
    span = {"start": f"{month}T00:00:00+09:00", "end": f"{month.replace(day=28)}T00:00:00+09:00"}
    return ok(person.client().get(f"{URL}/events", params=span))


@pytest.mark.journey
def test_an_event_is_created_on_the_day_clicked_in_the_browsers_time_zone(user, calendar, month):
    calendar.press("Next")

    calendar.day(15).click()
    calendar.form.title.fill("Dentist")
    calendar.form.location.fill("Main Street")
    calendar.form.start.fill("07:00")
    calendar.form.end.fill("08:00")
    calendar.form.press("Create")

    expect(calendar.day(15)).to_contain_text("Dentist")
    (event,) = events_of(user, month)
    assert (event["title"], event["location"]) == ("Dentist", "Main Street")
    assert (event["start_at"], event["end_at"]) == (at(month, 15, 7), at(month, 15, 8))


def test_a_weekly_event_shows_again_a_week_later(user, calendar, month):
    calendar.press("Next")

    calendar.day(15).click()
    calendar.form.title.fill("Choir")
    calendar.form.start.fill("07:00")
    calendar.form.repeat.select_option(label="Weekly")
    calendar.form.press("Create")

    expect(calendar.day(22)).to_contain_text("Choir")
    expect(calendar.day(21)).to_have_text("21")
    assert [each["start_at"] for each in events_of(user, month)] == [at(month, 15, 7), at(month, 22, 7)]


@pytest.mark.parametrize(
    "first_day",
    [
        pytest.param(15, id="later"),
        pytest.param(22, id="earlier", marks=pytest.mark.regression(31302, fixed_in="0.12.0")),
    ],
)
def test_moving_an_event_to_another_day_moves_its_end_too(user, calendar, month, first_day):
    url = add_event(user, "Dentist", at(month, first_day, 7))
    calendar.press("Next")

    calendar.events("Dentist").click()
    calendar.form.date.fill(str(month.replace(day=18)))
    calendar.form.press("Save")

    expect(calendar.day(18)).to_contain_text("Dentist")
    expect(calendar.events("Dentist")).to_have_count(1)
    event = ok(user.client().get(url))
    assert (event["start_at"], event["end_at"]) == (at(month, 18, 7), at(month, 18, 8))


@pytest.mark.regression(30970, fixed_in="0.12.0")
def test_renaming_a_series_from_a_later_day_keeps_its_start(user, calendar, month):
    url = add_event(user, "Choir", at(month, 15, 7), rrule="FREQ=WEEKLY")
    calendar.press("Next")

    calendar.day(22).get_by_text("Choir").click()
    calendar.form.title.fill("Band")
    calendar.form.press("Save")

    expect(calendar.day(22)).to_contain_text("Band")
    expect(calendar.day(15)).to_contain_text("Band")
    assert ok(user.client().get(url))["start_at"] == at(month, 15, 7)


@pytest.mark.known_bug("Saving an event drops a repeat rule that is not one of the dialog's five")
def test_renaming_a_series_keeps_a_rule_that_the_dialog_does_not_offer(user, calendar, month):
    url = add_event(user, "Choir", at(month, 15, 7), rrule="FREQ=WEEKLY;INTERVAL=2")
    calendar.press("Next")

    calendar.day(15).get_by_text("Choir").click()
    calendar.form.title.fill("Band")
    calendar.form.press("Save")

    calendar.day(15).get_by_text("Band").wait_for()
    assert ok(user.client().get(url))["rrule"] == "FREQ=WEEKLY;INTERVAL=2"


def test_deleting_an_event_leaves_the_others(user, calendar, month):
    add_event(user, "Dentist", at(month, 15, 7))
    add_event(user, "Lunch", at(month, 15, 12))
    calendar.press("Next")

    calendar.events("Dentist").click()
    calendar.form.press("Delete")
    confirm(calendar.page)

    expect(calendar.events("Dentist")).to_be_hidden()
    expect(calendar.day(15)).to_contain_text("Lunch")
    assert [each["title"] for each in events_of(user, month)] == ["Lunch"]


@pytest.mark.journey
def test_a_new_calendar_is_hidden_and_then_deleted_with_its_events(user, calendar, month):
    page = calendar.page
    page.get_by_title("New calendar").click()
    dialog(page).get_by_placeholder("Calendar name").fill("Work")
    # The page fetches this month's events again. A late answer would replace those of the next month.
    with page.expect_request_finished(lambda request: f"{URL}/events?" in request.url):
        confirm(page, "Create")
    toggle = calendar.toggle("Work")
    expect(toggle).to_be_visible()
    work = next(each["id"] for each in ok(user.client().get(f"{URL}/")) if each["name"] == "Work")
    add_event(user, "Review", at(month, 15, 9), calendar_id=work)
    add_event(user, "Dentist", at(month, 16, 9))
    calendar.press("Next")
    expect(calendar.events("Review")).to_be_visible()

    toggle.click()
    expect(calendar.events("Review")).to_be_hidden()
    expect(calendar.events("Dentist")).to_be_visible()

    page.get_by_title("Delete calendar").click()
    confirm(page, "Delete")
    expect(toggle).to_be_hidden()
    assert [each["title"] for each in events_of(user, month)] == ["Dentist"]


def test_a_calendar_shared_for_reading_is_shown_but_cannot_be_changed(admin, user, page_for):
    calendars.personal(admin)  # It is made only for someone who has no calendar yet.
    team = calendars.create(admin, "Team", readers=[user]).id
    calendar = CalendarPage(page_for(user, "/calendar", timezone_id=ZONE))
    month = calendar.next_month
    url = add_event(admin, "Offsite", at(month, 15, 9), calendar_id=team)
    add_event(admin, "Private", at(month, 15, 11))
    calendar.press("Next")

    calendar.events("Offsite").click()
    calendar.form.title.fill("Day off")
    calendar.form.press("Save")

    expect(toast(calendar.page, "Access denied")).to_be_visible()
    expect(calendar.events("Private")).to_be_hidden()
    assert ok(admin.client().get(url))["title"] == "Offsite"


@pytest.mark.regression(32834, fixed_in="0.12.4")
def test_the_address_of_a_calendar_that_is_switched_off_leads_to_the_chat(calendar, configure):
    expect(calendar.bar.get_by_role("button", name="Today")).to_be_visible()

    configure("admin", ENABLE_CALENDAR=False)
    calendar.page.reload()

    expect(calendar.page).to_have_url("/")
    expect(ChatPage(calendar.page).input).to_be_visible()
