"""The Data Controls, Archived Chats and Usage tabs."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import confirm
from harness.chat import ask
from harness.client import chats
from harness.instance.http import ok
from harness.wait import wait_for


def titles(person, listing="list"):
    return sorted(chat["title"] for chat in ok(person.client().get(f"/api/v1/chats/{listing}")))


def wait_for_titles(person, expected):
    wait_for(lambda: titles(person), lambda seen: seen == expected, what=f"the chats {expected}")


@pytest.mark.journey
def test_exported_chats_come_back_after_all_were_deleted(user, make_user, page_for):
    other = make_user()
    chats.create(user, "Lunch", "Soup?", "Yes, leek")
    chats.create(other, "Theirs")
    settings = Settings(page_for(user, path_of("data_controls")))

    with settings.page.expect_download() as download:
        settings.button("Export Chats").click()
    settings.button("Delete All Chats").click()
    confirm(settings.page)
    wait_for_titles(user, [])
    with settings.page.expect_file_chooser() as chooser:
        settings.button("Import Chats").click()
    chooser.value.set_files(download.value.path())

    wait_for_titles(user, ["Lunch"])
    assert "Yes, leek" in user.client().get("/api/v1/chats/all").text
    assert titles(other) == ["Theirs"]


def test_archiving_all_chats_moves_them_to_the_archive(user, page_for):
    chats.create(user, "Lunch")
    chats.create(user, "Dinner")
    settings = Settings(page_for(user, path_of("data_controls")))

    settings.button("Archive All Chats").click()
    confirm(settings.page)
    wait_for_titles(user, [])
    settings.tab("Archived Chats").click()

    expect(settings.archived_titles).to_have_count(2)
    assert titles(user, "archived") == ["Dinner", "Lunch"]


def test_one_archived_chat_is_brought_back_and_another_deleted(user, page_for):
    for title in "Lunch", "Dinner", "Supper":
        ok(user.client().post(f"{chats.create(user, title).url}/archive"))
    settings = Settings(page_for(user, path_of("archived_chats")))

    settings.archived("Lunch").get_by_role("button", name="Unarchive Chat").click()
    expect(settings.archived_titles).to_have_count(2)
    settings.archived("Dinner").get_by_role("button", name="Delete Chat").click()
    confirm(settings.page)

    expect(settings.archived_titles).to_have_text(["Supper"])
    assert (titles(user), titles(user, "archived")) == (["Lunch"], ["Supper"])


def test_usage_counts_a_persons_own_chats_and_tokens(user, make_user, page_for, upstream):
    upstream.queue(*(reply.text("Yes", usage=usage) for usage in [(30, 12), (50, 8), (400, 100)]))
    for person in user, user, make_user():
        ask(person.client(), "Hello")

    settings = Settings(page_for(user, path_of("usage")))

    # Each day of the heat map gets a tooltip, and before 0.12.4 that blocks the page for many seconds.
    expect(settings.dialog).to_contain_text("100 Lifetime tokens", timeout=120_000)
    expect(settings.row("Total chats")).to_have_text("Total chats 2")
    expect(settings.row("scripted")).to_have_text("scripted 2 messages · 100")
