"""Uploads that are kept in S3, Azure Blob Storage or Google Cloud Storage."""

import pytest

from harness.client import files
from harness.fakes.storage.azure import AzureBlobs
from harness.fakes.storage.gcs import CloudStorage
from harness.instance.http import ok
from harness.services.moto import PAGE, PREFIX, start_moto

EVERY_BYTE = bytes(range(256)) + b"\r\n--\r\n"
only_s3 = pytest.mark.parametrize("kind", ["s3"], indirect=True)


@pytest.fixture(scope="module", params=["s3", "azure", "gcs"])
def kind(request):
    return request.param


@pytest.fixture
def store(kind, fake, service):
    if kind != "s3":
        return fake({"azure": AzureBlobs, "gcs": CloudStorage}[kind])
    service(start_moto).reset()
    return service(start_moto)


@pytest.fixture
def server(instance_with, store):
    return instance_with(store.env)


@pytest.fixture
def person(make_user, server):
    return make_user(on=server, name="Uploader")


def forget_local_copies(server):
    """As another server behind the same address, or a new container, would find it."""
    for copy in (server.data_dir / "uploads").iterdir():
        copy.unlink()


def test_a_file_is_kept_in_the_bucket_and_served_from_there(server, store, person, kind):
    file = files.upload(person, "März 100% +1.bin", EVERY_BYTE, process=False)
    forget_local_copies(server)

    served = person.client().get(f"{file.url}/content")

    assert served.content == EVERY_BYTE
    assert store.objects() == {f"{PREFIX if kind == 's3' else ''}{file.id}_März 100% +1.bin": EVERY_BYTE}


def test_the_text_of_a_stored_file_is_extracted(person):
    file = files.upload(person, content="The key is under the mat")

    assert files.text(person, file) == "The key is under the mat"


def test_deleting_a_file_removes_its_object_and_its_local_copy(server, store, person):
    doomed, _ = (files.upload(person, content=text, process=False) for text in ("Doomed", "Kept"))

    deleted = person.client().delete(doomed.url)

    assert deleted.status_code == 200
    assert list(store.objects().values()) == files.on_disk(server) == [b"Kept"]


def test_deleting_all_files_empties_the_bucket(server, store, person):
    for text in "One", "Two":
        files.upload(person, content=text, process=False)
    assert len(store.objects()) == 2

    deleted = server.client().delete("/api/v1/files/all")

    assert deleted.status_code == 200
    assert store.objects() == {}


def test_an_upload_that_the_store_does_not_take_is_an_error_and_no_file(server, store, person):
    server.allow_traceback("NoSuchBucket|ContainerNotFound|bucket does not exist", because="the bucket is gone")
    store.remove_bucket()

    refused = person.client().post("/api/v1/files/", files={"file": ("notes.txt", b"Some text")})

    assert refused.status_code == 400
    assert ok(person.client().get("/api/v1/files/"))["items"] == []


def test_a_file_that_the_store_has_lost_is_an_error_and_no_empty_download(server, store, person):
    server.allow_traceback("get_file", because="the bucket is gone")
    file = files.upload(person, process=False)
    forget_local_copies(server)
    store.remove_bucket()

    assert person.client().get(f"{file.url}/content").status_code == 400


@only_s3
def test_an_object_is_tagged_with_its_owner(store, person):
    file = files.upload(person, process=False)

    assert store.tags(f"{PREFIX}{file.id}_{file.name}") == {
        "OpenWebUI-File-Id": file.id,
        "OpenWebUI-User-Email": person.email,
        "OpenWebUI-User-Id": person.id,
        "OpenWebUI-User-Name": "Uploader",
    }


@only_s3
@pytest.mark.regression(30409, fixed_in="0.12.0")
def test_a_file_with_a_long_cyrillic_name_is_read_back(server, person):
    file = files.upload(person, "я" * 106 + ".txt", "Отчёт", process=False)

    assert person.client().get(f"{file.url}/content").content == "Отчёт".encode()


@only_s3
@pytest.mark.parametrize(
    "others",
    [1, pytest.param(PAGE, marks=pytest.mark.known_bug("Only the first page of the bucket's listing is deleted"))],
    ids=["one other object", "a page of others"],
)
def test_deleting_all_files_takes_what_is_under_the_prefix_and_nothing_else(server, store, person, others):
    foreign = {f"backups/{number}": b"Not ours" for number in range(others)}
    for name, content in foreign.items():
        store.put(name, content)
    files.upload(person, process=False)

    ok(server.client().delete("/api/v1/files/all"))

    assert store.objects() == foreign
