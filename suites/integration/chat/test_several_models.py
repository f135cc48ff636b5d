"""One question put to several models side by side."""

from dataclasses import replace

import pytest

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, UNLISTED_MODEL, ask, conversation, send
from harness.client import models
from harness.instance.http import ok


def side_by_side(person, *model_ids):
    replies = {model: f"reply-{n}" for n, model in enumerate(model_ids)}
    columns = [{"model_id": model, "message_id": id_} for model, id_ in replies.items()]
    message_ids = columns if person.instance.target.has("0.10.0") else replies
    turn = send(person.client(), "Hello", model=model_ids[0], message_ids=message_ids)
    return [replace(turn, message_id=id_) for id_ in replies.values()]


def test_each_model_gets_a_reply_of_its_own(user, upstream):
    upstream.queue(reply.text("Left", model=MODEL), reply.text("Right", model=SECOND_MODEL))

    left, right = (turn.wait() for turn in side_by_side(user, MODEL, SECOND_MODEL))

    assert [(a.message["model"], a.content) for a in (left, right)] == [(MODEL, "Left"), (SECOND_MODEL, "Right")]
    messages = ok(user.client().get(left.chat_url))["chat"]["history"]["messages"]
    assert messages[left.message["parentId"]]["childrenIds"] == [left.id, right.id]


def test_one_models_failure_leaves_the_other_reply_alone(user, upstream):
    upstream.queue(reply.error(500, "Broken", model=MODEL), reply.text("Right", model=SECOND_MODEL))

    left, right = (turn.wait() for turn in side_by_side(user, MODEL, SECOND_MODEL))

    assert "Broken" in str(left.error)
    assert (right.content, right.error) == ("Right", None)


def test_the_next_question_follows_only_the_chosen_reply(user, upstream):
    upstream.queue(reply.text("Left", model=MODEL), reply.text("Right", model=SECOND_MODEL), reply.text("Sure"))
    right = side_by_side(user, MODEL, SECOND_MODEL)[1].wait()

    ask(user.client(), "Go on", after=right)

    assert conversation(upstream.chat_requests()[2]) == [("user", "Hello"), ("assistant", "Right"), ("user", "Go on")]


@pytest.mark.regression(29844, fixed_in="0.11.4")
def test_stopping_the_chat_stops_every_model(user, upstream):
    holds = reply.Hold(), reply.Hold()
    upstream.queue(*(reply.text("Wait", hold) for hold in holds))
    turn, _ = side_by_side(user, MODEL, SECOND_MODEL)
    for hold in holds:
        hold.wait_until_reached()

    stopped = user.client().post(f"/api/tasks/chat/{turn.chat_id}/stop")

    assert stopped.status_code == 200
    for hold in holds:
        hold.wait_until_dropped()


def test_a_forbidden_model_cannot_ride_along_with_an_allowed_one(user, upstream):
    upstream.queue(reply.text("Left", model=MODEL))

    left, right = (turn.wait() for turn in side_by_side(user, MODEL, UNLISTED_MODEL))

    assert (left.content, right.error) == ("Left", "Model not found")
    assert [request["model"] for request in upstream.chat_requests()] == [MODEL]


@pytest.mark.known_bug("The first model's parameters are merged into the request that every model gets")
def test_each_preset_keeps_its_own_parameters(admin, upstream):
    cold = models.create(admin, params={"temperature": 0.1})
    warm = models.create(admin, base=SECOND_MODEL, params={"temperature": 0.9})
    upstream.queue(reply.text("Left"), reply.text("Right"))

    side_by_side(admin, cold.id, warm.id)[0].wait()

    temperatures = {request["model"]: request["temperature"] for request in upstream.chat_requests()}
    assert temperatures == {MODEL: 0.1, SECOND_MODEL: 0.9}
