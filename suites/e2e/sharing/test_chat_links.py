import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.auth import AuthPage
from harness.browser.chat import ChatPage
from harness.browser.sharing import AccessDialog
from harness.browser.transcripts import expect_thread, record, thread
from harness.browser.widgets import confirm, toast
from harness.chat import ask
from harness.client import chats, groups
from harness.instance.http import ok
from harness.wait import wait_for

ANYONE = [{"principal_type": "anyone", "principal_id": "*", "permission": "read"}]


@pytest.fixture
def saved(user):
    return chats.create(user, "Capitals", "France?", "Paris")


@pytest.fixture
def reader(make_user):
    return make_user(name="Reader")


def open_share_dialog(user, saved, page_for):
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))
    # The dialog shows before it knows who has access, and that answer would undo a change made meanwhile.
    with chat.page.expect_request_finished(lambda request: request.url.endswith(f"/shared/{saved.id}/access")):
        chat.act("Share")
    return AccessDialog(chat.page, "Share Chat")


def test_a_copied_link_is_private_at_first(user, reader, saved, page_for, clipboard):
    sharing = open_share_dialog(user, saved, page_for)

    confirm(sharing.page, "Copy Link")

    copied = wait_for(clipboard.read, lambda text: "/s/" in text, what="the link to be on the clipboard")
    link = chats.Link(record(user, saved.id)["share_id"], saved)
    assert copied == sharing.page.url.replace(f"/c/{saved.id}", f"/s/{link.id}")
    assert "Paris" in user.client().get(link.url).text
    assert reader.client().get(link.url).status_code == 401


@pytest.mark.journey
def test_a_person_added_in_the_dialog_can_read_but_not_write(user, reader, saved, page_for, target):
    if not target.has("0.12.0"):  # The dialog offers the list of people only once there is a link.
        chats.share(user, saved)
    sharing = open_share_dialog(user, saved, page_for)

    sharing.add("Reader")
    expect(toast(sharing.page, "Access updated")).to_be_visible()

    theirs = ChatPage(page_for(reader, f"/s/{record(user, saved.id)['share_id']}"))
    expect(theirs.page.get_by_role("heading", level=1)).to_have_text("Capitals")
    expect(theirs.messages).to_contain_text(["France?", "Paris"])
    expect(theirs.input).to_have_count(0)
    expect(theirs.button("Edit")).to_have_count(0)


def test_a_deleted_link_stops_working(user, reader, saved, page_for):
    link = chats.share(user, saved, readers=[reader])
    assert "Paris" in reader.client().get(link.url).text
    sharing = open_share_dialog(user, saved, page_for)

    confirm(sharing.page, "delete this link")

    expect(sharing.dialog.get_by_role("button", name="Copy Link", exact=True)).to_be_visible()
    assert reader.client().get(link.url).status_code == 401


@pytest.mark.journey
def test_later_messages_are_shared_only_when_the_link_is_updated(user, reader, saved, page_for, upstream):
    link = chats.share(user, saved, readers=[reader])
    upstream.queue(reply.text("Rome"))
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))
    chat.ask("Italy?")
    expect_thread(user, saved.id, "France?", "Paris", "Italy?", "Rome")
    assert "Rome" not in str(ok(reader.client().get(link.url)))

    chat.act("Share")
    confirm(chat.page, "Update and Copy Link")

    wait_for(lambda: reader.client().get(link.url).text, lambda text: "Rome" in text, what="the link to be updated")


def test_a_link_shows_nothing_to_someone_it_is_not_shared_with(user, reader, make_user, saved, page_for):
    link = chats.share(user, saved, readers=[reader])

    chat = ChatPage(page_for(make_user(), f"/s/{link.id}"))

    expect(chat.page).to_have_url("/")
    expect(chat.input).to_be_visible()
    expect(chat.replies).to_have_count(0)


@pytest.mark.regression(31334, fixed_in="0.12.0")
def test_a_link_leads_through_signing_in_to_the_chat(user, reader, saved, page_for):
    link = chats.share(user, saved, readers=[reader])
    page = page_for(None, f"/s/{link.id}")
    expect(page).to_have_url(re.compile("/auth"))

    AuthPage(page).sign_in(reader.email, reader.password)

    expect(ChatPage(page).replies).to_have_text(["Paris"])


def test_an_open_link_can_be_read_without_an_account(user, saved, page_for):
    groups.permit(user, "sharing.open_chats")
    link = chats.share(user, saved)
    ok(user.client().post(f"{link.access_url}/update", json={"access_grants": ANYONE}))

    chat = ChatPage(page_for(None, f"/s/{link.id}"))

    expect(chat.replies).to_have_text(["Paris"])
    expect(chat.page.get_by_role("button", name="Clone Chat")).to_have_count(0)


@pytest.mark.journey
@pytest.mark.regression(32505, fixed_in="0.12.3")
def test_a_reader_can_clone_a_shared_chat_and_regenerate_in_the_clone(user, reader, page_for, upstream):
    upstream.queue(reply.text("Paris"), reply.text("Lyon"))
    answer = ask(user.client(), "France?")
    original = chats.Chat(answer.chat_id, "France?", (answer.id,))
    link = chats.share(user, original, readers=[reader])
    chat = ChatPage(page_for(reader, f"/s/{link.id}"))

    chat.page.get_by_role("button", name="Clone Chat").click()
    expect(chat.input).to_be_visible()
    chat.regenerate("Paris")

    expect(chat.replies).to_have_text(["Lyon"])
    expect_thread(reader, chat.chat_id, "France?", "Lyon")
    assert thread(user, original.id) == ["France?", "Paris"]


@pytest.mark.journey
@pytest.mark.since("0.12.0")
def test_with_replies_allowed_the_owner_sees_a_readers_turn_live(user, reader, saved, page_for, upstream):
    link = chats.share(user, saved, readers=[reader], replies=True)
    upstream.queue(reply.text("Rome"))
    mine = ChatPage(page_for(user, f"/c/{saved.id}"))
    expect(mine.replies).to_have_text(["Paris"])
    theirs = ChatPage(page_for(reader, f"/s/{link.id}"))

    theirs.ask("Italy?")

    expect(mine.replies).to_have_text(["Paris", "Rome"])
    expect(mine.message("Italy?")).to_contain_text("Reader")
    expect_thread(user, saved.id, "France?", "Paris", "Italy?", "Rome")


@pytest.mark.regression(32657, fixed_in="0.12.4")
def test_the_page_of_a_link_fetches_its_chat_once(user, reader, saved, page_for):
    link = chats.share(user, saved, readers=[reader])
    chat, requested = ChatPage(page_for(reader, None)), []
    chat.page.on("request", lambda request: requested.append(request.url))

    chat.page.goto(f"/s/{link.id}")
    expect(chat.replies).to_have_text(["Paris"])

    # Making and opening a clone takes longer than another round of loading would.
    chat.page.get_by_role("button", name="Clone Chat").click()
    expect(chat.input).to_be_visible()
    assert sum(url.endswith(link.url) for url in requested) == 1
