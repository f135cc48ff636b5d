import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.widgets import confirm, toast
from harness.browser.workspace import Editor, Listing, wait_for_text
from harness.client import groups, skills
from harness.instance.http import ok
from harness.wait import wait_for

PATH = "/workspace/skills"
TEXT = "Skill Instructions"


@pytest.fixture
def author(user):
    groups.permit(user, "workspace.skills", "workspace.skills_import", "workspace.skills_export")
    return user


def content(person, skill):
    return ok(person.client().get(skill.url))["content"]


def open_editor(page_for, person, skill):
    editor = Editor(page_for(person, f"{PATH}/edit?id={skill.id}"))
    wait_for_text(editor.field(TEXT), content(person, skill))
    return editor


@pytest.mark.regression(32238, fixed_in="0.12.1")
def test_a_new_skill_gets_an_id_from_its_name(author, page_for):
    editor = Editor(page_for(author, f"{PATH}/create"))

    expect(editor.field(TEXT)).to_be_visible()
    editor.field("Skill Name").fill("Light Verse")
    editor.field("Skill Description").fill("For birthdays")
    editor.write_code(TEXT, "Answer in limericks.")
    editor.save_button.click()

    expect(toast(editor.page, "Skill created successfully")).to_be_visible()
    made = ok(author.client().get("/api/v1/skills/id/light-verse"))
    assert (made["name"], made["description"]) == ("Light Verse", "For birthdays")
    assert "Answer in limericks." in made["content"]


def test_an_edit_is_stored(author, page_for):
    skill = skills.create(author, "Answer in rhyme.")
    editor = open_editor(page_for, author, skill)

    editor.write_code(TEXT, "Answer in prose.")
    editor.save_button.click()

    expect(toast(editor.page, "Skill updated successfully")).to_be_visible()
    assert content(author, skill) == "Answer in prose."


@pytest.mark.since("0.12.0")
def test_a_stale_editor_does_not_overwrite_a_newer_version(author, page_for):
    skill = skills.create(author, "Answer in rhyme.")
    editor = open_editor(page_for, author, skill)
    ok(author.client().post(f"{skill.url}/update", json=skill.form("Answer in song.")))

    editor.write_code(TEXT, "Answer in prose.")
    editor.save_button.click()

    expect(editor.page.get_by_role("alert").filter(has_text="This skill has a newer version")).to_be_visible()
    expect(editor.field(TEXT)).to_have_text("Answer in prose.")
    assert content(author, skill) == "Answer in song."


@pytest.mark.parametrize(
    "trigger",
    [
        pytest.param("$", id="dollar"),
        pytest.param("/", id="slash", marks=pytest.mark.regression(29978, fixed_in="0.12.0")),
    ],
)
def test_a_shared_skill_picked_in_the_input_reaches_the_model(admin, user, page_for, upstream, trigger):
    skills.create(admin, "Answer in limericks.", "Verse", readers=[user])
    upstream.queue(reply.text("There once was"))
    chat = ChatPage.load(page_for(user, None))

    chat.input.press_sequentially(f"{trigger}Vers")
    chat.page.get_by_role("button", name="Verse").click()
    chat.input.press_sequentially("Hello")
    chat.send_button.click()

    expect(chat.replies).to_have_text(["There once was"])
    assert "Answer in limericks." in upstream.chat_requests()[0]["messages"][0]["content"]


def test_a_skill_can_be_switched_off(author, page_for):
    skill = skills.create(author)
    row = Listing(page_for(author, PATH)).row(skill.name)

    row.get_by_role("switch").uncheck()

    expect(row).to_contain_text("Inactive")
    wait_for(lambda: not ok(author.client().get(skill.url))["is_active"], what="the skill to be off")


@pytest.mark.journey
def test_a_deleted_skill_comes_back_from_its_export(author, page_for, target):
    skill = skills.create(author, "Answer in rhyme.")
    listing = Listing(page_for(author, PATH))
    with listing.page.expect_download() as download:
        listing.act(skill.name, "Export JSON" if target.has("0.12.0") else "Export")

    listing.act(skill.name, "Delete")
    confirm(listing.page)

    expect(listing.page.get_by_text("No skills found")).to_be_visible()
    assert ok(author.client().get("/api/v1/skills/")) == []

    if target.has("0.12.0"):
        listing.import_json(download.value.path().read_bytes(), "Import")
        confirm(listing.page, "Import selected")
    else:
        listing.import_json(download.value.path().read_bytes())

    expect(listing.row(skill.name)).to_be_visible()
    assert content(author, skill) == "Answer in rhyme."
