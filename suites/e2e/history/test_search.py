import re

import pytest
from playwright.sync_api import expect

from harness.browser.chat import ChatPage
from harness.browser.sidebar import SearchWindow
from harness.client import chats

pytestmark = pytest.mark.since("0.12.3")


@pytest.fixture(autouse=True)
def capitals(user):
    chats.create(user, "Lunch", "What shall I cook?", "Leek soup")
    return chats.create(user, "Capitals", "France?", "Paris")


def test_search_finds_ones_own_chats_by_title_and_by_message(user, make_user, page_for):
    chats.create(make_user(), "Their soup", "Soup?", "Leek soup")
    search = SearchWindow(page_for(user))
    expect(search.results).to_have_count(2)

    for words, title in ("capit", "Capitals"), ("LEEK", "Lunch"):
        search.box.fill(words)
        expect(search.results).to_have_text([re.compile(title)])

    search.box.fill("Their")
    expect(search.root).to_contain_text("No matches found")


def test_enter_opens_the_result(user, capitals, page_for):
    chat = ChatPage(page_for(user))
    search = SearchWindow(chat.page)
    expect(search.results).to_have_count(2)
    search.box.fill("Paris")
    expect(search.results).to_have_text([re.compile("Capitals")])

    search.box.press("Enter")

    expect(chat.replies).to_have_text(["Paris"])
    expect(chat.page).to_have_url(re.compile(f"/c/{capitals.id}"))
    expect(search.root).to_be_hidden()


def test_a_result_can_be_previewed_without_opening_it(user, page_for):
    page = page_for(user)
    search = SearchWindow(page)
    search.box.fill("Paris")
    expect(search.preview).to_contain_text("France?")

    search.box.fill("Lunch")

    expect(search.preview).to_contain_text("What shall I cook?")
    expect(search.preview).to_contain_text("Leek soup")
    expect(page).to_have_url("/")


def test_wildcards_and_markup_are_searched_and_shown_as_text(user, page_for):
    chats.create(user, "<b>100%</b> sure")
    search = SearchWindow(page_for(user))
    expect(search.results).to_have_count(3)

    search.box.fill("%")

    expect(search.results).to_have_text([re.compile("<b>100%</b> sure")])
