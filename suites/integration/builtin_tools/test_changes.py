"""The tools that write: notes, memories, skills, task lists, automations and calendar events."""

import json
from datetime import UTC, datetime
from unittest.mock import ANY

import pytest

from harness import reply
from harness.chat import MODEL, ask, use_tool
from harness.client import calendar, functions, groups, memories, notes, skills
from harness.client.editors import Editor
from harness.errors import SetupError
from harness.instance.http import ok


@pytest.fixture
def stranger(make_user):
    return make_user()


@pytest.fixture
def call(upstream, user, stranger):
    groups.permit([user, stranger], "features.automations", "features.calendar", "workspace.skills")
    return lambda person, tool, /, **arguments: use_tool(upstream, person, tool, arguments, features={"memory": True})


def test_a_written_note_belongs_to_the_user(call, user, stranger):
    written = call(user, "write_note", title="Soup", content="Add salt")

    note = notes.Note(written["id"], "Soup")
    assert written == {"status": "success", "id": note.id, "title": "Soup", "created_at": ANY}
    assert note.text(user) == "Add salt"
    assert stranger.client().get(note.url).is_client_error


def test_a_note_is_rewritten_for_its_writer_and_not_for_its_reader(call, admin, user, stranger):
    note = notes.create(admin, text="Add salt", writers=[user], readers=[stranger])

    call(user, "replace_note_content", note_id=note.id, content="Add pepper")
    refused = call(stranger, "replace_note_content", note_id=note.id, content="Add sugar")

    assert "error" in refused
    assert note.text(admin) == "Add pepper"


@pytest.mark.since("0.12.4")
@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        pytest.param({"find": "salt", "replace_all": True}, "dill, dill", id="every-match"),
        pytest.param({"find": "salt", "occurrence": 1}, "salt, dill", id="second-match"),
        pytest.param({"find": "salt"}, "salt, salt", id="ambiguous"),
        pytest.param({"start": 0, "end": 4, "expected": "salt"}, "dill, salt", id="range"),
        pytest.param({"start": 0, "end": 4, "expected": "mint"}, "salt, salt", id="stale-range"),
    ],
)
def test_a_part_of_a_note_is_replaced_only_when_it_is_clear_which(call, user, operation, expected):
    note = notes.create(user, text="salt, salt")
    operations = [{"action": "replace_text", "content": "dill", **operation}]

    result = call(user, "replace_note_content", note_id=note.id, operations=operations)

    assert note.text(user) == expected
    assert ("error" in result) is (expected == "salt, salt")


def edit(**fields):
    return {"action": "replace_text", "content": "dill", **fields}


@pytest.mark.since("0.12.4")
def test_a_model_is_told_what_is_wrong_with_an_edit_of_a_note(user, use_tools):
    note = notes.create(user, text="salt, salt")
    faults = [
        ("invalid_operation", ["dill"]),
        ("invalid_operation", [edit(find="salt", start=0)]),
        ("invalid_operations", [edit(action="replace"), edit(find="salt")]),
        ("invalid_action", [edit(action="append")]),
        ("invalid_content", [edit(action="replace", content=None)]),
        ("invalid_content", [edit(find="salt", content=None)]),
        ("invalid_find", [edit(find="")]),
        ("invalid_occurrence", [edit(find="salt", occurrence=-1)]),
        ("invalid_occurrence", [edit(find="salt", occurrence=2)]),
        ("text_not_found", [edit(find="Salt")]),
        ("invalid_range", [edit(start=0)]),
        ("range_out_of_bounds", [edit(start=0, end=11)]),
        ("expected_mismatch", [edit(start=0, end=4, expected="mint")]),
        ("ambiguous_match", [edit(find="salt")]),
    ]
    overlap = [edit(start=0, end=4), edit(start=3, end=5)]

    *told, overlapping = use_tools(
        user,
        *(("replace_note_content", {"note_id": note.id, "operations": each}) for _, each in [*faults, ("", overlap)]),
    )

    assert [(each.get("code"), each.get("index"), "error" in each) for each in told] == [
        (c, 0, True) for c, _ in faults
    ]
    assert told[-1]["matches"] == [{"start": n, "end": n + 4, "context": "salt, salt"} for n in (0, 6)]
    assert (overlapping["code"], overlapping["index"], note.text(user)) == ("overlapping_operations", 1, "salt, salt")


@pytest.mark.since("0.12.4")
def test_several_edits_and_a_new_title_reach_a_note_and_its_open_tab_at_once(admin, user, use_tools):
    note = notes.create(admin, text="salt, mint", writers=[groups.create(admin, members=[user])])
    tab, operations = Editor(admin, note), [edit(find="mint"), edit(start=0, end=4, content="pepper")]

    [told] = use_tools(user, ("replace_note_content", {"note_id": note.id, "operations": operations, "title": "Herbs"}))

    applied = {"applied_operation_count": 2, "applied_ranges": [{"start": 0, "end": 4}, {"start": 6, "end": 10}]}
    assert told == {"status": "success", "id": note.id, "title": "Herbs", "updated_at": ANY, **applied}
    shown = tab.socket.wait_for(tab.save_event)
    assert (shown["title"], shown["data"]["content"]["md"]) == ("Herbs", "pepper, dill")


@pytest.mark.since("0.12.0")
def test_what_a_model_changes_is_published_as_done_by_its_user(admin, user, listener, use_tools):
    source = f"""
        import httpx

        class Event:
            async def event(self, event, __event_name__):
                if __event_name__ in ("note.updated", "skill.updated", "chat.finished"):
                    async with httpx.AsyncClient(trust_env=False) as client:
                        await client.post("{listener.url}/" + __event_name__, json=event)
    """
    paths = ["/note.updated", "/skill.updated", "/chat.finished"]
    for path in paths:
        listener.route("POST", path)
    functions.create(admin, source)
    note, skill = notes.create(user, "Soup"), skills.create(admin, name="Soups", writers=[user])

    use_tools(
        user,
        ("replace_note_content", {"note_id": note.id, "content": "Dill"}),
        ("update_skill_files", {"id": skill.id, "operations": [{"op": "put", "path": "SKILL.md", "content": "Stir"}]}),
    )

    [chat], events = ok(user.client().get("/api/v1/chats/")), [listener.wait_for(path).json() for path in paths]
    finished = {"user_id": user.id, "chat_id": chat["id"], "message_id": ANY, "model_id": MODEL}
    assert [(event["actor"]["id"], event["subject"]["id"], event["data"]) for event in events] == [
        (user.id, note.id, {"title": "Soup"}),
        (user.id, skill.id, {"name": "Soups"}),
        (user.id, chat["id"], finished | {"title": chat["title"], "url": f"/c/{chat['id']}", "message": "Done"}),
    ]


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("replace_memory_content", ["Likes bread"]),
        pytest.param("update_memory", ["Likes bread"], marks=pytest.mark.since("0.10.0")),
        ("delete_memory", []),
    ],
    ids=["replace", "update", "delete"],
)
def test_a_memory_is_changed_only_for_its_owner(instance, call, user, stranger, tool, expected):
    instance.allow_traceback("404|not found", because="the tool logs a refusal with its traceback")
    memory = call(user, "add_memory", content="Likes soup")["id"]
    operations = [{"action": "replace", "id": memory, "content": "Likes bread"}]
    arguments = {"memory_id": memory, "content": "Likes bread", "operations": operations}
    call(stranger, tool, **arguments)
    assert (memories.listed(user), memories.listed(stranger)) == (["Likes soup"], [])

    result = call(user, tool, **arguments)

    assert memory in str(result)
    assert memories.listed(user) == expected


@pytest.mark.since("0.12.0")
def test_a_created_skill_is_private(call, user, stranger):
    created = call(user, "create_skill", id="soups", name="Soups", content="Add salt")

    skill = skills.Skill(created["id"], "Soups")
    assert ok(user.client().get(skill.url))["content"] == "Add salt"
    assert stranger.client().get(skill.url).is_client_error


@pytest.mark.since("0.12.0")
def test_a_skill_is_rewritten_for_its_writer_and_not_for_its_reader(call, admin, user, stranger):
    skill = skills.create(admin, "Add salt", writers=[user], readers=[stranger])

    for person, text in (user, "Add pepper"), (stranger, "Add sugar"):
        call(person, "update_skill_files", id=skill.id, operations=[{"op": "put", "path": "SKILL.md", "content": text}])

    assert ok(admin.client().get(skill.url))["content"] == "Add pepper"


def test_a_task_list_is_kept_with_its_chat(user, upstream):
    upstream.queue(
        reply.tool_call("create_tasks", {"tasks": [{"content": "Chop"}, {"content": "Boil"}]}),
        reply.tool_call("update_task", {"id": "1"}),
        reply.text("Chopped"),
    )

    answer = ask(user.client(), "Make soup")

    tasks = ok(user.client().get(answer.chat_url))["tasks"]
    assert [(task["content"], task["status"]) for task in tasks] == [("Chop", "completed"), ("Boil", "pending")]
    summary = {"total": 2, "pending": 1, "in_progress": 0, "completed": 1, "cancelled": 0}
    assert json.loads(answer.tool_results[1]) == {"tasks": tasks, "summary": summary}
    shown = [event["data"]["tasks"] for event in answer.events if event["type"] == "chat:message:tasks"]
    assert shown == [[task | {"status": "pending"} for task in tasks], tasks]


@pytest.fixture
def automation(call, user):
    rule = "DTSTART:20900101T090000\nRRULE:FREQ=DAILY"
    made = call(user, "create_automation", name="Menu", prompt="Plan lunch", rrule=rule)
    if "error" in made:
        raise SetupError(made["error"])
    return made["id"]


def automations(person):
    listed = ok(person.client().get("/api/v1/automations/list"))["items"]
    return [(each["data"]["prompt"], each["data"]["model_id"], each["is_active"]) for each in listed]


def test_automations_are_listed_only_for_their_owner(call, user, stranger, automation):
    own, strangers = (call(person, "list_automations")["automations"] for person in (user, stranger))

    assert ([each["id"] for each in own], strangers) == ([automation], [])


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("update_automation", [("Plan dinner", MODEL, True)]),
        ("toggle_automation", [("Plan lunch", MODEL, False)]),
        ("delete_automation", []),
    ],
    ids=["update", "toggle", "delete"],
)
def test_an_automation_is_changed_only_for_its_owner(call, user, stranger, automation, tool, expected):
    assert "error" in call(stranger, tool, automation_id=automation, prompt="Plan dinner")
    assert automations(user) == [("Plan lunch", MODEL, True)]

    result = call(user, tool, automation_id=automation, prompt="Plan dinner")

    assert (result["status"], automations(user)) == ("success", expected)


@pytest.fixture
def event(call, user):
    return call(user, "create_calendar_event", title="Lunch", start="2090-01-10 12:00")


def events(person):
    return [each["title"] for each in ok(person.client().get("/api/v1/calendars/events/search"))["items"]]


def test_an_event_is_made_in_the_users_time_zone(call, user):
    ok(user.client().post("/api/v1/auths/update/timezone", json={"timezone": "Asia/Tokyo"}))

    made = call(user, "create_calendar_event", title="Lunch", start="2090-01-10 12:00")

    stored = ok(user.client().get(f"/api/v1/calendars/events/{made['id']}"))
    assert stored["start_at"] // 10**9 == datetime(2090, 1, 10, 3, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "search", [{"query": "lunch"}, {"start": "2090-01-10 00:00", "end": "2090-01-11 00:00"}], ids=["text", "dates"]
)
def test_events_are_found_only_for_their_owner(call, user, stranger, event, search):
    own, strangers = (call(person, "search_calendar_events", **search)["events"] for person in (user, stranger))

    assert ([each["id"] for each in own], strangers) == ([event["id"]], [])


@pytest.mark.parametrize(
    ("tool", "expected"),
    [("update_calendar_event", ["Dinner"]), ("delete_calendar_event", [])],
    ids=["update", "delete"],
)
def test_an_event_is_changed_only_for_its_owner(call, user, stranger, event, tool, expected):
    assert "error" in call(stranger, tool, event_id=event["id"], title="Dinner")
    assert events(user) == ["Lunch"]

    result = call(user, tool, event_id=event["id"], title="Dinner")

    assert (result["status"], events(user)) == ("success", expected)


def test_no_event_is_put_into_another_users_calendar(call, user, stranger, event):
    refused = call(
        stranger, "create_calendar_event", title="Ad", start="2090-01-10 12:00", calendar_id=event["calendar_id"]
    )

    assert "error" in refused
    assert events(user) == ["Lunch"]


@pytest.mark.regression(27777, fixed_in="0.11.1")
def test_changing_one_thing_about_an_event_keeps_the_rest(call, user):
    event = calendar.personal(user).add(user, "Lunch", "2040-03-05 12:00", location="Canteen")

    call(user, "update_calendar_event", event_id=event.id, title="Brunch")

    assert calendar.agenda(user) == [("2040-03-05 12:00", "Brunch")]
    assert ok(user.client().get(event.url))["location"] == "Canteen"


@pytest.mark.regression(31537, fixed_in="0.12.0")
@pytest.mark.parametrize("tool", ["update_calendar_event", "delete_calendar_event"])
def test_an_events_author_cannot_change_it_after_losing_its_calendar(call, admin, user, tool):
    team = groups.create(admin, members=[user])
    event = calendar.create(admin, writers=[team]).add(user, "Lunch")
    ok(admin.client().post(f"{team.url}/users/remove", json={"user_ids": [user.id]}))

    call(user, tool, event_id=event.id, title="Dinner")

    assert events(admin) == ["Lunch"]
