"""Who may see and change a shared knowledge base."""

from dataclasses import dataclass

import pytest

from harness import access
from harness.client import files, groups, knowledge, retrieval
from harness.client.grants import EVERYONE, grants
from harness.instance.http import ok

READERS = {"owner", "reader", "writer", "admin"}
WRITERS = {"owner", "writer", "admin"}
TEXT = "The key is under the mat."

by_user_and_group = pytest.mark.parametrize("via", ["user", "group"])


@dataclass
class Stocked:
    id: str
    url: str
    file: files.File
    directory: str


def stocked(cast, sharing):
    file = files.upload(cast.owner, "hideout.txt", TEXT)
    base = knowledge.create(cast.owner, "Household", files=[file], **sharing)
    return Stocked(base.id, base.url, file, base.make_directory(cast.owner, "Drawer"))


def read_files(owner, base):
    return owner.get(f"{base.url}/files", params={"directory_id": ""})


@pytest.fixture(autouse=True)
def _everyone_may_share(cast):
    cast.permit("workspace.knowledge", "sharing.knowledge")


@by_user_and_group
def test_only_readers_see_a_knowledge_base_and_its_contents(cast, via):
    base = stocked(cast, cast.sharing(via))
    query = {"collection_name": base.id, "collection_names": [base.id], "query": "key"}
    views = {
        "details": ("Household", lambda client, _: client.get(base.url)),
        "list": ("Household", lambda client, _: client.get("/api/v1/knowledge/")),
        "search": ("Household", lambda client, _: client.get("/api/v1/knowledge/search?query=house")),
        "files": ("hideout.txt", lambda client, _: client.get(f"{base.url}/files")),
        "query": (TEXT, lambda client, _: client.post(f"{retrieval.URL}/query/doc", json=query)),
        "query many": (TEXT, lambda client, _: client.post(f"{retrieval.URL}/query/collection", json=query)),
    }

    seen = {name: access.matrix(cast, lambda: base, view).saw(text) for name, (text, view) in views.items()}

    assert seen == dict.fromkeys(views, READERS)
    for path in base.url, "/api/v1/knowledge/", "/api/v1/knowledge/search":
        assert cast.who_sees(path, '"write_access":true') == WRITERS, path


@by_user_and_group
def test_the_file_search_finds_only_what_is_owned_or_shared(cast, via):
    base = stocked(cast, cast.sharing(via))

    outcome = access.matrix(
        cast, lambda: base, lambda client, _: client.get("/api/v1/knowledge/search/files?query=hideout")
    )

    assert outcome.saw("hideout.txt") - {"admin"} == {"owner", "reader", "writer"}
    assert [outcome.responses[role].json()["total"] for role in ("reader", "stranger")] == [1, 0]


@by_user_and_group
def test_readers_may_watch_pending_files_and_writers_may_plan_a_sync(cast, via):
    base = stocked(cast, cast.sharing(via))

    pending = access.matrix(cast, lambda: base, lambda client, _: client.get(f"{base.url}/files/pending"))
    plan = access.matrix(
        cast, lambda: base, lambda client, _: client.post(f"{base.url}/sync/diff", json={"manifest": []})
    )

    assert pending.allowed == READERS
    assert plan.saw("hideout.txt") == WRITERS


@by_user_and_group
@pytest.mark.parametrize(
    ("method", "path", "form"),
    [
        pytest.param("POST", "update", {"name": "Changed", "description": ""}, id="rename"),
        pytest.param("POST", "access/update", {"access_grants": []}, id="unshare"),
        pytest.param("DELETE", "delete", None, id="delete"),
    ],
)
def test_only_writers_change_a_knowledge_base(cast, via, method, path, form):
    sharing = cast.sharing(via)

    outcome = access.matrix(
        cast,
        lambda: knowledge.create(cast.owner, **sharing),
        lambda client, base: client.request(method, f"{base.url}/{path}", json=form),
    )

    assert outcome.allowed == outcome.changed == WRITERS


CHANGES = {
    "remove a file": lambda client, base: client.post(f"{base.url}/file/remove", json={"file_id": base.file.id}),
    "move a file": lambda client, base: client.post(
        f"{base.url}/file/move", json={"file_id": base.file.id, "directory_id": base.directory}
    ),
    "reset": lambda client, base: client.post(f"{base.url}/reset"),
    "clean up": lambda client, base: client.post(f"{base.url}/sync/cleanup", json={"file_ids": [base.file.id]}),
    "make a directory": lambda client, base: client.post(f"{base.url}/dirs/create", json={"name": "Shelf"}),
    "rename a directory": lambda client, base: client.post(
        f"{base.url}/dirs/{base.directory}/update", json={"name": "Shelf"}
    ),
    "delete a directory": lambda client, base: client.delete(f"{base.url}/dirs/{base.directory}/delete"),
}


@by_user_and_group
@pytest.mark.parametrize("change", CHANGES)
def test_only_writers_change_the_contents(cast, via, change):
    sharing = cast.sharing(via)

    outcome = access.matrix(cast, lambda: stocked(cast, sharing), CHANGES[change], read=read_files)

    assert outcome.allowed == outcome.changed == WRITERS


@by_user_and_group
@pytest.mark.parametrize("batch", [False, True], ids=["one", "batch"])
def test_only_writers_add_a_file_of_their_own(cast, via, batch):
    sharing = cast.sharing(via)
    own = {person.name: files.upload(person) for person in [*cast.users, cast.admin]}

    def add(client, base):
        form = {"file_id": own.get(client.name, own["owner"]).id}
        path, body = ("files/batch/add", [form]) if batch else ("file/add", form)
        return client.post(f"{base.url}/{path}", json=body)

    outcome = access.matrix(cast, lambda: knowledge.create(cast.owner, **sharing), add, read=read_files)

    assert outcome.allowed == outcome.changed == WRITERS


@pytest.mark.parametrize("batch", [False, True], ids=["one", "batch"])
def test_nobody_adds_a_file_that_they_cannot_read(cast, batch):
    form = {"file_id": files.upload(cast.owner, "hideout.txt", TEXT).id}
    base = knowledge.create(cast.stranger)
    path, body = ("files/batch/add", [form]) if batch else ("file/add", form)

    added = cast.stranger.client().post(f"{base.url}/{path}", json=body)

    assert added.status_code == 403
    assert base.file_names(cast.stranger) == retrieval.search(cast.stranger, base.id) == []


def test_an_upload_joins_a_knowledge_base_only_for_its_writers(cast):
    base = knowledge.create(cast.owner, **cast.sharing())

    for person in cast.users:
        uploaded = person.client().post(
            "/api/v1/files/?process_in_background=false",
            files={"file": (f"{person.name}.txt", f"From {person.name}".encode())},
            data={"metadata": f'{{"knowledge_id": "{base.id}"}}'},
        )
        assert uploaded.status_code == 200

    assert base.file_names(cast.owner) == ["owner.txt", "writer.txt"]
    assert sorted(retrieval.search(cast.owner, base.id)) == ["From owner", "From writer"]


def test_only_writers_index_text_into_a_knowledge_base(cast):
    sharing = cast.sharing()

    outcome = access.matrix(
        cast,
        lambda: knowledge.create(cast.owner, **sharing),
        lambda client, base: client.post(
            f"{retrieval.URL}/process/text", json={"name": "x", "content": TEXT, "collection_name": base.id}
        ),
        read=lambda owner, base: owner.post(
            f"{retrieval.URL}/query/collection", json={"collection_names": [base.id], "query": "key"}
        ),
    )

    assert outcome.allowed == outcome.changed == WRITERS


def test_one_readable_collection_does_not_open_another(cast):
    private, own = stocked(cast, {}), files.upload(cast.stranger)

    found = cast.stranger.client().post(
        f"{retrieval.URL}/query/collection",
        json={"collection_names": [own.collection, private.id], "query": "key"},
    )

    assert found.status_code == 403


@pytest.mark.parametrize("how", ["grant withdrawn", "left the group", "group deleted"])
def test_a_former_reader_loses_the_base_its_passages_and_its_files(cast, how):
    group = groups.create(cast.admin, members=[cast.reader])
    base, reader, admin = stocked(cast, {"readers": [group]}), cast.reader.client(), cast.admin.client()
    assert retrieval.search(cast.reader, base.id) == [files.text(cast.reader, base.file)] == [TEXT]

    if how == "grant withdrawn":
        ok(admin.post(f"{base.url}/access/update", json={"access_grants": []}))
    elif how == "left the group":
        ok(admin.post(f"{group.url}/users/remove", json={"user_ids": [cast.reader.id]}))
    else:
        ok(admin.delete(f"{group.url}/delete"))

    query = {"collection_name": base.id, "query": "key"}
    assert reader.post(f"{retrieval.URL}/query/doc", json=query).status_code == 403
    assert reader.get(base.file.url).status_code == 404
    assert ok(reader.get("/api/v1/knowledge/"))["items"] == []


@pytest.mark.regression(29937, fixed_in="0.11.4")
def test_a_file_that_is_taken_out_of_a_base_is_closed_to_its_readers(cast):
    base = stocked(cast, cast.sharing())
    assert files.text(cast.reader, base.file) == TEXT

    ok(cast.owner.client().post(f"{base.url}/file/remove?delete_file=false", json={"file_id": base.file.id}))

    outcome = access.matrix(cast, lambda: base.file, lambda client, file: client.get(f"{file.url}/content"))
    assert outcome.saw(TEXT) == {"owner", "admin"}


@pytest.mark.parametrize("permitted", [True, False], ids=["permitted", "not permitted"])
def test_making_a_knowledge_base_public_takes_a_permission(cast, permitted):
    if permitted:
        groups.permit(cast.owner, "sharing.public_knowledge")
    base = knowledge.create(cast.owner)

    cast.owner.client().post(f"{base.url}/access/update", json={"access_grants": grants([EVERYONE])})

    assert cast.stranger.client().get(base.url).is_success == permitted


def test_only_admins_export_and_reindex(cast):
    base = stocked(cast, cast.sharing())
    requests = {
        "export": lambda client, _: client.get(f"{base.url}/export"),
        "reindex": lambda client, _: client.post("/api/v1/knowledge/reindex"),
        "reindex names": lambda client, _: client.post("/api/v1/knowledge/metadata/reindex"),
    }

    allowed = {name: access.matrix(cast, lambda: base, send).allowed for name, send in requests.items()}

    assert allowed == {name: {"admin"} for name in requests}


def test_a_reader_cannot_refresh_a_file(cast):
    base = stocked(cast, cast.sharing())

    refused = cast.reader.client().post(f"{base.url}/file/update", json={"file_id": base.file.id})

    assert refused.status_code == 400
    assert retrieval.search(cast.owner, base.id) == [TEXT]


def test_the_owner_of_a_base_reads_but_cannot_delete_a_file_that_another_put_there(cast):
    base = knowledge.create(cast.owner, writers=[cast.writer])
    file = base.add(cast.writer, files.upload(cast.writer, content=TEXT))

    deleted = cast.owner.client().delete(file.url)

    assert deleted.status_code == 404
    assert files.text(cast.owner, file) == TEXT
