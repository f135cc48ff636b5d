import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import record, sent
from harness.browser.widgets import choose, confirm, dialog, toast
from harness.client import chats, folders


def test_the_page_of_a_folder_lists_its_chats_and_opens_them(user, page_for):
    travel = folders.create(user, "Travel")
    chats.create(user, "Italy", "Where to?", "Rome", folder=travel)
    chats.create(user, "Lunch")
    chat = ChatPage(page_for(user, f"/folders/{travel.id}"))
    expect(chat.page.get_by_role("link", name="Italy")).to_be_visible()
    expect(chat.page.get_by_role("link", name="Lunch")).to_have_count(0)

    chat.page.get_by_role("link", name="Italy").click()

    expect(chat.replies).to_have_text(["Rome"])


@pytest.mark.journey
def test_a_chat_started_in_a_folder_lives_there_and_gets_its_system_prompt(user, page_for, upstream):
    travel = folders.create(user, "Travel")
    upstream.queue(reply.text("Rome"))
    chat = ChatPage(page_for(user, f"/folders/{travel.id}"))

    chat.page.get_by_role("button", name="Folder options").last.click()
    choose(chat.page, "Edit")
    expect(dialog(chat.page).get_by_placeholder("Enter folder name")).to_have_value("Travel")
    dialog(chat.page).get_by_placeholder("Write your model system prompt").fill("You are a travel agent")
    confirm(chat.page, "Save")
    expect(toast(chat.page, "Folder updated")).to_be_visible()
    expect(dialog(chat.page)).to_be_hidden()  # It keeps the focus until the folder has been fetched again.
    chat.ask("Where to?")

    assert sent(upstream.chat_requests()[0]) == ["You are a travel agent", "Where to?"]
    assert record(user, chat.chat_id)["folder_id"] == travel.id


def test_a_folder_starts_its_chats_with_its_own_model(user, page_for, upstream):
    travel = folders.create(user, "Travel", data={"model_ids": ["second"]})
    upstream.queue(reply.text("Rome"))
    chat = ChatPage(page_for(user, f"/folders/{travel.id}"))
    expect(chat.model_button).to_have_text("second")

    chat.ask("Where to?")

    assert upstream.chat_requests()[0]["model"] == "second"


def test_the_address_of_someone_elses_folder_leads_to_a_new_chat(user, make_user, page_for):
    private = folders.create(make_user(), "Private plans")

    chat = ChatPage(page_for(user, f"/folders/{private.id}"))

    expect(chat.page).to_have_url("/")
    expect(chat.input).to_be_visible()
    expect(chat.page.get_by_text("Private plans")).to_have_count(0)
