import json

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.widgets import confirm, icon_button, toast
from harness.browser.workspace import Editor, Listing
from harness.chat import ask
from harness.client import functions, models
from harness.instance.http import ok
from harness.wait import wait_for

PATH = "/admin/functions"
IMPORT_ERROR = "set is not a function"
PIPE = """
from pydantic import BaseModel

class Pipe:
    class Valves(BaseModel):
        greeting: str = "Hello"

    def __init__(self):
        self.valves = self.Valves()

    def pipe(self, body):
        return self.valves.greeting + " from the pipe"
"""
FILTER = """
class Filter:
    def inlet(self, body):
        body["messages"][-1]["content"] += ", please"
        return body
"""


@pytest.mark.journey
def test_a_new_pipe_answers_once_it_is_switched_on(admin, page_for):
    editor = Editor(page := page_for(admin, f"{PATH}/create"))

    editor.field("Function Name").fill("Door Greeter")
    editor.field("Function Description").fill("Greets")
    editor.write_code("Code Editor", PIPE)
    editor.save_button.click()
    confirm(page)
    row = Listing(page).row("Door Greeter")

    expect(row).to_contain_text("pipe")
    assert "door_greeter" not in models.listed(admin)

    row.get_by_role("switch").check()
    wait_for(lambda: "door_greeter" in models.listed(admin), what="the pipe among the models")
    page.goto("/?model=door_greeter")

    expect(page.get_by_role("button", name="Selected model: Door Greeter")).to_be_visible()
    expect(ChatPage(page).ask("Hi")).to_have_text("Hello from the pipe")


def test_an_edit_changes_the_next_answer(admin, page_for):
    pipe = functions.create(admin, PIPE)
    assert ask(admin.client(), "Hi", model=pipe.id).content == "Hello from the pipe"
    editor = Editor(page_for(admin, f"{PATH}/edit?id={pipe.id}"))
    expect(editor.field("Code Editor")).to_contain_text("from the pipe")

    editor.write_code("Code Editor", PIPE.replace("from the pipe", "again"))
    editor.save_button.click()

    expect(toast(editor.page, "Function updated successfully")).to_be_visible()
    assert ask(admin.client(), "Hi", model=pipe.id).content == "Hello again"


def test_a_valve_changes_the_next_answer(admin, page_for):
    pipe = functions.create(admin, PIPE)
    listing = Listing(page_for(admin, PATH))

    listing.set_valve(pipe.name, "Greeting", "Ahoy")

    expect(toast(listing.page, "Valves updated successfully")).to_be_visible()
    assert ask(admin.client(), "Hi", model=pipe.id).content == "Ahoy from the pipe"


def test_a_filter_that_is_made_global_changes_everyones_messages(admin, user, page_for, upstream):
    polite = functions.create(admin, FILTER)
    upstream.queue(reply.text("No"), reply.text("Yes"))
    ask(user.client(), "Tea")
    listing = Listing(page_for(admin, PATH))

    listing.open_menu(polite.name)
    listing.page.get_by_role("menu").get_by_role("switch").check()
    expect(toast(listing.page, "Filter is now globally enabled")).to_be_visible()
    ask(user.client(), "Tea")

    assert [each["messages"][-1]["content"] for each in upstream.chat_requests()] == ["Tea", "Tea, please"]


@pytest.mark.journey
def test_a_deleted_function_comes_back_from_its_export_switched_off(admin, page_for, allow_page_error):
    allow_page_error(IMPORT_ERROR, because="the known bug below")
    pipe = functions.create(admin, PIPE)
    listing = Listing(page_for(admin, PATH))
    with listing.page.expect_download() as download:
        listing.act(pipe.name, "Export")

    listing.act(pipe.name, "Delete")
    confirm(listing.page)

    expect(listing.page.get_by_text("No functions found")).to_be_visible()
    assert pipe.id not in models.listed(admin)

    listing.import_json(download.value.path().read_bytes())
    confirm(listing.page)

    expect(listing.row(pipe.name).get_by_role("switch")).not_to_be_checked()
    assert ok(admin.client().get(pipe.url))["content"] == PIPE.lstrip()


@pytest.mark.known_bug("The import's list hides the store of the same name, so the last steps of an import throw")
def test_an_import_runs_to_its_end(admin, page_for, allow_page_error):
    allow_page_error(IMPORT_ERROR, because="the assertion reports it")
    listing = Listing(page := page_for(admin, PATH))
    listing.import_json(json.dumps([{"id": "polite", "name": "Polite", "content": FILTER, "meta": {}}]).encode())
    endings = []
    page.on("pageerror", lambda error: endings.append(error.message))
    page.on("request", lambda request: "/api/models" in request.url and endings.append("models refreshed"))

    confirm(page)

    # Events are delivered only while Playwright is being called.
    assert wait_for(lambda: listing.rows.count() and endings, what="the import to end") == ["models refreshed"]


@pytest.mark.regression(32771, fixed_in="0.12.4")
def test_the_valves_button_of_a_pipe_goes_with_its_permission(admin, user, page_for, configure):
    pipe = functions.create(admin, PIPE + "\n    UserValves = Valves\n", "Greeter")
    models.create(admin, pipe.name, base=None, id=pipe.id, readers=[user])
    chat = ChatPage.load(page_for(user, None), f"/?model={pipe.id}")
    valves = icon_button(chat.composer, "Valves")
    expect(valves).to_be_visible()

    configure("permissions", chat={"valves": False})
    ChatPage.load(chat.page, f"/?model={pipe.id}")

    expect(chat.model_button).to_have_accessible_name("Selected model: Greeter")
    assert valves.count() == 0
