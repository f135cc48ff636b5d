import pytest
from playwright.sync_api import expect

from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.sidebar import Sidebar
from harness.browser.transcripts import expect_titles, titles
from harness.browser.widgets import choose, confirm
from harness.client import chats
from harness.instance.http import ok


def archive(user, title):
    ok(user.client().post(f"{chats.create(user, title).url}/archive"))


def test_an_archived_chat_leaves_the_sidebar(user, page_for):
    chats.create(user, "Current")
    chats.create(user, "Finished")
    sidebar = Sidebar.open(page_for(user))

    sidebar.chat_menu("Finished", "Archive")

    expect(sidebar.titles).to_have_text(["Current"])
    assert titles(user, "archived") == ["Finished"]


def test_the_open_chat_can_be_archived_from_its_own_menu(user, page_for):
    chat = ChatPage(page_for(user, f"/c/{chats.create(user, 'Finished').id}"))
    expect(chat.replies).to_have_count(1)

    chat.act("Archive")

    expect(chat.replies).to_have_count(0)
    expect_titles(user, "Finished", listing="archived")


@pytest.mark.regression(31473, fixed_in="0.12.0")
def test_an_archived_chat_that_is_open_can_be_brought_back_from_its_own_menu(user, page_for):
    saved = chats.restore(user, chats.document("Wanted", "France?", "Paris"), archived=True)
    assert titles(user, "archived") == ["Wanted"]
    chat = ChatPage.load(page_for(user, None), f"/c/{saved.id}")

    chat.act()
    expect(chat.page.get_by_role("menu")).to_contain_text("Unarchive")
    choose(chat.page, "Unarchive")

    expect_titles(user, "Wanted")


@pytest.mark.journey
def test_a_chat_comes_back_from_the_archive(user, page_for):
    archive(user, "Wanted")
    archive(user, "Finished")
    settings = Settings(page_for(user, path_of("archived_chats")))

    settings.archived("Wanted").get_by_label("Unarchive Chat").click()

    expect(settings.archived_titles).to_have_text(["Finished"])
    assert titles(user, "archived") == ["Finished"]
    settings.close()
    expect(Sidebar.open(settings.page).titles).to_have_text(["Wanted"])


def test_a_chat_can_be_found_and_deleted_in_the_archive(user, page_for):
    archive(user, "Taxes")
    archive(user, "Travel")
    settings = Settings(page_for(user, path_of("archived_chats")))
    listed = settings.archived_titles
    expect(listed).to_have_count(2)

    settings.dialog.get_by_placeholder("Search").last.fill("tax")
    expect(listed).to_have_text(["Taxes"])
    settings.button("Delete Chat").click()
    confirm(settings.page)

    expect(listed).to_have_count(0)
    expect_titles(user, "Travel", listing="archived")


@pytest.mark.parametrize(("button", "archived"), [("Archive All", ["Mine"]), ("Delete All", [])])
def test_clearing_the_list_touches_only_ones_own_chats(user, make_user, page_for, button, archived):
    other = make_user()
    chats.create(other, "Theirs")
    chats.create(user, "Mine")
    settings = Settings(page_for(user, path_of("data_controls")))

    settings.dialog.get_by_text(button, exact=True).click()
    confirm(settings.page)

    expect_titles(user)
    assert titles(user, "archived") == archived
    assert titles(other) == ["Theirs"]
