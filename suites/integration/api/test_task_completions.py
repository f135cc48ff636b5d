"""The routes on which the web client has a model write a title, an emoji and the like."""

import pytest

from harness import reply
from harness.chat import MODEL, UNLISTED_MODEL, ask
from harness.client import functions

URL = "/api/v1/tasks"
FORM = {
    "model": MODEL,
    "messages": [{"role": "user", "content": "Tell me of soup"}],
    "prompt": "Tell me of soup",
    "type": "retrieval",
    "responses": ["It is hot", "It is wet"],
}
# By route: the provider's name for the task, and the setting with its template.
TASKS = {
    "title": ("title", "TITLE_GENERATION_PROMPT_TEMPLATE"),
    "tags": ("tags", "TAGS_GENERATION_PROMPT_TEMPLATE"),
    "follow_up": ("follow_ups", "FOLLOW_UP_GENERATION_PROMPT_TEMPLATE"),
    "queries": ("queries", "QUERY_GENERATION_PROMPT_TEMPLATE"),
    "image_prompt": ("prompt", "IMAGE_PROMPT_GENERATION_PROMPT_TEMPLATE"),
    "auto": ("text", "AUTOCOMPLETE_GENERATION_PROMPT_TEMPLATE"),
}


def content(response):
    return response.json()["choices"][0]["message"]["content"]


@pytest.mark.parametrize("route", TASKS)
def test_a_task_shows_the_model_the_chat_and_returns_its_answer(user, upstream, configure, route):
    configure("tasks", ENABLE_AUTOCOMPLETE_GENERATION=True)
    task, _ = TASKS[route]
    upstream.queue(reply.task(task, "Broth", when="Tell me of soup"))

    made = user.client().post(f"{URL}/{route}/completions", json=FORM)

    assert content(made) == f'{{"{task}": "Broth"}}'


@pytest.mark.parametrize(
    "route", [pytest.param(route, marks=pytest.mark.since("0.10.0") if route == "auto" else ()) for route in TASKS]
)
def test_an_admins_template_replaces_the_default(user, upstream, configure, route):
    configure("tasks", ENABLE_AUTOCOMPLETE_GENERATION=True, **{TASKS[route][1]: "{{USER_NAME}}: {{prompt}}"})
    upstream.queue(reply.text("Broth"))

    user.client().post(f"{URL}/{route}/completions", json=FORM)

    assert upstream.chat_requests()[0]["messages"] == [{"role": "user", "content": f"{user.name}: Tell me of soup"}]


def test_an_emoji_is_chosen_for_a_text(user, upstream):
    upstream.queue(reply.text("🍲", when="Tell me of soup"))

    assert content(user.client().post(f"{URL}/emoji/completions", json=FORM)) == "🍲"


def test_merging_shows_the_model_every_reply(user, upstream):
    upstream.queue(reply.text("Hot and wet", when="Tell me of soup"))

    merged = user.client().post(f"{URL}/moa/completions", json=FORM)

    assert content(merged) == "Hot and wet"
    assert all(text in str(upstream.chat_requests()) for text in FORM["responses"])


@pytest.mark.parametrize("route", [*TASKS, "emoji", "moa"])
def test_a_task_does_not_open_a_closed_model(instance, user, upstream, configure, route):
    instance.allow_traceback("Model not found", because="some tasks log the refusal with its traceback")
    configure("tasks", ENABLE_AUTOCOMPLETE_GENERATION=True)

    made = user.client().post(f"{URL}/{route}/completions", json=FORM | {"model": UNLISTED_MODEL})

    assert made.is_error
    assert "/v1/chat/completions" not in [request.path for request in upstream.received]


def test_autocompletion_stops_at_the_longest_input(user, configure):
    configure("tasks", ENABLE_AUTOCOMPLETE_GENERATION=True, AUTOCOMPLETE_GENERATION_INPUT_MAX_LENGTH=4)

    made = [user.client().post(f"{URL}/auto/completions", json=FORM | {"prompt": p}) for p in ("Soup", "Soups")]

    assert [response.status_code for response in made] == [200, 400]


def test_a_user_reads_the_task_settings_and_cannot_change_them(user):
    settings = user.client().get(f"{URL}/config").json()

    changed = user.client().post(f"{URL}/config/update", json=settings | {"ENABLE_TITLE_GENERATION": False})

    assert changed.status_code == 401
    assert user.client().get(f"{URL}/config").json()["ENABLE_TITLE_GENERATION"] is True


PLUGINS = {
    "outlet": "class Filter:\n    def outlet(self, body):\n        return body | {'seen': body['messages'][0]}",
    "action": "class Action:\n    def action(self, body):\n        return {'seen': body['messages'][0]}",
}


@pytest.mark.parametrize("kind", PLUGINS)
def test_only_its_owner_hands_a_finished_reply_to_a_function(admin, user, make_user, upstream, kind):
    upstream.queue(reply.text("Hi"))
    answer = ask(user.client(), "Hello")
    function = functions.create(admin, PLUGINS[kind], everywhere=True)
    path = "/api/chat/completed" if kind == "outlet" else f"/api/chat/actions/{function.id}"
    form = FORM | {"chat_id": answer.chat_id, "id": answer.id, "session_id": "none"}

    own, strangers = (person.client().post(path, json=form) for person in (user, make_user()))

    assert own.json()["seen"] == FORM["messages"][0]
    assert strangers.status_code == 404
