import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.widgets import confirm, toast
from harness.browser.workspace import Editor, Listing
from harness.chat import ask
from harness.client import tools
from harness.instance.http import ok

PATH = "/workspace/tools"
REWORDED = tools.ADDER.replace("The sum is", "That makes")
WITH_VALVE = '''
from pydantic import BaseModel

class Tools:
    class Valves(BaseModel):
        bonus: int = 0

    def __init__(self):
        self.valves = self.Valves()

    def add(self, a: int, b: int) -> str:
        """Add two numbers."""
        return f"The sum is {a + b + self.valves.bonus}"
'''


@pytest.fixture
def one_and_two(admin, upstream):
    """What a tool tells the model about 1 + 2."""

    def call(tool_id):
        upstream.queue(reply.tool_call("add", {"a": 1, "b": 2}), reply.text("Done"))
        ask(admin.client(), "What is 1 + 2?", tool_ids=[tool_id])
        return upstream.chat_requests()[-1]["messages"][-1]["content"]

    return call


def write_new(editor, source):
    editor.field("Tool Name").fill("Pocket Adder")
    editor.field("Tool Description").fill("Adds")
    editor.write_code("Code Editor", source)
    editor.save_button.click()
    confirm(editor.page)


def test_a_new_tool_is_listed_and_can_be_called(admin, page_for, one_and_two):
    editor = Editor(page_for(admin, f"{PATH}/create"))

    write_new(editor, tools.ADDER)

    expect(Listing(editor.page).row("Pocket Adder")).to_contain_text("Adds")
    assert one_and_two("pocket_adder") == "The sum is 3"


def test_code_that_does_not_load_is_refused_and_stays_in_the_editor(admin, instance, page_for):
    instance.allow_traceback("No Tools class found", because="the code has no such class")
    editor = Editor(page_for(admin, f"{PATH}/create"))

    write_new(editor, "answer = 42")

    expect(toast(editor.page, "Error")).to_be_visible()
    expect(editor.field("Code Editor")).to_have_text("answer = 42")
    assert ok(admin.client().get("/api/v1/tools/")) == []


def test_an_edit_changes_what_the_next_call_returns(admin, page_for, one_and_two):
    tool = tools.create(admin)
    assert one_and_two(tool.id) == "The sum is 3"
    editor = Editor(page_for(admin, f"{PATH}/edit?id={tool.id}"))
    expect(editor.field("Code Editor")).to_contain_text("The sum is")

    editor.write_code("Code Editor", REWORDED)
    editor.save_button.click()

    expect(toast(editor.page, "Tool updated successfully")).to_be_visible()
    assert one_and_two(tool.id) == "That makes 3"


@pytest.mark.since("0.12.0")
def test_an_earlier_version_runs_again_once_it_is_restored(admin, page_for, one_and_two):
    tool = tools.create(admin)
    ok(admin.client().post(f"{tool.url}/update", json=ok(admin.client().get(tool.url)) | {"content": REWORDED}))
    assert one_and_two(tool.id) == "That makes 3"
    editor = Editor(page_for(admin, f"{PATH}/edit?id={tool.id}"))

    editor.restore_previous_version()

    expect(editor.save_button).to_be_visible()
    expect(editor.field("Code Editor")).to_contain_text("The sum is")
    assert one_and_two(tool.id) == "The sum is 3"


def test_a_valve_changes_what_the_tool_returns(admin, page_for, one_and_two):
    tool = tools.create(admin, WITH_VALVE)
    listing = Listing(page_for(admin, PATH))

    listing.set_valve(tool.name, "Bonus", "10")

    expect(toast(listing.page, "Valves updated successfully")).to_be_visible()
    assert one_and_two(tool.id) == "The sum is 13"


@pytest.mark.journey
def test_a_deleted_tool_comes_back_from_its_export(admin, page_for, one_and_two):
    tool = tools.create(admin, name="Adder")
    listing = Listing(page_for(admin, PATH))
    with listing.page.expect_download() as download:
        listing.act("Adder", "Export")

    listing.act("Adder", "Delete")
    confirm(listing.page)

    expect(listing.page.get_by_text("No tools found")).to_be_visible()
    assert ok(admin.client().get("/api/v1/tools/")) == []

    listing.import_json(download.value.path().read_bytes())
    confirm(listing.page)

    expect(listing.rows).to_have_count(1)
    assert one_and_two(tool.id) == "The sum is 3"
