import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.widgets import confirm, dialog, toast
from harness.browser.workspace import Listing, PromptEditor, wait_for_text
from harness.client import groups, prompts
from harness.instance.http import ok
from harness.wait import wait_for

PATH = "/workspace/prompts"


@pytest.fixture
def author(user):
    groups.permit(user, "workspace.prompts", "workspace.prompts_import", "workspace.prompts_export")
    return user


@pytest.fixture
def open_editor(author, page_for, target):
    return lambda page: PromptEditor(page_for(author, f"{PATH}/{page}"), target)


def stored(person):
    return {prompt["command"]: prompt for prompt in ok(person.client().get("/api/v1/prompts/"))}


def write_new(editor, name, content):
    editor.field("Prompt Name").fill(name)
    editor.field("Prompt Content").fill(content)
    editor.save_button.click()


def save(editor):
    editor.save_button.click()
    expect(toast(editor.page, "Prompt updated successfully")).to_be_visible()


def export_delete_and_import(listing, name):
    with listing.page.expect_download() as download:
        listing.act(name, "Export")
    listing.act(name, "Delete")
    confirm(listing.page)
    expect(listing.page.get_by_text("No prompts found")).to_be_visible()
    listing.import_json(download.value.path().read_bytes())
    expect(listing.row(name)).to_be_visible()


def test_a_new_prompt_gets_a_command_from_its_name(author, open_editor):
    editor = open_editor("create")

    write_new(editor, "Weekly Report", "Sum up the week.")

    expect(Listing(editor.page).row("Weekly Report")).to_contain_text("/weekly-report")
    assert stored(author)["weekly-report"]["content"] == "Sum up the week."


def test_a_taken_command_is_refused_and_the_draft_stays(author, open_editor):
    prompts.create(author, "The first", command="report")
    editor = open_editor("create")

    write_new(editor, "Report", "The second")

    expect(toast(editor.page, "already registered")).to_be_visible()
    expect(editor.field("Prompt Content")).to_have_value("The second")
    assert stored(author)["report"]["content"] == "The first"


@pytest.mark.journey
def test_a_shared_prompt_asks_for_its_variable_and_is_sent(admin, user, page_for, upstream):
    prompts.create(admin, "Tell {{USER_NAME}} about {{topic}}.", "Briefing", command="briefing", readers=[user])
    upstream.queue(reply.text("They buzz"))
    chat = ChatPage.load(page_for(user, None))

    chat.input.press_sequentially("/briefi")
    chat.page.get_by_role("button", name="briefing").click()
    dialog(chat.page).get_by_role("textbox").fill("bees")
    confirm(chat.page, "Save")
    expect(chat.input).to_have_text(f"Tell {user.name} about bees.")
    chat.send_button.click()

    expect(chat.replies).to_have_text(["They buzz"])
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == f"Tell {user.name} about bees."


def test_a_writers_edit_is_stored_and_keeps_the_sharing(admin, author, make_user, open_editor):
    reader = make_user()
    prompt = prompts.create(admin, "Old text", readers=[reader], writers=[author])
    editor = open_editor(prompt.id)
    editor.start_editing()
    expect(editor.field("Prompt Content")).to_have_value("Old text")

    editor.field("Prompt Content").fill("New text")
    save(editor)

    assert [each["content"] for each in stored(reader).values()] == ["New text"]


@pytest.mark.regression(32708, fixed_in="0.12.4")
def test_saving_without_a_change_adds_no_version(author, open_editor):
    prompt = prompts.create(author, tags=[])
    editor = open_editor(prompt.id)
    editor.start_editing()

    save(editor)

    assert len(ok(author.client().get(f"{prompt.url}/history"))) == 1


def test_an_earlier_version_can_be_made_the_live_one(author, open_editor):
    prompt = prompts.create(author, "Old text")
    ok(author.client().post(f"{prompt.url}/update", json=prompt.form("New text")))
    editor = open_editor(prompt.id)
    wait_for_text(editor.text, "New text")

    editor.restore_previous_version()

    wait_for(lambda: stored(author)[prompt.command]["content"] == "Old text", what="the old text")
    wait_for_text(editor.text, "Old text")


def test_a_prompt_found_by_search_is_switched_off_alone(author, page_for):
    prompts.create(author, name="Report", command="report")
    prompts.create(author, name="Poem", command="poem")
    listing = Listing(page_for(author, PATH))
    expect(listing.rows).to_have_count(2)

    listing.search.fill("rep")
    expect(listing.rows).to_have_count(1)
    listing.row("Report").get_by_role("switch").uncheck()

    wait_for(lambda: list(stored(author)), lambda offered: offered == ["poem"], what="one prompt to be left")


@pytest.mark.journey
def test_a_deleted_prompt_comes_back_from_its_export(author, page_for):
    prompts.create(author, "Sum up\nthe wéek.", "Report", command="report")

    export_delete_and_import(Listing(page_for(author, PATH)), "Report")

    assert stored(author)["report"]["content"] == "Sum up\nthe wéek."


@pytest.mark.known_bug("The export holds a prompt's tags, but the import sends only command, name and content")
def test_an_imported_prompt_keeps_its_tags(author, page_for):
    prompts.create(author, name="Report", command="report", tags=["office"])

    export_delete_and_import(Listing(page_for(author, PATH)), "Report")

    assert stored(author)["report"]["tags"] == ["office"]
