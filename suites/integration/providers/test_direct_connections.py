"""A person's own connection: the server asks their tab, and the tab calls the provider."""

import json

import pytest

from harness.chat import conversation, send
from harness.client import tools
from harness.client.sockets import Socket

REQUEST = "request:chat:completion"
OWN = {"model": "homebrew", "model_item": {"id": "homebrew", "name": "homebrew", "direct": True, "urlIdx": 0}}
STREAMING = {"status": True}


@pytest.fixture(autouse=True)
def _allowed(configure):
    configure("connections", ENABLE_DIRECT_CONNECTIONS=True)


def is_request(event):
    return event["data"]["type"] == REQUEST


def tab_of(person, answer):
    tab = Socket(person.client())
    tab.answer("events", lambda event: answer if is_request(event) else None)
    return tab


def write(tab, channel, *deltas):
    for delta in deltas:
        tab.call(channel, f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta}]})}")
    tab.call(channel, {"done": True})


def test_a_reply_that_the_tab_streams_is_stored(user):
    tab, other_tab = tab_of(user, STREAMING), tab_of(user, STREAMING)
    turn = send(user.client(), "Hello", socket=tab, system="Be brief.", params={"temperature": 0.2}, **OWN)
    asked = turn.wait_for_event(REQUEST)["data"]

    write(tab, asked["channel"], {"content": "Good "}, {"content": "morning"})

    assert turn.wait().content == "Good morning"
    assert conversation(asked["form_data"]) == [("system", "Be brief."), ("user", "Hello")]
    assert (asked["form_data"]["temperature"], asked["model"]["urlIdx"]) == (0.2, 0)
    other_tab.wait_for("events", lambda event: "morning" in str(event))
    assert other_tab.events("events", is_request) == []


def test_a_whole_reply_from_the_tab_is_stored(user):
    tab = tab_of(user, {"choices": [{"message": {"role": "assistant", "content": "Good morning"}}]})

    assert send(user.client(), "Hello", socket=tab, stream=False, **OWN).wait().content == "Good morning"


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_the_error_that_the_tab_reports_is_stored(user, stream):
    tab = tab_of(user, {"error": {"message": "The key is not valid"}})

    assert "key is not valid" in str(send(user.client(), "Hello", socket=tab, stream=stream, **OWN).wait().error)


def test_a_tool_is_run_on_the_server_and_the_tab_is_asked_again(admin):
    tab = tab_of(admin, STREAMING)
    call = {"index": 0, "id": "call_1", "function": {"name": "add", "arguments": '{"a": 1, "b": 2}'}}
    turn = send(admin.client(), "Add", socket=tab, tool_ids=[tools.create(admin).id], **OWN)

    write(tab, turn.wait_for_event(REQUEST)["data"]["channel"], {"tool_calls": [call]})
    again = turn.wait_for_event(REQUEST, containing="The sum is 3")["data"]
    write(tab, again["channel"], {"content": "It is 3"})

    assert (turn.wait().content, conversation(again["form_data"])[-1]) == ("It is 3", ("tool", "The sum is 3"))


def test_someone_else_cannot_write_into_the_reply(user, make_user):
    tab, stranger = tab_of(user, STREAMING), Socket(make_user().client())
    turn = send(user.client(), "Hello", socket=tab, **OWN)
    channel = turn.wait_for_event(REQUEST)["data"]["channel"]

    write(stranger, channel, {"content": "Not yours"})
    write(tab, channel, {"content": "Mine"})

    assert turn.wait().content == "Mine"


@pytest.mark.known_bug("Tasks are not told the tab's session, so they fail on a direct connection")
def test_the_tab_is_asked_for_follow_ups_too(instance, user):
    instance.allow_traceback("requires an active WebSocket session", because="this is the bug")
    tab = tab_of(user, {"choices": [{"message": {"role": "assistant", "content": '{"follow_ups": []}'}}]})
    tasks = {"follow_up_generation": True}

    send(user.client(), "Hello", socket=tab, stream=False, background_tasks=tasks, **OWN).wait()

    assert len(tab.events("events", is_request)) == 2
