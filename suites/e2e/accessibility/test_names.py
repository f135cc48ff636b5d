"""What a screen reader announces. Other tests find these parts by their place, so as to run on older releases too."""

import pytest
from playwright.sync_api import expect

from harness.browser.settings import path_of
from harness.browser.sidebar import Sidebar
from harness.client import chats, folders, models, notes
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.4")

# Each page's address, and the role and name of parts on it.
PAGES = {
    "chat": ("/c/{chat}", [("heading", "A chat"), ("button", "User menu")]),
    "notes": ("/notes", [("link", "A note"), ("button", "Open create menu")]),
    "note": ("/notes/{note}", [("button", "Undo"), ("button", "Note Menu")]),
    "models": ("/workspace/models", [("link", "Try in chat: A preset")]),
    "new-prompt": ("/workspace/prompts/create", [("dialog", "Create Prompt"), ("textbox", "Prompt Content")]),
    "playground": ("/playground", [("combobox", "Model"), ("button", "System Instructions")]),
    "archive": (path_of("archived_chats"), [("row", "Put away"), ("tablist", "Personal"), ("tablist", "Admin")]),
    "connections": (path_of("admin:connections"), [("button", "Add Connection"), ("switch", "Enabled")]),
}


@pytest.mark.parametrize(("address", "parts"), PAGES.values(), ids=PAGES)
def test_the_parts_of_a_page_have_a_role_and_a_name(admin, page_for, address, parts):
    models.create(admin)
    ok(admin.client().post(f"{chats.create(admin, 'Put away').url}/archive"))

    page = page_for(admin, address.format(chat=chats.create(admin).id, note=notes.create(admin).id))

    for role, name in parts:
        expect(page.get_by_role(role, name=name).first).to_be_visible()


def test_the_sidebar_is_headings_lists_and_menus(user, page_for):
    ok(user.client().post(f"{chats.create(user, 'Kept').url}/pin"))
    chats.create(user, "Recent")
    folders.create(user, "Travel")

    sidebar = Sidebar.open(page_for(user)).show_folders()

    for heading in "Pinned", "Today":
        expect(sidebar.root.get_by_role("heading", name=heading)).to_be_visible()
    for entry in "Travel", "Kept", "Recent":
        expect(sidebar.root.get_by_role("listitem").filter(has_text=entry)).to_be_visible()
    expect(sidebar.chat_menu("Recent").get_by_role("menuitem", name="Rename")).to_be_visible()
