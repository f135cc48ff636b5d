"""The slim image's install: only what requirements-slim.txt brings."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import config, documents, files, retrieval
from harness.fakes.storage.azure import AzureBlobs
from harness.instance.http import ok
from harness.instance.partial import Install
from harness.services.moto import start_moto

pytestmark = pytest.mark.since("0.11.4")


@pytest.fixture(scope="module")
def slim(pool, target):
    install = Install(pool.site)
    with install.only(install.needed_by((target.code.backend / "requirements-slim.txt").read_text())) as env:
        yield env | {"USE_SLIM_DOCKER": True}


@pytest.fixture
def unconfigured(slim, instance_with):
    return instance_with(slim | dict.fromkeys(["RAG_EMBEDDING_ENGINE", "RAG_EMBEDDING_MODEL", "AUDIO_STT_ENGINE"]))


@pytest.fixture(scope="module")
def vectors(postgres):
    postgres.create(name := postgres.new_name())
    return {"PGVECTOR_DB_URL": postgres.url(name)}


@pytest.fixture
def bucket(service):
    service(start_moto).reset()
    return service(start_moto)


@pytest.fixture
def uploader(slim, vectors, bucket, instance_with, make_user, target):
    """Someone on a slim server that has the outside services for documents."""
    return make_user(on=instance_with(slim | vectors | (bucket.env if target.has("0.12.0") else {})))


def test_it_holds_a_conversation_with_nothing_else_set_up(unconfigured, upstream):
    upstream.queue(reply.text("Slim and well"))

    answer = ask(unconfigured.client(), "How are you?")

    assert answer.content == "Slim and well"
    assert ok(unconfigured.client().get("/api/config"))["features"]["slim"] is True


@pytest.mark.parametrize(
    ("section", "change"),
    [
        pytest.param("embedding", {"RAG_EMBEDDING_ENGINE": ""}, id="local embeddings"),
        pytest.param("retrieval", {"TEXT_SPLITTER": "token_transformers"}, id="downloaded tokenizer"),
        pytest.param("retrieval", {"web": {"WEB_SEARCH_ENGINE": "duckduckgo"}}, id="DDGS"),
        pytest.param("retrieval", {"web": {"WEB_LOADER_ENGINE": "playwright"}}, id="headless browser"),
    ],
)
def test_a_setting_that_needs_the_full_image_is_refused(unconfigured, section, change):
    owner = unconfigured.client()
    before = config.read(owner, section)

    refused = owner.post(config.SECTIONS[section].write, json=before | change)

    assert refused.status_code == 400
    assert "slim" in refused.json()["detail"].lower()
    assert config.read(owner, section) == before


@pytest.mark.parametrize(
    ("name", "content"),
    [("plan.md", "# Harvest in May"), ("plan.csv", "task\nHarvest in May"), ("plan.html", "<p>Harvest in May</p>")],
    ids=["md", "csv", "html"],
)
def test_text_formats_are_read_and_found_through_pgvector(uploader, name, content):
    file = files.upload(uploader, name, content)

    assert "Harvest in May" in " ".join(retrieval.search(uploader, file.collection, "harvest"))


def test_a_pdf_asks_for_an_outside_extractor(uploader):
    uploader.instance.allow_traceback("external document extractor", because="slim cannot read a PDF")
    upload = {"file": ("plan.pdf", documents.pdf("Harvest in May"))}

    file = ok(uploader.client().post("/api/v1/files/?process_in_background=false", files=upload))

    assert "external document extractor" in ok(uploader.client().get(f"/api/v1/files/{file['id']}"))["data"]["error"]


@pytest.mark.since("0.12.0")
def test_files_can_be_kept_in_s3(uploader, bucket):
    files.upload(uploader, content="In the bucket", process=False)

    assert list(bucket.objects().values()) == [b"In the bucket"]


def test_it_does_not_start_on_azure_storage_and_says_why(slim, try_start, fake):
    start = try_start(slim | fake(AzureBlobs).env)

    assert not start.started
    assert "use the standard image" in start.log
