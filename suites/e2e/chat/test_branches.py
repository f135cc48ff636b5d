import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import expect_thread, messages, sent, thread
from harness.browser.widgets import confirm
from harness.chat import ask
from harness.client import chats, feedback

CAPITALS = ("France?", "Paris", "Italy?", "Milan")


@pytest.fixture
def saved(user):
    return chats.create(user, "Capitals", *CAPITALS)


@pytest.fixture
def chat(user, saved, page_for):
    return ChatPage.load(page_for(user, None), f"/c/{saved.id}")


@pytest.mark.journey
def test_regenerating_keeps_the_first_reply_as_a_version(user, saved, chat, upstream):
    upstream.queue(reply.text("Rome"))

    chat.regenerate("Milan")

    expect(chat.replies).to_have_text(["Paris", "Rome"])
    chat.wait_until_finished()
    expect(chat.message("Rome")).to_contain_text("2/2")
    assert sent(upstream.chat_requests()[0]) == ["France?", "Paris", "Italy?"]
    expect_thread(user, saved.id, "France?", "Paris", "Italy?", "Rome")
    chat.press("Rome", "Previous message")
    expect(chat.replies).to_have_text(["Paris", "Milan"])


@pytest.mark.regression(33083, fixed_in="0.12.4")
def test_more_concise_sends_the_reply_that_is_to_be_shortened(chat, upstream):
    upstream.queue(reply.text("MI"))

    chat.regenerate("Milan", "More Concise")

    expect(chat.replies).to_have_text(["Paris", "MI"])
    assert sent(upstream.chat_requests()[0]) == [*CAPITALS, "More Concise"]


@pytest.mark.journey
def test_an_edited_question_starts_a_branch_and_the_old_one_can_go_on(user, saved, chat, upstream):
    upstream.queue(reply.text("Madrid"), reply.text("Oslo"))

    chat.edit("France?", "Spain?", then="Send")

    expect(chat.replies).to_have_text(["Madrid"])
    chat.wait_until_finished()
    expect_thread(user, saved.id, "Spain?", "Madrid")
    chat.press("Spain?", "Previous message")
    expect(chat.replies).to_have_text(["Paris", "Milan"])
    chat.ask("Norway?")
    assert [sent(each) for each in upstream.chat_requests()] == [["Spain?"], [*CAPITALS, "Norway?"]]
    expect_thread(user, saved.id, *CAPITALS, "Norway?", "Oslo")


@pytest.mark.parametrize(("old", "new"), [("France?", "And France?"), ("Milan", "Rome")], ids=["question", "reply"])
def test_a_message_corrected_in_place_is_what_the_model_gets_next(user, saved, chat, upstream, old, new):
    upstream.queue(reply.text("Oslo"))
    corrected = [new if text == old else text for text in CAPITALS]

    chat.edit(old, new, then="Save")

    expect(chat.messages).to_contain_text(corrected)
    expect_thread(user, saved.id, *corrected)
    chat.ask("Norway?")
    assert [sent(each) for each in upstream.chat_requests()] == [[*corrected, "Norway?"]]


def test_a_generated_reply_can_be_edited(user, page_for, upstream):
    upstream.queue(reply.text("Milan"))
    answer = ask(user.client(), "Italy?")
    chat = ChatPage.load(page_for(user, None), f"/c/{answer.chat_id}")

    chat.edit("Milan", "Rome", then="Save")

    expect(chat.replies).to_have_text(["Rome"])
    expect_thread(user, answer.chat_id, "Italy?", "Rome")


def test_a_reply_saved_as_a_copy_leaves_the_original(user, saved, chat):
    chat.edit("Milan", "Rome", then="Save As Copy")

    expect(chat.message("Rome")).to_contain_text("2/2")
    expect_thread(user, saved.id, "France?", "Paris", "Italy?", "Rome")
    stored = messages(user, saved.id)
    assert stored["Italy?"]["childrenIds"] == [stored["Milan"]["id"], stored["Rome"]["id"]]


@pytest.mark.regression(30961, fixed_in="0.12.0")
def test_a_copy_of_a_rated_reply_starts_unrated(user, page_for):
    document, rating = chats.document("Capitals", "Italy?", "Milan"), feedback.give(user, -1)
    document["messages"][1].update(feedbackId=rating.id, annotation={"rating": -1})
    saved = chats.restore(user, document)
    chat = ChatPage.load(page_for(user, None), f"/c/{saved.id}")

    chat.edit("Milan", "Rome", then="Save As Copy")

    expect_thread(user, saved.id, "Italy?", "Rome")
    ratings = {
        text: (each.get("feedbackId"), each.get("annotation")) for text, each in messages(user, saved.id).items()
    }
    assert ratings["Milan"] == (rating.id, {"rating": -1})
    assert ratings["Rome"] == (None, None)


def test_continue_adds_to_the_same_reply(user, page_for, upstream):
    upstream.queue(reply.text("Once upon", finish_reason="length"), reply.text(" a time"))
    answer = ask(user.client(), "A story")
    chat = ChatPage(page_for(user, f"/c/{answer.chat_id}"))

    chat.press("Once upon", "Continue Response")

    expect(chat.replies).to_have_text(["Once upon a time"])
    assert sent(upstream.chat_requests()[1]) == ["A story", "Once upon"]
    expect_thread(user, answer.chat_id, "A story", "Once upon a time")


@pytest.mark.regression(32331, fixed_in="0.12.1")
def test_deleting_a_turn_in_the_middle_keeps_the_turns_around_it(user, page_for, upstream):
    saved = chats.create(user, "Capitals", *CAPITALS, "Spain?", "Madrid")
    upstream.queue(reply.text("Oslo"))
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))

    chat.press("Italy?", "Delete")
    # The answer replaces the page's history, and would take a later message with it.
    with chat.page.expect_request_finished(lambda request: request.method == "DELETE"):
        confirm(chat.page)

    expect(chat.replies).to_have_text(["Paris", "Madrid"])
    expect_thread(user, saved.id, "France?", "Paris", "Spain?", "Madrid")
    chat.ask("Norway?")
    assert sent(upstream.chat_requests()[0]) == ["France?", "Paris", "Spain?", "Madrid", "Norway?"]


def test_a_fork_ends_at_the_chosen_reply(user, saved, chat):
    chat.press("Paris", "Fork chat")

    expect(chat.page).not_to_have_url(re.compile(saved.id))
    expect(chat.replies).to_have_text(["Paris"])
    assert thread(user, chat.chat_id) == ["France?", "Paris"]
    assert thread(user, saved.id) == list(CAPITALS)


@pytest.mark.parametrize(
    ("permission", "button"),
    [
        pytest.param("edit", "Edit", marks=pytest.mark.regression(32832, fixed_in="0.12.4")),
        ("regenerate_response", "Regenerate"),
        ("delete_message", "Delete"),
    ],
)
def test_a_message_button_goes_with_its_permission(chat, configure, permission, button):
    expect(chat.button(button).first).to_be_attached()

    configure("permissions", chat={permission: False})
    chat.page.reload()

    expect(chat.button("Copy")).to_have_count(4)
    expect(chat.button(button)).to_have_count(0)
