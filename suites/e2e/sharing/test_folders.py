import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.sharing import AccessDialog
from harness.browser.sidebar import Sidebar
from harness.browser.transcripts import expect_thread, record
from harness.browser.widgets import confirm
from harness.client import chats, folders, groups
from harness.wait import wait_for


@pytest.fixture
def travel(user):
    groups.permit(user, "sharing.folders")
    folder = folders.create(user, "Travel")
    chats.create(user, "Italy", "Where to?", "Rome", folder=folder)
    return folder


@pytest.mark.journey
@pytest.mark.since("0.12.3")
def test_a_folder_shared_in_its_editor_appears_in_the_other_sidebar(user, make_user, travel, page_for):
    colleague = make_user(name="Colleague")
    mine = Sidebar.open(page_for(user)).show_folders()

    mine.folder_menu("Travel", "Edit")
    confirm(mine.page, "Access")
    AccessDialog(mine.page, "Access: Travel").add("Colleague")

    wait_for(lambda: colleague.client().get(travel.url).is_success, what="the folder to be shared")
    theirs = Sidebar.open(page_for(colleague)).show_folders()
    theirs.expand("Travel")
    expect(theirs.titles_in("Travel")).to_have_text(["Italy"])


def test_a_reader_of_a_folder_can_read_its_chats_but_not_write(user, make_user, travel, page_for):
    reader = make_user()
    folders.share(user, travel, readers=[reader])
    chat = ChatPage(page_for(reader, f"/folders/{travel.id}"))
    expect(chat.page.get_by_role("link", name="Italy")).to_be_visible()
    expect(chat.input).to_have_count(0)

    chat.page.get_by_role("link", name="Italy").click()

    expect(chat.replies).to_have_text(["Rome"])
    expect(chat.input).to_have_count(0)


def test_the_owner_of_a_folder_can_read_a_chat_that_a_writer_starts(user, make_user, travel, page_for, upstream):
    writer = make_user()
    folders.share(user, travel, writers=[writer])
    upstream.queue(reply.text("Oslo"))
    chat = ChatPage(page_for(writer, f"/folders/{travel.id}"))

    expect(chat.ask("And north?")).to_have_text("Oslo")

    assert record(writer, chat.chat_id)["folder_id"] == travel.id
    expect_thread(user, chat.chat_id, "And north?", "Oslo")
