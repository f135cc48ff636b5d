"""Searching with the default embedding model and a local reranker. Only meaning tells the passages apart."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import config, files, knowledge, retrieval
from harness.instance.http import ok
from harness.target.model import LOCAL_MODELS

PET = "Our puppy sleeps beside the fireplace."
MONEY = "Invoices are paid by bank transfer within thirty days."
RAIN = "Heavy storms and showers will hit the coast tomorrow."


def base_of(admin, *texts):
    return knowledge.create(admin, files=[files.upload(admin, f"{at}.txt", text) for at, text in enumerate(texts)])


def test_a_default_install_embeds_with_its_own_model(admin, upstream):
    base = base_of(admin, PET)

    settings = config.read(admin.client(), "embedding")

    assert (settings["RAG_EMBEDDING_ENGINE"], settings["RAG_EMBEDDING_MODEL"]) == ("", LOCAL_MODELS["embedding"])
    assert (retrieval.search(admin, base.id), upstream.embedded_texts()) == ([PET], [])


@pytest.mark.parametrize(
    ("question", "answer"),
    [("Where does a dog rest?", PET), ("How do I settle a bill?", MONEY), ("What is a weather forecast?", RAIN)],
    ids=["pet", "money", "rain"],
)
def test_a_passage_is_found_by_its_meaning(admin, question, answer):
    base = base_of(admin, PET, MONEY, RAIN)

    assert retrieval.search(admin, base.id, question, k=1) == [answer]


def test_a_chat_is_given_the_closest_passage(server, admin, configure, upstream):
    configure("retrieval", TOP_K=1, on=server)
    base = base_of(admin, PET, MONEY, RAIN)
    upstream.queue(reply.text("By transfer"))

    attached = [{"type": "collection", "id": base.id}]
    answer = ask(admin.client(), "How do I settle a bill?", files=attached, params={"function_calling": "legacy"})

    assert [source["document"] for source in answer.sources] == [[MONEY]]
    assert MONEY in str(upstream.chat_requests()[0]["messages"])


def test_a_memory_is_recalled_by_its_meaning(user):
    for memory in PET, MONEY, RAIN:
        ok(user.client().post("/api/v1/memories/add", json={"content": memory}))

    recalled = user.client().post("/api/v1/memories/query", json={"content": "Where does a dog rest?", "k": 1})

    assert retrieval.passages(recalled) == [PET]


def test_the_reranker_puts_the_answer_before_an_echo_of_the_question(server, admin, configure):
    question = "How many people live in Berlin?"
    echo = "How many people live in Berlin, and why do people love to live there? Come and see."
    answer = "The German capital, Berlin, had a population of 3.7 million registered inhabitants in 2020."
    base = base_of(admin, echo, answer, RAIN)
    assert retrieval.search(admin, base.id, question, k=3) == [echo, answer, RAIN]
    configure("retrieval", ENABLE_RAG_HYBRID_SEARCH=True, RAG_RERANKING_MODEL=LOCAL_MODELS["reranking"], on=server)

    form = {"collection_names": [base.id], "query": question, "k": 3, "k_reranker": 2}
    found = admin.client().post(f"{retrieval.URL}/query/collection", json=form)

    assert retrieval.passages(found) == [answer, echo]


def test_a_reranker_that_is_not_on_disk_leaves_hybrid_search_off(server, admin, configure):
    server.allow_traceback("Cannot determine model snapshot path", because="the model is missing, and it is offline")

    configure("retrieval", ENABLE_RAG_HYBRID_SEARCH=True, RAG_RERANKING_MODEL="cross-encoder/missing", on=server)

    assert config.read(admin.client(), "retrieval")["ENABLE_RAG_HYBRID_SEARCH"] is False
