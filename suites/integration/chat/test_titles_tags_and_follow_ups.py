"""What the server asks a model for by itself, around a chat."""

import pytest

from harness import reply
from harness.chat import SECOND_MODEL, ask, send
from harness.client import skills
from harness.fakes.models.script import Reply
from harness.instance.http import ok
from harness.wait import wait_for


def wait_for_title(person, answer, title):
    """The title is made beside the reply, and may come after it."""
    wait_for(lambda: ok(person.client().get(answer.chat_url))["title"], title.__eq__, what=f"the title {title}")


def test_a_new_chat_gets_a_title_tags_and_follow_ups(user, upstream):
    upstream.queue(
        reply.text("Try soup"),
        reply.task("title", "Lunch ideas"),
        reply.task("tags", ["Food", "Daily life"]),
        reply.task("follow_ups", ["Which soup?"]),
    )

    turn = send(user.client(), "What shall I eat?", tasks=True)

    answer = turn.wait()
    assert turn.wait_for_event("chat:title")["data"] == "Lunch ideas"
    wait_for_title(user, answer, "Lunch ideas")
    tags = ok(user.client().get(f"{answer.chat_url}/tags"))
    assert sorted(tag["name"] for tag in tags) == ["Daily life", "Food"]
    assert answer.message["followUps"] == ["Which soup?"]
    assert turn.wait_for_event("chat:tags")["data"] == ["Food", "Daily life"]
    assert turn.wait_for_event("chat:message:follow_ups")["data"] == {"follow_ups": ["Which soup?"]}
    assert "What shall I eat?" in str(upstream.task_requests("title"))
    assert "Try soup" in str(upstream.task_requests("follow_ups"))


@pytest.mark.parametrize(
    ("written", "title"),
    [
        pytest.param('```json\n{"title": "Lunch"}\n```', "Lunch", id="fenced"),
        pytest.param('Here it is: {"title": "Lunch"}. Enjoy!', "Lunch", id="among-words"),
        pytest.param("I cannot do that", "What shall I eat?", id="no-json"),
    ],
)
def test_a_title_is_picked_out_of_an_untidy_answer(user, upstream, written, title):
    upstream.queue(reply.text("Try soup"), Reply((written,), task="title"))

    answer = ask(user.client(), "What shall I eat?", tasks=True)

    wait_for_title(user, answer, title)


@pytest.mark.parametrize(
    ("switch", "task"), [("ENABLE_TAGS_GENERATION", "tags"), ("ENABLE_FOLLOW_UP_GENERATION", "follow_ups")]
)
def test_a_task_that_is_switched_off_is_not_sent(user, upstream, configure, switch, task):
    upstream.queue(reply.text("Hi"), reply.text("Hi"))
    ask(user.client(), "Hello", background_tasks={"tags_generation": True, "follow_up_generation": True})
    assert len(upstream.task_requests(task)) == 1
    configure("tasks", **{switch: False})

    ask(user.client(), "Hello", background_tasks={"tags_generation": True, "follow_up_generation": True})

    assert len(upstream.task_requests(task)) == 1


def test_tasks_go_to_the_task_model(user, upstream, configure):
    configure("tasks", TASK_MODEL_EXTERNAL=SECOND_MODEL)
    upstream.queue(reply.text("Hi"), reply.task("title", "Greeting"))

    answer = ask(user.client(), "Hello", tasks=True)

    wait_for_title(user, answer, "Greeting")
    asked = [upstream.task_requests(task)[0]["model"] for task in ("title", "tags", "follow_ups")]
    assert asked == [SECOND_MODEL] * 3


def test_a_failed_task_leaves_the_reply_alone(user, upstream):
    upstream.queue(reply.text("Hi"), Reply(status=500, error="Broken", task="follow_ups"))

    answer = ask(user.client(), "Hello", background_tasks={"follow_up_generation": True})

    assert (answer.content, answer.error) == ("Hi", None)


@pytest.mark.regression(31355, fixed_in="0.12.0")
def test_without_title_generation_the_tab_is_given_the_question_as_the_title(user, upstream):
    upstream.queue(reply.text("Try soup"))

    turn = send(user.client(), "What shall I eat?", background_tasks={"title_generation": False})

    wait_for_title(user, turn.wait(), "What shall I eat?")
    assert turn.wait_for_event("chat:title")["data"] == "What shall I eat?"


@pytest.mark.regression(32176, fixed_in="0.12.0")
def test_a_title_from_the_question_shows_a_skill_by_its_name(admin, upstream):
    skill = skills.create(admin, name="Tides")
    upstream.queue(reply.text("At noon"))

    turn = send(admin.client(), f"{skill.mention} today?", background_tasks={"title_generation": False})

    answer = turn.wait()
    turn.wait_for_event("chat:title")
    assert ok(admin.client().get(answer.chat_url))["title"] == "Tides today?"
