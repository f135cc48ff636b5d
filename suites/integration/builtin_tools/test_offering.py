"""Which built-in tools a model is offered, and how it finds those that are held back."""

import json

import pytest

from harness import reply
from harness.chat import ask, offered_tools, use_tool
from harness.client import files, models, notes
from harness.fakes.media.images import Images


@pytest.fixture
def offered(upstream):
    def look(person, **options):
        upstream.queue(reply.text("Hi"))
        ask(person.client(), "Hello", **options)
        return offered_tools(upstream.chat_requests()[-1])

    return look


def test_a_preset_can_turn_off_one_kind_of_tool(admin, offered):
    preset = models.create(admin, meta={"builtinTools": {"chats": False}})

    assert offered(admin) - offered(admin, model=preset.id) == {"search_chats", "view_chat"}


def test_a_preset_can_turn_off_all_of_them(admin, offered):
    preset = models.create(admin, meta={"capabilities": {"builtin_tools": False}})

    assert offered(admin)
    assert offered(admin, model=preset.id) == set()


@pytest.mark.parametrize(
    ("feature", "tool"),
    [("notes", "write_note"), ("memories", "add_memory"), ("calendar", "create_calendar_event")],
)
def test_a_tool_goes_with_the_permission_for_its_feature(user, configure, offered, feature, tool):
    assert tool in offered(user, features={"memory": True})

    configure("permissions", features={feature: False})

    assert tool not in offered(user, features={"memory": True})


AUTOMATION_TOOLS = {"list_automations", *(f"{verb}_automation" for verb in ("create", "update", "toggle", "delete"))}
CHANNEL_TOOLS = {"search_channels", "search_channel_messages", "view_channel_thread", "view_channel_message"}
FILE_TOOLS = {"list_chat_files", "query_chat_files", "grep_chat_files", "view_file"}


@pytest.mark.parametrize(
    ("area", "permission", "tools"),
    [
        pytest.param("features", "automations", AUTOMATION_TOOLS, id="automations"),
        pytest.param("features", "channels", CHANNEL_TOOLS, id="channels"),
        pytest.param("features", "code_interpreter", {"execute_code"}, id="code"),
        pytest.param("features", "image_generation", {"generate_image", "edit_image"}, id="images"),
        pytest.param("features", "webhooks", {"notify"}, id="webhooks", marks=pytest.mark.since("0.11.0")),
        pytest.param("chat", "file_upload", FILE_TOOLS, id="files", marks=pytest.mark.since("0.11.0")),
        pytest.param("workspace", "skills", {"create_skill"}, id="skills", marks=pytest.mark.since("0.12.0")),
    ],
)
def test_losing_a_permission_takes_its_tools_and_no_others(
    admin, user, configure, fake, offered, area, permission, tools
):
    images = fake(Images)
    configure("images", **images.generation(), **images.editing())
    configure("admin", ENABLE_CHANNELS=True, ENABLE_USER_WEBHOOKS=True)
    configure("permissions", **{area: {permission: True}})
    options = {
        "model": models.create(admin, meta={"capabilities": {"file_context": False}}, readers=[user]).id,
        "files": [files.upload(user, process=False).attachment],
        "features": {"code_interpreter": True, "image_generation": True},
    }
    before = offered(user, **options)

    configure("permissions", **{area: {permission: False}})

    assert before - offered(user, **options) == tools


def test_a_tool_that_was_not_offered_does_not_run(admin, upstream):
    preset, note = models.create(admin, meta={"builtinTools": {"notes": False}}), notes.create(admin, text="Salt")
    upstream.queue(reply.tool_call("replace_note_content", {"note_id": note.id, "content": "Sugar"}), reply.text("Oh"))

    answer = ask(admin.client(), "Sweeten it", model=preset.id)

    assert "not found" in answer.tool_results[0]
    assert note.text(admin) == "Salt"


@pytest.mark.since("0.12.2")
class TestToolSearch:
    @pytest.fixture(autouse=True)
    def _on(self, configure):
        configure("chats", ENABLE_TOOL_SEARCH=True, TOOL_SEARCH_DEFER_THRESHOLD=0, TOOL_SEARCH_ALWAYS_LOADED=["*_chat"])

    def test_held_back_tools_are_only_named(self, user, upstream, offered):
        assert offered(user) == {"search_tools", "call_tool", "view_chat"}
        assert "<name>write_note</name>" in upstream.chat_requests()[0]["messages"][0]["content"]

    def test_a_search_gives_a_tools_definition(self, user, upstream):
        found = use_tool(upstream, user, "search_tools", {"query": "write a new note"})

        parameters = {tool["name"]: set(tool["parameters"]["properties"]) for tool in found["tools"]}
        assert parameters["write_note"] == {"title", "content"}

    def test_a_held_back_tool_is_run_by_name(self, user, upstream):
        arguments = {"tool_name": "write_note", "params": json.dumps({"title": "Soup", "content": "Salt"})}

        written = use_tool(upstream, user, "call_tool", arguments)

        assert notes.Note(written["id"], "Soup").text(user) == "Salt"
