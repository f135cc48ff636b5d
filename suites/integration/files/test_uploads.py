"""Uploading, finding, editing, downloading and deleting files."""

import hashlib
import json

import pytest

from harness.client import files, knowledge, retrieval
from harness.instance.http import ok

FILES = "/api/v1/files"
TEXT = "The ferry leaves at nine."
MEGABYTE = 1024 * 1024


def names(listed):
    return sorted(file["filename"] for file in listed)


def statuses(response):
    return [json.loads(line.removeprefix("data: ")) for line in response.text.splitlines() if line]


@pytest.mark.smoke
def test_an_upload_is_stored_read_and_indexed_in_the_background(user):
    client = user.client()

    uploaded = client.post(f"{FILES}/", files={"file": ("ferry.txt", TEXT.encode(), "text/plain")})

    file = files.File(uploaded.json()["id"], "ferry.txt")
    assert statuses(client.get(f"{file.url}/process/status?stream=true"))[-1] == {"status": "completed"}
    assert ok(client.get(f"{file.url}/process/status")) == {"status": "completed"}
    meta = ok(client.get(file.url))["meta"]
    assert (meta["name"], meta["content_type"], meta["size"]) == ("ferry.txt", "text/plain", 25)
    assert meta["file_hash"] == hashlib.sha256(TEXT.encode()).hexdigest()
    assert retrieval.search(user, file.collection) == [files.text(user, file)] == [TEXT]


def test_an_unprocessed_upload_is_indexed_when_asked(user, upstream):
    file = files.upload(user, content=TEXT, process=False)
    assert (files.text(user, file), upstream.embedded_texts()) == ("", [])

    processed = user.client().post(f"{retrieval.URL}/process/file", json={"file_id": file.id})

    assert processed.json()["content"] == TEXT
    assert retrieval.search(user, file.collection) == [TEXT]


def test_a_file_that_cannot_be_read_is_kept_and_reported_as_failed(user, instance):
    instance.allow_traceback("Pdf(Stream|Read)Error", because="the file is no PDF")
    client = user.client()

    uploaded = client.post(f"{FILES}/?process_in_background=false", files={"file": ("a.pdf", b"No PDF")})

    url = f"{FILES}/{uploaded.json()['id']}"
    (event,) = statuses(client.get(f"{url}/process/status?stream=true"))
    assert event["status"] == "failed"
    assert event["error"]
    assert client.get(f"{url}/content").content == b"No PDF"


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        pytest.param("../ferry.txt", "ferry.txt", id="with a folder"),
        pytest.param("Fähre 船.txt", "Fähre 船.txt", id="beyond ASCII"),
        pytest.param("f" * 250 + ".txt", "f" * 250 + ".txt", id="too long for the disk"),
    ],
)
def test_any_name_is_stored_inside_the_upload_folder(user, instance, sent, kept):
    file = files.upload(user, sent, TEXT)

    assert ok(user.client().get(file.url))["filename"] == kept
    assert files.on_disk(instance) == [TEXT.encode()]


def test_the_size_limit_is_exact_and_leaves_nothing_behind(user, instance, configure):
    configure("retrieval", FILE_MAX_SIZE=1)
    fitting = files.upload(user, "fits.bin", b"x" * MEGABYTE, process=False)

    too_big = user.client().post(f"{FILES}/", files={"file": ("big.bin", b"x" * (MEGABYTE + 1))})
    edited = user.client().post(f"{fitting.url}/data/content/update", json={"content": "x" * (MEGABYTE + 1)})

    assert (too_big.status_code, edited.status_code) == (413, 413)
    assert [len(content) for content in files.on_disk(instance)] == [MEGABYTE]


def test_only_allowed_extensions_are_taken(user, configure):
    configure("retrieval", ALLOWED_FILE_EXTENSIONS=["txt"])
    sent = ["a.txt", "b.TXT", "c.md", "d.txt.md", "txt"]

    responses = [
        user.client().post(f"{FILES}/?process_in_background=false", files={"file": (name, b"Text")}) for name in sent
    ]

    assert [response.status_code for response in responses] == [200, 200, 400, 400, 400]
    assert names(ok(user.client().get(f"{FILES}/"))["items"]) == ["a.txt", "b.TXT"]


@pytest.mark.since("0.11.4")
def test_an_uploads_metadata_travels_with_its_passages(user):
    uploaded = user.client().post(
        f"{FILES}/?process_in_background=false",
        files={"file": ("ferry.txt", TEXT.encode())},
        data={"metadata": json.dumps({"season": "summer", "name": "forged.txt"})},
    )

    query = {"collection_name": f"file-{uploaded.json()['id']}", "query": "ferry"}
    ((metadata,),) = ok(user.client().post(f"{retrieval.URL}/query/doc", json=query))["metadatas"]
    assert (metadata["season"], metadata["name"]) == ("summer", "ferry.txt")


@pytest.mark.parametrize(
    ("name", "path", "disposition"),
    [
        pytest.param("a.txt", "content", None, id="text is shown"),
        pytest.param("a.pdf", "content", "inline; filename*=UTF-8''a.pdf", id="a PDF is shown"),
        pytest.param("a.html", "content", "attachment; filename*=UTF-8''a.html", id="a page is saved"),
        pytest.param("a.svg", "content", "attachment; filename*=UTF-8''a.svg", id="a drawing is saved"),
        pytest.param("ä.txt", "content?attachment=true", "attachment; filename*=UTF-8''%C3%A4.txt", id="asked"),
        pytest.param("a.txt", "content/other.html", "attachment; filename*=UTF-8''a.txt", id="by name"),
    ],
)
def test_a_download_is_the_original_and_only_harmless_types_are_shown(user, name, path, disposition):
    file = files.upload(user, name, bytes(range(256)), process=False)

    downloaded = user.client().get(f"{file.url}/{path}")

    assert downloaded.content == bytes(range(256))
    assert downloaded.headers.get("content-disposition") == disposition


def test_only_an_admins_upload_is_served_as_a_page(admin, user):
    trusted, untrusted = (files.upload(who, "a.html", "<p>Hi</p>", process=False) for who in (admin, user))

    # To the client, any page under /api looks like the fallback for a missing route.
    page = admin.client().get(f"{trusted.url}/content/html")
    refused = admin.client().get(f"{untrusted.url}/content/html")

    assert (page.text, page.headers["content-type"]) == ("<p>Hi</p>", "text/html; charset=utf-8")
    assert refused.status_code == 404


def test_the_list_comes_in_pages_of_fifty(user):
    uploaded = {files.upload(user, process=False).id for _ in range(51)}

    pages = [ok(user.client().get(f"{FILES}/", params={"page": page})) for page in (1, 2)]

    assert [(len(page["items"]), page["total"]) for page in pages] == [(50, 51), (1, 51)]
    assert {file["id"] for page in pages for file in page["items"]} == uploaded


@pytest.mark.parametrize(
    ("pattern", "found"),
    [("*.txt", ["a_b.txt", "axb.txt"]), ("A?B.*", ["a_b.txt", "axb.md", "axb.txt"]), ("a_b*", ["a_b.txt"])],
    ids=["star", "question mark in any case", "an underscore is no wildcard"],
)
def test_files_are_found_by_a_pattern(user, pattern, found):
    for name in "a_b.txt", "axb.txt", "axb.md":
        files.upload(user, name, process=False)

    searched = user.client().get(f"{FILES}/search", params={"filename": pattern})

    assert names(searched.json()) == found


@pytest.mark.parametrize(
    ("search", "count", "admin_sees"),
    [
        pytest.param("search", "count", ["admin.txt", "user.txt"], marks=pytest.mark.since("0.10.0"), id="all"),
        pytest.param("user/search", "user/count", ["admin.txt"], marks=pytest.mark.since("0.12.4"), id="own"),
    ],
)
def test_searches_and_counts_cover_others_files_only_for_an_admin(admin, user, search, count, admin_sees):
    files.upload(admin, "admin.txt", process=False)
    files.upload(user, "user.txt", process=False)

    found = [names(ok(who.client().get(f"{FILES}/{search}?filename=*"))) for who in (admin, user)]
    counted = [ok(who.client().get(f"{FILES}/{count}")) for who in (admin, user)]

    assert found == [admin_sees, ["user.txt"]]
    assert counted == [len(admin_sees), 1]


def test_a_renamed_file_is_listed_and_saved_under_its_new_name(admin):
    file = files.upload(admin, "old.txt")
    base = knowledge.create(admin, files=[file])

    renamed = admin.client().post(f"{file.url}/rename", json={"filename": "new.txt"})

    assert renamed.status_code == 200
    assert base.file_names(admin) == ["new.txt"]
    saved = admin.client().get(f"{file.url}/content?attachment=true")
    assert saved.headers["content-disposition"].endswith("''new.txt")


def test_an_edit_replaces_the_passages_in_every_knowledge_base(admin):
    file = files.upload(admin, content=TEXT)
    collections = [file.collection, *(knowledge.create(admin, files=[file]).id for _ in range(2))]

    edited = admin.client().post(f"{file.url}/data/content/update", json={"content": "It leaves at ten."})

    assert edited.json() == {"content": "It leaves at ten."}
    assert [retrieval.search(admin, name) for name in collections] == [["It leaves at ten."]] * 3
    assert admin.client().get(f"{file.url}/content").text == TEXT


def test_an_empty_edit_is_refused(user):
    file = files.upload(user, content=TEXT)

    edited = user.client().post(f"{file.url}/data/content/update", json={"content": " \n"})

    assert edited.status_code == 400
    assert retrieval.search(user, file.collection) == [files.text(user, file)] == [TEXT]


def test_a_deleted_file_leaves_the_disk_and_its_knowledge_bases(admin, instance):
    file, kept = files.upload(admin, content=TEXT), files.upload(admin, "kept.txt", "Kept")
    base = knowledge.create(admin, files=[file, kept])

    deleted = admin.client().delete(file.url)

    assert deleted.status_code == 200
    assert admin.client().get(file.url).status_code == 404
    assert files.on_disk(instance) == [b"Kept"]
    assert (base.file_names(admin), retrieval.search(admin, base.id)) == (["kept.txt"], ["Kept"])


@pytest.mark.known_bug("Deleting a file leaves its own collection in Chroma")
def test_a_deleted_file_leaves_the_vector_store(admin):
    file = files.upload(admin, content=TEXT)

    ok(admin.client().delete(file.url))

    assert retrieval.search(admin, file.collection) == []


def test_only_an_admin_deletes_all_files(admin, user, instance):
    file = files.upload(user, content=TEXT)
    assert user.client().delete(f"{FILES}/all").status_code == 401
    assert retrieval.search(admin, file.collection) == [TEXT]

    deleted = admin.client().delete(f"{FILES}/all")

    assert deleted.status_code == 200
    assert ok(admin.client().get(f"{FILES}/"))["items"] == []
    assert files.on_disk(instance) == retrieval.search(admin, file.collection) == []
