"""Documents whose text an outside service extracts."""

import pytest
from starlette.responses import JSONResponse

from harness.client import files, retrieval
from harness.fakes.extraction import ENGINES, Extractor
from harness.instance.http import ok

# No reader of PDFs could take a text from this, so any text is the service's.
SCAN = b"%PDF-1.7 \x00\xff scanned"
FERRY, BREAD = "Die Fähre fährt um neun.", "Rye bread needs a starter."
NEW_IN = {"tika-4": "0.11.1", "mineru-4": "0.12.2", "mistral-inline": "0.10.0"}
# Earlier releases write what Marker returns to /app/backend/data, which is not the run's storage.
NEW_IN |= dict.fromkeys(["marker", "marker-cloud"], "0.12.0")
ERROR_AS_TEXT = pytest.mark.known_bug("The error of the service is stored and indexed as the document's text")


def engines(*names, marks=None):
    """These or all, each from the release that has it, with its entry of `marks`."""
    cases = []
    for name in names or ENGINES:
        own = [marks[name]] if name in (marks or {}) else []
        cases.append(pytest.param(name, marks=own + ([pytest.mark.since(NEW_IN[name])] if name in NEW_IN else [])))
    return pytest.mark.parametrize("engine", cases)


@pytest.fixture
def extractor(fake):
    extractor = fake(Extractor)
    extractor.pages = [FERRY, BREAD]
    return extractor


@pytest.fixture
def use(configure, extractor):
    return lambda engine, **settings: configure("retrieval", **extractor.settings(engine) | settings)


@pytest.fixture
def upload(user):
    """Gives the file and what became of it, which may be a failure."""

    def send(name="scan.pdf", content=SCAN, kind="application/pdf"):
        sent = user.client().post("/api/v1/files/?process_in_background=false", files={"file": (name, content, kind)})
        file = files.File(ok(sent)["id"], name)
        return file, ok(user.client().get(file.url))["data"]

    return send


def work_of(extractor, engine):
    [request] = [each for each in extractor.requests() if each.path.endswith(ENGINES[engine].work)]
    return request


@engines(marks={"mineru-4": pytest.mark.regression(32836, fixed_in="0.12.4")})
def test_a_service_is_sent_the_document_and_its_text_is_indexed(user, extractor, use, upload, engine):
    use(engine)

    file, outcome = upload()

    assert (outcome["status"], outcome.get("error")) == ("completed", None)
    assert extractor.documents == [SCAN]
    assert files.text(user, file).split() == f"{FERRY} {BREAD}".split()
    assert BREAD in retrieval.search(user, file.collection, "rye bread", k=1)[0]


@pytest.mark.parametrize("how", ["refused", "malformed", "empty"])
@engines(*(name for name in ENGINES if name not in ("marker-cloud", "mistral", "mistral-inline", "paddle")))
def test_an_upload_fails_with_its_service(user, instance, extractor, use, upload, engine, how):
    instance.allow_traceback("retrieval/loaders", because="the service fails")
    use(engine)
    extractor.fail(how, ENGINES[engine].work)

    file, outcome = upload()

    assert (outcome["status"], outcome.get("content")) == ("failed", None)
    assert outcome["error"]
    assert retrieval.search(user, file.collection) == []


@engines("mistral", "paddle", marks={"mistral": ERROR_AS_TEXT, "paddle": ERROR_AS_TEXT})
def test_an_upload_fails_when_an_ocr_service_refuses_it(instance, extractor, use, upload, engine):
    instance.allow_traceback("retrieval/loaders", because="the service fails")
    use(engine)
    extractor.fail("refused", ENGINES[engine].work)

    _, outcome = upload()

    assert (outcome["status"], outcome.get("content")) == ("failed", None)


@pytest.mark.parametrize("how", ["error", "cut"])
@engines("tika-3", "docling", "external")
def test_a_failed_file_is_read_again_once_the_service_is_back(user, instance, extractor, use, upload, engine, how):
    instance.allow_traceback("retrieval/loaders", because="the service fails")
    use(engine)
    extractor.fail(how, times=1)
    file, outcome = upload()
    assert outcome["status"] == "failed"

    again = user.client().post(f"{retrieval.URL}/process/file", json={"file_id": file.id})

    assert again.status_code == 200
    assert ok(user.client().get(file.url))["data"]["status"] == "completed"
    assert BREAD in retrieval.search(user, file.collection, "rye bread", k=1)[0]


@engines("mineru-3")
def test_an_upload_gives_up_on_a_mineru_that_hangs(instance, extractor, use, upload, engine):
    instance.allow_traceback("timed out", because="the service hangs")
    use(engine, MINERU_API_TIMEOUT="1")
    extractor.fail("hang", ENGINES[engine].work)

    _, outcome = upload()

    assert outcome["status"] == "failed"
    assert "timed out" in outcome["error"]


@pytest.mark.parametrize(
    "engine",
    [
        pytest.param("docling", marks=[pytest.mark.since("0.10.0"), pytest.mark.regression(32201, fixed_in="0.12.0")]),
        "mistral",
        "paddle",
    ],
)
def test_a_passage_after_a_blank_page_knows_its_page(user, extractor, use, upload, engine):
    use(engine)
    extractor.pages = [FERRY, "", BREAD]
    file, _ = upload()

    found = user.client().post(f"{retrieval.URL}/query/doc", json={"collection_name": file.collection, "query": "rye"})

    assert retrieval.passages(found) == [BREAD, FERRY]
    assert [each["page"] for each in found.json()["metadatas"][0]] == [2, 0]


@pytest.mark.parametrize(
    "name", ["blink.c", pytest.param("blink.ino", marks=pytest.mark.regression(29670, fixed_in="0.11.4"))]
)
@engines("tika-3", "docling")
def test_plain_text_is_not_sent_to_a_service(extractor, use, upload, engine, name):
    use(engine)

    _, outcome = upload(name, b"void loop() {}", "application/octet-stream")
    upload()

    assert outcome["content"] == "void loop() {}"
    assert extractor.documents == [SCAN]


@pytest.mark.parametrize("wanted", [True, False])
def test_tika_is_told_whether_to_read_pictures(extractor, use, upload, wanted):
    use("tika-3", PDF_EXTRACT_IMAGES=wanted)

    upload()

    assert work_of(extractor, "tika-3").headers.get("x-tika-pdfextractinlineimages") == ("true" if wanted else None)


@pytest.mark.regression(30352, fixed_in="0.12.0")
def test_docling_is_sent_the_admins_parameters_and_no_path(extractor, use, upload):
    use("docling", DOCLING_PARAMS={"ocr_lang": ["de", "en"]})

    file, _ = upload()

    form = work_of(extractor, "docling").form()
    assert (form["files"].filename, form["files"].content_type) == (f"{file.id}_scan.pdf", "application/pdf")
    assert form["ocr_lang"] == ["de", "en"]


@pytest.mark.regression(29808, fixed_in="0.11.4")
@pytest.mark.parametrize("status", ["failure", "skipped"])
def test_an_upload_fails_with_doclings_reason(instance, extractor, use, upload, status):
    instance.allow_traceback("retrieval/loaders", because="the conversion fails")
    use("docling")
    errors = [{"component_type": "document_backend", "error_message": "The file is locked"}]
    extractor.fail(JSONResponse({"status": status, "document": {"md_content": None}, "errors": errors}))

    _, outcome = upload()

    assert outcome["status"] == "failed"
    assert "The file is locked" in outcome["error"]


@pytest.mark.since("0.10.0")
def test_an_external_loader_is_told_the_file_its_owner_and_the_admins_headers(user, extractor, use, upload):
    use("external", EXTERNAL_DOCUMENT_LOADER_HEADERS={"X-Billed-To": "{{USER_ID}}"})

    file, _ = upload("Fähre.pdf")

    headers = work_of(extractor, "external").headers
    assert (headers["x-filename"], headers["content-type"]) == (f"{file.id}_F%C3%A4hre.pdf", "application/pdf")
    assert headers["x-openwebui-user-id"] == headers["x-billed-to"] == user.id


@engines("marker")
def test_marker_is_sent_the_admins_switches(extractor, use, upload, engine):
    use(engine, DATALAB_MARKER_FORCE_OCR=True)

    upload()

    form = work_of(extractor, engine).form()
    assert (form["force_ocr"], form["use_llm"], form["output_format"]) == ("true", "false", "markdown")


@engines("mineru-4")
def test_mineru_4_is_sent_its_tier_and_its_pictures_are_left_out(extractor, use, upload, engine):
    use(engine, MINERU_PARAMS={"tier": "flash", "enable_ocr": True})
    extractor.pages = ["Before ![a ferry](data:image/png;base64,AAAA) after"]

    _, outcome = upload()

    assert outcome.get("content") == "Before a ferry after"
    assert work_of(extractor, engine).json().items() >= {"tier": "flash", "ocr_mode": "ocr"}.items()


@pytest.mark.parametrize("fails", [False, True], ids=["read", "refused"])
def test_a_document_is_deleted_from_mistral_afterwards(instance, extractor, use, upload, fails):
    instance.allow_traceback("Unauthorized", because="the service may refuse")
    use("mistral")
    if fails:
        extractor.fail("refused", "/ocr")

    upload()

    assert [each.form()["file"].content for each in extractor.requests("/mistral/files")] == [SCAN]
    assert extractor.stored == {}
