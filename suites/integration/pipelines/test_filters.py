"""Pipes and filters of a Pipelines server in a chat."""

import pytest

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, ask, conversation
from harness.client import connections, models
from harness.fakes.models.pipelines import PIPE, Pipeline, Pipelines


def appending(text):
    def hook(body):
        body["messages"][-1]["content"] += text

    return hook


def refusing(body):
    raise ValueError("You have asked too much today")


@pytest.fixture
def install(instance, fake):
    def connect(**filters):
        for id_, each in filters.items():
            fake(Pipelines).install(id_, each)
        connections.add(instance, fake(Pipelines))
        return fake(Pipelines)

    return connect


def test_a_pipe_answers_between_its_own_inlet_and_outlet_and_is_told_who_asks(user, pipelines):
    pipelines.queue(reply.text("Roses ", "are red"))

    answer = ask(user.client(), "A poem", model=PIPE)

    assert answer.content == "Roses are red"
    calls = [each for each in pipelines.requests() if each.method == "POST"]
    assert [each.path for each in calls] == [f"/{PIPE}/filter/inlet", "/chat/completions", f"/{PIPE}/filter/outlet"]
    who = {"id": user.id, "name": user.name, "email": user.email, "role": "user"}
    assert [each.json()["user"] for each in calls] == [who] * 3


def test_a_filter_is_not_offered_as_a_model(admin, install):
    install(guard=Pipeline(["*"]))

    assert {PIPE, "guard"} & set(models.listed(admin)) == {PIPE}


def test_inlets_rewrite_a_question_in_order_of_priority(user, upstream, install):
    install(late=Pipeline(["*"], 2, inlet=appending(" late")), early=Pipeline(["*"], 1, inlet=appending(" early")))
    upstream.queue(reply.text("Hi"))

    ask(user.client(), "Hello")

    assert conversation(upstream.chat_requests()[0]) == [("user", "Hello early late")]


def test_a_filter_applies_only_to_the_models_that_it_names(user, upstream, install):
    install(polite=Pipeline([SECOND_MODEL], inlet=appending(", please")))
    upstream.queue(reply.text("Here"), reply.text("Here"))

    for model in MODEL, SECOND_MODEL:
        ask(user.client(), "Tea", model=model)

    assert [conversation(sent)[-1][1] for sent in upstream.chat_requests()] == ["Tea", "Tea, please"]


def test_an_outlet_is_sent_the_finished_chat_and_its_change_is_stored(user, upstream, install):
    pipelines = install(sign=Pipeline(["*"], outlet=appending(" (checked)")))
    upstream.queue(reply.text("Hi"))

    answer = ask(user.client(), "Hello")

    sent = pipelines.wait_for("/sign/filter/outlet").json()["body"]
    assert (sent["chat_id"], conversation(sent)) == (answer.chat_id, [("user", "Hello"), ("assistant", "Hi")])
    assert answer.message["content"] == "Hi (checked)"


def test_inlets_see_an_api_callers_request_too(user, upstream, install):
    install(polite=Pipeline(["*"], inlet=appending(", please")))
    upstream.queue(reply.text("Here"))

    user.client().post("/api/chat/completions", json={"model": MODEL, "messages": [{"role": "user", "content": "Tea"}]})

    assert conversation(upstream.chat_requests()[0]) == [("user", "Tea, please")]


def test_an_api_caller_runs_the_outlets_by_reporting_a_completed_chat(user, install):
    install(sign=Pipeline(["*"], outlet=appending(" (checked)")))
    form = {"model": MODEL, "id": "reply", "chat_id": "", "session_id": ""}

    done = user.client().post("/api/chat/completed", json=form | {"messages": [{"role": "assistant", "content": "Hi"}]})

    assert conversation(done.json()) == [("assistant", "Hi (checked)")]


def test_an_inlet_that_refuses_keeps_the_question_from_the_model(user, upstream, install):
    install(limit=Pipeline(["*"], inlet=refusing))

    answer = ask(user.client(), "Hello")

    assert (bool(answer.error), upstream.chat_requests()) == (True, [])


@pytest.mark.known_bug("The answer is read after its connection was released, so its reason is lost")
def test_the_user_is_told_why_an_inlet_refused(user, install):
    install(limit=Pipeline(["*"], inlet=refusing))

    assert ask(user.client(), "Hello").error == "You have asked too much today"


@pytest.mark.parametrize("how", ["error", "malformed", "empty", "cut"])
def test_a_failing_outlet_leaves_the_reply_as_it_was(instance, user, upstream, install, how):
    instance.allow_traceback("process_pipeline_outlet_filter", because="the Pipelines server fails")
    install(sign=Pipeline(["*"])).fail(how, "/outlet")
    upstream.queue(reply.text("Hi"))

    answer = ask(user.client(), "Hello")

    assert (answer.content, answer.error) == ("Hi", None)
