import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.widgets import confirm, dialog
from harness.browser.workspace import Editor, KnowledgePage, Listing, wait_for_text
from harness.client import files, groups, knowledge, retrieval
from harness.instance.http import ok
from harness.wait import wait_for

PATH = "/workspace/knowledge"
DOORS, BEES = "The door code is 4711.", "Bees dance."


@pytest.fixture
def author(user):
    groups.permit(user, "workspace.knowledge")
    return user


@pytest.fixture
def base(author):
    held = [files.upload(author, "doors.txt", DOORS), files.upload(author, "bees.txt", BEES)]
    return knowledge.create(author, "Handbook", description="House rules", files=held)


@pytest.fixture
def screen(author, base, page_for):
    screen = KnowledgePage(page_for(author, f"{PATH}/{base.id}"))
    expect(screen.entries).to_have_count(2)
    return screen


def wait_for_passages(person, base, *expected):
    wait_for(
        lambda: sorted(retrieval.search(person, base.id)),
        lambda found: found == sorted(expected),
        what=f"the passages {expected}",
    )


def wait_for_file(person, base, name):
    """An upload joins the knowledge base only after its passages can be found."""
    wait_for(lambda: base.file_names(person), lambda names: name in names, what=f"the file {name}")


def test_a_new_knowledge_base_opens_and_is_private(author, page_for):
    page = page_for(author, f"{PATH}/create")

    page.get_by_placeholder("Name your knowledge base").fill("Handbook")
    page.get_by_placeholder("Describe your knowledge base").fill("House rules")
    page.get_by_role("button", name="Create Knowledge").click()

    expect(Editor(page).field("Knowledge Name")).to_have_value("Handbook")
    [made] = ok(author.client().get("/api/v1/knowledge/"))["items"]
    assert (made["name"], made["description"], made["access_grants"]) == ("Handbook", "House rules", [])


def test_uploaded_files_are_listed_and_can_be_searched(author, base, screen):
    texts = {"goats.txt": "Goats climb.", "café.txt": "Coffee is at ten."}

    with screen.page.expect_file_chooser() as chooser:
        screen.add("Upload files")
    chooser.value.set_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in texts.items()]
    )

    wait_for_file(author, base, "café.txt")
    wait_for_passages(author, base, DOORS, BEES, *texts.values())
    expect(screen.entries).to_have_count(4)
    expect(screen.entry("café.txt")).to_be_visible()


def test_typed_text_becomes_a_file(author, base, screen):
    screen.add("Add text content")
    expect(dialog(screen.page).get_by_role("button").first).to_be_focused()  # A timer puts the focus there.
    dialog(screen.page).get_by_placeholder("Title").fill("Goats")
    dialog(screen.page).get_by_placeholder("Write something").fill("Goats climb.")
    confirm(screen.page, "Save")

    wait_for_file(author, base, "Goats.txt")
    wait_for_passages(author, base, DOORS, BEES, "Goats climb.")
    expect(screen.entry("Goats.txt")).to_be_visible()


def test_a_writers_edit_replaces_what_a_search_finds(admin, author, page_for, target):
    base = knowledge.create(admin, files=[files.upload(admin, "doors.txt", DOORS)], writers=[author])
    screen = KnowledgePage(page_for(author, f"{PATH}/{base.id}"))
    editor = Editor(screen.page)

    screen.entry("doors.txt").click()
    if target.has("0.12.0"):
        screen.page.get_by_role("button", name="Indexed text").click()
        expect(editor.field("File content")).to_have_text(DOORS)
        screen.page.get_by_role("button", name="Edit", exact=True).click()
    else:
        wait_for_text(editor.field("File content"), DOORS)
    editor.write_code("File content", "The door code is 1234.")
    editor.save_button.click()

    wait_for_passages(admin, base, "The door code is 1234.")


def test_a_removed_file_is_no_longer_found(author, base, screen, target):
    if target.has("0.12.0"):
        screen.act("doors.txt", "Remove from knowledge")
        confirm(screen.page)
    else:
        screen.act("doors.txt", "Delete")

    expect(screen.entries).to_have_count(1)
    wait_for_passages(author, base, BEES)
    assert base.file_names(author) == ["bees.txt"]


def test_a_file_can_be_renamed(author, base, screen):
    screen.act("doors.txt", "Rename")
    Editor(screen.page).field("Rename").fill("codes.txt")
    screen.page.keyboard.press("Enter")

    expect(screen.entry("codes.txt")).to_be_visible()
    assert base.file_names(author) == ["bees.txt", "codes.txt"]


@pytest.mark.journey
def test_a_file_is_dragged_into_a_new_folder(author, base, screen):
    screen.add("New directory")
    Editor(screen.page).field("Folder name").fill("Animals")
    screen.page.keyboard.press("Enter")
    expect(screen.entry("Animals")).to_be_visible()

    screen.entry("bees.txt").drag_to(screen.entry("Animals"))

    wait_for(lambda: base.file_names(author, directory_id="") == ["doors.txt"], what="the file to move")
    assert base.file_names(author) == ["bees.txt", "doors.txt"]


def test_the_search_narrows_the_files(screen):
    screen.page.get_by_placeholder("Search Collection").fill("bee")

    expect(screen.entries).to_have_count(1)
    expect(screen.entries).to_contain_text("bees.txt")


def test_a_new_name_is_stored_without_a_click(author, base, screen):
    Editor(screen.page).field("Knowledge Name").fill("Manual")

    stored = wait_for(
        lambda: ok(author.client().get(base.url)), lambda now: now["name"] == "Manual", what="the new name"
    )
    assert stored["description"] == "House rules"
    assert base.file_names(author) == ["bees.txt", "doors.txt"]


def test_a_reset_empties_the_knowledge_base(author, base, screen):
    screen.add("Reset")
    confirm(screen.page)

    expect(screen.entries).to_have_count(0)
    wait_for_passages(author, base)
    assert base.file_names(author) == []


def test_deleting_one_knowledge_base_spares_the_other(author, base, page_for):
    knowledge.create(author, "Recipes")
    listing = Listing(page_for(author, PATH))

    listing.act("Handbook", "Delete")
    confirm(listing.page)

    expect(listing.rows).to_have_count(1)
    assert [each["name"] for each in ok(author.client().get("/api/v1/knowledge/"))["items"]] == ["Recipes"]


@pytest.mark.journey
def test_knowledge_picked_with_a_hash_reaches_the_model(author, base, page_for, upstream):
    upstream.queue(reply.text("It is 4711"))
    chat = ChatPage.load(page_for(author, None))

    chat.input.press_sequentially("#Hand")
    chat.page.get_by_role("button", name="Handbook").first.click()
    chat.ask("What is the door code?")

    assert DOORS in str(upstream.chat_requests()[0]["messages"])
    expect(chat.messages.last).to_contain_text("2 Sources")
