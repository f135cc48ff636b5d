import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.note import NotePage, listed_notes
from harness.browser.widgets import confirm, dialog
from harness.client import notes
from harness.instance.http import ok
from harness.wait import wait_for


def titles(person):
    return sorted(each["title"] for each in ok(person.client().get("/api/v1/notes/")))


def wait_for_text(note, person, text):
    wait_for(lambda: note.text(person), lambda stored: stored.strip() == text, what=f"the note to say {text!r}")


def shown_note(page):
    page.wait_for_url(re.compile(r"/notes/[0-9a-f-]{36}$"))
    return notes.Note(page.url.rpartition("/")[2], "")


@pytest.fixture
def open_note(page_for):
    def open_as(person, note, text):
        editor = NotePage(page_for(person, f"/notes/{note.id}"))
        expect(editor.text).to_contain_text(text)
        return editor

    return open_as


@pytest.mark.smoke
@pytest.mark.journey
def test_a_new_note_keeps_its_title_and_text(user, page_for):
    editor = NotePage(page_for(user, "/notes"))

    editor.page.get_by_role("button", name="Create", exact=True).click()
    note = shown_note(editor.page)
    editor.title.fill("Shopping")
    editor.title.blur()
    # Saving the title writes back the text that the server read just before, so the two must not overlap.
    wait_for(lambda: titles(user) == ["Shopping"], what="the title to be stored")
    editor.append("Bread and milk")

    wait_for_text(note, user, "Bread and milk")
    editor.page.reload()
    expect(editor.text).to_have_text("Bread and milk")
    expect(editor.title).to_have_value("Shopping")


def test_markdown_is_formatted_as_it_is_typed_and_stored_as_markdown(user, open_note):
    note = notes.create(user, text="Start")
    editor = open_note(user, note, "Start")

    editor.append("\n## Plan\nBe **bold** today")

    expect(editor.text.get_by_role("heading", level=2)).to_have_text("Plan")
    expect(editor.text.get_by_role("strong")).to_have_text("bold")
    stored = wait_for(lambda: note.text(user), lambda text: "today" in text, what="the text")
    assert [line.strip() for line in stored.splitlines() if line.strip()] == ["Start", "## Plan", "Be **bold** today"]


@pytest.mark.journey
def test_two_people_write_in_one_note_and_lose_nothing(admin, user, open_note):
    note = notes.create(admin, text="Agenda", writers=[user])
    owner, writer = open_note(admin, note, "Agenda"), open_note(user, note, "Agenda")

    owner.append(" for Monday")
    expect(writer.text).to_contain_text("Agenda for Monday")
    writer.click_at_start()
    # Key by key in turn, at the two ends of the line.
    for at_start, at_end in zip("Our ", " too", strict=True):
        writer.page.keyboard.type(at_start)
        owner.page.keyboard.type(at_end)

    wait_for_text(note, admin, "Our Agenda for Monday too")
    expect(owner.text).to_contain_text("Our ")
    expect(writer.text).to_contain_text(" too")


def test_a_reader_is_shown_a_note_that_takes_no_typing(admin, user, open_note):
    note = notes.create(admin, text="Agenda", readers=[user])
    reader = open_note(user, note, "Agenda")

    reader.append(" of mine")

    expect(reader.root.get_by_text("Read-Only Access")).to_be_visible()
    expect(reader.text).to_have_text("Agenda")
    expect(reader.title).to_be_disabled()
    assert note.text(admin) == "Agenda"


@pytest.mark.regression(32710, fixed_in="0.12.4")
def test_a_reader_sees_how_long_a_note_is(admin, user, open_note):
    note = notes.create(admin, text="One two three", readers=[user])

    reader = open_note(user, note, "One two three")

    expect(reader.root.get_by_text("3 words")).to_be_visible()
    expect(reader.root.get_by_text("13 characters")).to_be_visible()


def test_undo_takes_back_what_was_typed_on_screen_and_in_storage(user, open_note):
    note = notes.create(user, text="Keep")
    editor = open_note(user, note, "Keep")
    editor.append("!")
    wait_for_text(note, user, "Keep!")

    editor.undo_button.click()

    expect(editor.text).to_have_text("Keep")
    wait_for_text(note, user, "Keep")


def test_a_note_is_downloaded_as_markdown(user, open_note):
    editor = open_note(user, notes.create(user, "Recipe", "Add **salt**"), "Add salt")

    with editor.page.expect_download() as download:
        editor.choose("Download", "Plain text (.md)")

    assert download.value.suggested_filename == "Recipe.md"
    assert download.value.path().read_text().strip() == "Add **salt**"


def test_deleting_a_note_leads_back_to_the_others(user, open_note):
    notes.create(user, "Note to keep")
    editor = open_note(user, notes.create(user, "Note to drop", "Old"), "Old")

    editor.choose("Delete")
    confirm(editor.page)

    expect(listed_notes(editor.page, "Note to")).to_have_text(["Note to keep"])
    assert titles(user) == ["Note to keep"]


def test_the_list_is_searched_by_text_and_holds_no_note_of_others(admin, user, page_for):
    notes.create(user, "Note on soup", "Leeks")
    notes.create(user, "Note on bread", "Flour")
    notes.create(admin, "Note that is shared", "More leeks", writers=[user])
    notes.create(admin, "Note that is private", "Leeks again")
    page = page_for(user, "/notes")
    links = listed_notes(page, re.compile("^Note "))
    expect(links).to_have_count(3)

    page.get_by_placeholder("Search Notes").fill("leeks")

    expect(links).to_have_count(2)
    assert sorted(links.all_inner_texts()) == ["Note on soup", "Note that is shared"]


def test_a_markdown_file_is_imported_as_a_note(user, page_for):
    page = page_for(user, "/notes")
    page.get_by_label("Open create menu").click()

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import txt/md").click()
    chooser.value.set_files({"name": "Trip.md", "mimeType": "text/markdown", "buffer": "# Zürich".encode()})
    listed_notes(page, "Trip").click()

    expect(NotePage(page).text.get_by_role("heading")).to_have_text(["Zürich"])
    assert shown_note(page).text(user).strip() == "# Zürich"


@pytest.mark.since("0.12.0")
def test_a_link_creates_a_note_only_after_asking(user, page_for):
    page = page_for(user, "/notes/new?title=Clipped&content=From%20a%20page")
    expect(dialog(page)).to_contain_text("From a page")
    assert titles(user) == []

    confirm(page)

    expect(NotePage(page).text).to_have_text("From a page")
    assert titles(user) == ["Clipped"]


def test_the_chat_beside_a_note_tells_the_model_which_note_is_open(user, open_note, upstream):
    upstream.queue(reply.text("It is about soup"))
    note = notes.create(user, "Recipe", "Leeks and potatoes")
    editor = open_note(user, note, "Leeks")

    editor.chat_button.click()
    answer = ChatPage(editor.page).ask("What is this about?")

    expect(answer).to_have_text("It is about soup")
    assert note.id in str(upstream.chat_requests()[0]["messages"])
