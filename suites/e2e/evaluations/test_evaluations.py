import csv

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.admin import table_rows
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import choose, confirm, dialog, icon_button
from harness.chat import ask
from harness.client import chats, models
from harness.instance.http import ok
from harness.wait import wait_for

URL = "/api/v1/evaluations"
FEEDBACK, LEADERBOARD = "/admin/evaluations/feedback", "/admin/evaluations/leaderboard"


def rate(person, model, rating, **data):
    chat = chats.create(person, "Lunch", "Soup?", "Yes, leek")
    form = {
        "type": "rating",
        "data": {"model_id": model, "rating": rating, **data},
        "meta": {"chat_id": chat.id, "message_id": chat.message_ids[1]},
        "snapshot": {"chat": ok(person.client().get(chat.url))},
    }
    return ok(person.client().post(f"{URL}/feedback", json=form))["id"]


def test_a_win_puts_a_model_first_on_the_leaderboard(admin, user, page_for):
    rate(user, "second", 1, sibling_model_ids=["scripted"])

    rows = table_rows(page_for(admin, LEADERBOARD))

    # Between equals at 1000, Elo with K = 32 moves 16 points.
    expect(rows.nth(0).get_by_role("cell")).to_contain_text(["1", "second", "1016"])
    expect(rows.nth(1).get_by_role("cell")).to_contain_text(["2", "scripted", "984"])


@pytest.mark.known_bug("The rank is the row's number, so sorting by another column changes who is first")
def test_sorting_the_leaderboard_by_name_keeps_each_models_rank(admin, user, page_for):
    rate(user, "second", 1, sibling_model_ids=["scripted"])
    page = page_for(admin, LEADERBOARD)
    rows = table_rows(page)
    rows.first.filter(has_text="1016").wait_for()

    page.locator("thead").get_by_text("Model", exact=True).click()
    rows.first.filter(has_not_text="1016").wait_for()

    expect(rows.filter(has_text="1016").get_by_role("cell").first).to_have_text("1", timeout=1000)


def test_feedback_shows_the_exchange_and_the_comment(admin, user, page_for):
    rate(user, "scripted", -1, comment="I asked for tomato")
    page = page_for(admin, FEEDBACK)
    expect(table_rows(page)).to_contain_text(["Lost"])

    table_rows(page).get_by_text("scripted", exact=True).click()

    expect(dialog(page)).to_contain_text("Prompt Soup? Response Yes, leek")
    expect(dialog(page)).to_contain_text("I asked for tomato")


def test_deleting_one_feedback_spares_the_other(admin, user, page_for):
    kept = rate(user, "scripted", 1)
    rate(user, "second", -1)
    page = page_for(admin, FEEDBACK)

    icon_button(table_rows(page).filter(has_text="Lost"), "More").click()
    choose(page, "Delete")

    expect(table_rows(page)).to_have_count(1)
    assert [each["id"] for each in ok(admin.client().get(f"{URL}/feedbacks/all/ids"))] == [kept]


@pytest.mark.regression(32021, fixed_in="0.12.0")
def test_the_csv_export_names_the_chat_and_keeps_a_comment_in_one_cell(admin, user, page_for):
    comment = 'Too "salty", and\ncold'
    rate(user, "scripted", -1, comment=comment)
    page = page_for(admin, FEEDBACK)

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        choose(page, "Export as CSV")

    [row] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines(keepends=True))
    assert (row["model_id"], row["rating"], row["comment"]) == ("scripted", "-1", comment)
    assert [row["chat_id"]] == [each["id"] for each in ok(user.client().get("/api/v1/chats/list"))]


@pytest.mark.journey
def test_an_arena_answers_from_the_models_it_was_given(admin, page_for, configure, upstream):
    configure("evaluations", ENABLE_EVALUATION_ARENA_MODELS=True)
    upstream.queue(reply.text("Hello"))
    settings = Settings(page_for(admin, path_of("admin:evaluations")))

    settings.button("Add Arena Model").click()
    form = dialog(settings.page)
    form.get_by_placeholder("Model Name").fill("Ring")
    choice = form.get_by_role("combobox").filter(has_text="Select a model")
    choice.select_option("second")
    choice.locator("xpath=following::button[1]").click()  # The plus has no name.
    confirm(settings.page, "Save")

    expect(settings.dialog.get_by_text("Ring", exact=True)).to_be_visible()
    [arena] = wait_for(
        lambda: [each for each in models.listed(admin).values() if each["name"] == "Ring"],
        what="the arena",
    )
    assert arena["info"]["meta"]["model_ids"] == ["second"]
    ask(admin.client(), "Hello", model=arena["id"])
    assert upstream.chat_requests()[0]["model"] == "second"
