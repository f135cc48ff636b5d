"""Replies that do not reach their end: the provider fails, or someone stops them."""

import pytest
from starlette.responses import Response

from harness import access, reply
from harness.chat import MODEL, ask, begin_story, conversation, send
from harness.client import models
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.mark.parametrize("status", [400, 401, 429, 500])
def test_a_providers_error_is_shown_and_stored(user, upstream, status):
    upstream.queue(reply.error(status, "Out of credit"))

    turn = send(user.client(), "Hello")

    turn.wait_for_event("chat:message:error", containing="Out of credit")
    answer = turn.wait()
    assert "Out of credit" in str(answer.error)
    assert (answer.content, answer.message["done"]) == ("", True)
    assert len(upstream.chat_requests()) == 1


def test_an_error_inside_a_stream_is_stored_beside_the_text_before_it(user, upstream):
    upstream.queue(reply.text("Half", reply.raw({"error": {"message": "Overloaded"}})))

    answer = ask(user.client(), "Hello")

    assert "Overloaded" in str(answer.error)
    assert answer.content == "Half"
    assert {"type": "chat:completion", "data": {"error": {"message": "Overloaded"}}} in answer.events


@pytest.mark.parametrize(
    ("kind", "event"),
    [
        pytest.param("application/json", "chat:message:error", id="whole"),
        pytest.param("text/event-stream", "chat:completion", id="in-place-of-a-stream"),
    ],
)
def test_an_error_that_comes_with_status_200_is_shown_and_stored(user, configure, listener, kind, event):
    listener.route("POST", "/chat/completions", lambda _: Response('{"error": "Overloaded"}\n', media_type=kind))
    configure("openai", **models.connection(listener.url, model_ids=[MODEL]))
    models.listed(user)

    answer = ask(user.client(), "Hello", stream=kind == "text/event-stream")

    assert answer.error == "Overloaded"
    assert [each["type"] for each in answer.events if "Overloaded" in str(each)] == [event]


def test_a_cut_stream_ends_the_reply_with_an_error(instance, user, upstream):
    instance.allow_traceback("ClientPayloadError|TransferEncodingError", because="the provider hangs up")
    upstream.queue(reply.text("Half", reply.CUT))

    answer = ask(user.client(), "Hello")

    assert answer.error
    assert answer.message["done"]


@pytest.mark.known_bug("Only a stopped reply saves its text; one whose connection breaks is stored empty")
def test_a_cut_stream_keeps_the_text_that_had_arrived(instance, user, upstream):
    instance.allow_traceback("ClientPayloadError|TransferEncodingError", because="the provider hangs up")
    upstream.queue(reply.text("Half", reply.CUT))

    answer = ask(user.client(), "Hello")

    assert answer.content == "Half"


def test_a_chat_goes_on_after_an_error(user, upstream):
    upstream.queue(reply.error(500, "Out of credit"), reply.text("Back again"))
    failed = ask(user.client(), "Hello")

    answer = ask(user.client(), "Anyone?", after=failed)

    assert (answer.content, answer.error) == ("Back again", None)
    assert conversation(upstream.chat_requests()[1]) == [("user", "Hello"), ("user", "Anyone?")]


@pytest.mark.smoke
def test_stopping_a_reply_hangs_up_on_the_provider_and_keeps_the_text(user, upstream):
    turn, hold = begin_story(upstream, user.client())

    stopped = user.client().post(f"/api/tasks/chat/{turn.chat_id}/stop")

    assert stopped.status_code == 200
    hold.wait_until_dropped()
    answer = wait_for(turn.stored, lambda stored: stored.message["done"], what="the reply to be closed")
    assert (answer.content, answer.error) == ("Once upon", None)


def test_a_chat_lists_its_task_while_the_reply_runs(user, make_user, upstream):
    turn, hold = begin_story(upstream, user.client())
    url = f"/api/tasks/chat/{turn.chat_id}"

    running, for_a_stranger = user.client().get(url), make_user().client().get(url)
    hold.release()
    turn.wait()

    assert running.json() == {"task_ids": turn.task_ids}
    assert for_a_stranger.json() == user.client().get(url).json() == {"task_ids": []}


def test_an_admin_lists_and_stops_anyones_task(user, admin, upstream):
    turn, hold = begin_story(upstream, user.client())
    assert admin.client().get("/api/tasks").json() == {"tasks": turn.task_ids}

    stopped = admin.client().post(f"/api/tasks/stop/{turn.task_ids[0]}")

    assert stopped.status_code == 200
    hold.wait_until_dropped()
    wait_for(lambda: not ok(admin.client().get("/api/tasks"))["tasks"], what="the task to leave the list")


def test_a_stranger_cannot_stop_a_reply(user, make_user, upstream):
    turn, hold = begin_story(upstream, user.client())
    stranger = make_user().client()

    by_chat = stranger.post(f"/api/tasks/chat/{turn.chat_id}/stop")
    by_task = stranger.post(f"/api/tasks/stop/{turn.task_ids[0]}")

    assert (by_chat.status_code, by_task.status_code) == (404, 401)
    hold.release()
    assert turn.wait().content == "Once upon a time"


def test_only_admins_list_all_tasks(cast):
    outcome = access.matrix(
        cast,
        lambda: None,
        lambda client, _: client.get("/api/tasks"),
        read=lambda owner, _: owner.get("/api/version"),
    )

    assert outcome.allowed == {"admin"}


def test_a_reply_is_finished_after_its_tab_has_closed(user, upstream):
    turn, hold = begin_story(upstream, user.client())

    turn.socket.close()
    hold.release()

    answer = wait_for(turn.stored, lambda stored: stored.message["done"], what="the reply to end")
    assert answer.content == "Once upon a time"


def test_stopping_one_chat_leaves_another_running(user, upstream):
    running, hold = begin_story(upstream, user.client())
    other_hold = reply.Hold()
    upstream.queue(reply.text("Wait", other_hold))
    other = send(user.client(), "Something else")
    other_hold.wait_until_reached()

    user.client().post(f"/api/tasks/chat/{other.chat_id}/stop")

    other_hold.wait_until_dropped()
    hold.release()
    assert running.wait().content == "Once upon a time"


def stop(person, turn):
    ok(person.client().post(f"/api/tasks/chat/{turn.chat_id}/stop"))
    return wait_for(turn.stored, lambda stored: stored.message["done"], what="the reply to be closed")


@pytest.mark.regression(29495, fixed_in="0.11.4")
def test_nothing_in_a_stopped_reply_is_left_running(user, upstream):
    upstream.queue(reply.text(reply.reasoning("Let me see"), reply.Hold()))
    turn = send(user.client(), "Is it?")
    turn.wait_for_event("", containing="Let me see")

    answer = stop(user, turn)

    assert [item["status"] for item in answer.output("reasoning")] == ["incomplete"]


@pytest.mark.regression(31892, fixed_in="0.12.0")
def test_a_reply_without_a_word_is_not_sent_back_to_the_model(user, upstream):
    upstream.queue(reply.text(), reply.text("Back again"))
    empty = ask(user.client(), "Hello")

    ask(user.client(), "Anyone?", after=empty)

    assert conversation(upstream.chat_requests()[1]) == [("user", "Hello"), ("user", "Anyone?")]
