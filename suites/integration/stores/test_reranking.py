"""A hybrid search whose passages an external reranker puts in order."""

import pytest
from starlette.responses import JSONResponse

from harness import reply
from harness.chat import ask, use_tool
from harness.client import actors, knowledge, retrieval
from harness.fakes.stores.reranker import MODEL, PATH, Reranker

FERRY = "the ferry leaves the harbour at nine"
TICKETS = "ferry tickets cost four coins"
BREAD = "rye bread needs a sour starter"
QUESTION = "the ferry leaves the harbour"


@pytest.fixture
def reranker(fake):
    reranker = fake(Reranker)
    # Not the order of the embeddings, which is FERRY, TICKETS, BREAD.
    reranker.scores = {BREAD: 0.9, FERRY: 0.6, TICKETS: 0.2}
    return reranker


def full_base(person):
    return knowledge.with_texts(person, FERRY, TICKETS, BREAD)


def search(person, base):
    form = {"collection_names": [base.id], "query": QUESTION}
    return person.client().post(f"{retrieval.URL}/query/collection", json=form)


def chat_about(person, base, upstream):
    upstream.queue(reply.task("queries", [QUESTION]), reply.text("At nine"))
    return ask(person.client(), QUESTION, files=[base.attachment])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        pytest.param({}, {BREAD: 0.9, FERRY: 0.6, TICKETS: 0.2}, id="all"),
        pytest.param({"TOP_K_RERANKER": 1}, {BREAD: 0.9}, id="the best one"),
        pytest.param({"RELEVANCE_THRESHOLD": 0.5}, {BREAD: 0.9, FERRY: 0.6}, id="above the threshold"),
    ],
)
def test_the_rerankers_scores_order_and_cut_the_passages(admin, configure, reranker, settings, expected):
    configure("retrieval", **reranker.settings, **settings)

    found = search(admin, full_base(admin))

    assert list(zip(retrieval.passages(found), found.json()["distances"][0], strict=True)) == list(expected.items())
    [sent] = [request.json() for request in reranker.requests(PATH)]
    assert sorted(sent.pop("documents")) == [TICKETS, BREAD, FERRY]
    assert sent == {"model": MODEL, "query": QUESTION, "top_n": 3}


def test_a_model_is_told_only_what_the_reranker_keeps(admin, configure, reranker, upstream):
    configure("retrieval", **reranker.settings, TOP_K_RERANKER=1)

    answer = chat_about(admin, full_base(admin), upstream)

    prompt = str(upstream.chat_requests()[0]["messages"])
    assert (BREAD in prompt, FERRY in prompt) == (True, False)
    assert [(source["document"], source["distances"]) for source in answer.sources] == [([BREAD], [0.9])]


def test_the_reranker_rests_while_hybrid_search_is_off(admin, configure, reranker):
    base = full_base(admin)
    configure("retrieval", **reranker.settings)
    assert retrieval.passages(search(admin, base)) == [BREAD, FERRY, TICKETS]

    configure("retrieval", ENABLE_RAG_HYBRID_SEARCH=False)

    assert retrieval.passages(search(admin, base)) == [FERRY, TICKETS, BREAD]
    assert len(reranker.requests()) == 1


@pytest.mark.parametrize(
    "how",
    [
        *["error", "refused", "malformed", "empty", "cut", "hang"],
        pytest.param(JSONResponse({"data": []}), id="another shape"),
    ],
)
def test_a_chat_keeps_its_passages_when_the_reranker_fails(admin, instance, configure, reranker, upstream, how):
    instance.allow_traceback("Error in external reranking", because="the reranker fails")
    configure("retrieval", **reranker.settings, RAG_EXTERNAL_RERANKER_TIMEOUT="1" if how == "hang" else "60")
    reranker.fail(how)

    answer = chat_about(admin, full_base(admin), upstream)

    assert [source["document"] for source in answer.sources] == [[FERRY, TICKETS, BREAD]]


@pytest.mark.known_bug("The passages are sorted by scores that the reranker did not give, and the search fails")
def test_a_search_keeps_its_passages_when_the_reranker_fails(admin, instance, configure, reranker):
    instance.allow_traceback("Error in external reranking|NoneType", because="the reranker fails")
    configure("retrieval", **reranker.settings)
    reranker.fail("error")

    found = search(admin, full_base(admin))

    assert found.status_code == 200
    assert sorted(retrieval.passages(found)) == [TICKETS, BREAD, FERRY]


@pytest.mark.regression(32060, fixed_in="0.12.0")
@pytest.mark.parametrize("way", ["chat", "tool"])
def test_the_reranker_is_told_who_asks(instance_with, configure, reranker, upstream, way):
    server = instance_with({"ENABLE_FORWARD_USER_INFO_HEADERS": True})
    owner = actors.owner_of(server)
    configure("retrieval", **reranker.settings, on=server)
    base = full_base(owner)

    if way == "chat":
        chat_about(owner, base, upstream)
    else:
        use_tool(upstream, owner, "query_knowledge_files", {"query": QUESTION, "knowledge_ids": [base.id]})

    assert [request.headers.get("x-openwebui-user-id") for request in reranker.requests()] == [owner.id]
