"""No test here uses the mouse, or puts the focus anywhere except with keys."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.auth import AuthPage
from harness.browser.chat import ChatPage
from harness.browser.keyboard import has_focus_within, tab_to
from harness.browser.note import NotePage
from harness.browser.settings import Settings
from harness.browser.sidebar import Sidebar
from harness.browser.widgets import dialog
from harness.client import chats, notes
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.mark.journey
def test_a_person_signs_in_and_chats_with_keys_alone(user, page_for, upstream):
    upstream.queue(reply.text("Hello there"))
    auth = AuthPage(page_for(None, "/auth"))
    chat, keys = ChatPage(auth.page), auth.page.keyboard

    tab_to(auth.email)
    keys.insert_text(user.email)
    keys.press("Tab")
    keys.insert_text(user.password)
    keys.press("Enter")
    expect(chat.input).to_be_focused()
    keys.type("Good morning\n")

    expect(chat.replies).to_have_text(["Hello there"])
    expect(chat.input).to_be_focused()
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == "Good morning"


def test_the_first_tab_stop_skips_the_sidebar(user, page_for):
    page = page_for(user, "/notes")
    create = page.get_by_role("button", name="Create", exact=True)
    expect(create).to_be_visible()

    page.keyboard.press("Tab")
    skip = page.get_by_role("link", name="Skip to main content")
    expect(skip).to_be_focused()
    expect(skip).to_be_in_viewport(ratio=1)
    page.keyboard.press("Enter")
    expect(page).to_have_url("/notes#main-content")
    page.keyboard.press("Tab")

    expect(create).to_be_focused()


def test_settings_hold_the_focus_and_give_it_back_to_the_user_menu(user, page_for, target):
    page = page_for(user, "/notes")
    expect(page.get_by_placeholder("Search Notes")).to_be_visible()
    settings, menu = Settings(page), Sidebar(page).user_menu
    tab_to(menu)
    page.keyboard.press("Enter")
    entry = page.get_by_role("menu").locator("button", has_text="Settings")
    tab_to(entry, key="ArrowDown" if target.has("0.12.4") else "Tab")
    page.keyboard.press("Enter")
    wait_for(lambda: has_focus_within(settings.dialog), what="the dialog to take the focus")

    for key in "Shift+Tab", "Shift+Tab", "Tab", "Tab", "Tab":
        page.keyboard.press(key)
        assert has_focus_within(settings.dialog)
    page.keyboard.press("Escape")

    expect(settings.dialog).to_be_hidden()
    expect(menu).to_be_focused()


def test_a_model_is_picked_with_keys_alone(user, page_for, upstream):
    upstream.queue(reply.text("From the second", model="second"))
    chat = ChatPage.load(page_for(user, None))
    keys = chat.page.keyboard
    expect(chat.input).to_be_focused()

    tab_to(chat.model_button)
    keys.press("Enter")
    search = chat.page.get_by_placeholder("Search a model")
    expect(search).to_be_focused()
    keys.type("second")
    expect(chat.page.get_by_role("option")).to_have_count(1)
    keys.press("Enter")
    expect(chat.model_button).to_have_accessible_name("Selected model: second")
    expect(search).to_have_count(0)  # As long as it is there, a timer may give it the focus again.
    tab_to(chat.input, key="Shift+Tab")
    keys.type("Who are you?\n")

    expect(chat.replies).to_have_text(["From the second"])
    assert upstream.chat_requests()[0]["model"] == "second"


def test_a_reply_is_rated_with_keys_alone(user, page_for):
    stored = chats.create(user)
    chat = ChatPage.load(page_for(user, None), f"/c/{stored.id}")
    expect(chat.input).to_be_focused()

    good = chat.log.get_by_role("button", name="Good Response")
    tab_to(good, key="Shift+Tab")
    chat.page.keyboard.press("Enter")

    def rating():
        messages = ok(user.client().get(stored.url))["chat"]["history"]["messages"]
        return messages[stored.message_ids[1]].get("annotation", {}).get("rating")

    assert wait_for(rating, what="the rating") == 1
    expect(good).to_be_enabled()  # The rating's tags have been made and stored.


@pytest.mark.parametrize(("button", "kept"), [("Confirm", False), ("Cancel", True)], ids=["Confirm", "Cancel"])
def test_enter_in_a_confirmation_presses_the_button_that_has_the_focus(user, page_for, button, kept):
    notes.create(user, "Plans")
    page = page_for(user, "/notes")
    tab_to(page.get_by_role("button", name="Note Menu").last)
    page.keyboard.press("Enter")
    wait_for(lambda: has_focus_within(page.get_by_role("menu")), what="the menu to take the focus")
    tab_to(page.get_by_role("menu").get_by_role("button", name="Delete"))
    page.keyboard.press("Enter")
    wait_for(lambda: has_focus_within(dialog(page)), what="the dialog to take the focus")

    tab_to(dialog(page).get_by_role("button", name=button))
    page.keyboard.press("Enter")

    expect(dialog(page)).to_be_hidden()
    # Creating a note is a later request, which a deletion would have come before.
    tab_to(page.get_by_role("button", name="Create", exact=True), key="Shift+Tab")
    page.keyboard.press("Enter")
    expect(NotePage(page).text).to_be_visible()
    wait_for(
        lambda: [note["title"] for note in ok(user.client().get("/api/v1/notes/"))],
        lambda titles: ("Plans" in titles) is kept,
        what=f"the note to be {'kept' if kept else 'deleted'}",
    )
