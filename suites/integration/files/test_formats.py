"""The text that the built-in loaders take from each kind of file.

For slides, books, mail, XML and reStructuredText, the loader downloads a language model to classify running
text. Titles, headings and list items need none, so those documents hold nothing else.
"""

import pytest

from harness.client import documents, files, outlook, retrieval
from harness.instance.http import ok

FIRST, SECOND = "Ferry times", "Rye bread"
BOTH = f"{FIRST} {SECOND}"
KOREAN = "여객선은 매일 아침 아홉 시에 항구에서 출발합니다. 출발하기 전에 매표소에서 표를 사야 합니다."
JAPANESE = "フェリーは毎朝九時に港を出発します。出発の十分前までに、窓口で切符を買ってください。"
MAIL = (
    "From: a@example.com\nTo: b@example.com\nSubject: Hi\nMIME-Version: 1.0\nContent-Type: text/html\n\n"
    f"<h1>{FIRST}</h1><h1>{SECOND}</h1>"
)


def words(text):
    return " ".join(text.split())


def indexed(person, file):
    return sorted(map(words, retrieval.search(person, file.collection)))


@pytest.mark.parametrize(
    ("name", "build", "expected"),
    [
        pytest.param("a.md", lambda: f"**{FIRST}**", f"**{FIRST}**", id="md"),
        pytest.param("a.json", lambda: '{"a": "<b> &amp;"}', '{"a": "<b> &amp;"}', id="source code"),
        pytest.param("README", lambda: BOTH, BOTH, id="no extension"),
        pytest.param("a.html", lambda: f"<h1>{FIRST}</h1>\n<p>{SECOND}</p><script>x()</script>", BOTH, id="html"),
        pytest.param("a.csv", lambda: 'item,price\n"Tea, green",4\n', "item: Tea, green price: 4", id="csv"),
        pytest.param("a.PDF", lambda: documents.pdf(BOTH), BOTH, id="pdf"),
        pytest.param("a.docx", lambda: documents.word(FIRST, SECOND), BOTH, id="docx"),
        pytest.param("a.pptx", lambda: documents.slides(FIRST, SECOND), BOTH, id="pptx", marks=pytest.mark.slow),
        pytest.param(
            "a.xml", lambda: f"<l><i>- {FIRST}</i><i>- {SECOND}</i></l>", BOTH, id="xml", marks=pytest.mark.slow
        ),
        pytest.param(
            "a.xlsx",
            lambda: documents.spreadsheet(["item", "price"], ["Tea", 4]),
            "item price Tea 4",
            id="xlsx",
            marks=pytest.mark.slow,
        ),
        pytest.param("a.msg", lambda: MAIL, BOTH, id="mail", marks=pytest.mark.slow),
    ],
)
def test_a_documents_text_is_extracted_and_indexed(user, name, build, expected):
    file = files.upload(user, name, build())

    assert words(files.text(user, file)) == expected
    assert indexed(user, file) == [expected]


@pytest.mark.slow
@pytest.mark.regression(26690, fixed_in="0.11.0")
def test_an_outlook_message_is_read(user):
    message = outlook.message("Trip", f"<h1>Fähre</h1><h1>{SECOND}</h1>")

    uploaded = user.client().post(
        "/api/v1/files/?process_in_background=false",
        files={"file": ("trip.msg", message, "application/vnd.ms-outlook")},
    )

    file = files.File(uploaded.json()["id"], "trip.msg")
    assert words(files.text(user, file)) == f"Fähre {SECOND}"
    assert indexed(user, file) == [f"Fähre {SECOND}"]


@pytest.mark.slow
@pytest.mark.usefixtures("pandoc")
@pytest.mark.parametrize(
    ("name", "content_type", "content"),
    [
        pytest.param("a.epub", "application/epub+zip", documents.epub(FIRST, SECOND), id="epub"),
        pytest.param("a.rst", "text/x-rst", f"{FIRST}\n{'=' * 11}\n\n{SECOND}\n{'-' * 9}\n".encode(), id="rst"),
    ],
)
def test_a_document_is_read_through_pandoc(user, name, content_type, content):
    uploaded = user.client().post(
        "/api/v1/files/?process_in_background=false", files={"file": (name, content, content_type)}
    )

    assert words(files.text(user, files.File(uploaded.json()["id"], name))) == BOTH


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("渡轮每天早上九点从港口出发。请提前十分钟到达码头购买船票。", "gb18030"),
        pytest.param(KOREAN, "euc-kr", marks=pytest.mark.regression(31352, fixed_in="0.12.0")),
        pytest.param(JAPANESE, "shift_jis", marks=pytest.mark.regression(31352, fixed_in="0.12.0")),
        ("Die Fähre fährt täglich über den Fluss.", "utf-16"),
        ("Die Fähre fährt täglich über den Fluss.", "utf-8-sig"),
    ],
    ids=["Chinese", "Korean", "Japanese", "UTF-16", "byte order mark"],
)
def test_a_texts_encoding_is_recognised(user, text, encoding):
    file = files.upload(user, "a.txt", text.encode(encoding))

    assert files.text(user, file) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param(
            "a.txt", "Write &nbsp; or &amp; here", id="entities", marks=pytest.mark.regression(29732, fixed_in="0.11.4")
        ),
        pytest.param(
            "a.txt",
            "渡轮（九点）：“准时”！",
            id="wide punctuation",
            marks=pytest.mark.regression(17087, fixed_in="0.12.0"),
        ),
        pytest.param(
            "a.html",
            r"Save it in C:\new\table",
            id="backslashes",
            marks=pytest.mark.regression(31440, fixed_in="0.12.0"),
        ),
    ],
)
def test_a_text_is_kept_as_it_was_written(user, name, text):
    file = files.upload(user, name, text)

    assert indexed(user, file) == [files.text(user, file)] == [text]


def test_source_code_that_the_browser_calls_a_video_is_read_as_text(user):
    uploaded = user.client().post(
        "/api/v1/files/?process_in_background=false", files={"file": ("a.ts", b"let a = 1", "video/mp2t")}
    )

    assert indexed(user, files.File(uploaded.json()["id"], "a.ts")) == ["let a = 1"]


def test_a_passage_of_a_pdf_knows_its_page(user):
    file = files.upload(user, "a.pdf", documents.pdf(FIRST, SECOND))

    found = user.client().post(
        f"{retrieval.URL}/query/doc", json={"collection_name": file.collection, "query": "bread"}
    )

    assert retrieval.passages(found) == [SECOND, FIRST]
    assert [each["page"] for each in found.json()["metadatas"][0]] == [1, 0]


def test_a_pdf_can_be_read_as_one_text(user, configure):
    configure("retrieval", PDF_LOADER_MODE="single")

    file = files.upload(user, "a.pdf", documents.pdf(FIRST, SECOND))

    assert indexed(user, file) == [BOTH]


@pytest.mark.slow
def test_a_scanned_pdf_is_read_when_images_are_extracted(user, configure):
    configure("retrieval", PDF_EXTRACT_IMAGES=True)

    file = files.upload(user, "scan.pdf", documents.scanned_pdf("Harbour"))

    assert indexed(user, file) == ["Harbour"]


def test_a_document_that_unpacks_beyond_the_size_limit_is_not_read(user, instance, configure):
    instance.allow_traceback("too large after decompression", because="the document is refused")
    configure("retrieval", FILE_MAX_SIZE=1)
    packed = documents.archive({"word/document.xml": " " * 2 * 1024 * 1024})

    uploaded = user.client().post("/api/v1/files/?process_in_background=false", files={"file": ("a.docx", packed)})

    data = ok(user.client().get(f"/api/v1/files/{uploaded.json()['id']}"))["data"]
    assert data["status"] == "failed"
    assert "too large" in data["error"]
