import pytest
from playwright.sync_api import expect

from harness.browser.channel import ChannelPage, EncryptedPage
from harness.browser.widgets import choose, dialog
from harness.client import channels, groups
from harness.instance.http import ok

pytestmark = [pytest.mark.secure_context, pytest.mark.since("0.12.3")]


@pytest.fixture
def direct(configure, admin, user):
    configure("admin", ENABLE_CHANNELS=True, ENABLE_ENCRYPTED_CHANNELS=True)
    return channels.create(admin, "", type="dm", user_ids=[user.id])


def open_options(page):
    page.get_by_role("main").get_by_label("Conversation options").click()


def start(screen):
    open_options(screen.page)
    choose(screen.page, "Encrypted Chat")
    chat = EncryptedPage(screen.page)
    expect(chat.log).to_be_visible()
    expect(chat.input).to_have_attribute("contenteditable", "true")
    return chat


def codes(page):
    page.get_by_role("button", name="2 participants").click()
    expect(dialog(page).locator("code")).to_have_count(2)
    return sorted(dialog(page).locator("code").all_text_contents())


@pytest.mark.journey
def test_two_people_talk_and_the_server_neither_sees_nor_keeps_it(admin, user, direct, page_for):
    groups.permit(user, "features.encrypted_channels")
    page, sent = page_for(admin, None), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(str(frame))))
    page.goto(f"/channels/{direct.id}")
    inviting = ChannelPage(page).wait_until_live(direct, user)
    invited = ChannelPage(page_for(user, f"/channels/{direct.id}")).wait_until_live(direct, admin)

    host = start(inviting)
    invited.page.get_by_role("button", name="Join encrypted chat").click()
    guest = EncryptedPage(invited.page)
    expect(host.log).to_contain_text(f"{user.name} joined")
    expect(guest.input).to_have_attribute("contenteditable", "true")
    host.send("The code is swordfish")
    expect(guest.texts).to_have_text(["The code is swordfish"])
    guest.send("Understood")

    expect(host.texts).to_have_text(["The code is swordfish", "Understood"])
    expect(host.message("swordfish")).to_contain_text("Delivered")
    assert codes(host.page) == codes(guest.page)
    assert any("encryption:" in frame for frame in sent)
    assert not any("swordfish" in frame for frame in sent)
    assert ok(user.client().get(f"{direct.url}/messages")) == []


def test_reloading_ends_an_encrypted_chat(admin, user, direct, page_for):
    direct.post(user, "In the clear")
    screen = ChannelPage(page_for(admin, f"/channels/{direct.id}")).wait_until_live(direct, user)
    chat = start(screen)
    chat.send("For now only")
    expect(chat.texts).to_have_text(["For now only"])

    chat.page.reload()

    expect(chat.ended).to_be_visible()
    chat.page.get_by_role("button", name="Return to conversation").click()
    expect(screen.texts).to_have_text(["In the clear"])


@pytest.mark.parametrize("permitted", [True, False], ids=["permitted", "not permitted"])
def test_encrypted_chat_is_offered_only_with_its_permission(admin, user, direct, page_for, permitted):
    if permitted:
        groups.permit(user, "features.encrypted_channels")
    page = ChannelPage(page_for(user, f"/channels/{direct.id}")).wait_until_live(direct, admin).page

    open_options(page)

    expect(page.get_by_role("menuitemradio", name="All messages")).to_be_visible()
    expect(page.get_by_role("menuitem", name="Encrypted Chat")).to_be_visible(visible=permitted)
