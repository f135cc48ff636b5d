"""From an upload to what the model is told, and to the sources under its answer."""

import re

import pytest

from harness import reply
from harness.chat import ask
from harness.client import files, knowledge, models, notes
from harness.instance.http import ok

FERRY = "The ferry leaves the harbour at nine."
TICKETS = "Ferry tickets cost four coins."
BREAD = "Rye bread needs a sour starter."
QUESTION = "When does the ferry leave the harbour?"


@pytest.fixture
def base(admin, user):
    texts = {"bread.txt": BREAD, "ferry.txt": FERRY, "tickets.txt": TICKETS}
    uploaded = [files.upload(admin, name, text) for name, text in texts.items()]
    return knowledge.create(admin, "Island", files=uploaded, readers=[user])


def quoted(upstream):
    """The (number, passage) pairs that the model was last given to cite."""
    prompt = "\n".join(message["content"] for message in upstream.chat_requests()[-1]["messages"])
    return re.findall(r'<source id="(\d+)" name="[^>]*>(.*?)</source>', prompt, re.DOTALL)


def cited(answer):
    return [passage for source in answer.sources for passage in source["document"]]


@pytest.mark.smoke
def test_an_answer_cites_the_closest_passages_first(user, base, upstream):
    upstream.queue(reply.text("At nine [1]."))

    answer = ask(user.client(), QUESTION, files=[base.attachment])

    assert answer.content == "At nine [1]."
    assert quoted(upstream) == [("1", FERRY), ("2", TICKETS), ("3", BREAD)]
    (source,) = answer.sources
    assert source["source"]["id"] == base.id
    assert source["document"] == [FERRY, TICKETS, BREAD]
    assert [each["name"] for each in source["metadata"]] == ["ferry.txt", "tickets.txt", "bread.txt"]
    assert 1 >= source["distances"][0] > source["distances"][1] > source["distances"][2] >= 0


def test_top_k_limits_what_the_model_is_told(user, base, upstream, configure):
    configure("retrieval", TOP_K=1)
    upstream.queue(reply.text("At nine."))

    answer = ask(user.client(), QUESTION, files=[base.attachment])

    assert quoted(upstream) == [("1", FERRY)]
    assert cited(answer) == [FERRY]


def test_the_search_uses_the_queries_that_the_model_wrote(user, base, upstream, configure):
    configure("retrieval", TOP_K=1)
    upstream.queue(reply.task("queries", ["rye bread starter"]), reply.text("A starter."))

    answer = ask(user.client(), QUESTION, files=[base.attachment])

    assert cited(answer) == [BREAD]


def test_an_attached_file_is_searched_alone(user, upstream):
    ferry = files.upload(user, "ferry.txt", FERRY)
    files.upload(user, "tickets.txt", TICKETS)
    upstream.queue(reply.text("At nine."))

    answer = ask(user.client(), QUESTION, files=[ferry.attachment])

    assert quoted(upstream) == [("1", FERRY)]
    assert answer.sources[0]["metadata"][0]["file_id"] == ferry.id


def test_passages_of_one_file_share_a_citation_number(user, upstream, configure):
    configure("retrieval", CHUNK_SIZE=40, CHUNK_OVERLAP=0)
    travel = files.upload(user, "travel.txt", f"{FERRY}\n\n{TICKETS}")
    baking = files.upload(user, "baking.txt", BREAD)
    upstream.queue(reply.text("At nine."))

    ask(user.client(), QUESTION, files=[travel.attachment, baking.attachment])

    assert quoted(upstream) == [("1", FERRY), ("1", TICKETS), ("2", BREAD)]


def test_an_attached_note_is_quoted_whole(user, upstream):
    note = notes.create(user, "Trip", f"{FERRY}\n\n{BREAD}")
    upstream.queue(reply.text("At nine."))

    answer = ask(user.client(), QUESTION, files=[note.attachment])

    assert quoted(upstream) == [("1", f"{FERRY}\n\n{BREAD}")]
    assert answer.sources[0]["metadata"][0]["name"] == "Trip"


def test_a_preset_brings_its_knowledge_along(admin, user, base, upstream):
    guide = models.create(admin, meta={"knowledge": [base.attachment]}, readers=[user])
    upstream.queue(reply.text("At nine."))

    answer = ask(user.client(), QUESTION, model=guide.id, params={"function_calling": "legacy"})

    assert cited(answer) == [FERRY, TICKETS, BREAD]


def test_the_admins_template_wraps_the_passages(user, base, upstream, configure):
    configure("retrieval", TOP_K=1, RAG_TEMPLATE="Facts: {{CONTEXT}} Asked: {{QUERY}} Over.")
    upstream.queue(reply.text("At nine."))

    ask(user.client(), QUESTION, files=[base.attachment])

    prompt = upstream.chat_requests()[0]["messages"][-1]["content"]
    assert prompt.startswith("Facts: <source ")
    assert f"{FERRY}</source> Asked: {QUESTION} Over." in prompt


@pytest.mark.regression(30318, fixed_in="0.12.0")
def test_a_renamed_file_is_cited_by_its_new_name(admin, upstream):
    ferry = files.upload(admin, "ferry.txt", FERRY)
    base = knowledge.create(admin, files=[ferry])
    ok(admin.client().post(f"{ferry.url}/rename", json={"filename": "timetable.txt"}))
    upstream.queue(reply.text("At nine."))

    answer = ask(admin.client(), QUESTION, files=[base.attachment])

    assert [each["name"] for each in answer.sources[0]["metadata"]] == ["timetable.txt"]


@pytest.mark.parametrize(
    ("settings", "choice"),
    [({}, {"context": "full"}), ({"RAG_FULL_CONTEXT": True}, {})],
    ids=["chosen for the attachment", "set by the admin"],
)
def test_full_context_quotes_every_file_without_a_search(user, base, upstream, configure, settings, choice):
    configure("retrieval", TOP_K=1, **settings)
    embedded = upstream.embedded_texts()
    upstream.queue(reply.text("At nine."))

    ask(user.client(), QUESTION, files=[base.attachment | choice])

    assert sorted(passage for _, passage in quoted(upstream)) == [TICKETS, BREAD, FERRY]
    assert upstream.embedded_texts() == embedded


def test_with_retrieval_bypassed_a_file_is_quoted_whole_and_never_embedded(user, upstream, configure):
    configure("retrieval", BYPASS_EMBEDDING_AND_RETRIEVAL=True, CHUNK_SIZE=40, CHUNK_OVERLAP=0)
    file = files.upload(user, "island.txt", f"{FERRY}\n\n{BREAD}")
    upstream.queue(reply.text("At nine."))

    ask(user.client(), QUESTION, files=[file.attachment])

    assert quoted(upstream) == [("1", f"{FERRY}\n\n{BREAD}")]
    assert upstream.embedded_texts() == []


@pytest.mark.parametrize("via", ["user", "group"])
@pytest.mark.parametrize(
    ("kind", "choice"),
    [
        pytest.param("base", {}, id="base"),
        pytest.param("base", {"context": "full"}, id="whole base"),
        pytest.param("file", {}, id="file"),
        pytest.param("file", {"context": "full"}, id="whole file"),
        pytest.param("note", {}, id="note"),
    ],
)
def test_an_attachment_is_quoted_only_for_those_who_may_read_it(cast, upstream, via, kind, choice):
    cast.permit("workspace.knowledge", "sharing.knowledge", "sharing.notes")
    sharing, file = cast.sharing(via), files.upload(cast.owner, "ferry.txt", FERRY)
    shared = {
        "file": file,
        "base": knowledge.create(cast.owner, files=[file], **sharing),
        "note": notes.create(cast.owner, "Trip", FERRY, **sharing),
    }
    upstream.queue(reply.text("At nine."), reply.text("No idea."))

    answers = [
        ask(person.client(), QUESTION, files=[shared[kind].attachment | choice])
        for person in (cast.reader, cast.stranger)
    ]

    assert [cited(answer) for answer in answers] == [[FERRY], []]
    assert [FERRY in str(request) for request in upstream.chat_requests()] == [True, False]
