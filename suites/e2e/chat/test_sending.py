import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.held import HeldRequest
from harness.browser.sidebar import Sidebar
from harness.browser.transcripts import expect_thread, expect_titles, record, sent
from harness.client import chats
from harness.errors import SetupError
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.mark.smoke
def test_a_message_gets_a_reply_that_is_shown_and_stored(user, page_for, upstream):
    upstream.queue(reply.text("Hello ", "there"))
    chat = ChatPage(page_for(user))

    answer = chat.ask("Good morning")

    expect(answer).to_have_text("Hello there")
    expect(chat.input).to_have_text("")
    assert sent(upstream.chat_requests()[0]) == ["Good morning"]
    expect_thread(user, chat.chat_id, "Good morning", "Hello there")


def test_a_reopened_chat_goes_on_with_its_history(user, page_for, upstream):
    saved = chats.create(user, "Capitals", "France?", "Paris")
    upstream.queue(reply.text("Rome"))
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))

    chat.ask("Italy?")

    expect(chat.replies).to_have_text(["Paris", "Rome"])
    assert sent(upstream.chat_requests()[0]) == ["France?", "Paris", "Italy?"]
    expect_thread(user, saved.id, "France?", "Paris", "Italy?", "Rome")


def test_a_reply_is_shown_while_it_streams(user, page_for, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Once upon", hold, " a time"))
    chat = ChatPage(page_for(user))

    chat.send("A story")
    expect(chat.replies).to_have_text(["Once upon"])
    expect(chat.stop_button).to_be_visible()
    hold.release()

    expect(chat.replies).to_have_text(["Once upon a time"])
    expect(chat.stop_button).to_be_hidden()
    expect_thread(user, chat.chat_id, "A story", "Once upon a time")


@pytest.mark.journey
def test_stop_hangs_up_on_the_model_and_keeps_what_was_written(user, page_for, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Once upon", hold, " a time"), reply.text("Gladly"))
    chat = ChatPage(page_for(user))
    chat.send("A story")
    expect(chat.replies).to_have_text(["Once upon"])
    chat_id = chat.chat_id

    chat.stop_button.click()

    hold.wait_until_dropped()
    expect_thread(user, chat_id, "A story", "Once upon")
    chat.ask("Another")
    expect(chat.replies).to_have_text(["Once upon", "Gladly"])
    assert sent(upstream.chat_requests()[1]) == ["A story", "Once upon", "Another"]


def test_enter_sends_and_shift_enter_breaks_the_line(user, page_for, upstream):
    upstream.queue(reply.text("Noted"))
    chat = ChatPage(page_for(user))

    chat.input.press_sequentially("Milk")
    chat.input.press("Shift+Enter")
    chat.input.press_sequentially("Eggs")
    chat.input.press("Enter")

    expect(chat.replies).to_have_text(["Noted"])
    assert [sent(request) for request in upstream.chat_requests()] == [["Milk\nEggs"]]


def test_a_new_chat_gets_the_generated_title(user, page_for, upstream):
    upstream.queue(reply.text("Soup"), reply.task("title", "Lunch plans"))
    chat = ChatPage(page_for(user))
    sidebar = Sidebar.open(chat.page)

    chat.ask("What shall I eat?")

    expect(sidebar.titles).to_have_text(["Lunch plans"])
    expect(chat.page).to_have_title(re.compile("^Lunch plans"))
    expect_titles(user, "Lunch plans")


def test_a_suggested_follow_up_is_sent_with_a_click(user, page_for, upstream):
    upstream.queue(reply.text("Soup"), reply.task("follow_ups", ["Which soup?"]), reply.text("Leek"))
    chat = ChatPage(page_for(user))
    chat.ask("Lunch?")

    chat.button("Follow up: Which soup?").click()

    expect(chat.replies).to_have_text(["Soup", "Leek"])
    expect_thread(user, chat.chat_id, "Lunch?", "Soup", "Which soup?", "Leek")


@pytest.mark.since("0.12.0")
def test_a_link_chooses_the_model_and_fills_in_the_question(user, page_for, upstream):
    upstream.queue(reply.text("Four"))

    chat = ChatPage(page_for(user, "/?model=second&q=2%20%2B%202%20%26%20why%3F"))

    expect(chat.input).to_have_text("2 + 2 & why?")
    chat.send_button.click()
    expect(chat.replies).to_have_text(["Four"])
    assert [(each["model"], sent(each)) for each in upstream.chat_requests()] == [("second", ["2 + 2 & why?"])]


@pytest.mark.journey
def test_a_message_sent_during_a_reply_waits_for_its_end(user, page_for, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Par", hold, "is"), reply.text("Rome"))
    chat = ChatPage(page_for(user))
    chat.send("France?")
    expect(chat.replies).to_have_text(["Par"])

    chat.send("Italy?")
    expect(chat.page.get_by_role("button", name="Send now")).to_be_visible()
    hold.release()

    expect(chat.replies).to_have_text(["Paris", "Rome"])
    assert sent(upstream.chat_requests()[1]) == ["France?", "Paris", "Italy?"]
    expect_thread(user, chat.chat_id, "France?", "Paris", "Italy?", "Rome")


@pytest.mark.journey
def test_the_controls_of_a_chat_set_its_system_prompt(user, page_for, upstream):
    saved = chats.create(user, "Capitals", "France?", "Paris")
    upstream.queue(reply.text("Roma"))
    chat = ChatPage.load(page_for(user, None), f"/c/{saved.id}")

    chat.page.get_by_role("button", name="Controls", exact=True).click()
    chat.page.get_by_placeholder("Enter system prompt").fill("Answer in Italian")
    chat.ask("Italy?")

    assert upstream.chat_requests()[0]["messages"][0] == {"role": "system", "content": "Answer in Italian"}
    wait_for(
        lambda: record(user, saved.id)["chat"].get("params", {}),
        lambda params: params.get("system") == "Answer in Italian",
        what="the chat to keep its system prompt",
    )


def stored_with(user, params):
    """The path of a chat whose controls have these values."""
    saved = chats.restore(user, chats.document("Capitals", "France?", "Paris") | {"params": params})
    return f"/c/{saved.id}"


@pytest.mark.regression(30333, fixed_in="0.12.0")
def test_a_chat_whose_system_prompt_was_cleared_uses_the_persons_own(user, page_for, upstream):
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"system": "Be brief."}}))
    upstream.queue(reply.text("Rome"))
    chat = ChatPage.load(page_for(user, None), stored_with(user, {"system": ""}))

    chat.ask("Italy?")

    assert sent(upstream.chat_requests()[0]) == ["Be brief.", "France?", "Paris", "Italy?"]


@pytest.mark.regression(31361, fixed_in="0.12.0")
def test_a_chats_own_choice_of_streaming_outweighs_the_persons(user, page_for, upstream):
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"params": {"stream_response": True}}}))
    upstream.queue(reply.text("Rome"))
    chat = ChatPage.load(page_for(user, None), stored_with(user, {"stream_response": False}))

    expect(chat.ask("Italy?")).to_have_text("Rome")

    assert upstream.chat_requests()[0]["stream"] is False


@pytest.mark.regression(31504, fixed_in="0.12.0")
def test_enter_sends_a_message_that_ends_in_a_smiley(user, page_for, upstream):
    upstream.queue(reply.text("Any time"))
    chat = ChatPage.load(page_for(user, None))

    chat.input.press_sequentially("Thanks :)")
    chat.input.press("Enter")

    expect(chat.replies).to_have_text(["Any time"])
    assert sent(upstream.chat_requests()[0]) == ["Thanks :)"]


@pytest.mark.secure_context  # Playwright fetches the answer itself, and knows only loopback's name.
@pytest.mark.regression(32550, fixed_in="0.12.4")
def test_a_first_reply_that_ends_before_the_page_has_the_chats_id_is_shown(user, page_for, upstream):
    upstream.queue(reply.text("Rome"))
    chat = ChatPage.load(page_for(user, None))
    question = HeldRequest(chat.page, "**/api/chat/completions")

    chat.send("Italy?")
    answer = question.wait().fetch()
    tasks = f"/api/tasks/chat/{answer.json()['chat_id']}"
    wait_for(lambda: not ok(user.client().get(tasks))["task_ids"], what="the reply to end", error=SetupError)
    question.wait().fulfill(response=answer)

    expect(chat.replies).to_have_text(["Rome"])
    expect(chat.stop_button).to_be_hidden()
    expect_thread(user, chat.chat_id, "Italy?", "Rome")
