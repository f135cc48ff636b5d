"""Who may read and change a file: its owner, an admin, and the people of a knowledge base that holds it."""

import pytest

from harness import access
from harness.client import files, knowledge, notes, retrieval
from harness.client.editors import Editor
from harness.instance.http import ok
from harness.wait import wait_for

TEXT = "The key is under the mat."


@pytest.fixture(params=["unshared", "user", "group"])
def via(request):
    return request.param


@pytest.fixture
def make_file(cast, via):
    cast.permit("workspace.knowledge", "sharing.knowledge")
    sharing = {} if via == "unshared" else cast.sharing(via)

    def make():
        file = files.upload(cast.owner, "hideout.txt", TEXT)
        knowledge.create(cast.owner, files=[file], **sharing)
        return file

    return make


def test_only_readers_get_at_a_files_text(cast, via, make_file):
    file = make_file()
    query = {"collection_name": file.collection, "query": "key"}
    views = {
        "details": lambda client, _: client.get(file.url),
        "text": lambda client, _: client.get(f"{file.url}/data/content"),
        "download": lambda client, _: client.get(f"{file.url}/content"),
        "download by name": lambda client, _: client.get(f"{file.url}/content/hideout.txt"),
        "query": lambda client, _: client.post(f"{retrieval.URL}/query/doc", json=query),
    }

    seen = {name: access.matrix(cast, lambda: file, view).saw(TEXT) for name, view in views.items()}
    status = access.matrix(cast, lambda: file, lambda client, _: client.get(f"{file.url}/process/status"))

    readers = {"owner", "admin"} | (set() if via == "unshared" else {"reader", "writer"})
    assert seen == dict.fromkeys(views, readers)
    assert status.allowed == readers


def test_lists_of_files_leave_out_what_is_only_shared(cast, make_file):
    file = make_file()

    listed = access.matrix(cast, lambda: file, lambda client, _: client.get("/api/v1/files/"))
    found = access.matrix(cast, lambda: file, lambda client, _: client.get("/api/v1/files/search?filename=*"))

    assert listed.saw(file.id) == found.saw(file.id) == {"owner", "admin"}


CHANGES = {
    "rename": lambda client, file: client.post(f"{file.url}/rename", json={"filename": "new.txt"}),
    "edit": lambda client, file: client.post(f"{file.url}/data/content/update", json={"content": "New"}),
    "process": lambda client, file: client.post(
        f"{retrieval.URL}/process/file", json={"file_id": file.id, "content": "New"}
    ),
    "delete": lambda client, file: client.delete(file.url),
}


@pytest.mark.parametrize("change", CHANGES)
def test_only_writers_change_a_file(cast, via, make_file, change):
    outcome = access.matrix(cast, make_file, CHANGES[change])

    writers = {"owner", "admin"} | (set() if via == "unshared" else {"writer"})
    assert outcome.allowed == outcome.changed == writers


@pytest.mark.parametrize("change", CHANGES)
def test_putting_a_readable_file_in_ones_own_base_gives_no_right_to_change_it(cast, change):
    cast.permit("workspace.knowledge", "sharing.knowledge")
    file, reader = files.upload(cast.owner, content=TEXT), cast.reader.client()
    knowledge.create(cast.owner, files=[file], readers=[cast.reader])
    knowledge.create(cast.reader).add(cast.admin, file)
    before = ok(reader.get(file.url))

    changed = CHANGES[change](reader, file)

    assert changed.status_code == 404
    assert ok(cast.owner.client().get(file.url)) == before


def test_a_batch_does_not_rewrite_anothers_file(cast):
    theirs, own = files.upload(cast.owner, content=TEXT), files.upload(cast.stranger)
    record = ok(cast.owner.client().get(theirs.url)) | {"user_id": cast.stranger.id, "data": {"content": "New"}}

    processed = cast.stranger.client().post(
        f"{retrieval.URL}/process/files/batch", json={"files": [record], "collection_name": own.collection}
    )

    assert [error["file_id"] for error in processed.json()["errors"]] == [theirs.id]
    assert files.text(cast.owner, theirs) == TEXT


@pytest.mark.since("0.12.4")
def test_a_live_edit_of_a_note_attaches_only_files_that_its_author_may_read(admin, user):
    note, foreign, own = notes.create(user), files.upload(admin, process=False), files.upload(user, process=False)
    editor = Editor(user, note)

    for file in own, foreign:
        editor.send("ydoc:document:update", data={"files": [file.attachment]})

    assert "Cannot attach" in editor.socket.wait_for("error")["message"]
    saved = wait_for(lambda: ok(user.client().get(note.url))["data"].get("files"), what="the note to be saved")
    assert saved == [own.attachment]
