import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.widgets import choose, confirm, dialog
from harness.client import automations, groups
from harness.instance.http import ok
from harness.wait import wait_for

ZONE = "Asia/Tokyo"
FIVE_TIMES = f"{automations.DAILY_FROM_2040};COUNT=5"


@pytest.fixture
def owner(user):
    groups.permit(user, "features.automations")
    return user


def listed(owner):
    return {each["name"]: each for each in ok(owner.client().get(f"{automations.URL}/list"))["items"]}


def rows(page):
    """Before 0.12.4, a row of the list is a button, and holds no link."""
    with_link = page.get_by_role("presentation").filter(has=page.locator("a[href^='/automations/']"))
    return with_link.or_(page.get_by_label("Open automation"))


def names(page):
    return rows(page).locator("xpath=(.//*[not(*)])[1]")


def menu_button(within, name):
    """Before 0.12.4, a wrapper around it has the same role and name."""
    return within.get_by_role("button", name=name, exact=True).and_(within.locator("button"))


def open_empty_form(page, target):
    """The dialog empties its fields, the model too, once it has fetched the channels."""
    create = page.get_by_role("button", name="Create", exact=True)
    create.wait_for()  # By now the page has sent its own request for them.
    if not target.has("0.11.1"):
        create.click()
        return
    with page.expect_request("**/api/v1/channels/") as channels:
        create.click()
    channels.value.response().finished()


def run_now(owner, page, automation):
    """The page does not follow a run, so it is opened again once the run is recorded."""
    page.get_by_role("button", name="Run now").click()
    (run,) = automation.wait_for_runs(owner)
    page.get_by_role("button", name="Back").click()
    names(page).filter(has_text=automation.name).click()
    return run


@pytest.mark.journey
def test_a_weekly_automation_is_scheduled_in_the_browsers_time_zone(owner, page_for, target):
    page = page_for(owner, "/automations", timezone_id=ZONE)
    day = datetime.now(ZoneInfo(ZONE)) + timedelta(days=3)

    open_empty_form(page, target)
    menu_button(dialog(page), "Select model").click()
    choose(page, "second")
    menu_button(dialog(page), "Daily").click()
    schedule = page.get_by_role("menu").filter(has_text="Schedule")
    schedule.get_by_role("combobox").select_option(label="Weekly")
    schedule.get_by_role("textbox").fill("07:30")
    schedule.get_by_role("button", name=f"{day:%a}"[:2], exact=True).click()
    page.get_by_placeholder("Automation title").click()
    page.get_by_placeholder("Automation title").fill("Digest")
    page.get_by_placeholder("Enter prompt here.").fill("Sum up the week")
    confirm(page, "Create")

    expect(page.get_by_text("No runs yet")).to_be_visible()
    made = listed(owner)["Digest"]
    assert (made["data"]["prompt"], made["data"]["model_id"]) == ("Sum up the week", "second")
    assert made["next_run_at"] // 10**9 // 60 == day.replace(hour=7, minute=30).timestamp() // 60


@pytest.mark.journey
def test_running_now_asks_the_model_and_links_to_the_chat(owner, page_for, upstream):
    upstream.queue(reply.text("A quiet day"))
    automation = automations.create(owner, "Digest", "Sum up the day")
    page = page_for(owner, f"/automations/{automation.id}")

    run = run_now(owner, page, automation)
    page.get_by_role("button", name="View chat").click()

    expect(ChatPage(page).replies).to_have_text(["A quiet day"])
    assert run["status"] == "success"
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == "Sum up the day"


@pytest.mark.since("0.12.2")
def test_a_failed_run_shows_the_providers_error(instance, owner, page_for, upstream):
    instance.allow_traceback("Out of credit", because="the server logs why a run failed")
    upstream.queue(reply.error(429, "Out of credit"))
    automation = automations.create(owner, "Digest", "Sum up the day")
    page = page_for(owner, f"/automations/{automation.id}")

    run = run_now(owner, page, automation)

    expect(page.get_by_role("main").get_by_text("Out of credit")).to_be_visible()
    assert run["status"] == "error"


@pytest.mark.regression(32000, fixed_in="0.12.0")
def test_renaming_an_automation_keeps_the_end_of_its_schedule(owner, page_for):
    automation = automations.create(owner, "Digest", rrule=FIVE_TIMES)
    page = page_for(owner, f"/automations/{automation.id}")

    page.get_by_role("button", name="Edit", exact=True).click()
    expect(page.get_by_placeholder("Automation title")).to_have_value("Digest")
    page.get_by_placeholder("Automation title").fill("Briefing")
    confirm(page, "Save")

    expect(page).to_have_title("Briefing / Open WebUI")
    assert listed(owner)["Briefing"]["data"]["rrule"] == FIVE_TIMES


def test_a_paused_automation_has_no_next_run_and_is_listed_as_paused(owner, page_for):
    automations.create(owner, "Daily digest")
    automations.create(owner, "Daily report")
    page = page_for(owner, "/automations")
    expect(rows(page)).to_have_count(2)

    rows(page).filter(has_text="Daily report").get_by_role("switch").click()

    now = wait_for(lambda: listed(owner), lambda each: not each["Daily report"]["is_active"], what="the pause")
    assert now["Daily report"]["next_run_at"] is None
    assert now["Daily digest"]["is_active"]
    menu_button(page, "All").click()
    page.get_by_role("button", name="Paused").click()
    expect(names(page)).to_have_text(["Daily report"])


def test_deleting_an_automation_leaves_the_others(owner, page_for):
    automations.create(owner, "Daily digest")
    report = automations.create(owner, "Daily report")
    page = page_for(owner, f"/automations/{report.id}")

    page.get_by_role("button", name="Delete", exact=True).click()
    confirm(page)

    expect(names(page)).to_have_text(["Daily digest"])
    assert list(listed(owner)) == ["Daily digest"]


@pytest.mark.journey
def test_an_exported_automation_can_be_imported_again(owner, page_for):
    automation = automations.create(owner, "Digest", "Sum up the day")
    before = listed(owner)["Digest"]["data"]
    page = page_for(owner, "/automations")
    expect(names(page)).to_have_text(["Digest"])

    menu_button(page, "Open create menu").click()
    with page.expect_download() as download:
        choose(page, "Export JSON")
    exported = download.value.path().read_bytes()
    assert [each["name"] for each in json.loads(exported)] == ["Digest"]
    ok(owner.client().delete(f"{automation.url}/delete"))
    with page.expect_request_finished(lambda request: f"{automations.URL}/list" in request.url):
        page.locator("input[type=file]").set_input_files(
            {"name": "automations.json", "mimeType": "application/json", "buffer": exported}
        )

    imported = wait_for(lambda: listed(owner), what="the import")["Digest"]
    assert imported["data"] == before
    names(page).click()
    expect(page).to_have_url(f"/automations/{imported['id']}")
