"""llama.cpp and LM Studio, whose models an admin downloads, loads and unloads."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import connections, models
from harness.fakes.models.runners import LlamaCpp, LMStudio
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.11.1")


@pytest.fixture(params=[LlamaCpp, LMStudio], ids=["llama.cpp", "lmstudio"])
def runner(request, instance, fake):
    connections.add(instance, fake(request.param), prefix_id="lab")
    return fake(request.param)


@pytest.fixture
def llama_cpp(instance, fake):
    connections.add(instance, fake(LlamaCpp))
    return fake(LlamaCpp)


def test_a_downloaded_model_is_listed_at_once_and_answers(admin, runner):
    assert "lab.phi" not in models.listed(admin)
    runner.queue(reply.text("Hi", model="phi"))

    ok(admin.client().post("/openai/models/1/download", json={"model": "phi"}))

    assert "lab.phi" in models.listed(admin)
    assert ask(admin.client(), "Hello", model="lab.phi").content == "Hi"


def test_a_model_is_loaded_and_unloaded(admin, runner):
    def manage(action):
        ok(admin.client().post(f"/openai/models/1/{action}", json={"model": "lab.qwen"}))
        return set(runner.loaded)

    assert [manage("load"), manage("unload")] == [{"qwen"}, set()]


def test_the_runners_refusal_is_passed_on(admin, runner):
    refused = admin.client().post("/openai/models/1/load", json={"model": "lab.nope"})

    assert (refused.status_code, "model is not found" in refused.text) == (404, True)


@pytest.mark.parametrize("runner", [LMStudio], indirect=True)
@pytest.mark.parametrize(
    ("call", "status"),
    [("GET 0/catalog", 400), ("GET 2/catalog", 404), ("DELETE 1?model=lab.qwen", 400)],
    ids=["no-runner", "no-connection", "no-such-feature"],
)
def test_what_a_connection_cannot_do_is_refused(admin, runner, call, status):
    method, path = call.split()

    assert admin.client().request(method, f"/openai/models/{path}").status_code == status


def test_llama_cpps_list_follows_loading_ejecting_and_deleting(admin, llama_cpp):
    def loaded():
        return {id_: model["loaded"] for id_, model in models.listed(admin).items() if id_ in LlamaCpp.MODELS}

    ok(admin.client().post("/openai/models/1/load", json={"model": "qwen"}))
    assert loaded() == {"qwen": True, "gemma": False}

    ok(admin.client().post("/api/models/unload", json={"model": "qwen"}))
    ok(admin.client().delete("/openai/models/1", params={"model": "gemma"}))

    assert loaded() == {"qwen": False}


def test_llama_cpp_gets_earlier_reasoning_back(user, llama_cpp):
    llama_cpp.queue(reply.text(reply.reasoning("A greeting"), "Hi"), reply.text("Bye"))
    first = ask(user.client(), "Hello", model="qwen")

    ask(user.client(), "Goodbye", model="qwen", after=first)

    earlier = llama_cpp.chat_requests()[1]["messages"][1]
    assert (earlier["reasoning_content"], earlier["content"]) == ("A greeting", "Hi")


@pytest.mark.since("0.11.4")
def test_llama_cpp_is_told_to_carry_on_from_a_reply_that_is_continued(user, llama_cpp):
    llama_cpp.queue(reply.text("One, two", finish_reason="length"), reply.text(", three"))
    first = ask(user.client(), "Count", model="qwen")
    question = ok(user.client().get(first.chat_url))["chat"]["history"]["messages"][first.message["parentId"]]
    again = {"chat_id": first.chat_id, "id": first.id, "assistant_message_id": first.id, "user_message": question}

    ask(user.client(), "Count", model="qwen", **again)

    flags = [
        (sent.get("continue_final_message"), sent.get("add_generation_prompt")) for sent in llama_cpp.chat_requests()
    ]
    assert flags == [(None, None), (True, False)]
