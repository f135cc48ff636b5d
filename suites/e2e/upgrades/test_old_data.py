import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.auth import AuthPage
from harness.browser.channel import ChannelPage
from harness.browser.chat import ChatPage
from harness.browser.note import NotePage
from harness.browser.sidebar import Sidebar

OLDEST = "0.9.6"


@pytest.mark.journey
def test_a_person_signs_in_after_an_upgrade_and_goes_on_with_an_old_chat(old_data, start_on, page_for, upstream):
    data = old_data(OLDEST)
    author = data.manifest.accounts["Author"]
    auth = AuthPage(page_for(None, "/auth", on=start_on(data)))
    chat = ChatPage(auth.page)
    upstream.queue(reply.text("Green"))

    auth.sign_in(author.email, author.password)

    expect(chat.input).to_be_visible()
    expect(auth.page.get_by_text("Closed on Sunday")).to_be_visible()
    sidebar = Sidebar.open(auth.page)
    expect(sidebar.pinned).to_have_text(["Branched"])
    expect(sidebar.show_folders().folder("Work")).to_be_visible()

    sidebar.chat("Branched").click()
    expect(chat.replies).to_have_text(["Red"])
    chat.press("Red", "Next message")
    expect(chat.replies).to_have_text(["Blue"])
    chat.ask("Another?")

    expect(chat.replies).to_have_text(["Blue", "Green"])


@pytest.mark.journey
def test_what_was_shared_with_a_group_is_still_shown_to_its_member(old_data, start_on, page_for):
    data = old_data(OLDEST)
    member, ids = data.manifest.person("Member", start_on(data)), data.manifest.ids

    page = page_for(member, f"/channels/{ids['channel']}")

    expect(ChannelPage(page).texts).to_have_text(["Lunch at noon?"])
    page.goto(f"/notes/{ids['note']}")
    expect(NotePage(page).root).to_contain_text("Tent and torch")
