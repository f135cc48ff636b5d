import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import choose, confirm, dialog
from harness.client import memories
from harness.instance.http import ok
from harness.wait import wait_for

TEA, CAT = "I drink green tea", "My cat is grey"


@pytest.fixture
def open_memories(user, page_for):
    def open_with(*contents):
        for content in contents:
            memories.add(user, content, type="user")
        return Settings(page_for(user, path_of("personalization")))

    return open_with


def press_beside(settings, memory, button):
    settings.dialog.get_by_text(memory).locator("..").get_by_role("button", name=button).click()


def write(page, text):
    """Fill in the memory's dialog, once its timer has moved the focus into it."""
    box = page.get_by_placeholder("Add a preference, fact, or instruction about you")
    expect(page.get_by_role("dialog").filter(has=box).locator(":focus")).to_be_visible()
    box.fill(text)


@pytest.mark.journey
def test_a_saved_memory_goes_to_the_model_and_that_of_another_person_does_not(user, make_user, open_memories, upstream):
    upstream.queue(reply.text("Green tea"))
    memories.add(make_user(), "I drink black coffee", type="user")
    settings = open_memories()

    settings.button("Actions").click()
    choose(settings.page, "Add Memory")
    write(settings.page, TEA)
    confirm(settings.page, "Add")
    expect(settings.dialog.get_by_text(TEA)).to_be_visible()
    settings.close()
    ChatPage(settings.page).ask("What do I drink?")

    assert memories.listed(user) == [TEA]
    sent = str(upstream.chat_requests()[0]["messages"])
    assert TEA in sent
    assert "black coffee" not in sent


def test_turning_memory_off_keeps_the_memories_but_no_longer_sends_them(user, page_for, upstream):
    upstream.queue(reply.text("Green tea"), reply.text("No idea"))
    memories.add(user, TEA, type="user")
    chat = ChatPage(page_for(user))
    settings = Settings(chat.page)
    chat.ask("What do I drink?")

    chat.page.keyboard.press("Control+.")
    settings.tab("Personalization").click()
    settings.dialog.locator("#tab-personalization").get_by_role("switch").click()  # It has no name before 0.12.4.
    wait_for(
        lambda: ok(user.client().get("/api/v1/users/user/settings")),
        lambda stored: stored and stored["ui"].get("memory") is False,
        what="the setting",
    )
    settings.close()
    chat.ask("And what do I drink now?")

    assert [TEA in str(request["messages"]) for request in upstream.chat_requests()] == [True, False]
    assert memories.listed(user) == [TEA]


def test_a_memory_that_is_searched_for_is_the_one_edited(user, open_memories):
    settings = open_memories(TEA, CAT)
    expect(settings.button("Edit")).to_have_count(2)

    settings.dialog.get_by_placeholder("Search Memories").fill("CAT")
    expect(settings.button("Edit")).to_have_count(1)
    settings.button("Edit").click()
    expect(dialog(settings.page).get_by_role("textbox").first).to_have_value(CAT)
    write(settings.page, "My cat is black")
    confirm(settings.page, "Update")

    expect(settings.dialog.get_by_text("My cat is black")).to_be_visible()
    assert memories.listed(user) == [TEA, "My cat is black"]


def test_removing_a_memory_leaves_the_others(user, open_memories):
    settings = open_memories(TEA, CAT)

    press_beside(settings, TEA, "Remove")
    confirm(settings.page)

    expect(settings.button("Remove")).to_have_count(1)
    expect(settings.dialog.get_by_text(CAT)).to_be_visible()
    assert memories.listed(user) == [CAT]


def test_clearing_memory_leaves_that_of_other_people(user, make_user, open_memories):
    other = make_user()
    memories.add(other, TEA)
    settings = open_memories(TEA, CAT)
    expect(settings.button("Remove")).to_have_count(2)

    settings.button("Actions").click()
    choose(settings.page, "Clear memory")
    confirm(settings.page)

    expect(settings.button("Remove")).to_have_count(0)
    assert (memories.listed(user), memories.listed(other)) == ([], [TEA])


def test_what_the_model_remembers_is_listed_for_the_person(user, page_for, upstream):
    upstream.queue(reply.tool_call("add_memory", {"content": CAT}), reply.text("Noted"))
    chat = ChatPage(page_for(user))
    settings = Settings(chat.page)

    chat.ask("Remember that my cat is grey")
    chat.page.keyboard.press("Control+.")
    settings.tab("Personalization").click()

    expect(settings.dialog.get_by_text(CAT)).to_be_visible()
    assert memories.listed(user) == [CAT]
