import re
import time

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.sidebar import Sidebar
from harness.browser.transcripts import expect_thread, thread, titles
from harness.browser.widgets import confirm, toast
from harness.client import chats
from harness.instance.http import ok

DAY = 24 * 60 * 60


def add_chats(user, ages):
    """`ages` gives each title the seconds since its last change."""
    now = int(time.time())
    forms = [
        {"chat": chats.document(title, "Hi", "Hello"), "created_at": now - age, "updated_at": now - age}
        for title, age in ages.items()
    ]
    ok(user.client().post("/api/v1/chats/import", json={"chats": forms}))


@pytest.mark.smoke
def test_the_sidebar_lists_ones_own_chats_and_opens_them(user, make_user, page_for):
    chats.create(make_user(), "Not mine")
    saved = chats.create(user, "Capitals", "France?", "Paris")
    chat = ChatPage(page_for(user))
    sidebar = Sidebar.open(chat.page)
    expect(sidebar.titles).to_have_text(["Capitals"])

    sidebar.chat("Capitals").click()

    expect(chat.replies).to_have_text(["Paris"])
    assert chat.chat_id == saved.id


def test_chats_are_listed_newest_first_under_their_age(user, page_for):
    add_chats(user, {"Middle": 4 * DAY, "Old": 20 * DAY, "Recent": 3 * DAY})

    sidebar = Sidebar.open(page_for(user))

    expect(sidebar.titles).to_have_text(["Recent", "Middle", "Old"])
    expect(sidebar.ages).to_have_text(["Previous 7 days", "Previous 30 days"])


def test_scrolling_loads_older_chats_each_once(user, page_for):
    ages = {f"Chat {number}": number * 60 for number in range(70)}
    add_chats(user, ages)
    sidebar = Sidebar.open(page_for(user))
    expect(sidebar.titles).to_have_count(60)

    sidebar.root.get_by_text("Loading...").evaluate("element => element.scrollIntoView()")

    expect(sidebar.titles).to_have_text(list(ages))


def test_a_chat_that_goes_on_moves_to_the_top(user, page_for, upstream):
    add_chats(user, {"Recent": 3 * DAY, "Old": 20 * DAY})
    upstream.queue(reply.text("Rome"))
    chat = ChatPage(page_for(user))
    sidebar = Sidebar.open(chat.page)
    expect(sidebar.titles).to_have_text(["Recent", "Old"])
    sidebar.chat("Old").click()
    expect(chat.replies).to_have_text(["Hello"])

    chat.ask("Italy?")

    expect(sidebar.titles).to_have_text(["Old", "Recent"])


def test_a_renamed_chat_keeps_its_messages(user, page_for):
    saved = chats.create(user, "Capitals", "France?", "Paris")
    page = page_for(user, f"/c/{saved.id}")
    expect(ChatPage(page).title).to_have_text("Capitals")
    sidebar = Sidebar.open(page)

    sidebar.rename("Capitals", "Städte & <b>more</b>")

    expect(sidebar.titles).to_have_text(["Städte & <b>more</b>"])
    expect(ChatPage(page).title).to_have_text("Städte & <b>more</b>")
    assert titles(user) == ["Städte & <b>more</b>"]
    assert thread(user, saved.id) == ["France?", "Paris"]


@pytest.mark.regression(32769, fixed_in="0.12.4")
def test_a_title_of_spaces_is_refused(user, page_for):
    chats.create(user, "Capitals")
    sidebar = Sidebar.open(page_for(user))

    sidebar.rename("Capitals", "   ")

    expect(toast(sidebar.page, "Title cannot be an empty string.")).to_be_visible()
    assert titles(user) == ["Capitals"]


def test_a_chat_can_be_pinned_and_unpinned(user, page_for):
    add_chats(user, {"Recent": 3 * DAY, "Old": 20 * DAY})
    sidebar = Sidebar.open(page_for(user))

    sidebar.chat_menu("Old", "Pin")
    expect(sidebar.pinned).to_have_text(["Old"])
    expect(sidebar.titles).to_have_text(["Old", "Recent"])
    assert titles(user, "pinned") == ["Old"]

    sidebar.chat_menu("Old", "Unpin")
    expect(sidebar.pinned).to_have_count(0)
    expect(sidebar.titles).to_have_count(2)
    assert titles(user, "pinned") == []


@pytest.mark.journey
def test_a_clone_goes_on_without_changing_the_original(user, page_for, upstream):
    saved = chats.create(user, "Capitals", "France?", "Paris")
    upstream.queue(reply.text("Rome"))
    chat = ChatPage(page_for(user))
    sidebar = Sidebar.open(chat.page)

    sidebar.chat_menu("Capitals", "Clone")
    expect(chat.replies).to_have_text(["Paris"])
    chat.ask("Italy?")

    expect(sidebar.chat("Clone of Capitals")).to_be_visible()
    expect_thread(user, chat.chat_id, "France?", "Paris", "Italy?", "Rome")
    assert thread(user, saved.id) == ["France?", "Paris"]


def test_a_chat_is_deleted_only_after_confirming(user, page_for):
    add_chats(user, {"Spared": 3 * DAY, "Doomed": 4 * DAY})
    sidebar = Sidebar.open(page_for(user))

    sidebar.chat_menu("Spared", "Delete")
    confirm(sidebar.page, "Cancel")
    sidebar.chat_menu("Doomed", "Delete")
    confirm(sidebar.page)

    expect(sidebar.titles).to_have_text(["Spared"])
    assert titles(user) == ["Spared"]


def test_deleting_the_open_chat_leads_to_an_empty_one(user, page_for, upstream):
    saved = chats.create(user, "Capitals", "France?", "Paris")
    upstream.queue(reply.text("Hello"))
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))
    expect(chat.replies).to_have_text(["Paris"])

    Sidebar.open(chat.page).chat_menu("Capitals", "Delete")
    confirm(chat.page)

    expect(chat.replies).to_have_count(0)
    expect(chat.page).not_to_have_url(re.compile(saved.id))
    chat.ask("Hi")
    expect_thread(user, chat.chat_id, "Hi", "Hello")


@pytest.mark.since("0.12.4")
def test_a_range_of_chats_can_be_deleted_together(user, page_for):
    add_chats(user, {"One": 3 * DAY, "Two": 4 * DAY, "Three": 5 * DAY, "Four": 6 * DAY})
    sidebar = Sidebar.open(page_for(user))

    sidebar.chat("One").click(modifiers=["Shift"])
    sidebar.chat("Three").click(modifiers=["Shift"])
    expect(sidebar.root.get_by_role("status")).to_have_text("3 selected")
    sidebar.root.get_by_label("Delete selected chats").click()
    confirm(sidebar.page, "Delete")

    expect(sidebar.titles).to_have_text(["Four"])
    assert titles(user) == ["Four"]


def test_the_menu_of_a_chat_offers_only_what_one_may_do(user, page_for, configure):
    chats.create(user, "Capitals")
    configure("permissions", chat={"share": False, "export": False, "import": False, "delete": False})

    menu = Sidebar.open(page_for(user)).chat_menu("Capitals")

    expect(menu.locator("button")).to_have_text(["Rename", "Mark as unread", "Pin", "Archive"])


@pytest.mark.journey
def test_a_tag_can_be_added_and_taken_off(user, page_for):
    saved = chats.tag(user, chats.create(user), "Work")
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))
    menu = chat.page.get_by_role("menu")
    chat.act()
    expect(menu.get_by_role("button", name="Work")).to_be_visible()

    menu.get_by_placeholder("Add a tag").fill("Road trip")
    menu.get_by_placeholder("Add a tag").press("Enter")
    expect(menu.get_by_role("button", name="Road trip")).to_be_visible()
    menu.get_by_role("button", name="Work").click()

    expect(menu.get_by_role("button", name="Work")).to_have_count(0)
    assert [tag["name"] for tag in ok(user.client().get(f"{saved.url}/tags"))] == ["Road trip"]
