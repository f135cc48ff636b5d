"""A request goes to one server of a cluster, and the tab's socket is on the other."""

import pytest

from harness import reply
from harness.chat import ask, begin_story
from harness.client import actors, automations, channels, chats, config, notes, tools
from harness.client.editors import Editor
from harness.client.sockets import Socket
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture
def people(cluster):
    """An admin on the first server, and a user on the second."""
    first, second = cluster
    config.change(first.client(), "admin", ENABLE_CHANNELS=True)
    return actors.create(first, "admin"), actors.create(second)


def test_a_reply_streams_to_a_tab_on_the_other_server_and_to_nobody_else(people, upstream):
    ann, bob = people
    channel = channels.create(ann, readers=[bob])
    tab, stranger = Socket(ann.at(bob.instance).client()), Socket(bob.client())

    turn, hold = begin_story(upstream, ann.client(), socket=tab)
    hold.release()

    assert turn.wait().content == "Once upon a time"
    channel.post(ann, "Later")
    channels.wait_for_event(stranger, "message", "Later")
    assert stranger.events("events") == []


@pytest.mark.since("0.11.1")
def test_the_other_server_shows_a_reply_that_is_still_coming(people, upstream):
    ann, bob = people
    turn, hold = begin_story(upstream, ann.client())
    elsewhere = ann.at(bob.instance).client()

    wait_for(
        lambda: chats.shown(elsewhere.get(f"{chats.URL}/{turn.chat_id}")),
        lambda texts: texts == ["A story, please", "Once upon"],
        what="the beginning of the reply",
    )

    assert ok(elsewhere.get(f"/api/tasks/chat/{turn.chat_id}"))["task_ids"] == turn.task_ids
    hold.release()
    turn.wait()


def test_a_reply_is_stopped_from_the_other_server(people, upstream):
    ann, bob = people
    turn, hold = begin_story(upstream, ann.client())

    stopped = ann.at(bob.instance).client().post(f"/api/tasks/chat/{turn.chat_id}/stop")

    assert stopped.status_code == 200
    hold.wait_until_dropped()
    assert turn.wait().content == "Once upon"


@pytest.mark.regression(31620, fixed_in="0.12.0")
def test_a_tool_gets_its_answer_from_a_tab_on_the_other_server(people, upstream):
    ann, bob = people
    source = """
        class Tools:
            async def city(self, __event_call__):
                return await __event_call__({"type": "input", "data": {"title": "Which city?"}})
    """
    tool, tab = tools.create(ann, source), Socket(ann.at(bob.instance).client())
    tab.answer("events", lambda event: "Oslo" if event["data"]["type"] == "input" else None)
    upstream.queue(reply.tool_call("city"), reply.text("Done"))

    answer = ask(ann.client(), "Go ahead", socket=tab, tool_ids=[tool.id])

    assert answer.tool_results == ["Oslo"]


def test_two_people_on_different_servers_write_one_note(people):
    ann, bob = people
    note = notes.create(ann, writers=[bob])
    first, second = Editor(ann, note), Editor(bob, note)

    first.type("Bread")
    wait_for(lambda: second.text == "Bread", what="the first word on the other server")
    second.type(" and tea")

    wait_for(lambda: first.text, lambda text: text == "Bread and tea", what="both words")
    wait_for(lambda: note.text(ann), lambda text: text == "Bread and tea", what="the note to be saved")
    assert Editor(ann.at(bob.instance), note).text == "Bread and tea"


def test_channel_messages_cross_in_both_directions_and_only_once(people):
    ann, bob = people
    channel = channels.create(ann, writers=[bob])
    tabs = Socket(ann.client()), Socket(bob.client())

    for author, text in (ann, "Lunch?"), (bob, "Yes"), (ann, "Good"):
        channel.post(author, text)
        for tab in tabs:
            channels.wait_for_event(tab, "message", text)

    assert [channels.heard(tab) for tab in tabs] == [["Lunch?", "Yes", "Good"]] * 2


def test_an_open_tab_on_the_other_server_hears_a_new_direct_message(people):
    ann, bob = people
    tab = Socket(bob.client())

    channel = channels.direct(ann, bob)

    channels.wait_for_event(tab, "channel:created")
    tab.call("join-channels", {"auth": {"token": bob.token}})
    channel.post(ann, "Psst")
    assert channels.wait_for_event(tab, "message")["data"]["data"]["content"] == "Psst"


@pytest.mark.slow
def test_an_automation_fires_once_though_both_servers_find_it_due(cluster_with, upstream):
    cluster = cluster_with(automations.QUICK_SCHEDULER)
    owner = actors.owner_of(cluster.nodes[0])
    automation, later = automations.create(owner, "Briefing"), automations.create(owner, "Later")
    upstream.queue(reply.text("All quiet"), reply.text("Still quiet"))
    make_due = "UPDATE automation SET next_run_at = 1 WHERE id = %s"

    with cluster.connect() as database:
        # Both schedulers queue up behind the lock, and so get to look at the same moment.
        with database.transaction():
            database.execute("LOCK TABLE automation")
            database.execute(make_due, [automation.id])
            cluster.wait_until_blocked(2)
        automation.wait_for_runs(owner)
        database.execute(make_due, [later.id])

    later.wait_for_runs(owner)
    assert [run["status"] for run in automation.wait_for_runs(owner)] == ["success"]
    assert sorted(chats.titles(owner.client().get(f"{chats.URL}/"))) == ["Briefing", "Later"]
