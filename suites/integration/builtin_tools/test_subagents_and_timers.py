"""Work that a model hands on: to a sub-agent, or to itself at a later time."""

import json

import pytest

from harness import reply
from harness.chat import MODEL, ask, conversation, offered_tools, send, use_tool
from harness.client import chats, files, folders, knowledge, models, tool_servers
from harness.instance.http import ok
from harness.wait import wait_for

pytestmark = pytest.mark.since("0.11.0")


@pytest.fixture(autouse=True)
def _on(configure):
    configure("subagents", ENABLE_SUBAGENTS=True, SUBAGENTS_BACKGROUND_ENABLED=True)


def wait_for_reply(person, answer, text):
    def replies():
        messages = ok(person.client().get(answer.chat_url))["chat"]["history"]["messages"].values()
        return str([message for message in messages if message["role"] == "assistant" and message.get("done")])

    wait_for(replies, lambda stored: text in stored, what=f"the reply {text!r}")


def test_a_sub_agent_works_apart_and_reports_back(user, upstream):
    upstream.queue(reply.tool_call("delegate_task", {"task": "Count spoons"}), reply.text("Twelve"), reply.text("Laid"))

    answer = ask(user.client(), "Lay the table", features={"memory": True})

    parent, child, resumed = upstream.chat_requests()
    assert [turn for turn in conversation(child) if turn[0] != "system"] == [("user", "Count spoons")]
    assert {"delegate_task", "timer", "add_memory"} <= offered_tools(parent) - offered_tools(child)
    assert (conversation(resumed)[-1], answer.content) == (("tool", "Twelve"), "Laid")
    assert [chat["id"] for chat in ok(user.client().get("/api/v1/chats/"))] == [answer.chat_id]


@pytest.mark.since("0.11.1")
def test_a_sub_agent_gets_its_context_and_only_the_files_that_it_is_handed(user, upstream, configure):
    configure("subagents", SUBAGENTS_SYSTEM_PROMPT="You count.")
    spoons, forks = files.upload(user, "spoons.txt", "Twelve spoons"), files.upload(user, "forks.txt", "Six forks")
    task = {"task": "Count", "context": "For dinner"}
    calls = [reply.call("delegate_task", task | {"file_ids": [id_]}) for id_ in (spoons.id, "knives")]
    upstream.queue(reply.text(*calls), reply.text("Twelve"), reply.text("Laid"))

    answer = ask(user.client(), "Lay the table", files=[spoons.attachment, forks.attachment])

    child = dict(conversation(upstream.chat_requests()[1]))
    assert child["system"].endswith("You count.")
    assert child["user"].endswith("Count\n\n## Context\nFor dinner")
    assert ("Twelve spoons" in child["user"], "Six forks" in str(child)) == (True, False)
    assert answer.tool_results == ["Twelve", "Error: file_ids not attached or unavailable: knives"]


def test_a_sub_agent_is_held_to_its_rounds_and_its_length(user, upstream, configure):
    configure("subagents", SUBAGENTS_MAX_ITERATIONS=1, SUBAGENTS_MAX_OUTPUT=6)
    upstream.queue(
        reply.tool_call("delegate_task", {"task": "Count"}),
        reply.text("Twelve spoons"),
        reply.tool_call("delegate_task", {"task": "Wait"}),
        reply.tool_call("get_current_timestamp"),
        reply.tool_call("get_current_timestamp"),
        reply.text("Laid"),
    )

    answer = ask(user.client(), "Lay the table")

    assert answer.tool_results[0] == "Twelve\n\n[output truncated]"
    assert "Tool-call limit reached (1 iterations)." in answer.tool_results[1]


def test_a_sub_agents_failure_is_reported_to_its_parent(user, upstream):
    upstream.queue(reply.tool_call("delegate_task", {"task": "Count"}), reply.error(500, "Broken"), reply.text("Sorry"))

    answer = ask(user.client(), "Lay the table")

    assert "Broken" in answer.tool_results[0]
    assert answer.content == "Sorry"


def test_stopping_a_chat_stops_its_sub_agent(user, upstream):
    hold = reply.Hold()
    upstream.queue(reply.tool_call("delegate_task", {"task": "Count"}), reply.text("One", hold))
    turn = send(user.client(), "Lay the table")
    hold.wait_until_reached()

    stopped = user.client().post(f"/api/tasks/chat/{turn.chat_id}/stop")

    assert stopped.status_code == 200
    hold.wait_until_dropped()


def test_a_background_sub_agents_result_starts_a_new_turn(user, upstream):
    hold = reply.Hold()
    upstream.queue(
        reply.tool_call("delegate_task", {"task": "Count spoons", "background": True}, when="Lay the table"),
        reply.text("Under way", when="Lay the table"),
        reply.text(hold, "Twelve", when="Count spoons"),
        reply.text("We have a dozen", when="Twelve"),
    )
    answer = ask(user.client(), "Lay the table")
    assert answer.content == "Under way"

    hold.release()

    wait_for_reply(user, answer, "We have a dozen")


def test_results_that_arrive_during_a_reply_follow_it_in_one_turn(user, upstream):
    hold = reply.Hold()
    calls = [
        reply.call("delegate_task", {"task": task, "background": True}) for task in ("Count spoons", "Fold napkins")
    ]
    upstream.queue(
        reply.text("Half done", when="[ASYNC SUBAGENT"),
        reply.text(*calls, when="Lay the table"),
        reply.text(hold, "Under way", when="Lay the table"),
        reply.text("Twelve", when="Count spoons"),
        reply.error(500, "No napkins", when="Fold napkins"),
    )
    turn = send(user.client(), "Lay the table", system="Be brief.")

    def reloads():
        return turn.socket.events("events", lambda event: event["data"]["type"] == "chat:reload")

    wait_for(reloads, lambda events: len(events) == 2, what="the tab to be told of both results")

    hold.release()

    answer = turn.wait()
    wait_for_reply(user, answer, "Half done")
    chat = ok(user.client().get(answer.chat_url))
    assert [chats.text(message) for message in chats.branch(chat)][1::2] == ["Under way", "Half done"]
    *_, report, last = chats.branch(chat)
    handed = [json.loads(result) for result in answer.tool_results]
    assert len(chat["chat"]["history"]["messages"]) == 4
    assert ("--- RESULT ---\nTwelve" in report["content"], "No napkins" in report["content"]) == (True, True)
    assert set(report["meta"]["delegation_ids"]) == {each["delegation_id"] for each in handed}
    assert (last["model"], reloads()[-1]["message_id"]) == (MODEL, last["id"])
    assert conversation(upstream.chat_requests()[-1])[:2] == [("system", "Be brief."), ("user", "Lay the table")]
    own = chats.shown(user.client().get(f"{chats.URL}/{handed[0]['subagent_chat_id']}"))
    assert own == ["Count spoons", "Twelve"]


def test_a_timer_brings_its_prompt_back_into_the_chat(user, upstream):
    upstream.queue(
        reply.tool_call("timer", {"prompt": "Check the oven", "at": "1s"}),
        reply.text("Timer set"),
        reply.text("It is baked", when="Check the oven"),
    )

    answer = ask(user.client(), "Remind me")

    wait_for_reply(user, answer, "It is baked")
    assert ("user", "Remind me") in conversation(upstream.chat_requests()[2])


@pytest.mark.parametrize("at", ["0s", "2001-01-01T00:00:00Z", "2090-01-01T00:00:00", "soon"])
def test_a_timer_needs_a_clear_time_in_the_future(user, upstream, at):
    told = use_tool(upstream, user, "timer", {"prompt": "Check the oven", "at": at})

    assert told.startswith("Error: at must")


def test_a_timer_can_be_cancelled_by_the_users_next_message(user, upstream):
    upstream.queue(
        reply.tool_call("timer", {"prompt": "Are you there?", "at": "5s", "cancel_on": ["chat.user_message"]}),
        reply.text("I will ask again"),
        # This one is due later, so by its answer the first would have come.
        reply.tool_call("timer", {"prompt": "Check the oven", "at": "5s"}),
        reply.text("Timer set"),
        reply.text("It is baked", when="Check the oven"),
    )
    first = ask(user.client(), "Nudge me")

    ask(user.client(), "Here I am", after=first)

    wait_for_reply(user, first, "It is baked")
    assert all(("user", "Are you there?") not in conversation(request) for request in upstream.chat_requests())


@pytest.fixture
def delegated(admin, upstream):
    """Have a task handed on, and give the sub-agent's request."""

    def delegate(**options):
        upstream.queue(reply.tool_call("delegate_task", {"task": "Count"}), reply.text("Twelve"), reply.text("Laid"))
        ask(admin.client(), "Lay the table", **options)
        return upstream.chat_requests()[1]

    return delegate


@pytest.mark.regression(31568, fixed_in="0.12.0")
def test_a_sub_agent_gets_each_instruction_once(admin, delegated):
    preset = models.create(admin, params={"system": "You are a cook."})

    _, prompt = conversation(delegated(model=preset.id, system="Be brief."))[0]

    assert (prompt.count("You are a cook."), prompt.count("Be brief.")) == (1, 1)


@pytest.mark.regression(27653, fixed_in="0.11.1")
def test_a_sub_agent_asks_for_token_counts_if_its_model_gives_them(admin, delegated):
    preset = models.create(admin, meta={"capabilities": {"usage": True}})

    assert delegated(model=preset.id).get("stream_options") == {"include_usage": True}


@pytest.mark.regression(31574, fixed_in="0.12.0")
def test_a_sub_agent_keeps_to_the_knowledge_of_its_chats_folder(admin, delegated):
    folder = folders.create(admin, data={"files": [knowledge.create(admin).attachment]})

    offered = offered_tools(delegated(folder_id=folder.id))

    assert offered & {"list_knowledge", "list_knowledge_bases"} == {"list_knowledge"}


@pytest.mark.regression(31424, fixed_in="0.12.0")
def test_a_sub_agent_gets_the_persons_own_tools(instance, delegated, listener):
    tool_servers.allow_personal(instance)
    own = {"url": listener.url, "specs": [{"name": "count_spoons", "parameters": {"type": "object"}}]}

    assert "count_spoons" in offered_tools(delegated(tool_servers=[own]))


@pytest.mark.regression(31483, fixed_in="0.12.0")
def test_a_timer_whose_model_is_gone_ends_its_reply_with_an_error(instance, admin, upstream):
    instance.allow_traceback("Model not found", because="the timer's model is deleted")
    preset, hold = models.create(admin), reply.Hold()
    upstream.queue(reply.tool_call("timer", {"prompt": "Check the oven", "at": "1s"}), reply.text("Timer set", hold))
    turn = send(admin.client(), "Remind me", model=preset.id)
    # A timer does not go off while its chat is being answered.
    hold.wait_until_reached()
    ok(admin.client().post("/api/v1/models/model/delete", json={"id": preset.id}))
    models.listed(admin)

    hold.release()

    wait_for_reply(admin, turn.wait(), "Model not found")
