import pytest

from harness import reply
from harness.chat import MODEL, ask, conversation
from harness.client import functions, models
from harness.instance.http import ok


def appending(word, *, priority=0, toggle=False):
    return f"""
        from pydantic import BaseModel

        class Filter:
            class Valves(BaseModel):
                priority: int = {priority}

            def __init__(self):
                self.valves, self.toggle = self.Valves(), {toggle}

            def inlet(self, body):
                body["messages"][-1]["content"] += " {word}"
                return body
    """


@pytest.fixture
def sent(user, upstream):
    """What the provider gets when `user` says "Hello"."""

    def chat(**options):
        upstream.queue(reply.text("Hi"))
        ask(user.client(), "Hello", **options)
        return conversation(upstream.chat_requests()[-1])[-1][1]

    return chat


@pytest.mark.smoke
def test_a_filter_changes_the_question_the_stream_and_the_stored_reply(admin, user, upstream):
    source = """
        class Filter:
            async def inlet(self, body, __user__):
                body["messages"][-1]["content"] += " from " + __user__["name"]
                return body

            def stream(self, event):
                for choice in event.get("choices", []):
                    if text := choice.get("delta", {}).get("content"):
                        choice["delta"]["content"] = text.replace("zebra", "dog")
                return event

            async def outlet(self, body, __model__):
                body["messages"][-1]["content"] += " by " + __model__["id"]
                return body
    """
    functions.create(admin, source, everywhere=True)
    upstream.queue(reply.text("A ", "zebra"))

    answer = ask(user.client(), "Hello")

    assert conversation(upstream.chat_requests()[0])[-1] == ("user", f"Hello from {user.name}")
    assert answer.message["content"] == f"A dog by {MODEL}"
    assert "zebra" not in str(answer.events)


def test_filters_run_by_priority_and_a_valve_changes_the_order(admin, sent):
    _late, early, _middle = (
        functions.create(admin, appending(word, priority=priority), everywhere=True)
        for word, priority in [("c", 10), ("a", -1), ("b", 2)]
    )
    assert sent() == "Hello a b c"

    admin.client().post(f"{early.url}/valves/update", json={"priority": 11})

    assert sent() == "Hello b c a"


def test_a_filter_runs_for_its_presets_and_once_for_all_when_it_is_global(admin, user, sent):
    function = functions.create(admin, appending("filtered"))
    preset = models.create(admin, meta={"filterIds": [function.id]}, readers=[user])
    assert [sent(model=preset.id), sent()] == ["Hello filtered", "Hello"]

    admin.client().post(f"{function.url}/toggle/global")

    assert [sent(model=preset.id), sent()] == ["Hello filtered", "Hello filtered"]


@pytest.mark.parametrize(("method", "action"), [("POST", "toggle"), ("DELETE", "delete")])
def test_a_filter_that_is_off_or_gone_no_longer_runs(admin, user, sent, method, action):
    function = functions.create(admin, appending("filtered"))
    preset = models.create(admin, meta={"filterIds": [function.id]}, readers=[user])
    assert sent(model=preset.id) == "Hello filtered"

    admin.client().request(method, f"{function.url}/{action}")

    assert sent(model=preset.id) == "Hello"


def test_a_user_chooses_among_switchable_filters_only(admin, sent):
    functions.create(admin, appending("always"), everywhere=True)
    optional = functions.create(admin, appending("chosen", priority=1, toggle=True), everywhere=True)
    unattached = functions.create(admin, appending("unattached", toggle=True))

    assert sent(filter_ids=[]) == "Hello always"
    assert sent(filter_ids=[optional.id, unattached.id]) == "Hello always chosen"


def test_a_global_filter_covers_api_calls_too(admin, user, upstream):
    functions.create(admin, appending("filtered"), everywhere=True)
    upstream.queue(reply.text("Hi"))
    request = {"model": MODEL, "messages": [{"role": "user", "content": "Hello"}]}

    ok(user.client().post("/api/chat/completions", json=request))

    assert conversation(upstream.chat_requests()[0]) == [("user", "Hello filtered")]


def test_an_inlet_that_raises_keeps_the_question_from_the_provider(instance, admin, user, upstream):
    instance.allow_traceback("Over quota", because="raising is how a filter refuses")
    functions.create(admin, "class Filter:\n    def inlet(self, body): raise Exception('Over quota')", everywhere=True)

    answer = ask(user.client(), "Hello")

    assert "Over quota" in str(answer.error)
    assert upstream.chat_requests() == []
