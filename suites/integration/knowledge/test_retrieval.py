"""Splitting, embedding and searching, and the admin's care of the vector store."""

from base64 import b64encode

import pytest

from harness import access
from harness.client import config, files, knowledge, retrieval
from harness.fakes.models.embeddings import embed
from harness.fakes.stores.reranker import Reranker
from harness.instance.http import ok

FERRY = "the ferry leaves the harbour at nine"
TICKETS = "ferry tickets cost four coins"
BREAD = "rye bread needs a sour starter"
SECTIONS = "# Boats\nThey float.\n\n# Bread\nIt rises."


@pytest.fixture
def base(admin):
    texts = {"bakery.txt": BREAD, "timetable.txt": FERRY, "prices.txt": TICKETS}
    return knowledge.create(admin, files=[files.upload(admin, name, text) for name, text in texts.items()])


@pytest.fixture
def hybrid(fake, target):
    return fake(Reranker).plain_hybrid(target)


@pytest.fixture(params=["doc", "collection"])
def query(request, admin):
    """Search one collection, through each of the two routes."""

    def send(collection, text, **options):
        form = {"collection_name": collection, "collection_names": [collection], "query": text, **options}
        return retrieval.passages(admin.client().post(f"{retrieval.URL}/query/{request.param}", json=form))

    return send


@pytest.mark.parametrize(
    ("settings", "text", "chunks"),
    [
        pytest.param({"CHUNK_SIZE": 12}, "one two three four five", ["one two", "three four", "five"], id="at words"),
        pytest.param({"CHUNK_SIZE": 9, "CHUNK_OVERLAP": 3}, "aa bb cc dd ee", ["aa bb cc", "cc dd ee"], id="overlap"),
        pytest.param({}, SECTIONS, ["# Boats They float.", "# Bread It rises."], id="at headings"),
        pytest.param(
            {"ENABLE_MARKDOWN_HEADER_TEXT_SPLITTER": False},
            SECTIONS,
            ["# Boats They float. # Bread It rises."],
            id="headings ignored",
        ),
        pytest.param(
            {"CHUNK_MIN_SIZE_TARGET": 30},
            f"{SECTIONS}\n\n# Cats\nThey nap in the sun all day long.",
            ["# Boats They float. # Bread It rises.", "# Cats They nap in the sun all day long."],
            id="small sections merged",
        ),
    ],
)
def test_a_text_is_split_as_the_settings_say(user, configure, settings, text, chunks):
    configure("retrieval", **{"CHUNK_OVERLAP": 0} | settings)

    file = files.upload(user, "a.md", text)

    stored = [" ".join(passage.split()) for passage in retrieval.search(user, file.collection)]
    assert sorted(stored) == sorted(chunks)
    assert files.text(user, file) == text


def test_a_query_gives_the_k_closest_passages(base, query):
    assert query(base.id, "ferry harbour", k=2) == [FERRY, TICKETS]


def test_a_query_ranks_across_collections_and_gives_a_passage_once(user):
    collections = [files.upload(user, content=text).collection for text in (BREAD, TICKETS, FERRY, FERRY)]

    found = user.client().post(
        f"{retrieval.URL}/query/collection",
        json={"collection_names": collections, "query": "ferry harbour", "k": 2},
    )

    assert retrieval.passages(found) == [FERRY, TICKETS]


@pytest.mark.parametrize(
    ("weight", "expected"), [(1, "ticket X42 is valid for one day"), (0, "ferry")], ids=["words", "meaning"]
)
def test_the_weight_of_a_hybrid_search_chooses_between_rare_words_and_meaning(
    admin, configure, hybrid, query, weight, expected
):
    # "ferry" is in most passages, so it counts for little as a word, and is all of one embedding.
    texts = ["ferry", "ticket X42 is valid for one day", TICKETS, FERRY, "a slow ferry", BREAD]
    base = knowledge.with_texts(admin, *texts)
    configure("retrieval", **hybrid)

    assert query(base.id, "ferry X42", k=1, hybrid_bm25_weight=weight) == [expected]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        pytest.param({}, [FERRY, TICKETS, BREAD], id="all"),
        pytest.param({"TOP_K_RERANKER": 2}, [FERRY, TICKETS], id="the best two"),
        pytest.param({"RELEVANCE_THRESHOLD": 0.7}, [FERRY], id="above the threshold"),
    ],
)
def test_a_hybrid_search_reranks_and_cuts(base, configure, hybrid, query, settings, expected):
    configure("retrieval", **hybrid, **settings)

    assert query(base.id, "the ferry leaves the harbour") == expected


def test_an_enriched_hybrid_search_finds_a_file_by_its_name(admin, base, configure, hybrid):
    configure("retrieval", **hybrid, ENABLE_RAG_HYBRID_SEARCH_ENRICHED_TEXTS=True)
    form = {"collection_names": [base.id], "k": 1, "hybrid_bm25_weight": 1}

    # The second word keeps the passage's score above zero, and fits the other ferry passage as well.
    found = [
        ok(admin.client().post(f"{retrieval.URL}/query/collection", json=form | {"query": f"{word} ferry"}))
        for word in ("timetable", "prices")
    ]

    assert [each["metadatas"][0][0]["name"] for each in found] == ["timetable.txt", "prices.txt"]


def test_a_text_is_indexed_without_a_file(admin):
    processed = admin.client().post(f"{retrieval.URL}/process/text", json={"name": "Ferry", "content": FERRY})

    assert retrieval.search(admin, processed.json()["collection_name"]) == [FERRY]


def test_a_batch_indexes_what_it_can_and_names_the_rest(admin):
    base = knowledge.create(admin)
    record = ok(admin.client().get(files.upload(admin, content=FERRY).url))

    processed = admin.client().post(
        f"{retrieval.URL}/process/files/batch",
        json={"files": [record, record | {"id": "missing"}], "collection_name": base.id},
    )

    outcome = [(each["file_id"], each["status"]) for key in ("results", "errors") for each in processed.json()[key]]
    assert outcome == [(record["id"], "completed"), ("missing", "failed")]
    assert retrieval.search(admin, base.id) == [FERRY]


def test_new_embedding_settings_take_effect_at_once(admin, listener, preserve, configure):
    def vectors(request):
        return {"data": [{"embedding": embed(text)} for text in request.json()["input"]]}

    listener.route("POST", "/embeddings", vectors)
    configure("retrieval", CHUNK_SIZE=40, CHUNK_OVERLAP=0)
    preserve("embedding")
    form = {"RAG_EMBEDDING_ENGINE": "openai", "RAG_EMBEDDING_MODEL": "other", "RAG_EMBEDDING_BATCH_SIZE": 2}

    updated = admin.client().post(
        f"{retrieval.URL}/embedding/update", json=form | {"openai_config": {"url": listener.url, "key": "k"}}
    )

    assert updated.status_code == 200
    assert config.read(admin.client(), "embedding").items() >= form.items()
    file = files.upload(admin, content=f"{FERRY}\n\n{TICKETS}\n\n{BREAD}")
    assert retrieval.search(admin, file.collection, "rye bread", k=1) == [BREAD]
    sent = listener.requests()
    assert sorted(len(each.json()["input"]) for each in sent) == [1, 1, 2]
    assert {(each.json()["model"], each.headers["authorization"]) for each in sent} == {("other", "Bearer k")}


@pytest.mark.regression(28683, fixed_in="0.11.1")
def test_an_embedder_is_sent_the_password_in_its_address(user, listener, configure):
    listener.route("POST", "/embeddings", {"data": [{"index": 0, "embedding": embed(FERRY)}]})
    configure("embedding", openai_config={"url": listener.url.replace("//", "//ann:secret@"), "key": ""})

    uploaded = user.client().post("/api/v1/files/?process_in_background=false", files={"file": ("a.txt", FERRY)})

    assert ok(user.client().get(f"/api/v1/files/{uploaded.json()['id']}"))["data"]["status"] == "completed"
    assert listener.wait_for("/embeddings").headers["authorization"] == f"Basic {b64encode(b'ann:secret').decode()}"


def test_saving_one_document_setting_keeps_the_others(admin, preserve):
    preserve("retrieval")
    before = config.read(admin.client(), "retrieval")

    updated = admin.client().post(f"{retrieval.URL}/config/update", json={"TOP_K": 7})

    assert updated.status_code == 200
    assert config.read(admin.client(), "retrieval") == before | {"TOP_K": 7}


def test_an_admin_deletes_one_files_passages_from_a_collection(admin, base):
    extra = base.add(admin, files.upload(admin, content="extra"))

    deleted = admin.client().post(f"{retrieval.URL}/delete", json={"collection_name": base.id, "file_id": extra.id})

    assert deleted.json() == {"status": True}
    assert sorted(retrieval.search(admin, base.id)) == [TICKETS, BREAD, FERRY]


def test_resetting_the_vector_store_deletes_knowledge_bases_and_keeps_files(admin, base, instance):
    reset = admin.client().post(f"{retrieval.URL}/reset/db")

    assert reset.status_code == 200
    assert ok(admin.client().get("/api/v1/knowledge/"))["items"] == retrieval.search(admin, base.id) == []
    assert len(files.on_disk(instance)) == 3


def test_resetting_uploads_empties_the_folder_and_keeps_the_passages(admin, base, instance):
    reset = admin.client().post(f"{retrieval.URL}/reset/uploads")

    assert reset.json() is True
    assert files.on_disk(instance) == []
    assert len(retrieval.search(admin, base.id)) == 3


def test_only_admins_read_the_settings_with_their_keys(cast):
    file = files.upload(cast.owner)

    settings = access.matrix(cast, lambda: file, lambda client, _: client.get(f"{retrieval.URL}/config"))
    embedding = access.matrix(cast, lambda: file, lambda client, _: client.get(f"{retrieval.URL}/embedding"))

    assert settings.allowed == embedding.allowed == {"admin"}


@pytest.mark.regression(32435, fixed_in="0.12.2")
def test_where_free_collections_are_allowed_no_other_spelling_names_a_private_one(instance_with, make_user):
    server = instance_with({"ENABLE_RETRIEVAL_UNSCOPED_COLLECTIONS": True})
    owner, stranger = make_user("admin", on=server), make_user(on=server)
    private = [knowledge.create(owner).id, files.upload(owner).collection, f"user-memory-{owner.id}"]
    spellings = [spelling for name in private for spelling in (name.upper(), name.replace("-", "_"))]

    def write(name):
        form = {"name": "Notice", "content": FERRY, "collection_name": name}
        return stranger.client().post(f"{retrieval.URL}/process/text", json=form).status_code

    assert write("notices") == 200
    assert {name: write(name) for name in spellings} == dict.fromkeys(spellings, 403)
