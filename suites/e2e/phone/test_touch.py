import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.auth import AuthPage
from harness.browser.channel import ChannelPage
from harness.browser.chat import ChatPage
from harness.browser.phone import resize, sideways_overflow, swipe
from harness.client import channels, chats
from harness.instance.http import ok
from harness.wait import wait_for

UPRIGHT, ON_ITS_SIDE = "Pixel 5", "Pixel 5 landscape"


def sidebar(page):
    """Found only while it is open."""
    return page.get_by_role("navigation", name="Chat history")


@pytest.fixture
def open_chat(user, page_for):
    def open_with(*texts):
        stored = chats.create(user, "Trip", *texts)
        chat = ChatPage(page_for(user, f"/c/{stored.id}", device=UPRIGHT))
        expect(chat.replies.last).to_be_visible()
        return chat

    return open_with


@pytest.fixture
def channel(configure, admin, user):
    configure("admin", ENABLE_CHANNELS=True)
    return channels.create(admin, writers=[user])


@pytest.mark.journey
@pytest.mark.parametrize("device", [UPRIGHT, ON_ITS_SIDE], ids=["upright", "on its side"])
def test_a_person_signs_in_and_chats_by_tapping(user, page_for, upstream, device):
    upstream.queue(reply.text("Hello there"))
    auth = AuthPage(page_for(None, "/auth", device=device))
    chat = ChatPage(auth.page)

    for field, text in (auth.email, user.email), (auth.password, user.password):
        field.tap()
        auth.page.keyboard.insert_text(text)
    auth.sign_in_button.tap()
    chat.input.tap()
    chat.page.keyboard.insert_text("Good morning")
    chat.send_button.tap()

    expect(chat.replies).to_have_text(["Hello there"])
    expect(chat.replies).to_be_in_viewport()
    expect(chat.input).to_be_in_viewport(ratio=1)
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == "Good morning"


def test_enter_starts_a_new_line_instead_of_sending(user, page_for, upstream):
    upstream.queue(reply.text("Noted"))
    chat = ChatPage(page_for(user, device=UPRIGHT))

    chat.input.tap()
    chat.page.keyboard.type("Eggs\nMilk")
    chat.send_button.tap()

    expect(chat.replies).to_have_text(["Noted"])
    assert upstream.chat_requests()[0]["messages"][-1]["content"].splitlines() == ["Eggs", "Milk"]


def test_tapping_a_chat_in_the_sidebar_opens_it_and_closes_the_sidebar(user, open_chat):
    other = chats.create(user, "Recipe", "Soup?", "Take leeks")
    chat = open_chat("Where to?", "To the coast")

    chat.page.get_by_role("button", name="Open Sidebar").tap()
    sidebar(chat.page).get_by_role("link", name="Recipe").tap()

    expect(chat.replies).to_have_text(["Take leeks"])
    expect(chat.page).to_have_url(f"/c/{other.id}")
    expect(sidebar(chat.page)).to_be_hidden()


def test_swiping_right_opens_the_sidebar_and_left_closes_it(open_chat):
    chat = open_chat("Where to?", "To the coast")
    address, entry = chat.page.url, sidebar(chat.page).get_by_role("link", name="Trip")

    swipe(chat.replies, right=170)
    expect(entry).to_be_in_viewport(ratio=1)

    swipe(entry, right=-110)
    expect(sidebar(chat.page)).to_be_hidden()
    expect(chat.page).to_have_url(address)


@pytest.mark.since("0.12.4")
def test_swiping_left_opens_the_controls_and_right_closes_them(open_chat):
    chat = open_chat("Where to?", "To the coast")
    section = chat.page.get_by_text("Advanced Params")

    swipe(chat.replies, right=-180)
    expect(section).to_be_in_viewport(ratio=1)

    swipe(section, right=250)
    expect(section).to_be_hidden()
    expect(sidebar(chat.page)).to_be_hidden()


def test_a_slanted_swipe_down_scrolls_the_chat_and_opens_nothing(open_chat):
    lines = [f"Stop {number}" for number in range(40)]
    chat = open_chat("Which stops?", "\n\n".join(lines))
    address, last = chat.page.url, chat.replies.get_by_text("Stop 39")
    expect(last).to_be_in_viewport()
    chat.input.fill("A draft")

    swipe(chat.replies.get_by_text("Stop 32"), right=120, down=300)

    expect(last).not_to_be_in_viewport()
    expect(sidebar(chat.page)).to_be_hidden()
    expect(chat.page).to_have_url(address)
    expect(chat.input).to_have_text("A draft")


def test_a_wide_table_scrolls_under_the_finger_and_does_not_widen_the_page(open_chat):
    columns = [f"Column{number}" for number in range(12)]
    chat = open_chat("A table?", "\n".join("|".join(row) for row in (columns, ["-"] * 12, columns)))
    first = chat.replies.get_by_role("cell", name="Column0")
    expect(first).to_be_in_viewport()

    swipe(chat.replies.get_by_role("cell", name="Column3"), right=-220)

    expect(first).not_to_be_in_viewport()
    expect(chat.page.get_by_text("Advanced Params")).to_be_hidden()
    assert sideways_overflow(chat.page) == 0


def test_turning_the_phone_keeps_the_draft_and_a_reply_that_is_being_written(user, page_for, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("First half", hold, " and second half"))
    chat = ChatPage(page_for(user, device=UPRIGHT))
    chat.send("Tell me")
    expect(chat.replies).to_have_text(["First half"])
    chat.input.fill("A draft")

    resize(chat.page, 802, 293)
    expect(sidebar(chat.page)).to_be_visible()  # It is now wide enough for the desktop's strip of icons.
    hold.release()
    expect(chat.replies).to_have_text(["First half and second half"])
    resize(chat.page, 393, 727)

    expect(sidebar(chat.page)).to_be_hidden()
    expect(chat.input).to_have_text("A draft")
    expect(chat.input).to_be_in_viewport(ratio=1)
    assert sideways_overflow(chat.page) == 0


@pytest.mark.regression(32016, fixed_in="0.12.0")
def test_swiping_a_channel_message_starts_a_reply_and_not_the_sidebar(admin, user, channel, page_for):
    question = channel.post(admin, "Who has the key?")
    screen = ChannelPage(page_for(user, f"/channels/{channel.id}", device=UPRIGHT))

    swipe(screen.texts, right=150)

    expect(screen.root.get_by_text(f"Replying to {admin.name}")).to_be_visible()
    expect(sidebar(screen.page)).to_be_hidden()
    screen.input.fill("I do")
    screen.send_button.tap()
    answer = wait_for(
        lambda: ok(admin.client().get(f"{channel.url}/messages"))[0],
        lambda newest: newest["content"] == "I do",
        what="the answer",
    )
    assert answer["reply_to_id"] == question.id


def test_a_thread_opens_over_the_channel_and_takes_a_reply(admin, user, channel, page_for):
    question = channel.post(admin, "Lunch?")
    channel.post(admin, "Noodles", thread=question)
    screen = ChannelPage(page_for(user, f"/channels/{channel.id}", device=UPRIGHT))
    screen.wait_until_live(channel, admin)

    screen.root.get_by_role("button", name="1 Replies").tap()
    expect(screen.thread.texts).to_have_text(["Lunch?", "Noodles"])
    screen.thread.input.fill("Yes")
    screen.thread.send_button.tap()

    expect(screen.thread.texts).to_have_text(["Lunch?", "Noodles", "Yes"])
    wait_for(lambda: ok(admin.client().get(question.url))["reply_count"] == 2, what="the reply")
