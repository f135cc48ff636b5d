import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import choose, confirm, dialog
from harness.client import memories
from harness.instance.http import ok


@pytest.fixture
def open_memories(user, page_for):
    def open_with(*texts):
        ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"memory": True}}))
        for text in texts:
            memories.add(user, text)
        return Settings(page_for(user, path_of("personalization")))

    return open_with


@pytest.mark.journey
def test_an_added_memory_reaches_the_model(user, open_memories, upstream):
    upstream.queue(reply.text("Noted"))
    settings = open_memories()

    settings.dialog.get_by_text("Actions", exact=True).click()
    choose(settings.page, "Add Memory")
    dialog(settings.page).get_by_placeholder("Add a preference").fill("I keep bees")
    confirm(settings.page, "Add")
    expect(settings.dialog.get_by_text("I keep bees")).to_be_visible()
    settings.close()
    ChatPage(settings.page).ask("What do I keep?")

    assert memories.listed(user) == ["I keep bees"]
    assert "I keep bees" in upstream.chat_requests()[0]["messages"][0]["content"]


def test_a_memory_can_be_corrected(user, open_memories):
    settings = open_memories("I keep bees")

    settings.button("Edit").click()
    text = dialog(settings.page).get_by_role("textbox").first
    expect(text).to_have_value("I keep bees")
    text.fill("I keep goats")
    confirm(settings.page, "Update")

    expect(settings.dialog.get_by_text("I keep goats")).to_be_visible()
    assert memories.listed(user) == ["I keep goats"]


def test_removing_a_memory_found_by_search_spares_the_others(user, open_memories):
    settings = open_memories("I keep bees", "I like rain")

    settings.dialog.get_by_placeholder("Search Memories").fill("bees")
    expect(settings.button("Remove")).to_have_count(1)
    settings.button("Remove").click()
    confirm(settings.page)

    expect(settings.dialog).to_contain_text("No results found")
    assert memories.listed(user) == ["I like rain"]
