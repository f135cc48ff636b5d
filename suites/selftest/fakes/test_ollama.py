"""The stand-in for Ollama, as Ollama's own client sees it."""

import ollama
import pytest

from harness import reply
from harness.fakes.models.embeddings import embed
from harness.fakes.models.ollama import LLAMA, PULLABLE, QWEN, Ollama

HI = [{"role": "user", "content": "Hi"}]


@pytest.fixture
def server(fake):
    return fake(Ollama)


@pytest.fixture
def client(server):
    return ollama.Client(server.url, trust_env=False)


def names(listing):
    return [model.model for model in listing.models]


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_a_chat_has_its_text_thinking_calls_and_counts(server, client, stream):
    server.queue(reply.text(reply.reasoning("Hm"), "Hel", "lo", reply.call("add", {"a": 1}), usage=(3, 2)))

    made = client.chat(LLAMA, HI, stream=stream)

    chunks = list(made) if stream else [made]
    assert "".join(chunk.message.content for chunk in chunks) == "Hello"
    assert [call.function.arguments for chunk in chunks for call in chunk.message.tool_calls or []] == [{"a": 1}]
    assert (chunks[0].message.thinking, chunks[-1].done_reason, chunks[-1].eval_count) == ("Hm", "stop", 2)
    assert server.chat_requests()[0]["messages"] == HI


def test_generating_loads_a_model_and_an_empty_prompt_can_unload_it(server, client):
    server.queue(reply.text("Hel", "lo", when="Hi"))

    assert [chunk.response for chunk in client.generate(LLAMA, "Hi", stream=True)] == ["Hel", "lo", ""]
    assert names(client.ps()) == [LLAMA]
    assert client.generate(LLAMA, keep_alive=0).done_reason == "unload"
    assert names(client.ps()) == []


@pytest.mark.parametrize(
    "script", [reply.error(500, "Out of memory"), reply.text("Half", reply.raw({"error": "Out of memory"}))]
)
def test_an_error_is_raised_before_a_stream_or_inside_it(server, client, script):
    server.queue(script)

    with pytest.raises(ollama.ResponseError, match="Out of memory"):
        list(client.chat(LLAMA, HI, stream=True))


def test_an_unknown_model_is_not_found(client):
    with pytest.raises(ollama.ResponseError) as refusal:
        client.show("nope")

    assert refusal.value.status_code == 404


def test_texts_are_embedded_by_both_routes(server, client):
    assert client.embed(LLAMA, ["otters", "fish"]).embeddings == [embed("otters"), embed("fish")]
    assert client.embeddings(LLAMA, "crabs").embedding == embed("crabs")
    assert server.embedded_texts() == ["otters", "fish", "crabs"]


def test_models_are_pulled_created_copied_pushed_and_deleted(server, client, tmp_path):
    (tmp_path / "own.gguf").write_bytes(b"GGUF")

    assert [step.completed for step in client.pull("tiny", stream=True)] == [None, 500, 1000, None]
    client.create("own", files={"own.gguf": client.create_blob(tmp_path / "own.gguf")})
    client.create("pirate", from_=LLAMA)
    client.copy(QWEN, "spare:4b")
    client.push("pirate")
    client.delete(QWEN)

    assert names(client.list()) == [LLAMA, PULLABLE, "own:latest", "pirate:latest", "spare:4b"]
    assert (server.pushed, client.show("own").details.family) == (["pirate:latest"], "llama")


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_a_failed_pull_adds_no_model(server, client, stream):
    with pytest.raises(ollama.ResponseError, match="does not exist"):
        list(client.pull("nope", stream=stream))

    assert server.models == [LLAMA, QWEN]
