"""Attaching what lies at an address."""

import io

import pytest
from PIL import Image
from starlette.responses import HTMLResponse, Response

from harness import reply
from harness.chat import ask
from harness.client import actors, documents, files, knowledge, retrieval
from harness.instance.http import ok

TEXT = "The ferry leaves at nine."
AGENT = "Harbour office"


@pytest.fixture
def server(instance_with):
    return instance_with({"ENABLE_RAG_LOCAL_WEB_FETCH": True, "USER_AGENT": AGENT})


@pytest.fixture
def owner(server):
    return actors.owner_of(server)


def page(listener, text=TEXT, path="/ferry", **options):
    html = f"<html><body><p>{text}</p></body></html>"
    return listener.route("GET", path, lambda _: HTMLResponse(html), **options)


@pytest.mark.parametrize("route", ["web", "youtube", pytest.param("url", marks=pytest.mark.since("0.11.1"))])
def test_a_page_is_read_and_indexed(owner, listener, route):
    processed = owner.client().post(f"{retrieval.URL}/process/{route}", json={"url": page(listener)})

    assert processed.status_code == 200
    assert retrieval.search(owner, processed.json()["collection_name"]) == [TEXT]


def test_a_page_can_be_read_without_being_indexed(owner, listener, upstream):
    read = owner.client().post(f"{retrieval.URL}/process/web?process=false", json={"url": page(listener)})

    assert read.json()["content"] == TEXT
    assert upstream.embedded_texts() == []


@pytest.mark.regression(29617, fixed_in="0.12.0")
@pytest.mark.since("0.11.1")
def test_a_site_that_refuses_unknown_clients_is_told_the_configured_name(owner, listener):
    def guarded(request):
        return HTMLResponse(TEXT) if request.headers["user-agent"] == AGENT else Response(status_code=403)

    url = listener.route("GET", "/ferry", guarded)

    processed = owner.client().post(f"{retrieval.URL}/process/url", json={"url": url})

    assert processed.status_code == 200
    assert retrieval.search(owner, processed.json()["collection_name"]) == [TEXT]


@pytest.mark.regression(32524, fixed_in="0.12.3")
@pytest.mark.parametrize(
    ("path", "is_guarded"),
    [("/pdf/2040.00123", False), ("/times.pdf", True)],
    ids=["a dot in its name", "for known clients only"],
)
def test_a_linked_pdf_is_read_as_a_document(owner, listener, path, is_guarded):
    def serve(request):
        if is_guarded and request.headers["user-agent"] != AGENT:
            return Response(status_code=403)
        return Response(documents.pdf(TEXT), media_type="application/pdf")

    url = listener.route("GET", path, serve)

    read = owner.client().post(f"{retrieval.URL}/process/web?process=false", json={"url": url})

    assert read.json().get("content") == TEXT


@pytest.mark.regression(28945, fixed_in="0.11.1")
def test_a_linked_document_over_the_size_limit_is_not_read(server, owner, listener, configure):
    server.allow_traceback("too large", because="the document is refused")
    configure("retrieval", FILE_MAX_SIZE=1, on=server)
    kind = {"Content-Type": "application/octet-stream"}
    urls = [listener.route("GET", f"/{size}.txt", b"x" * size, headers=kind) for size in (2**20, 2**20 + 1)]

    read = [owner.client().post(f"{retrieval.URL}/process/web?process=false", json={"url": url}) for url in urls]

    assert [each.status_code for each in read] == [200, 400]


@pytest.mark.parametrize(
    ("overwrite", "expected"), [(True, [TEXT]), (False, ["Older", TEXT])], ids=["replacing", "adding"]
)
def test_a_page_goes_into_a_chosen_collection(owner, listener, overwrite, expected):
    base = knowledge.with_texts(owner, "Older")

    processed = owner.client().post(
        f"{retrieval.URL}/process/web",
        params={"overwrite": overwrite},
        json={"url": page(listener), "collection_name": base.id},
    )

    assert processed.status_code == 200
    assert sorted(retrieval.search(owner, base.id)) == expected


def test_a_reader_cannot_overwrite_a_knowledge_base_with_a_page(server, owner, make_user, listener):
    reader = make_user(on=server)
    base = knowledge.with_texts(owner, "Older", readers=[reader])
    form = {"url": page(listener, optional=True), "collection_name": base.id}

    processed = reader.client().post(f"{retrieval.URL}/process/web", json=form)

    assert processed.status_code == 403
    assert retrieval.search(owner, base.id) == ["Older"]


@pytest.mark.parametrize(
    ("role", "choice"),
    [
        pytest.param("user", {"context": "full"}, id="whole, for a user"),
        pytest.param("admin", {}, id="searched, for an admin"),
        pytest.param(
            "user",
            {},
            id="searched, for a user",
            marks=pytest.mark.known_bug("A user may not search the collection made for their own page"),
        ),
    ],
)
def test_an_attached_page_reaches_the_model(server, make_user, listener, upstream, role, choice):
    client, url = make_user(role, on=server).client(), page(listener)
    made = ok(client.post(f"{retrieval.URL}/process/web", json={"url": url}))
    attached = {"type": "text", "name": url, "collection_name": made["collection_name"], "file": made["file"]}
    upstream.queue(reply.text("At nine."))

    answer = ask(client, "When is the ferry?", files=[attached | choice])

    assert [source["document"] for source in answer.sources] == [[TEXT]]
    assert TEXT in upstream.chat_requests()[0]["messages"][-1]["content"]


@pytest.mark.since("0.11.1")
def test_a_document_at_an_address_becomes_a_file(server, make_user, listener):
    user, saved_as = make_user(on=server), {"Content-Disposition": 'attachment; filename="times.txt"'}
    url = listener.route("GET", "/download", TEXT, headers=saved_as)

    fetched = user.client().post(f"{retrieval.URL}/process/url", json={"url": url}).json()

    assert (fetched["type"], fetched["name"]) == ("file", "times.txt")
    file = files.File(fetched["file"]["id"], "times.txt")
    assert retrieval.search(user, file.collection) == [files.text(user, file)] == [TEXT]


@pytest.mark.since("0.11.1")
def test_a_picture_at_an_address_is_known_by_its_bytes(owner, listener):
    Image.new("RGB", (2, 2)).save(picture := io.BytesIO(), "PNG")
    url = listener.route("GET", "/photo", lambda _: Response(picture.getvalue()))

    fetched = owner.client().post(f"{retrieval.URL}/process/url", json={"url": url}).json()

    assert (fetched["type"], fetched["name"]) == ("image", "photo.png")
    assert owner.client().get(f"/api/v1/files/{fetched['file']['id']}/content").content == picture.getvalue()


@pytest.mark.since("0.11.1")
def test_a_download_over_the_size_limit_is_refused(server, owner, listener, configure):
    configure("retrieval", FILE_MAX_SIZE=1, on=server)
    url = listener.route("GET", "/big.txt", "x" * (1024 * 1024 + 1))

    fetched = owner.client().post(f"{retrieval.URL}/process/url", json={"url": url})

    assert fetched.status_code == 413
    assert files.on_disk(server) == []


@pytest.mark.parametrize("route", ["web", "youtube", pytest.param("url", marks=pytest.mark.since("0.11.1"))])
def test_by_default_the_servers_own_machine_is_not_fetched(user, instance, listener, route):
    instance.allow_traceback("URL you provided is invalid", because="the address is refused")

    processed = user.client().post(f"{retrieval.URL}/process/{route}", json={"url": page(listener, optional=True)})

    assert processed.status_code == 400
    assert listener.requests() == []
