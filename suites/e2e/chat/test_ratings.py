import pytest
from playwright.sync_api import expect

from harness.browser.chat import ChatPage
from harness.browser.widgets import toast
from harness.client import chats
from harness.instance.http import ok
from harness.wait import wait_for


def feedback(admin):
    return [each["data"] for each in ok(admin.client().get("/api/v1/evaluations/feedbacks/list"))["items"]]


@pytest.fixture
def chat(user, page_for):
    return ChatPage.load(page_for(user, None), f"/c/{chats.create(user, 'Capitals', 'Italy?', 'Milan').id}")


@pytest.mark.journey
def test_a_rating_reaches_the_admin_with_its_reason_and_comment(admin, chat):
    chat.press("Milan", "Bad Response")
    chat.button("Rate 2 out of 10").click()
    # Until then the page is making tags, which it stores with a copy of the rating that has no comment.
    expect(chat.button("Bad Response")).to_be_enabled()
    chat.button("Not factually correct").click()
    chat.log.get_by_label("Additional feedback comments").fill("It is Rome")
    chat.button("Save").click()

    expect(toast(chat.page, "Thanks for your feedback!")).to_be_visible()
    [given] = wait_for(
        lambda: feedback(admin),
        lambda given: given and given[0].get("comment"),
        what="the comment to be stored",
    )
    assert (given["rating"], given["model_id"], given["details"]["rating"]) == (-1, "scripted", 2)
    assert (given["reason"], given["comment"]) == ("not_factually_correct", "It is Rome")


def test_a_changed_mind_replaces_the_rating(admin, chat):
    chat.press("Milan", "Good Response")
    expect(chat.button("Rate 10 out of 10")).to_be_enabled()
    assert [each["rating"] for each in feedback(admin)] == [1]

    chat.press("Milan", "Bad Response")

    expect(chat.button("Rate 10 out of 10")).to_be_disabled()
    wait_for(lambda: [each["rating"] for each in feedback(admin)], [-1].__eq__, what="one bad rating")
