import json

import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import functions, models

CHUNK = '{"choices": [{"delta": {"content": "Hi there"}}]}'
SHAPES = {
    "string": 'def pipe(self, body): return "Hi there"',
    "coroutine": 'async def pipe(self, body): return "Hi there"',
    "generator": 'def pipe(self, body): yield "Hi "; yield "there"',
    "async generator": 'async def pipe(self, body): yield "Hi "; yield "there"',
}
HELLO = f"class Pipe:\n    {SHAPES['string']}"


def model_names(person):
    return {id: model["name"] for id, model in models.listed(person).items()}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_pipe_answers_a_chat_and_an_api_call(admin, shape):
    pipe = functions.create(admin, f"class Pipe:\n    {SHAPES[shape]}")
    request = {"model": pipe.id, "messages": [{"role": "user", "content": "Hello"}], "stream": False}

    answer = ask(admin.client(), "Hello", model=pipe.id)
    completion = admin.client().post("/api/chat/completions", json=request).json()

    assert answer.content == completion["choices"][0]["message"]["content"] == "Hi there"


@pytest.mark.parametrize("chunk", [CHUNK, repr(f"data: {CHUNK}")], ids=["dict", "event line"])
def test_a_pipe_may_yield_the_chunks_of_a_provider(admin, chunk):
    pipe = functions.create(admin, f"class Pipe:\n    def pipe(self, body): yield {chunk}")

    assert ask(admin.client(), "Hello", model=pipe.id).content == "Hi there"


@pytest.mark.parametrize("prefix", ["", "async "], ids=["sync", "async"])
def test_a_manifold_lists_its_models_and_is_told_which_was_chosen(admin, prefix):
    source = f"""
        class Pipe:
            name = "Acme/"

            {prefix}def pipes(self):
                return [{{"id": "small", "name": "Small"}}, {{"id": "large-3.5", "name": "Large"}}]

            def pipe(self, body):
                return body["model"]
    """
    pipe = functions.create(admin, source)

    listed = {id: name for id, name in model_names(admin).items() if id.startswith(pipe.id)}

    assert listed == {f"{pipe.id}.small": "Acme/Small", f"{pipe.id}.large-3.5": "Acme/Large"}
    assert ask(admin.client(), "Hello", model=f"{pipe.id}.large-3.5").content == f"{pipe.id}.large-3.5"


def test_a_broken_manifold_leaves_the_other_models_listed(instance, admin):
    instance.allow_traceback("Out of order", because="the manifold raises")
    working = functions.create(admin, HELLO)

    functions.create(admin, f"{HELLO}\n    def pipes(self): raise RuntimeError('Out of order')")

    assert {MODEL, working.id} <= set(model_names(admin))


def test_a_pipe_is_a_model_only_while_it_is_on(admin):
    pipe = functions.create(admin, HELLO, "Greeter")
    assert model_names(admin)[pipe.id] == "Greeter"

    admin.client().post(f"{pipe.url}/toggle")

    assert pipe.id not in model_names(admin)


def test_a_user_reaches_a_pipe_only_once_it_is_shared(admin, user):
    pipe = functions.create(admin, HELLO)
    request = {"model": pipe.id, "messages": [{"role": "user", "content": "Hello"}]}
    assert pipe.id not in model_names(user)
    assert user.client().post("/api/chat/completions", json=request).is_client_error

    models.create(admin, id=pipe.id, base=None, readers=[user])

    assert ask(user.client(), "Hello", model=pipe.id).content == "Hi there"


def test_a_pipe_gets_the_arguments_that_it_names_and_the_settings_of_its_preset(admin):
    source = """
        import json

        class Pipe:
            def pipe(self, body, __user__, __chat_id__, __message_id__, __metadata__, __task__, __request__):
                ids = [__user__["id"], __chat_id__, __message_id__, __metadata__["chat_id"]]
                settings = [body["messages"][0]["content"], body["temperature"]]
                return json.dumps([ids, settings, __task__, __request__.url.path])
    """
    preset = models.create(
        admin, base=functions.create(admin, source).id, params={"system": "Be brief", "temperature": 0.25}
    )

    answer = ask(admin.client(), "Hello", model=preset.id)

    ids = [admin.id, answer.chat_id, answer.id, answer.chat_id]
    assert json.loads(answer.content) == [ids, ["Be brief", 0.25], None, "/api/chat/completions"]


def test_a_pipe_can_tell_a_request_for_a_title_from_the_chat(admin):
    source = """
        class Pipe:
            def pipe(self, body, __task__=None):
                return '{"title": "From the pipe"}' if __task__ == "title_generation" else "Hi"
    """
    pipe = functions.create(admin, source)

    answer = ask(admin.client(), "Hello", model=pipe.id, background_tasks={"title_generation": True})

    assert (answer.content, admin.client().get(answer.chat_url).json()["title"]) == ("Hi", "From the pipe")


def test_the_exception_of_a_pipe_is_shown_as_the_error_of_its_reply(instance, admin):
    instance.allow_traceback("Out of order", because="the pipe raises")
    pipe = functions.create(admin, "class Pipe:\n    def pipe(self, body): raise RuntimeError('Out of order')")

    answer = ask(admin.client(), "Hello", model=pipe.id)

    assert "Out of order" in str(answer.error)


def test_a_pipe_can_pass_a_chat_on_to_another_model(admin, upstream):
    source = f"""
        from open_webui.models.users import Users
        from open_webui.utils.chat import generate_chat_completion

        class Pipe:
            async def pipe(self, body, __user__, __request__):
                user = await Users.get_user_by_id(__user__["id"])
                return await generate_chat_completion(__request__, body | {{"model": "{MODEL}"}}, user)
    """
    pipe = functions.create(admin, source)
    upstream.queue(reply.text("Passed ", "on", when="Hello"))

    assert ask(admin.client(), "Hello", model=pipe.id).content == "Passed on"


@pytest.mark.regression(28739, fixed_in="0.11.1")
def test_a_pipe_gets_its_presets_system_prompt_once_after_a_tool_call(admin):
    source = """
        class Pipe:
            def pipe(self, body):
                if body["messages"][-1]["role"] == "tool":
                    yield body["messages"][0]["content"]
                else:
                    function = {"name": "get_current_timestamp", "arguments": "{}"}
                    yield {"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "c", "function": function}]}}]}
    """
    preset = models.create(admin, base=functions.create(admin, source).id, params={"system": "Be brief"})

    assert ask(admin.client(), "The time?", model=preset.id).content == "Be brief"


@pytest.mark.regression(32380, fixed_in="0.12.1")
def test_a_pipe_gets_an_empty_list_of_files_when_nothing_is_attached(admin):
    pipe = functions.create(admin, "class Pipe:\n    def pipe(self, body, __files__): return repr(__files__)")

    assert ask(admin.client(), "Hello", model=pipe.id).content == "[]"
