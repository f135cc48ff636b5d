"""A model that works in a terminal."""

import pytest

from harness import reply
from harness.chat import ask, conversation, offered_tools, use_tool
from harness.client import channels, models
from harness.client.sockets import Socket
from harness.client.terminals import connect, printed
from harness.instance.http import ok
from harness.wait import wait_for

SHELL_TOOLS = {"read_user_terminal", "send_user_terminal_input"}
# Spares the wait for a tab's word on whether its shell is open.
ALWAYS = {"user_shell_tools": "always"}


@pytest.fixture
def workshop(instance, open_terminal, user):
    return connect(instance, open_terminal, user, config=ALWAYS)


def description(request, name):
    return next(tool["function"]["description"] for tool in request["tools"] if tool["function"]["name"] == name)


def test_a_model_runs_a_command_and_is_told_its_output(user, workshop, open_terminal, upstream):
    arguments = {"command": "echo $((6 * 7)) | tee answer", "wait": 50}

    result = use_tool(upstream, user, "run_command", arguments, terminal_id=workshop.id)

    assert (printed(result), result["exit_code"]) == ("42", 0)
    assert (open_terminal.home / "answer").read_text() == "42\n"


def test_a_model_writes_edits_and_reads_a_file(user, workshop, open_terminal, upstream):
    edit = {"path": "list.txt", "replacements": [{"target": "milk", "replacement": "bread"}]}
    upstream.queue(
        reply.tool_call("write_file", {"path": "list.txt", "content": "Buy milk"}),
        reply.tool_call("replace_file_content", edit),
        reply.tool_call("read_file", {"path": "list.txt"}),
        reply.text("Done"),
    )

    answer = ask(user.client(), "Make my list", terminal_id=workshop.id)

    assert (open_terminal.home / "list.txt").read_text() == "Buy bread"
    assert "Buy bread" in answer.tool_results[2]


def test_a_tool_that_fails_is_reported_to_the_model(instance, user, workshop, upstream):
    instance.allow_traceback("File not found", because="the file is missing")

    result = use_tool(upstream, user, "read_file", {"path": "missing.txt"}, terminal_id=workshop.id)

    assert "File not found" in str(result)


@pytest.mark.regression(30282, fixed_in="0.11.4")
@pytest.mark.parametrize(("tool", "more"), [("write_file", {"content": "New"}), ("display_file", {})])
def test_the_file_browser_is_told_the_whole_path_of_a_file(user, workshop, open_terminal, upstream, tool, more):
    workshop.of(user).write("plan.txt", "Old")
    upstream.queue(reply.tool_call(tool, {"path": "plan.txt", **more}), reply.text("Done"))

    answer = ask(user.client(), "Go ahead", terminal_id=workshop.id)

    told = [each["data"]["path"] for each in answer.events if each["type"] == f"terminal:{tool}"]
    assert told == [str(open_terminal.home / "plan.txt")]


@pytest.mark.since("0.11.1")
def test_a_model_can_show_a_file_in_its_reply(user, workshop, upstream):
    path = workshop.of(user).write("plan.md", "# Plan")

    shown = use_tool(upstream, user, "display_file", {"path": path, "inline": True}, terminal_id=workshop.id)

    assert shown.items() >= {"type": "file", "terminal_id": workshop.id, "path": path, "displayed": True}.items()


@pytest.mark.parametrize("case", ["no terminal chosen", "model without the capability"])
def test_terminal_tools_are_offered_only_where_they_are_wanted(admin, user, workshop, upstream, case):
    plain = models.create(admin, meta={"capabilities": {"terminal": False}}, readers=[user])
    upstream.queue(reply.text("With"), reply.text("Without"))
    ask(user.client(), "Hello", terminal_id=workshop.id)

    ask(
        user.client(),
        "Hello",
        **{} if case == "no terminal chosen" else {"terminal_id": workshop.id, "model": plain.id},
    )

    assert ["run_command" in offered_tools(each) for each in upstream.chat_requests()] == [True, False]


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize(
    ("change", "reason"),
    [({"config": {"access_grants": []}}, "Access denied"), ({"enabled": False}, "disabled")],
    ids=["grant withdrawn", "switched off"],
)
def test_a_chat_cannot_use_a_terminal_that_was_taken_away(instance, user, workshop, upstream, change, reason):
    instance.allow_traceback(reason, because="the chat names a terminal that it may not use")
    workshop.change(**change)

    answer = ask(user.client(), "List my files", terminal_id=workshop.id)

    assert reason in answer.error
    assert upstream.chat_requests() == []


@pytest.mark.since("0.12.0")
@pytest.mark.parametrize("told", [True, False], ids=["on", "off"])
def test_the_model_is_told_the_working_folder_unless_that_is_off(instance, user, open_terminal, upstream, told):
    workshop = connect(instance, open_terminal, user, config={"working_directory_context": told, **ALWAYS})
    upstream.queue(reply.text("Hello"))

    ask(user.client(), "Hello", terminal_id=workshop.id)

    assert (str(open_terminal.home) in description(upstream.chat_requests()[0], "run_command")) == told


def test_the_terminals_instructions_reach_the_model(user, workshop, open_terminal, upstream):
    with open_terminal.client() as direct:
        instructions = ok(direct.get("/system"))["prompt"]
    upstream.queue(reply.text("Hello"))

    ask(user.client(), "Hello", terminal_id=workshop.id)

    assert instructions in dict(conversation(upstream.chat_requests()[0]))["system"]


@pytest.mark.since("0.11.4")
def test_agents_md_is_read_afresh_for_every_turn(user, workshop, upstream):
    upstream.queue(reply.text("One"), reply.text("Two"))
    workshop.of(user).write("AGENTS.md", "Use tabs")
    first = ask(user.client(), "Hello", terminal_id=workshop.id)
    workshop.of(user).write("AGENTS.md", "Use spaces")

    ask(user.client(), "Again", terminal_id=workshop.id, after=first)

    before, after = (str(conversation(each)) for each in upstream.chat_requests())
    assert "Use tabs" in before
    assert "Use spaces" in after
    assert "Use tabs" not in after


@pytest.mark.since("0.11.4")
@pytest.mark.regression(31342, fixed_in="0.12.0")
def test_agents_md_is_found_in_a_windows_home(user, overheard, listener, upstream):
    tool = {"operationId": "list_files", "responses": {}}
    listener.route("GET", "/openapi.json", {"openapi": "3.1.0", "paths": {"/files/list": {"get": tool}}})
    listener.route("GET", "/skills", [])
    listener.route("GET", "/files/cwd", {"cwd": r"C:\Users\ada", "home": r"C:\Users\ada"})
    listener.route("GET", "/files/read", {"content": "Use PowerShell"})
    upstream.queue(reply.text("Hello"))

    ask(user.client(), "Hello", terminal_id=overheard().id)

    assert "Use PowerShell" in str(conversation(upstream.chat_requests()[0]))
    assert listener.requests("/files/read")[0].query["path"].replace("/", "\\") == r"C:\Users\ada\AGENTS.md"


@pytest.mark.since("0.11.4")
def test_a_model_is_told_of_the_terminals_skills_and_can_open_one(user, workshop, upstream):
    skill = "---\nname: tidy\ndescription: Tidies a folder\n---\nSort by date first"
    workshop.of(user).write(".agents/skills/tidy/SKILL.md", skill)

    opened = use_tool(upstream, user, "view_skill", {"id": "terminal:tidy"}, terminal_id=workshop.id)

    instructions = dict(conversation(upstream.chat_requests()[0]))["system"]
    assert "Tidies a folder" in instructions
    assert "Sort by date first" not in instructions
    assert "Sort by date first" in str(opened)


@pytest.mark.parametrize("is_open", [True, False], ids=["open", "closed"])
def test_tools_for_the_users_shell_come_only_while_it_is_open(instance, user, open_terminal, upstream, is_open):
    workshop, tab = connect(instance, open_terminal, user), Socket(user.client())
    tab.answer("events", lambda _: {"connected": is_open})
    upstream.queue(reply.text("Hello"))

    ask(user.client(), "Hello", terminal_id=workshop.id, socket=tab)

    assert offered_tools(upstream.chat_requests()[0]) & SHELL_TOOLS == (SHELL_TOOLS if is_open else set())


@pytest.mark.since("0.12.0")
def test_a_model_can_type_into_the_users_shell(user, workshop, upstream):
    upstream.queue(reply.text("Hello"))
    earlier = ask(user.client(), "Hello")
    shell = workshop.of(user, earlier.chat_id).shell()
    shell.enter("secret=6; echo set $secret")
    shell.wait_for("set 6")

    typed = {"input": "echo makes $((secret * 7))\n"}
    use_tool(upstream, user, "send_user_terminal_input", typed, terminal_id=workshop.id, after=earlier)

    shell.wait_for("makes 42")


@pytest.mark.since("0.10.0")
def test_a_model_keeps_its_own_terminal_in_a_channel(admin, user, workshop, open_terminal, upstream, configure):
    configure("admin", ENABLE_CHANNELS=True)
    builder = models.create(admin, "Builder", meta={"terminalId": workshop.id}, readers=[user])
    channel = channels.create(admin, writers=[user])
    upstream.queue(reply.tool_call("write_file", {"path": "menu.txt", "content": "Soup"}), reply.text("Written"))

    question = channel.post(user, f"<@M:{builder.id}|Builder> write the menu")

    wait_for(lambda: user.client().get(f"{question.url}/thread").text, lambda text: "Written" in text, what="a reply")
    assert (open_terminal.home / "menu.txt").read_text() == "Soup"


def test_a_chat_with_a_personal_terminal_is_answered(admin, listener, upstream):
    tab = Socket(admin.client())
    tab.answer("events", lambda _: {"data": None})
    upstream.queue(reply.text("Hello"))

    answer = ask(admin.client(), "Hello", terminal_id=listener.url, socket=tab)

    assert (answer.error, answer.content) == (None, "Hello")
    # Only the browser may call an address that a person typed in.
    assert listener.requests() == []
