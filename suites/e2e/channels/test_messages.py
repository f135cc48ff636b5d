from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from harness import reply
from harness.browser.channel import ChannelPage
from harness.browser.chat import ChatPage
from harness.browser.widgets import confirm, dialog
from harness.client import channels, prompts
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture
def channel(configure, admin, user):
    configure("admin", ENABLE_CHANNELS=True)
    return channels.create(admin, writers=[user])


@pytest.fixture
def open_channel(page_for, channel, admin, user):
    def open_as(person):
        page = page_for(person, f"/channels/{channel.id}")
        return ChannelPage(page).wait_until_live(channel, user if person is admin else admin)

    return open_as


@pytest.fixture
def stored(channel, admin):
    """`stored(count)`: the channel's messages, oldest first, once there are that many."""
    return lambda count: wait_for(
        lambda: ok(admin.client().get(f"{channel.url}/messages"))[::-1],
        lambda messages: len(messages) == count,
        what=f"{count} stored messages",
    )


@pytest.mark.smoke
@pytest.mark.journey
def test_two_people_see_each_other_type_and_talk(admin, user, open_channel, stored):
    first, second = open_channel(admin), open_channel(user)

    first.input.fill("Lunch?")
    expect(second.root.get_by_text(f"{admin.name} is typing...")).to_be_visible()
    first.input.press("Enter")
    expect(second.texts).to_have_text(["Lunch?"])
    second.send("At noon")

    expect(first.texts).to_have_text(["Lunch?", "At noon"])
    expect(second.texts).to_have_text(["Lunch?", "At noon"])
    expect(first.message("At noon")).to_contain_text(user.name)
    assert [(each["user_id"], each["content"]) for each in stored(2)] == [
        (admin.id, "Lunch?"),
        (user.id, "At noon"),
    ]


def test_a_person_edits_their_own_message(user, channel, open_channel, admin):
    message = channel.post(user, "At ten")
    screen = open_channel(user)

    screen.act_on("At ten", "Edit")
    screen.messages.get_by_role("textbox").fill("At eleven")
    screen.messages.get_by_role("button", name="Save").click()

    expect(screen.message("At eleven")).to_contain_text("(edited)")
    assert ok(admin.client().get(message.url))["content"] == "At eleven"


def test_a_person_deletes_their_own_message(user, channel, open_channel, stored):
    channel.post(user, "Wrong room")
    channel.post(user, "Right room")
    screen = open_channel(user)

    screen.act_on("Wrong room", "Delete")
    confirm(screen.page)

    expect(screen.texts).to_have_text(["Right room"])
    assert stored(1)[0]["content"] == "Right room"


def test_the_edits_and_deletions_of_others_show_without_a_reload(admin, user, channel, open_channel):
    changed, removed = channel.post(admin, "At ten"), channel.post(admin, "Never mind")
    screen = open_channel(user)
    expect(screen.texts).to_have_text(["At ten", "Never mind"])

    ok(admin.client().post(f"{changed.url}/update", json={"content": "At eleven"}))
    ok(admin.client().delete(f"{removed.url}/delete"))

    expect(screen.texts).to_have_text(["At eleven"])


def test_a_reply_quotes_its_message(admin, user, channel, open_channel, stored):
    question = channel.post(admin, "Who has the key?")
    screen = open_channel(user)

    screen.act_on("Who has the key?", "Reply")
    expect(screen.root.get_by_text(f"Replying to {admin.name}")).to_be_visible()
    screen.send("I do")

    expect(screen.message("I do").get_by_role("button", name="Who has the key?")).to_be_visible()
    assert stored(2)[1]["reply_to_id"] == question.id


def test_a_reaction_is_joined_and_taken_back(admin, user, channel, open_channel):
    message = channel.post(admin, "Shipped")
    screen = open_channel(user)
    ok(admin.client().post(f"{message.url}/reactions/add", json={"name": "rocket"}))
    reaction = screen.message("Shipped").get_by_role("button", name="rocket")

    def wait_for_reactions_of(*people):
        wait_for(
            lambda: {each["id"] for each in ok(admin.client().get(message.url))["reactions"][0]["users"]},
            lambda ids: ids == {person.id for person in people},
            what=f"the reactions of {people}",
        )

    reaction.click()
    expect(reaction).to_have_text("2")
    wait_for_reactions_of(admin, user)

    reaction.click()
    expect(reaction).to_have_text("1")
    wait_for_reactions_of(admin)


def test_a_pinned_message_is_listed(admin, user, channel, open_channel):
    channel.post(admin, "Small talk")
    rule = channel.post(admin, "House rules")
    screen = open_channel(user)

    screen.act_on("House rules", "Pin")

    pinned = wait_for(lambda: ok(admin.client().get(f"{channel.url}/messages/pinned")), what="the pin")
    assert [(each["id"], each["pinned_by"]) for each in pinned] == [(rule.id, user.id)]
    screen.page.get_by_role("button", name="Pinned Messages").click()
    expect(dialog(screen.page)).to_contain_text("House rules")
    expect(dialog(screen.page)).not_to_contain_text("Small talk")


@pytest.mark.journey
def test_a_thread_keeps_its_replies_out_of_the_channel(admin, user, channel, open_channel):
    question = channel.post(admin, "Lunch?")
    screen = open_channel(user)

    screen.act_on("Lunch?", "Reply in Thread")
    expect(screen.thread.texts).to_have_text(["Lunch?"])
    screen.thread.send("Yes")
    expect(screen.message("Lunch?")).to_contain_text("1 Replies")
    channel.post(admin, "Good", thread=question)

    expect(screen.thread.texts).to_have_text(["Lunch?", "Yes", "Good"])
    expect(screen.message("Lunch?")).to_contain_text("2 Replies")
    expect(screen.texts).to_have_text(["Lunch?"])
    thread = ok(admin.client().get(f"{question.url}/thread"))
    assert [each["content"] for each in thread if each["parent_id"]] == ["Good", "Yes"]


@pytest.mark.regression(32489, fixed_in="0.12.3")
def test_a_reply_begun_in_one_thread_is_not_carried_into_the_next(admin, user, channel, open_channel):
    lunch, dinner = channel.post(admin, "Lunch?"), channel.post(admin, "Dinner?")
    channel.post(admin, "Noodles", thread=lunch)
    screen = open_channel(user)
    screen.act_on("Lunch?", "Reply in Thread")
    screen.thread.act_on("Noodles", "Reply")
    expect(screen.thread.root.get_by_text("Replying to")).to_be_visible()

    screen.act_on("Dinner?", "Reply in Thread")
    expect(screen.thread.texts).to_have_text(["Dinner?"])
    screen.thread.send("Soup")

    answers = wait_for(
        lambda: [each for each in ok(admin.client().get(f"{dinner.url}/thread")) if each["parent_id"]],
        what="the answer",
    )
    assert [(each["content"], each["reply_to_id"]) for each in answers] == [("Soup", None)]


def test_a_reader_follows_the_channel_but_cannot_write(configure, admin, user, page_for):
    configure("admin", ENABLE_CHANNELS=True)
    news = channels.create(admin, "news", readers=[user])
    screen = ChannelPage(page_for(user, f"/channels/{news.id}")).wait_until_live(news, admin)

    news.post(admin, "Closed on Friday")

    expect(screen.texts).to_have_text(["Closed on Friday"])
    expect(screen.input).to_have_attribute("contenteditable", "false")
    expect(screen.input).to_have_accessible_name("You do not have permission to send messages in this channel.")


def test_markup_in_a_message_or_a_name_stays_text(admin, user, make_user, configure, page_for):
    configure("admin", ENABLE_CHANNELS=True)
    image = "<img src=/nothing onerror=window.ran=1>"
    author = make_user(name=f"Name {image}")
    channel = channels.create(admin, writers=[user, author])
    texts = [image, "<script>window.ran=1</script>", "<svg onload=window.ran=1></svg>"]
    earlier = [channel.post(author, text) for text in texts]
    screen = ChannelPage(page_for(user, f"/channels/{channel.id}")).wait_until_live(channel, admin)

    channel.post(author, "**Bold** [link](javascript:window.ran=1)", reply_to_id=earlier[0].id)

    expect(screen.texts).to_have_text([*texts, "Bold link"])
    expect(screen.texts.get_by_role("strong")).to_have_text("Bold")
    expect(screen.messages.first).to_contain_text(author.name)
    expect(screen.root.locator("[onerror], [onload], script, [href^=javascript]")).to_have_count(0)
    assert screen.page.evaluate("window.ran") is None


@pytest.mark.regression(31998, fixed_in="0.12.0")
def test_a_mentioned_model_answers_in_a_thread_as_it_writes(user, open_channel, upstream):
    start, halfway = reply.Hold(), reply.Hold()
    upstream.queue(reply.text(start, "Half of it", halfway, " and the rest"))
    screen = open_channel(user)

    screen.input.press_sequentially("@scrip")
    screen.page.locator("#suggestions-container").get_by_role("button", name="scripted").click()
    screen.input.press_sequentially("what is new?")
    screen.send_button.click()
    screen.root.get_by_role("button", name="1 Replies").click()
    expect(screen.thread.messages).to_have_count(2)  # A thread drops what is written while it loads.
    start.release()
    expect(screen.thread.texts.last).to_have_text("Half of it")
    halfway.release()

    expect(screen.thread.texts.last).to_have_text("Half of it and the rest")
    assert "what is new?" in str(upstream.chat_requests()[0]["messages"][-1]["content"])


def test_an_attached_file_reaches_the_other_members(admin, user, open_channel, channel, stored):
    screen = open_channel(user)
    menu = {"name": "menu.txt", "mimeType": "text/plain", "buffer": b"Soup and bread"}

    screen.root.locator("input[type=file]").set_input_files(menu)
    expect(screen.root.get_by_text("menu.txt")).to_be_visible()
    ChatPage(screen.page).wait_until_uploaded("menu.txt")  # Before 0.12.0, a message does not wait for its files.
    screen.send("For today")

    expect(screen.message("For today")).to_contain_text("menu.txt")
    (file,) = ok(admin.client().get(f"{channel.url}/messages/{stored(1)[0]['id']}/data"))["files"]
    assert admin.client().get(f"/api/v1/files/{file['id']}/content").content == b"Soup and bread"


def test_scrolling_up_loads_older_messages_once_each(admin, user, channel, open_channel):
    texts = [f"Line {number}" for number in range(55)]
    for text in texts:
        channel.post(admin, text)
    screen = open_channel(user)
    expect(screen.texts).to_have_text(texts[5:])

    screen.messages.first.evaluate("message => message.scrollIntoView({block: 'end'})")

    expect(screen.texts).to_have_text(texts)


@pytest.mark.regression(32712, fixed_in="0.12.4")
def test_a_slash_command_inserts_the_text_of_its_prompt(admin, user, open_channel, stored):
    prompts.create(admin, "Who cooks today?", "The rota", command="rota", readers=[user])
    screen = open_channel(user)

    screen.input.press_sequentially("/rot")
    screen.page.get_by_role("button", name="The rota").click()

    expect(screen.input).to_have_text("Who cooks today?")
    screen.send_button.click()
    assert stored(1)[0]["content"] == "Who cooks today?"


@pytest.mark.regression(32692, fixed_in="0.12.4")
def test_image_compression_applies_to_channels_by_default(user, open_channel):
    compression = {"imageCompression": True, "imageCompressionSize": {"width": 10, "height": 10}}
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": compression}))
    Image.new("RGB", (40, 40)).save(picture := BytesIO(), "PNG")
    screen = open_channel(user)

    with screen.page.expect_response(lambda done: done.request.method == "POST" and "/files/" in done.url) as upload:
        square = {"name": "square.png", "mimeType": "image/png", "buffer": picture.getvalue()}
        screen.root.locator("input[type=file]").set_input_files(square)

    kept = user.client().get(f"/api/v1/files/{upload.value.json()['id']}/content")
    assert Image.open(BytesIO(kept.content)).size == (10, 10)
