import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.widgets import confirm, toast
from harness.browser.workspace import Editor, Listing, setting_button
from harness.chat import ask
from harness.client import files, groups, knowledge, models, tools
from harness.instance.http import ok
from harness.wait import wait_for

PATH = "/workspace/models"


@pytest.fixture
def author(user):
    groups.permit(user, "workspace.models", "workspace.knowledge", "workspace.tools")
    return user


def open_editor(page_for, person, model):
    editor = Editor(page_for(person, f"{PATH}/edit?id={model.id}"))
    expect(editor.field("Model Name")).to_have_value(model.name)
    return editor


def save(editor):
    editor.save_button.click()
    expect(toast(editor.page, "successfully")).to_be_visible()
    # The editor leaves for the list, which would cross a navigation of the test's.
    expect(editor.page).to_have_url(re.compile(f"{PATH}$"))


@pytest.fixture
def attach(target):
    """`attach(page, row, name)`: picks a tool or a knowledge base in the editor's row for those."""

    def pick(page, row, name):
        if target.has("0.12.0"):
            page.get_by_role("button", name=re.compile(f"^{row}")).and_(page.locator("button")).click()
            page.get_by_role("button", name=name, exact=True).click()
            page.get_by_role("button", name="Done").click()
        else:
            page.get_by_text(f"Select {row.removesuffix('s')}", exact=True).click()
            page.get_by_role("menu").get_by_role("button", name=name, exact=True).click()
            page.keyboard.press("Escape")

    return pick


@pytest.mark.journey
def test_a_new_model_answers_through_its_base_with_its_system_prompt(author, page_for, upstream):
    upstream.queue(reply.text("Aye"))
    editor = Editor(page := page_for(author, f"{PATH}/create"))

    editor.field("Model Name").fill("Old Pirate")
    page.get_by_role("button", name="Select a base model").click()
    page.get_by_role("option", name="second").click()
    editor.field("System Prompt").fill("Talk like a pirate.")
    save(editor)
    Listing(page).try_in_chat("Old Pirate")
    expect(page.get_by_role("button", name="Selected model: Old Pirate")).to_be_visible()

    expect(ChatPage(page).ask("Hello")).to_have_text("Aye")
    [request] = upstream.chat_requests()
    assert request["model"] == "second"
    assert request["messages"][0] == {"role": "system", "content": "Talk like a pirate."}
    assert "old-pirate" in models.listed(author)


def test_a_model_is_not_created_without_a_base(author, page_for):
    editor = Editor(page_for(author, f"{PATH}/create"))

    editor.field("Model Name").fill("Pirate")
    editor.save_button.click()

    expect(toast(editor.page, "Base Model is required")).to_be_visible()
    assert ok(author.client().get("/api/v1/models/list"))["items"] == []


def test_changing_one_parameter_keeps_the_others(author, page_for, upstream):
    model = models.create(author, params={"system": "Be brief.", "seed": 7, "stop": ["END", "FIN"]})
    upstream.queue(reply.text("Yes"))
    editor = open_editor(page_for, author, model)

    setting_button(editor.page, "Advanced Params").click()
    setting_button(editor.page, "Temperature").click()
    editor.page.get_by_role("spinbutton", name="Temperature").fill("0.25")
    save(editor)
    ask(author.client(), "Hello", model=model.id)

    [request] = upstream.chat_requests()
    assert (request["temperature"], request["seed"], request["stop"]) == (0.25, 7, ["END", "FIN"])
    assert request["messages"][0]["content"] == "Be brief."


@pytest.mark.journey
def test_an_attached_tool_is_called_in_a_new_chat(author, page_for, upstream, attach):
    tool, model = tools.create(author, name="Adder"), models.create(author, "Clerk")
    upstream.queue(reply.tool_call("add", {"a": 1, "b": 2}), reply.text("Three"))
    editor = open_editor(page_for, author, model)

    attach(editor.page, "Tools", "Adder")
    save(editor)
    assert ok(author.client().get(model.url))["meta"]["toolIds"] == [tool.id]
    editor.page.goto(f"/?model={model.id}")
    expect(editor.page.get_by_role("button", name="Available Tools")).to_be_visible()
    ChatPage(editor.page).ask("What is 1 + 2?")

    assert upstream.chat_requests()[1]["messages"][-1]["content"] == "The sum is 3"


def test_attached_knowledge_reaches_the_model(author, page_for, upstream, attach):
    knowledge.create(author, "Handbook", files=[files.upload(author, "doors.txt", "The door code is 4711.")])
    model = models.create(author)
    upstream.queue(reply.text("4711"))
    editor = open_editor(page_for, author, model)

    attach(editor.page, "Knowledge", "Handbook")
    save(editor)
    models.listed(author)
    ask(author.client(), "What is the door code?", model=model.id, params={"function_calling": "legacy"})

    assert "The door code is 4711." in str(upstream.chat_requests()[0]["messages"])


def test_a_models_own_suggestion_is_offered_in_a_new_chat(author, page_for, upstream, target):
    model = models.create(author)
    upstream.queue(reply.text("Yo ho"))
    editor = open_editor(page_for, author, model)

    if target.has("0.12.0"):
        editor.page.get_by_role("group").get_by_text("Prompts", exact=True).click()
        editor.page.get_by_role("button", name="Customize").click()
    else:
        setting_button(editor.page.locator("form"), "Prompts").click()
    editor.field("Prompt").fill("Sing a shanty")
    save(editor)
    editor.page.goto(f"/?model={model.id}")
    editor.page.get_by_text("Sing a shanty").click()

    expect(ChatPage(editor.page).replies).to_have_text(["Yo ho"])
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == "Sing a shanty"


@pytest.mark.since("0.12.0")
def test_an_earlier_version_can_be_made_the_live_one(author, page_for):
    model = models.create(author, params={"system": "Be brief."})
    form = ok(author.client().get(model.url)) | {"params": {"system": "Ramble on."}}
    ok(author.client().post("/api/v1/models/model/update", json=form))
    editor = open_editor(page_for, author, model)

    editor.restore_previous_version()

    expect(editor.version_button).to_have_text("Production")
    expect(editor.page.get_by_role("button", name="System Prompt")).to_have_text("Be brief.")
    assert ok(author.client().get(model.url))["params"]["system"] == "Be brief."


def test_a_clone_has_the_originals_settings_and_an_id_of_its_own(author, page_for):
    models.create(author, "Pirate", id="pirate", params={"system": "Talk like a pirate."})
    listing = Listing(page_for(author, PATH))
    editor = Editor(listing.page)

    listing.act("Pirate", "Clone")
    expect(editor.field("Model Name")).to_have_value("Pirate (Clone)")
    save(editor)

    expect(listing.rows).to_have_count(2)
    clone = ok(author.client().get("/api/v1/models/model?id=pirate-clone"))
    assert (clone["base_model_id"], clone["params"]["system"]) == ("scripted", "Talk like a pirate.")


def test_a_model_that_is_switched_off_is_not_offered(author, page_for):
    model = models.create(author, "Pirate")
    assert model.id in models.listed(author)
    listing = Listing(page_for(author, PATH))

    listing.row("Pirate").get_by_role("switch").uncheck()

    wait_for(lambda: model.id not in models.listed(author), what="the model to go")
    expect(listing.row("Pirate").get_by_role("switch")).not_to_be_checked()


@pytest.mark.journey
def test_a_deleted_model_comes_back_from_its_export(admin, page_for):
    model = models.create(admin, "Pirate", params={"system": "Talk like a pirate."})
    listing = Listing(page_for(admin, PATH))
    with listing.page.expect_download() as download:
        listing.act("Pirate", "Export")

    listing.act("Pirate", "Delete")
    confirm(listing.page)

    expect(listing.page.get_by_text("No models found")).to_be_visible()
    assert model.id not in models.listed(admin)

    listing.import_json(download.value.path().read_bytes())

    expect(listing.row("Pirate")).to_be_visible()
    assert ok(admin.client().get(model.url))["params"]["system"] == "Talk like a pirate."
