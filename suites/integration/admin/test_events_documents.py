"""What a subscriber hears of notes, memories, files and knowledge bases."""

import pytest

from harness.chat import use_tool
from harness.client import files, knowledge, memories, notes, retrieval
from harness.client.grants import grants
from harness.instance.http import ok

pytestmark = [pytest.mark.since("0.10.0"), pytest.mark.journey]

LONG = "word " * 99 + "end"
PROCESSED = "retrieval.content.processed"


def test_a_note_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    note = notes.create(admin, "Soup")
    heard.that(admin, "note.created", note.id, {"title": "Soup"})

    ok(admin.client().post(f"{note.url}/access/update", json={"access_grants": grants(writers=[user])}))
    heard.that(admin, "note.access_updated", note.id)

    ok(user.client().post(f"{note.url}/update", json={"title": "Stew"}))
    heard.that(user, "note.updated", note.id, {"title": "Stew"})

    for event in "note.pinned", "note.unpinned":
        ok(admin.client().post(f"{note.url}/pin"))
        heard.that(admin, event, note.id)

    ok(admin.client().delete(f"{note.url}/delete"))
    heard.that(admin, "note.deleted", note.id)
    assert heard.others("note.") == []


@pytest.mark.since("0.11.0")
def test_a_note_that_a_model_rewrites_is_updated_by_the_person(heard, user, upstream):
    note = notes.create(user, "Soup")

    use_tool(upstream, user, "replace_note_content", {"note_id": note.id, "content": "Add pepper"})

    heard.that(user, "note.updated", note.id, {"title": "Soup"})


def test_a_memory_is_followed_from_its_making_to_its_deletion(heard, user):
    client = user.client()

    memory = memories.add(user, LONG, type="user", path="food")
    heard.that(user, "memory.created", memory.id, {"content_preview": LONG[:300], "type": "user", "path": "food"})

    ok(client.post(f"{memory.url}/update", json={"content": "Likes tea", "type": "context", "path": "drink"}))
    heard.that(user, "memory.updated", memory.id, {"content_preview": "Likes tea", "type": "context", "path": "drink"})

    ok(client.post(f"{memories.URL}/reset"))
    heard.that(user, "memory.reset", user.id, {"count": 1}, kind="user")

    ok(client.delete(memory.url))
    heard.that(user, "memory.deleted", memory.id)

    ok(client.delete(f"{memories.URL}/delete/user"))
    heard.that(user, "memory.deleted", user.id, kind="user")
    assert heard.others("memory.") == []


def test_each_change_in_a_batch_of_memories_is_an_event_but_a_duplicate_is_none(heard, user):
    stale, wrong = memories.add(user, "Likes tea"), memories.add(user, "Likes rain")
    heard.take("memory.created", stale.id)
    heard.take("memory.created", wrong.id)
    adding = {"action": "add", "content": LONG, "type": "user", "path": "food"}
    replacing = {"action": "replace", "id": stale.id, "content": "Likes coffee"}
    operations = [adding, adding, replacing, {"action": "remove", "id": wrong.id}]

    added, *_ = ok(user.client().post(f"{memories.URL}/update", json={"operations": operations}))

    told = {"operation": "add", "content_preview": LONG[:300], "type": "user", "path": "food"}
    heard.that(user, "memory.created", added["memory"]["id"], told)
    heard.that(user, "memory.updated", stale.id, {"operation": "replace", "content_preview": "Likes coffee"})
    heard.that(user, "memory.deleted", wrong.id, {"operation": "remove"})
    assert heard.others("memory.") == []


@pytest.mark.since("0.11.1")
def test_indexing_memories_anew_counts_them(heard, admin, user):
    memories.add(user, "Likes tea")
    memories.add(admin, "Likes rain")

    ok(user.client().post(f"{memories.URL}/reset"))
    ok(admin.client().post(f"{memories.URL}/reindex"))

    heard.that(user, "memory.reset", user.id, {"count": 1, "reindex": True}, kind="user")
    heard.that(admin, "memory.reset", "all", {"count": 2, "user_count": 3, "reindex": True}, kind="user")


def test_a_file_is_followed_from_its_upload_to_its_deletion(heard, user):
    client = user.client()

    file = files.upload(user, "soup.txt")
    indexed = {"collection_name": file.collection, "filename": "soup.txt"}
    heard.that(user, "file.uploaded", file.id, {"filename": "soup.txt", "content_type": "text/plain"})
    heard.that(user, PROCESSED, file.id, indexed, kind="file")

    ok(client.post(f"{file.url}/data/content/update", json={"content": LONG}))
    heard.that(user, "file.content_updated", file.id, {"content_preview": LONG[:300]})
    heard.that(user, PROCESSED, file.id, indexed, kind="file")

    ok(client.post(f"{file.url}/rename", json={"filename": "stew.txt"}))
    heard.that(user, "file.renamed", file.id, {"filename": "stew.txt"})

    ok(client.delete(file.url))
    heard.that(user, "file.deleted", file.id, {"filename": "stew.txt"})
    assert heard.others("file.", "retrieval.") == []


def test_a_file_that_is_not_embedded_is_processed_into_no_collection(heard, user, configure):
    configure("retrieval", BYPASS_EMBEDDING_AND_RETRIEVAL=True)

    file = files.upload(user, "soup.txt")

    heard.that(user, PROCESSED, file.id, {"collection_name": None, "filename": "soup.txt"}, kind="file")


@pytest.mark.since("0.11.1")
def test_a_file_that_cannot_be_indexed_is_named_with_the_reason(instance, heard, admin):
    instance.allow_traceback("Duplicate content", because="the base already holds that text")
    base, copy = knowledge.with_texts(admin, "Add salt"), files.upload(admin, "copy.txt", "Add salt")

    refused = admin.client().post(f"{base.url}/file/add", json={"file_id": copy.id})

    assert refused.status_code == 400
    told = {"collection_name": base.id, "filename": "copy.txt"}
    failure = heard.that(admin, "retrieval.content.process_failed", copy.id, told, kind="file")
    assert failure["data"]["message"].startswith("copy.txt: Duplicate content")


def test_a_knowledge_base_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    client = admin.client()

    base = knowledge.create(admin, "Soups")
    heard.that(admin, "knowledge.created", base.id, {"name": "Soups"})

    ok(client.post(f"{base.url}/update", json={"name": "Stews", "description": ""}))
    heard.that(admin, "knowledge.updated", base.id, {"name": "Stews"})

    ok(client.post(f"{base.url}/access/update", json={"access_grants": grants([user])}))
    heard.that(admin, "knowledge.access_updated", base.id, {"name": "Stews"})

    ok(client.post("/api/v1/knowledge/reindex"))
    heard.that(admin, "knowledge.reindexed", "all", {"count": 1})

    ok(client.post(f"{base.url}/reset", params={"include_directories": False}))
    heard.that(admin, "knowledge.reset", base.id, {"include_directories": False})

    ok(client.delete(f"{base.url}/delete"))
    heard.that(admin, "knowledge.deleted", base.id, {"name": "Stews"})
    assert heard.others("knowledge.") == []


def test_the_files_and_directories_of_a_base_name_it(heard, admin):
    client, base, file = admin.client(), knowledge.create(admin), files.upload(admin)
    there, chosen = {"knowledge_id": base.id}, {"file_id": file.id}

    top = base.make_directory(admin, "Soups")
    inner = base.make_directory(admin, "Cold", top)
    heard.that(admin, "knowledge.directory.created", top, there | {"name": "Soups", "parent_id": None})
    heard.that(admin, "knowledge.directory.created", inner, there | {"name": "Cold", "parent_id": top})

    ok(client.post(f"{base.url}/dirs/{inner}/update", json={"name": "Hot"}))
    heard.that(admin, "knowledge.directory.updated", inner, there | {"name": "Hot", "parent_id": top})

    base.add(admin, file, top)
    heard.that(admin, "knowledge.file.added", file.id, there | {"directory_id": top})

    ok(client.post(f"{base.url}/file/move", json=chosen | {"directory_id": inner}))
    heard.that(admin, "knowledge.file.moved", file.id, there | {"directory_id": inner})

    ok(client.post(f"{base.url}/file/update", json=chosen))
    heard.that(admin, "knowledge.file.updated", file.id, there)

    ok(client.delete(f"{base.url}/dirs/{inner}/delete"))
    heard.that(admin, "knowledge.directory.deleted", inner, there | {"move_files": True})

    ok(client.post(f"{base.url}/file/remove", params={"delete_file": False}, json=chosen))
    heard.that(admin, "knowledge.file.removed", file.id, there | {"delete_file": False})
    assert heard.others("knowledge.file.", "knowledge.directory.") == []


def test_a_connection_to_an_outside_store_is_reported_without_its_key(heard, admin, listener):
    client, url = admin.client(), "/api/v1/knowledge/external/connections"
    form = {"name": "Store", "provider": "qdrant", "endpoint": listener.url, "auth_config": {"api_key": "sk-store"}}

    id = ok(client.post(url, json=form))["id"]
    ok(client.patch(f"{url}/{id}", json=form | {"name": "Archive"}))
    ok(client.delete(f"{url}/{id}"))

    for change, name in ("created", "Store"), ("updated", "Archive"), ("deleted", "Archive"):
        event = heard.that(admin, f"knowledge.external_connection.{change}", id, {"name": name, "provider": "qdrant"})
        assert "sk-store" not in str(event)


def test_what_goes_into_a_collection_and_out_of_it_is_reported(heard, admin):
    client, base, file = admin.client(), knowledge.create(admin), files.upload(admin)
    into, stored = {"collection_name": base.id}, ok(client.get(file.url))

    ok(client.post(f"{retrieval.URL}/process/text", json=into | {"name": "Soup", "content": LONG}))
    heard.that(admin, PROCESSED, base.id, {"name": "Soup", "content_preview": LONG[:300]}, kind="retrieval.collection")

    batch = [stored, stored | {"id": "gone"}, stored | {"id": "lost"}]
    ok(client.post(f"{retrieval.URL}/process/files/batch", json=into | {"files": batch}))
    heard.that(admin, PROCESSED, base.id, {"count": 1, "errors": 2}, kind="retrieval.collection")

    ok(client.post(f"{retrieval.URL}/delete", json=into | {"file_id": file.id}))
    heard.that(admin, "retrieval.collection.deleted", base.id, {"file_id": file.id})


def test_emptying_a_store_names_the_admin_who_did_it(heard, admin):
    client = admin.client()

    ok(client.delete("/api/v1/files/all"))
    ok(client.post(f"{retrieval.URL}/reset/db"))
    ok(client.post(f"{retrieval.URL}/reset/uploads"))

    heard.that(admin, "file.deleted_all", None)
    heard.that(admin, "retrieval.vector_db.reset", "default")
    heard.that(admin, "retrieval.uploads.reset", "all", kind="file.uploads")
    assert heard.others("file.", "retrieval.") == []
