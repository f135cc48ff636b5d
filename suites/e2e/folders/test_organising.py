import json

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.sidebar import Sidebar
from harness.browser.transcripts import expect_titles, titles
from harness.browser.widgets import choose, confirm, dialog, toast
from harness.client import chats, folders
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture
def open_sidebar(user, page_for):
    return lambda path="/": Sidebar.open(page_for(user, path)).show_folders()


def tree(user):
    """The name of each folder, with that of its parent."""
    listed = ok(user.client().get("/api/v1/folders/"))
    names = {folder["id"]: folder["name"] for folder in listed}
    return {folder["name"]: names.get(folder["parent_id"]) for folder in listed}


def name_folder(page, name):
    dialog(page).get_by_placeholder("Enter folder name").fill(name)
    confirm(page, "Save")


@pytest.mark.smoke
def test_a_new_folder_appears_in_the_sidebar(user, page_for):
    sidebar = Sidebar.open(page_for(user))

    sidebar.new_folder()
    name_folder(sidebar.page, "<b>Travel</b>")

    expect(sidebar.folder("<b>Travel</b>")).to_be_visible()
    wait_for(lambda: tree(user), {"<b>Travel</b>": None}.__eq__, what="the folder to be stored")


def test_a_folder_can_be_made_inside_another(user, open_sidebar):
    folders.create(user, "Travel")
    sidebar = open_sidebar()
    sidebar.expand("Travel")

    sidebar.folder_menu("Travel", "Create Folder")
    name_folder(sidebar.page, "Italy")

    expect(sidebar.folder("Italy")).to_be_visible()
    assert tree(user) == {"Travel": None, "Italy": "Travel"}


def test_a_double_click_renames_a_folder(user, open_sidebar):
    travel = folders.create(user, "Travel")
    # Losing the focus ends the renaming. A chat takes the focus when it has loaded, and so does the folder's page,
    # which the first click asks for if the second comes over 100 ms later.
    sidebar = open_sidebar("/notes")
    sidebar.page.route(f"**/api/v1/folders/{travel.id}", lambda unanswered: None)

    sidebar.folder("Travel").get_by_text("Travel").dblclick()
    sidebar.name_box.fill("Trips")
    sidebar.name_box.press("Enter")

    expect(sidebar.folder("Trips")).to_be_visible()
    wait_for(lambda: tree(user), {"Trips": None}.__eq__, what="the new name to be stored")


def test_a_folder_name_of_spaces_is_refused(user, page_for):
    sidebar = Sidebar.open(page_for(user))

    sidebar.new_folder()
    name_folder(sidebar.page, "   ")

    expect(toast(sidebar.page, "Folder name cannot be empty.")).to_be_visible()
    assert tree(user) == {}


@pytest.mark.regression(31379, fixed_in="0.12.0")
def test_a_folder_cannot_be_renamed_to_spaces(user, open_sidebar):
    folders.create(user, "Travel")
    sidebar = open_sidebar()

    sidebar.folder_menu("Travel", "Edit")
    expect(dialog(sidebar.page).get_by_placeholder("Enter folder name")).to_have_value("Travel")
    name_folder(sidebar.page, "   ")

    expect(toast(sidebar.page, "Folder name cannot be empty.")).to_be_visible()
    assert tree(user) == {"Travel": None}


def test_a_chat_is_moved_into_a_folder_through_its_menu(user, open_sidebar):
    travel = folders.create(user, "Travel")
    chats.create(user, "Rome")
    sidebar = open_sidebar()
    sidebar.expand("Travel")

    sidebar.chat_menu("Rome").get_by_text("Move").hover()
    choose(sidebar.page, "Travel")

    expect(sidebar.titles_in("Travel")).to_have_text(["Rome"])
    expect(sidebar.titles).to_have_text(["Rome"])
    assert titles(user, f"folder/{travel.id}") == ["Rome"]


@pytest.mark.journey
def test_a_chat_can_be_dragged_into_a_folder_and_out_again(user, open_sidebar):
    travel = folders.create(user, "Travel")
    chats.create(user, "Rome")
    sidebar = open_sidebar()

    sidebar.drag(sidebar.chat("Rome"), sidebar.folder("Travel"))
    expect(sidebar.titles_in("Travel")).to_have_text(["Rome"])
    expect(sidebar.titles).to_have_text(["Rome"])
    assert titles(user, f"folder/{travel.id}") == ["Rome"]

    sidebar.drag(sidebar.chat("Rome"), sidebar.chats_heading)
    expect(sidebar.titles_in("Travel")).to_have_count(0)
    expect(sidebar.titles).to_have_text(["Rome"])
    assert titles(user, f"folder/{travel.id}") == []


def test_a_folder_can_be_dragged_into_another(user, open_sidebar):
    folders.create(user, "Travel")
    folders.create(user, "Italy")
    sidebar = open_sidebar()

    sidebar.drag(sidebar.folder("Italy"), sidebar.folder("Travel"))

    wait_for(lambda: tree(user), {"Travel": None, "Italy": "Travel"}.__eq__, what="the folder to be moved")
    expect(sidebar.branch("Travel")).to_contain_text("Italy")


@pytest.mark.parametrize(
    ("with_contents", "left"), [(True, ["Lunch"]), (False, ["Lunch", "Rome"])], ids=["with-chats", "alone"]
)
def test_deleting_a_folder_takes_its_chats_only_if_asked(user, open_sidebar, with_contents, left):
    chats.create(user, "Rome", folder=folders.create(user, "Travel"))
    chats.create(user, "Lunch")
    sidebar = open_sidebar()

    sidebar.folder_menu("Travel", "Delete")
    dialog(sidebar.page).get_by_role("checkbox").set_checked(with_contents)
    confirm(sidebar.page)

    expect(sidebar.folder("Travel")).to_have_count(0)
    expect(sidebar.titles).to_have_count(len(left))
    assert titles(user) == left
    assert tree(user) == {}


@pytest.mark.regression(32696, fixed_in="0.12.4")
def test_deleting_another_folder_leaves_the_open_one_open(user, open_sidebar, upstream):
    travel = folders.create(user, "Travel")
    folders.create(user, "Work")
    upstream.queue(reply.text("Rome"), reply.task("title", "Italy"))
    sidebar = open_sidebar(f"/folders/{travel.id}")

    sidebar.folder_menu("Work", "Delete")
    confirm(sidebar.page)
    expect(sidebar.folder("Work")).to_have_count(0)
    ChatPage(sidebar.page).ask("Where to?")

    expect_titles(user, "Italy", listing=f"folder/{travel.id}")


def test_a_folder_is_exported_with_only_its_own_chats(user, open_sidebar):
    chats.create(user, "Rome", folder=folders.create(user, "Travel"))
    chats.create(user, "Lunch")
    sidebar = open_sidebar()

    with sidebar.page.expect_download() as download:
        sidebar.folder_menu("Travel", "Export")

    assert [chat["title"] for chat in json.loads(download.value.path().read_bytes())] == ["Rome"]


@pytest.mark.since("0.12.1")
@pytest.mark.known_bug("The card that opens over a folder's name covers the button of the folder's menu")
def test_the_card_of_a_folder_leaves_its_menu_button_free(user, open_sidebar):
    folders.create(user, "Travel")
    sidebar = open_sidebar()

    sidebar.folder("Travel").get_by_text("Travel").hover()

    expect(sidebar.hover_card).to_be_in_viewport()
    button = sidebar.folder_menu_button("Travel").bounding_box()
    assert sidebar.hover_card.bounding_box()["x"] >= button["x"] + button["width"]
