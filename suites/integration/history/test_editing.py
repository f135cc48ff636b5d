"""Editing, branching and deleting a stored chat's messages, and what the model is told afterwards."""

import pytest

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, ask, conversation
from harness.client import chats, files
from harness.client.chats import shown
from harness.client.sockets import Socket
from harness.instance.http import ok


def talk(user, upstream, *turns):
    """The answers to "Q1", "Q2" and so on, which are "A1", "A2" and so on."""
    answers = []
    for turn in turns:
        upstream.queue(reply.text(f"A{turn}"))
        answers.append(ask(user.client(), f"Q{turn}", after=answers[-1] if answers else None))
    return answers


def next_request(user, upstream, after):
    upstream.queue(reply.text("Fine"))
    ask(user.client(), "Next", after=after)
    return [text for role, text in conversation(upstream.chat_requests()[-1]) if role != "system"]


def test_an_edit_reaches_open_tabs_and_the_model(user, upstream):
    first, second = talk(user, upstream, 1, 2)
    tab = Socket(user.client())

    edited = user.client().post(f"{first.chat_url}/messages/{first.message['parentId']}", json={"content": "Edited"})

    assert edited.status_code == 200
    event = tab.wait_for("events", lambda each: each["data"]["type"] == "chat:message")
    assert event["data"]["data"]["content"] == "Edited"
    assert next_request(user, upstream, second) == ["Edited", "A1", "Q2", "A2", "Next"]


def test_a_saved_branch_is_shown_and_the_old_one_is_kept(user):
    chat = chats.create(user, "Branches", "Question", "First try")
    question, first = chat.message_ids
    history = ok(user.client().get(chat.url))["chat"]["history"]
    history["messages"]["again"] = history["messages"][first] | {"id": "again", "content": "Second try"}
    history["messages"][question]["childrenIds"].append("again")

    saved = user.client().post(chat.url, json={"chat": {"history": history | {"currentId": "again"}}})

    assert saved.status_code == 200
    stored = user.client().get(chat.url)
    assert shown(stored) == ["Question", "Second try"]
    assert stored.json()["chat"]["history"]["messages"][question]["childrenIds"] == [first, "again"]


@pytest.fixture
def stale_tab(user, upstream):
    """A chat's address, and what a tab holds that has missed its second turn."""
    [first] = talk(user, upstream, 1)
    stale = ok(user.client().get(first.chat_url))["chat"]
    next_request(user, upstream, first)
    return first.chat_url, stale


@pytest.mark.regression(25657, fixed_in="0.10.0")
def test_a_save_from_a_stale_tab_loses_no_newer_message(user, stale_tab):
    url, stale = stale_tab

    saved = user.client().post(url, json={"chat": stale})

    assert saved.status_code == 200
    messages = ok(user.client().get(url))["chat"]["history"]["messages"]
    assert sorted(map(chats.text, messages.values())) == ["A1", "Fine", "Next", "Q1"]


@pytest.mark.regression(27618, fixed_in="0.12.0")
def test_a_chat_opens_at_its_latest_reply_after_a_save_from_a_stale_tab(user, stale_tab):
    url, stale = stale_tab

    ok(user.client().post(url, json={"chat": stale}))

    assert shown(user.client().get(url)) == ["Q1", "A1", "Next", "Fine"]


@pytest.mark.since("0.10.0")
@pytest.mark.regression(32331, fixed_in="0.12.1")
def test_deleting_a_turn_in_the_middle_keeps_the_rest_for_the_model(user, upstream):
    _, second, third = talk(user, upstream, 1, 2, 3)

    deleted = user.client().delete(f"{second.chat_url}/messages/{second.message['parentId']}")

    assert deleted.status_code == 200
    assert shown(user.client().get(second.chat_url)) == ["Q1", "A1", "Q3", "A3"]
    assert next_request(user, upstream, third) == ["Q1", "A1", "Q3", "A3", "Next"]


@pytest.mark.parametrize(
    ("kind", "data", "field", "expected"),
    [
        ("message", {"content": " and more"}, "content", "Answer and more"),
        ("replace", {"content": "Other"}, "content", "Other"),
        ("status", {"description": "Working"}, "statusHistory", [{"description": "Working"}]),
        ("source", {"source": {"name": "Atlas"}}, "sources", [{"source": {"name": "Atlas"}}]),
    ],
    ids=["append", "replace", "status", "source"],
)
def test_an_event_posted_to_a_message_is_shown_live_and_stored(user, kind, data, field, expected):
    chat, tab = chats.create(user, "Events", "Question", "Answer"), Socket(user.client())
    answer = chat.message_ids[1]

    posted = user.client().post(f"{chat.url}/messages/{answer}/event", json={"type": kind, "data": data})

    assert posted.json() is True
    assert tab.wait_for("events", lambda each: each.get("message_id") == answer)["data"] == {"type": kind, "data": data}
    assert ok(user.client().get(chat.url))["chat"]["history"]["messages"][answer][field] == expected


@pytest.mark.since("0.11.0")
def test_compacting_gives_the_model_a_summary_in_place_of_the_earlier_turns(user, upstream, configure):
    configure(
        "chats", ENABLE_CONTEXT_COMPACTION=True, CONTEXT_COMPACTION_PROMPT_TEMPLATE="Shorten {{COMPACTED_MESSAGES}}"
    )
    _, last = talk(user, upstream, 1, 2)
    upstream.queue(reply.text("The gist", when="Shorten"))

    compacted = user.client().post(f"{last.chat_url}/compact")

    assert compacted.json()["compacted"] is True
    assert "Q1" in str(upstream.chat_requests()[-1]["messages"])
    assert next_request(user, upstream, last) == ["A2", "Next"]
    assert "The gist" in str(upstream.chat_requests()[-1]["messages"])
    assert shown(user.client().get(last.chat_url)) == ["Q1", "A1", "Q2", "A2", "Next", "Fine"]


@pytest.mark.since("0.11.0")
def test_nothing_is_compacted_while_compaction_is_off(user, upstream):
    chat = chats.create(user)

    compacted = user.client().post(f"{chat.url}/compact")

    assert (compacted.json()["compacted"], compacted.json()["reason"]) == (False, "disabled")
    assert upstream.chat_requests() == []


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize(("asked", "kept"), [(5, 10), (30, 30), (90, 50)])
def test_compaction_retains_between_a_tenth_and_half_of_the_messages(admin, preserve, asked, kept):
    preserve("chats")
    settings = ok(admin.client().get(f"{chats.URL}/config"))

    admin.client().post(f"{chats.URL}/config", json=settings | {"CONTEXT_COMPACTION_RETENTION_PERCENTAGE": asked})

    assert ok(admin.client().get(f"{chats.URL}/config"))["CONTEXT_COMPACTION_RETENTION_PERCENTAGE"] == kept


@pytest.mark.since("0.11.0")
@pytest.mark.regression(27603, fixed_in="0.11.1")
def test_a_chat_is_compacted_by_its_own_model_and_not_by_the_task_model(user, upstream, configure):
    configure("chats", ENABLE_CONTEXT_COMPACTION=True)
    configure("tasks", TASK_MODEL_EXTERNAL=SECOND_MODEL)
    chat = chats.create(user, "Long", "Q1", "A1", "Q2", "A2")
    upstream.queue(reply.text("The gist"))

    user.client().post(f"{chat.url}/compact")

    assert [request["model"] for request in upstream.chat_requests()] == [MODEL]


@pytest.mark.since("0.11.0")
@pytest.mark.regression(31411, fixed_in="0.12.0")
def test_a_file_that_is_attached_after_compacting_is_named_with_its_question(user, upstream, configure):
    configure("chats", ENABLE_CONTEXT_COMPACTION=True)
    _, last = talk(user, upstream, 1, 2)
    upstream.queue(reply.text("The gist"), reply.text("Read"))
    ok(user.client().post(f"{last.chat_url}/compact"))
    file = files.upload(user)

    ask(user.client(), "Read this", after=last, files=[file.attachment])

    assert f'<file type="file" id="{file.id}"' in conversation(upstream.chat_requests()[-1])[-1][1]


@pytest.mark.since("0.11.0")
@pytest.mark.regression(32163, fixed_in="0.12.0")
def test_an_emptied_compaction_setting_goes_back_to_its_default(admin, configure):
    defaults = ok(admin.client().get(f"{chats.URL}/config"))
    numbers = ["CONTEXT_COMPACTION_TOKEN_THRESHOLD", "CONTEXT_COMPACTION_RETENTION_PERCENTAGE"]
    configure("chats", **dict.fromkeys(numbers, 20))

    admin.client().post(f"{chats.URL}/config", json=defaults | dict.fromkeys(numbers))

    stored = ok(admin.client().get(f"{chats.URL}/config"))
    assert [stored[name] for name in numbers] == [defaults[name] for name in numbers]
