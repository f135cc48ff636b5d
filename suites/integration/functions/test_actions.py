import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import functions, models
from harness.client.sockets import Socket
from harness.instance.http import ok

STAMP = """
class Action:
    async def action(self, body, __user__, __id__, __event_emitter__):
        await __event_emitter__({"type": "status", "data": {"description": "Stamped"}})
        return {"button": __id__, "by": __user__["id"], "message": body["id"]}
"""


@pytest.fixture
def answer(user, upstream):
    upstream.queue(reply.text("Hi"))
    return ask(user.client(), "Hello")


def press(person, button, answer, *, model=MODEL, tab=None):
    tab = tab or Socket(person.client())
    form = {"model": model, "chat_id": answer.chat_id, "id": answer.id, "session_id": tab.id, "messages": []}
    return person.client().post(f"/api/chat/actions/{button}", json=form)


def buttons(person, model=MODEL):
    return {each["id"]: each["name"] for each in models.listed(person)[model]["actions"]}


def statuses(person, answer):
    message = ok(person.client().get(answer.chat_url))["chat"]["history"]["messages"][answer.id]
    return [each["description"] for each in message.get("statusHistory", [])]


def test_a_global_action_is_a_button_that_works_on_a_reply(admin, user, answer):
    action = functions.create(admin, STAMP, "Stamp", everywhere=True)
    assert buttons(user) == {action.id: "Stamp"}

    pressed = press(user, action.id, answer)

    assert pressed.json() == {"button": action.id, "by": user.id, "message": answer.id}
    assert statuses(user, answer) == ["Stamped"]


def test_an_action_with_several_buttons_is_told_which_was_pressed(admin, user, answer):
    several = '    actions = [{"id": "up", "name": "Up"}, {"id": "down", "name": "Down"}]'
    action = functions.create(admin, STAMP + several, everywhere=True)
    assert buttons(user) == {f"{action.id}.up": "Up", f"{action.id}.down": "Down"}

    assert press(user, f"{action.id}.down", answer).json()["button"] == "down"


@pytest.mark.parametrize("confirmed", [True, False])
def test_an_action_waits_for_the_answer_to_its_question(admin, user, answer, confirmed):
    source = """
        class Action:
            async def action(self, body, __event_call__):
                return {"sure": await __event_call__({"type": "confirmation", "data": {"title": "Sure?"}})}
    """
    action, tab = functions.create(admin, source, everywhere=True), Socket(user.client())
    tab.answer("events", lambda _: confirmed)

    pressed = press(user, action.id, answer, tab=tab)

    assert pressed.json() == {"sure": confirmed}
    assert tab.wait_for("events", lambda event: "Sure?" in str(event))["message_id"] == answer.id


@pytest.mark.regression(27243, fixed_in="0.11.0")
def test_an_action_runs_only_for_a_model_that_has_it_and_that_one_may_use(admin, user, answer):
    action = functions.create(admin, STAMP)
    private, shared = (models.create(admin, meta={"actionIds": [action.id]}, readers=each) for each in ([], [user]))

    pressed = [press(user, action.id, answer, model=model).status_code for model in (MODEL, private.id, shared.id)]

    assert pressed == [400, 400, 200]
    assert statuses(user, answer) == ["Stamped"]


@pytest.mark.regression(27486, fixed_in="0.11.0")
def test_an_action_cannot_be_run_on_the_chat_of_another(admin, user, make_user, answer):
    action = functions.create(admin, STAMP, everywhere=True)

    pressed = press(make_user(), action.id, answer)

    assert pressed.is_client_error
    assert statuses(user, answer) == []
