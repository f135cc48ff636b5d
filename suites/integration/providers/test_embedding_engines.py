"""Ollama and Azure OpenAI as the engine that embeds documents."""

import pytest

from harness.client import files, retrieval
from harness.fakes.models.azure import API_VERSION, DEPLOYMENTS, Azure
from harness.fakes.models.ollama import LLAMA, Ollama
from harness.instance.http import ok

PARAGRAPHS = ["Otters eat fish and crabs.", "Rockets burn liquid fuel.", "Bread needs flour and yeast."]
ENGINES = {
    "ollama": (Ollama, LLAMA, {"key": "gate-key"}),
    "azure_openai": (Azure, DEPLOYMENTS[2], {"key": Azure.key, "version": API_VERSION}),
}


@pytest.fixture(params=ENGINES)
def engine(request, configure, fake):
    kind, model, details = ENGINES[request.param]
    configure("retrieval", CHUNK_SIZE=40, CHUNK_OVERLAP=0)
    # In two steps, since the server saves, and so puts back, only the address of the engine that is chosen.
    configure("embedding", RAG_EMBEDDING_ENGINE=request.param, RAG_EMBEDDING_MODEL=model, RAG_EMBEDDING_BATCH_SIZE=2)
    configure("embedding", **{f"{request.param}_config": {"url": fake(kind).url, **details}})
    return fake(kind)


def test_a_file_is_embedded_in_batches_and_found_by_meaning(user, engine, upstream):
    file = files.upload(user, content="\n\n".join(PARAGRAPHS))

    found = retrieval.search(user, file.collection, "what do rockets burn", k=1)

    assert found == [PARAGRAPHS[1]]
    assert sorted(len(sent.json()["input"]) for sent in engine.requests()) == [1, 1, 2]
    assert (set(engine.embedded_texts()), upstream.embedded_texts()) == ({*PARAGRAPHS, "what do rockets burn"}, [])


@pytest.mark.parametrize("engine", ["ollama"], indirect=True)
def test_ollama_is_sent_its_key_and_told_to_shorten_long_texts(user, engine):
    files.upload(user)

    sent = engine.wait_for("/api/embed")
    assert sent.json() == {"model": LLAMA, "input": ["Some text"], "truncate": True}
    assert sent.headers["authorization"] == "Bearer gate-key"


@pytest.mark.parametrize("how", ["error", "malformed", "empty"])
def test_a_file_that_the_engine_fails_on_is_marked_as_failed(instance, user, engine, how):
    instance.allow_traceback("batch_embeddings", because="the engine fails")
    engine.fail(how)

    uploaded = user.client().post("/api/v1/files/?process_in_background=false", files={"file": ("a.txt", b"Otters")})

    assert ok(user.client().get(f"/api/v1/files/{uploaded.json()['id']}"))["data"]["status"] == "failed"
