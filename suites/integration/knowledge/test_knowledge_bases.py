"""Making, finding, filling, emptying and deleting knowledge bases."""

import io
import json
import zipfile

import pytest
from starlette.responses import JSONResponse

from harness.client import files, groups, knowledge, models, retrieval
from harness.instance.http import ok

KNOWLEDGE = "/api/v1/knowledge"
FERRY = "The ferry leaves at nine."
BREAD = "Rye bread needs a starter."


@pytest.fixture
def ferry(admin):
    return files.upload(admin, "ferry.txt", FERRY)


@pytest.fixture
def bread(admin):
    return files.upload(admin, "bread.md", BREAD)


@pytest.fixture
def base(admin, ferry, bread):
    return knowledge.create(admin, "Island", files=[ferry, bread])


def contents(person, base):
    return base.file_names(person), sorted(retrieval.search(person, base.id))


def test_making_a_knowledge_base_takes_a_permission(user):
    form = {"name": "Island", "description": "Boats"}
    assert user.client().post(f"{KNOWLEDGE}/create", json=form).status_code == 401
    groups.permit(user, "workspace.knowledge")

    created = user.client().post(f"{KNOWLEDGE}/create", json=form)

    (listed,) = ok(user.client().get(f"{KNOWLEDGE}/"))["items"]
    assert (listed["id"], listed["name"], listed["description"]) == (created.json()["id"], "Island", "Boats")
    assert listed["write_access"] is True


@pytest.mark.since("0.12.4")
def test_a_writers_rename_keeps_the_base_public(admin, user, make_user):
    base = knowledge.create(admin, readers=["*"], writers=[user])
    shared = ok(user.client().get(base.url))["access_grants"]

    renamed = user.client().post(
        f"{base.url}/update", json={"name": "New", "description": "Newer", "access_grants": shared}
    )

    assert renamed.status_code == 200
    seen = make_user().client().get(base.url).json()
    assert (seen.get("name"), seen.get("description")) == ("New", "Newer")


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        pytest.param({"query": "BOAT"}, ["Boats", "Harbour"], id="name or description"),
        pytest.param({"view_option": "created"}, ["Boats", "Cakes"], id="own"),
        pytest.param({"view_option": "shared"}, ["Harbour"], id="shared"),
    ],
)
def test_knowledge_bases_are_searched(admin, user, filters, found):
    groups.permit(user, "workspace.knowledge")
    knowledge.create(user, "Boats")
    knowledge.create(user, "Cakes")
    knowledge.create(admin, "Harbour", description="Where boats lie", readers=[user])

    searched = user.client().get(f"{KNOWLEDGE}/search", params=filters).json()

    assert (sorted(each["name"] for each in searched["items"]), searched["total"]) == (found, len(found))


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        pytest.param({"query": "FERRY"}, ["ferry.txt"], id="name"),
        pytest.param({"query": "starter", "include_content": True}, ["bread.md"], id="text"),
        pytest.param({"query": "starter"}, [], marks=pytest.mark.since("0.10.0"), id="text, unasked"),
    ],
)
def test_files_are_searched_in_one_base_and_across_all(admin, base, filters, found):
    across = admin.client().get(f"{KNOWLEDGE}/search/files", params=filters)

    assert [each["filename"] for each in across.json()["items"]] == base.file_names(admin, **filters) == found


def test_files_are_sorted_and_paged(admin, base):
    order = {"order_by": "name", "direction": "desc", "limit": 1}

    pages = [ok(admin.client().get(f"{base.url}/files", params=order | {"page": page})) for page in (1, 2)]

    assert [[each["filename"] for each in page["items"]] for page in pages] == [["ferry.txt"], ["bread.md"]]
    assert [page["total"] for page in pages] == [2, 2]


def test_only_an_admin_chooses_the_size_of_a_page(admin, user, ferry, bread):
    base = knowledge.create(admin, files=[ferry, bread], readers=[user])

    assert [len(base.file_names(person, limit=1)) for person in (admin, user)] == [1, 2]


def test_files_are_told_apart_by_who_added_them(admin, user, ferry):
    base = knowledge.create(admin, files=[ferry], writers=[user])
    base.add(user, files.upload(user, "bread.md", BREAD))

    listed = [base.file_names(user, view_option=view) for view in ("created", "shared")]

    assert listed == [["bread.md"], ["ferry.txt"]]


def test_an_upload_is_pending_until_it_is_indexed_and_linked(admin, listener, configure):
    base, client, pending = knowledge.create(admin), admin.client(), []

    def embed(_):
        pending.append([each["filename"] for each in ok(client.get(f"{base.url}/files/pending"))])
        return JSONResponse({"data": [{"index": 0, "embedding": [1.0, 0.0]}]})

    listener.route("POST", "/embeddings", embed)
    configure("embedding", openai_config={"url": listener.url})

    client.post(
        "/api/v1/files/?process_in_background=false",
        files={"file": ("ferry.txt", FERRY.encode())},
        data={"metadata": json.dumps({"knowledge_id": base.id})},
    )

    assert pending[0] == ["ferry.txt"]
    assert client.get(f"{base.url}/files/pending?stream=true").text == "data: []\n\n"
    assert base.file_names(admin) == ["ferry.txt"]


def test_a_second_file_with_the_same_text_is_refused(admin, base, instance):
    instance.allow_traceback("Duplicate content", because="the text is there already")
    copy = files.upload(admin, "copy.txt", FERRY)

    added = admin.client().post(f"{base.url}/file/add", json={"file_id": copy.id})

    assert added.status_code == 400
    assert contents(admin, base) == (["bread.md", "ferry.txt"], [BREAD, FERRY])


@pytest.mark.known_bug("Adding a file that a base already holds stores its passages again")
def test_adding_a_file_again_does_not_double_its_passages(admin, base, ferry):
    admin.client().post(f"{base.url}/file/add", json={"file_id": ferry.id})

    assert contents(admin, base) == (["bread.md", "ferry.txt"], [BREAD, FERRY])


def test_a_batch_adds_the_files_that_are_new(admin, ferry, bread):
    base = knowledge.create(admin, files=[ferry])

    added = admin.client().post(f"{base.url}/files/batch/add", json=[{"file_id": ferry.id}, {"file_id": bread.id}])

    assert added.status_code == 200
    assert contents(admin, base) == (["bread.md", "ferry.txt"], [BREAD, FERRY])


@pytest.mark.regression(31333, fixed_in="0.12.0")
def test_a_batch_adds_no_text_twice(admin, ferry, bread):
    base = knowledge.create(admin, files=[ferry])
    batch = [files.upload(admin, "held.txt", FERRY), bread, files.upload(admin, "repeated.txt", BREAD)]

    admin.client().post(f"{base.url}/files/batch/add", json=[{"file_id": file.id} for file in batch])

    names, passages = contents(admin, base)
    assert (len(names), passages) == (2, [BREAD, FERRY])


@pytest.mark.known_bug("The response model of a batch drops the warnings about files that were not added")
def test_a_batch_names_the_file_that_it_could_not_add(admin, base):
    copy = files.upload(admin, "copy.txt", FERRY)

    added = admin.client().post(f"{base.url}/files/batch/add", json=[{"file_id": copy.id}])

    assert copy.id in str(added.json().get("warnings"))


def test_refreshing_a_file_brings_its_new_text_into_the_base(admin, base, ferry):
    ok(admin.client().post(f"{retrieval.URL}/process/file", json={"file_id": ferry.id, "content": "At ten."}))

    refreshed = admin.client().post(f"{base.url}/file/update", json={"file_id": ferry.id})

    assert refreshed.status_code == 200
    assert contents(admin, base) == (["bread.md", "ferry.txt"], ["At ten.", BREAD])


@pytest.mark.known_bug("The passages are deleted before the right to reindex the file is checked")
def test_refreshing_a_writers_file_does_not_lose_its_passages(user, make_user):
    groups.permit(user, "workspace.knowledge", "sharing.knowledge")
    writer = make_user()
    base = knowledge.create(user, writers=[writer])
    file = base.add(writer, files.upload(writer, "ferry.txt", FERRY))

    user.client().post(f"{base.url}/file/update", json={"file_id": file.id})

    assert contents(user, base) == (["ferry.txt"], [FERRY])


@pytest.mark.parametrize(("query", "status"), [("", 404), ("?delete_file=false", 200)], ids=["deleted", "kept"])
def test_a_removed_file_is_no_longer_found(admin, base, ferry, query, status):
    removed = admin.client().post(f"{base.url}/file/remove{query}", json={"file_id": ferry.id})

    assert removed.status_code == 200
    assert contents(admin, base) == (["bread.md"], [BREAD])
    assert admin.client().get(ferry.url).status_code == status


@pytest.mark.parametrize("action", ["file/remove", "reset"])
def test_a_writer_who_takes_a_file_out_does_not_delete_the_owners_upload(admin, user, ferry, action):
    base = knowledge.create(admin, files=[ferry], writers=[user])

    removed = user.client().post(f"{base.url}/{action}", json={"file_id": ferry.id})

    assert removed.status_code == 200
    assert contents(admin, base) == ([], [])
    assert admin.client().get(f"{ferry.url}/content").text == FERRY


@pytest.mark.known_bug("The file is deleted although another base holds it, and its passages stay there")
@pytest.mark.parametrize("action", ["file/remove", "reset"])
def test_taking_a_file_out_of_one_base_leaves_another_consistent(admin, base, ferry, action):
    other = knowledge.create(admin, files=[ferry])

    ok(admin.client().post(f"{base.url}/{action}", json={"file_id": ferry.id}))

    assert contents(admin, other) in [(["ferry.txt"], [FERRY]), ([], [])]


def test_a_reset_base_is_empty_and_can_be_filled_again(admin, base):
    reset = admin.client().post(f"{base.url}/reset")

    assert reset.json()["name"] == "Island"
    assert contents(admin, base) == ([], [])
    base.add(admin, files.upload(admin, "again.txt", FERRY))
    assert contents(admin, base) == (["again.txt"], [FERRY])


@pytest.mark.regression(27988, fixed_in="0.11.1")
def test_a_reset_deletes_the_files_that_the_base_held(admin, instance, base, ferry):
    files.upload(admin, content="Elsewhere")

    ok(admin.client().post(f"{base.url}/reset"))

    assert admin.client().get(ferry.url).status_code == 404
    assert files.on_disk(instance) == [b"Elsewhere"]
    assert retrieval.search(admin, ferry.collection) == []


def test_a_deleted_base_leaves_the_vector_store_and_its_presets(admin, base):
    kept = knowledge.create(admin, "Kept")
    preset = models.create(admin, meta={"knowledge": [base.attachment, kept.attachment]})

    deleted = admin.client().delete(f"{base.url}/delete")

    assert deleted.json() is True
    assert admin.client().get(base.url).status_code == 404
    assert retrieval.search(admin, base.id) == []
    assert [each["id"] for each in ok(admin.client().get(preset.url))["meta"]["knowledge"]] == [kept.id]


def test_an_export_holds_the_text_of_each_file(admin, base):
    exported = admin.client().get(f"{base.url}/export")

    archive = zipfile.ZipFile(io.BytesIO(exported.content))
    texts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert texts == {"ferry.txt": FERRY, "bread.md.txt": BREAD}


@pytest.mark.known_bug("An export ignores directories, so files of the same name overwrite each other")
def test_an_export_keeps_files_of_the_same_name_apart(admin, base):
    base.add(admin, files.upload(admin, "ferry.txt", "At ten."), base.make_directory(admin, "Winter"))

    exported = admin.client().get(f"{base.url}/export")

    archive = zipfile.ZipFile(io.BytesIO(exported.content))
    assert {archive.read(name).decode() for name in archive.namelist()} == {FERRY, BREAD, "At ten."}


@pytest.mark.regression(28106, fixed_in="0.11.1")
def test_reindexing_splits_the_files_by_the_present_settings(admin, configure):
    file = files.upload(admin, content=f"{FERRY}\n\n{BREAD}")
    base = knowledge.create(admin, files=[file])
    assert len(retrieval.search(admin, base.id)) == 1
    configure("retrieval", CHUNK_SIZE=30, CHUNK_OVERLAP=0)

    reindexed = admin.client().post(f"{KNOWLEDGE}/reindex")

    assert reindexed.json() is True
    assert [sorted(retrieval.search(admin, name)) for name in (base.id, file.collection)] == [[BREAD, FERRY]] * 2


def test_reindexing_names_embeds_each_bases_name_and_description(admin):
    # The names of earlier tests' bases stay in the index, and before 0.11.1 reindexing keeps them.
    ok(admin.client().post(f"{retrieval.URL}/reset/db"))
    knowledge.create(admin, "Island", description="Boats")
    knowledge.create(admin, "Kitchen", description="Bread")

    reindexed = admin.client().post(f"{KNOWLEDGE}/metadata/reindex")

    assert reindexed.json() == {"total": 2, "success": 2}
    assert retrieval.search(admin, "knowledge-bases", "bread") == ["Kitchen\n\nBread", "Island\n\nBoats"]
