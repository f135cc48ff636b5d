import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import expect_thread, messages, sent
from harness.client import chats
from harness.wait import wait_for

BOTH = "/?models=scripted,second"


def test_the_selector_offers_only_the_models_that_one_may_use(user, page_for):
    chat = ChatPage(page_for(user))

    chat.model_button.click()

    expect(chat.page.get_by_role("option")).to_have_count(2)
    expect(chat.page.get_by_role("option", name="Select scripted model")).to_be_visible()
    expect(chat.page.get_by_role("option", name="Select second model")).to_be_visible()


def test_another_model_can_take_over_a_chat(user, page_for, upstream):
    saved = chats.create(user, "Capitals", "France?", "Paris")
    upstream.queue(reply.text("Rome", model="second"))
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))

    chat.choose_model("second")
    chat.ask("Italy?")

    expect(chat.message("Rome")).to_contain_text("second")
    expect(chat.message("Paris")).to_contain_text("scripted")
    assert sent(upstream.chat_requests()[0]) == ["France?", "Paris", "Italy?"]
    expect_thread(user, saved.id, "France?", "Paris", "Italy?", "Rome")
    assert messages(user, saved.id)["Rome"]["model"] == "second"


@pytest.mark.journey
def test_two_models_answer_side_by_side_and_still_do_after_a_reload(user, page_for, upstream):
    upstream.queue(reply.text("Rome", model="scripted"), reply.text("Milan", model="second"))
    chat = ChatPage(page_for(user, "/?model=scripted"))

    chat.choose_model("second", compare=True)
    chat.send("Italy?")

    expect(chat.replies).to_have_text(["Rome", "Milan"])
    wait_for(lambda: {"Rome", "Milan"} <= messages(user, chat.chat_id).keys(), what="both replies to be stored")
    chat.page.reload()
    expect(chat.replies).to_have_text(["Rome", "Milan"])


@pytest.mark.journey
def test_the_chat_goes_on_from_the_reply_that_was_picked(user, page_for, upstream):
    upstream.queue(reply.text("Rome", model="scripted"), reply.text("Milan", model="second"))
    upstream.queue(reply.text("Sure", model="scripted"), reply.text("Certain", model="second"))
    chat = ChatPage(page_for(user, BOTH))
    chat.send("Italy?")
    expect(chat.merge_button).to_be_visible()

    chat.replies.filter(has_text="Rome").click()
    chat.send("Really?")

    expect(chat.replies).to_have_text(["Rome", "Milan", "Sure", "Certain"])
    assert [sent(each) for each in upstream.chat_requests()[2:]] == [["Italy?", "Rome", "Really?"]] * 2


def test_one_failing_model_does_not_spoil_the_reply_of_the_other(user, page_for, upstream):
    upstream.queue(reply.error(500, "Out of memory", model="scripted"), reply.text("Rome", model="second"))
    chat = ChatPage(page_for(user, BOTH))

    chat.send("Italy?")

    expect(chat.replies).to_contain_text(["Out of memory", "Rome"])
    stored = wait_for(lambda: messages(user, chat.chat_id).get("Rome"), what="the good reply to be stored")
    assert not stored.get("error")


def test_two_replies_can_be_merged(user, page_for, upstream):
    upstream.queue(reply.text("Rome", model="scripted"), reply.text("Milan", model="second"))
    chat = ChatPage(page_for(user, BOTH))
    chat.send("Italy?")
    expect(chat.replies).to_have_text(["Rome", "Milan"])
    upstream.queue(reply.text("One of the two"))

    chat.merge_button.click()

    expect(chat.log).to_contain_text(re.compile(r"Merged Response\s*One of the two"))
    assert re.search(r"(?s)Italy\?.*Rome.*Milan", sent(upstream.chat_requests()[2])[-1])
    wait_for(lambda: "One of the two" in str(messages(user, chat.chat_id)), what="the merger to be stored")


def test_a_mention_sends_the_message_to_that_model(user, page_for, upstream):
    upstream.queue(reply.text("Rome"))
    chat = ChatPage(page_for(user, "/?model=scripted"))

    chat.input.press_sequentially("@seco")
    chat.page.get_by_role("button", name="second").click()
    expect(chat.composer).to_contain_text("second")
    chat.ask("Italy?")

    assert [(each["model"], sent(each)) for each in upstream.chat_requests()] == [("second", ["Italy?"])]


@pytest.mark.regression(32455, fixed_in="0.12.3")
def test_continue_adds_to_the_reply_that_it_stands_under(user, page_for, upstream):
    upstream.queue(reply.text("Rome", model="scripted"), reply.text("Milan", model="second"))
    upstream.queue(reply.text(" or Turin"))
    chat = ChatPage(page_for(user, BOTH))
    chat.send("Italy?")
    expect(chat.merge_button).to_be_visible()
    chat.replies.filter(has_text="Rome").click()

    chat.button("Continue Response").last.click()

    expect(chat.replies).to_have_text(["Rome", "Milan or Turin"])
    assert upstream.chat_requests()[2]["model"] == "second"
    wait_for(lambda: "Milan or Turin" in messages(user, chat.chat_id), what="the longer reply to be stored")


@pytest.mark.regression(32667, fixed_in="0.12.4")
def test_a_link_with_two_models_gives_one_to_someone_who_may_not_compare(user, page_for, upstream, configure):
    configure("permissions", chat={"multiple_models": False})
    upstream.queue(reply.text("Rome"))

    chat = ChatPage.load(page_for(user, None), BOTH)

    expect(chat.model_button).to_have_accessible_name("Selected model: scripted")
    expect(chat.ask("Italy?")).to_have_text("Rome")
    assert [each["model"] for each in upstream.chat_requests()] == ["scripted"]
