import pytest
from playwright.sync_api import expect

from harness.browser.channel import ChannelPage
from harness.browser.widgets import choose, confirm, dialog, toast
from harness.client import channels
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture
def general(configure, admin, user):
    configure("admin", ENABLE_CHANNELS=True)
    return channels.create(admin, "general", writers=[user])


@pytest.fixture
def lunch(general, admin, user):
    return channels.create(admin, "lunch", type="group", is_private=True, user_ids=[user.id])


@pytest.fixture
def open_general(page_for, general, admin, user):
    """Shows the channel "general", and the list of channels beside it."""

    def open_as(person):
        screen = ChannelPage(page_for(person, f"/channels/{general.id}"))
        screen.wait_until_live(general, user if person is admin else admin).show_channels()
        expect(screen.link("general")).to_be_visible()
        return screen

    return open_as


def listed(person):
    return {each["name"]: each for each in ok(person.client().get("/api/v1/channels/"))}


def open_channel_form(page, kind):
    page.get_by_role("button", name="Channels", exact=True).hover()
    page.get_by_role("button", name="Create Channel").click()
    dialog(page).get_by_role("combobox").first.select_option(label=kind)
    return dialog(page)


@pytest.mark.journey
def test_a_direct_message_reaches_its_person_and_nobody_else(admin, user, make_user, open_general):
    outsider = make_user()
    sender, receiver = open_general(user), open_general(admin)

    form = open_channel_form(sender.page, "Direct Message")
    form.get_by_text(admin.name, exact=True).click()
    form.get_by_role("button", name="Create", exact=True).click()
    expect(sender.page).to_have_title(f"{admin.name} / Open WebUI")
    # The receiver fetches its list anew. A message sent meanwhile would be counted twice, or not at all.
    expect(receiver.link(user.name)).to_be_visible()
    sender.send("Just between us")

    expect(receiver.link(user.name).get_by_title("Unread")).to_have_text("1")
    receiver.link(user.name).click()
    expect(receiver.texts).to_have_text(["Just between us"])
    assert {each["id"] for each in listed(admin)[""]["users"]} == {admin.id, user.id}
    assert listed(outsider) == {}


def test_an_admin_creates_a_channel_that_starts_out_private(admin, user, open_general):
    screen = open_general(admin)

    form = open_channel_form(screen.page, "Channel")
    form.get_by_placeholder("new-channel").fill("Release Plans")
    form.get_by_role("button", name="Create", exact=True).click()

    expect(screen.link("release-plans")).to_be_visible()
    expect(screen.page).to_have_url(f"/channels/{listed(admin)['release-plans']['id']}")
    assert list(listed(user)) == ["general"]


def test_an_admin_deletes_a_channel_for_everyone(admin, user, lunch, open_general, target):
    screen = open_general(admin)

    screen.options("lunch").click()
    if target.has("0.12.1"):
        choose(screen.page, "Edit channel")
    dialog(screen.page).get_by_role("button", name="Delete").click()
    confirm(screen.page, "Delete")

    expect(screen.link("lunch")).to_be_hidden()
    assert list(listed(user)) == ["general"]


def test_a_message_elsewhere_is_announced_and_unread_until_it_is_opened(admin, user, lunch, open_general):
    screen = open_general(user)

    lunch.post(admin, "Soup today")

    expect(toast(screen.page, "Soup today")).to_contain_text("#lunch")
    expect(screen.link("lunch").get_by_title("Unread")).to_have_text("1")
    assert listed(user)["lunch"]["unread_count"] == 1

    screen.link("lunch").click()

    expect(screen.texts).to_have_text(["Soup today"])
    expect(screen.link("lunch").get_by_title("Unread")).to_be_hidden()
    wait_for(lambda: listed(user)["lunch"]["unread_count"] == 0, what="the channel to count as read")


@pytest.mark.since("0.12.1")
def test_a_muted_channel_announces_only_mentions(admin, user, lunch, open_general):
    screen = open_general(user)
    screen.options("lunch").click()
    choose(screen.page, "Mentions only")
    expect(screen.link("lunch")).to_contain_text("Mentions only")

    lunch.post(admin, "Soup today")
    lunch.post(admin, f"<@U:{user.id}|{user.name}> are you coming?")

    expect(toast(screen.page, f"@{user.name} are you coming?")).to_be_visible()
    # No waiting here: a toast leaves by itself.
    assert not toast(screen.page, "Soup today").is_visible()
    expect(screen.link("lunch").get_by_title("Unread")).to_be_hidden()
    assert listed(user)["lunch"]["is_channel_muted"] is True


@pytest.mark.regression(30432, fixed_in="0.12.0")
def test_someone_added_to_a_group_sees_it_without_a_reload(admin, user, general, open_general):
    crew = channels.create(admin, "crew", type="group", is_private=True)
    crew.post(admin, "Welcome aboard")
    screen = open_general(user)
    expect(screen.link("crew")).to_be_hidden()

    ok(admin.client().post(f"{crew.url}/update/members/add", json={"user_ids": [user.id]}))

    expect(screen.link("crew")).to_be_visible()
    screen.link("crew").click()
    expect(screen.texts).to_have_text(["Welcome aboard"])


def test_a_reply_begun_in_one_channel_is_not_carried_into_the_next(admin, user, general, lunch, open_general):
    general.post(admin, "Any news?")
    lunch.post(admin, "Soup today")
    screen = open_general(user)
    screen.act_on("Any news?", "Reply")
    expect(screen.root.get_by_text("Replying to")).to_be_visible()

    screen.link("lunch").click()
    expect(screen.texts).to_have_text(["Soup today"])
    screen.send("Count me in")

    newest = wait_for(
        lambda: ok(admin.client().get(f"{lunch.url}/messages"))[0],
        lambda message: message["content"] == "Count me in",
        what="the message",
    )
    assert newest["reply_to_id"] is None


@pytest.mark.known_bug("Messages that arrive late replace those of the channel that was opened since")
def test_a_slow_channel_does_not_show_its_messages_in_the_next_one(admin, user, general, lunch, open_general):
    general.post(admin, "Any news?")
    lunch.post(admin, "Soup today")
    screen, held = open_general(user), []
    screen.page.route(f"**{lunch.url}/messages?*", lambda route: held.append(route))
    with screen.page.expect_request(f"**{lunch.url}/messages?*"):
        screen.link("lunch").click()
    screen.link("general").click()
    screen.message("Any news?").wait_for()

    with screen.page.expect_request_finished(lambda request: f"{lunch.url}/messages?" in request.url):
        held[0].continue_()
    general.post(admin, "None")
    screen.message("None").wait_for()

    expect(screen.texts).to_have_text(["Any news?", "None"], timeout=1000)
