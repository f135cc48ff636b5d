"""Who may see and change a shared note."""

import pytest

from harness import access
from harness.client import files, folders, groups, notes
from harness.client.grants import EVERYONE, grants
from harness.instance.http import ok

READERS = {"owner", "reader", "writer", "admin"}
WRITERS = {"owner", "writer", "admin"}
TEXT = "The key is under the mat."

by_user_and_group = pytest.mark.parametrize("via", ["user", "group"])


@pytest.fixture(autouse=True)
def _everyone_may_share(cast):
    cast.permit("sharing.notes")


@pytest.mark.smoke
@by_user_and_group
def test_only_readers_open_a_note_and_learn_whether_they_may_write(cast, via):
    note = notes.create(cast.owner, text=TEXT, **cast.sharing(via))

    outcome = access.matrix(cast, lambda: note, lambda client, _: client.get(note.url))

    assert outcome.allowed == outcome.saw(TEXT) == READERS
    assert {role for role in READERS if outcome.responses[role].json()["write_access"]} == WRITERS


@by_user_and_group
@pytest.mark.parametrize(
    ("path", "expected"),
    [
        pytest.param("", {"owner", "reader", "writer"}, id="list"),
        pytest.param("search?query=key", WRITERS, id="search among editable notes"),
        pytest.param("search?query=key&permission=read", READERS, id="search among readable notes"),
    ],
)
def test_lists_show_a_note_only_to_those_it_is_shared_with(cast, via, path, expected):
    note = notes.create(cast.owner, text=TEXT, **cast.sharing(via))

    outcome = access.matrix(cast, lambda: note, lambda client, _: client.get(f"/api/v1/notes/{path}"))

    assert outcome.saw(TEXT) == expected


@by_user_and_group
@pytest.mark.parametrize(
    ("method", "path", "form"),
    [
        pytest.param("POST", "update", {"title": "Changed"}, id="update"),
        pytest.param("POST", "access/update", {"access_grants": []}, id="unshare"),
        pytest.param("DELETE", "delete", None, id="delete"),
    ],
)
def test_only_writers_change_a_note(cast, via, method, path, form):
    sharing = cast.sharing(via)

    outcome = access.matrix(
        cast,
        lambda: notes.create(cast.owner, **sharing),
        lambda client, note: client.request(method, f"{note.url}/{path}", json=form),
    )

    assert outcome.allowed == outcome.changed == WRITERS


@by_user_and_group
def test_readers_pin_a_note_for_themselves_alone(cast, via):
    note = notes.create(cast.owner, **cast.sharing(via))

    outcome = access.matrix(cast, lambda: note, lambda client, _: client.post(f"{note.url}/pin"))

    assert outcome.allowed == READERS
    assert outcome.changed == {"owner"}


@pytest.mark.since("0.11.0")
@by_user_and_group
def test_only_readers_chat_with_a_note(cast, via):
    note = notes.create(cast.owner, **cast.sharing(via))
    requests = {
        "open": lambda client, _: client.get(f"{note.url}/chat"),
        "start": lambda client, _: client.post(f"{note.url}/chat"),
        "list": lambda client, _: client.get(f"{note.url}/chats"),
    }

    allowed = {name: access.matrix(cast, lambda: note, send).allowed for name, send in requests.items()}

    assert allowed == dict.fromkeys(requests, READERS)


def test_a_pin_does_not_outlast_the_access(cast):
    note, reader = notes.create(cast.owner, readers=[cast.reader]), cast.reader.client()
    ok(reader.post(f"{note.url}/pin"))
    assert [each["id"] for each in ok(reader.get("/api/v1/notes/pinned"))] == [note.id]

    unshared = cast.owner.client().post(f"{note.url}/access/update", json={"access_grants": []})

    assert unshared.status_code == 200
    assert ok(reader.get("/api/v1/notes/pinned")) == []
    assert reader.get(note.url).status_code == 403


@pytest.mark.parametrize("permitted", [True, False], ids=["permitted", "not permitted"])
def test_making_a_note_public_takes_a_permission(cast, permitted):
    if permitted:
        groups.permit(cast.owner, "sharing.public_notes")
    note = notes.create(cast.owner)

    cast.owner.client().post(f"{note.url}/access/update", json={"access_grants": grants([EVERYONE])})

    assert cast.stranger.client().get(note.url).is_success == permitted


@pytest.mark.parametrize(
    ("section", "switch", "status"),
    [
        pytest.param("permissions", lambda on: {"features": {"notes": on}}, 401, id="for users"),
        pytest.param(
            "admin",
            lambda on: {"ENABLE_NOTES": on},
            403,
            id="for everyone",
            marks=pytest.mark.regression(31414, fixed_in="0.12.0"),
        ),
    ],
)
def test_while_notes_are_off_even_the_owner_is_kept_out(cast, configure, section, switch, status):
    note = notes.create(cast.owner, text=TEXT)
    configure(section, **switch(False))
    owner = cast.owner.client()

    responses = [
        *map(owner.get, [note.url, "/api/v1/notes/", "/api/v1/notes/search", "/api/v1/notes/pinned"]),
        owner.post("/api/v1/notes/create", json={"title": "Another"}),
        owner.post(f"{note.url}/update", json={"title": "Changed", "data": {"content": {"md": "Changed"}}}),
        owner.delete(f"{note.url}/delete"),
    ]

    assert [response.status_code for response in responses] == [status] * 7
    configure(section, **switch(True))
    assert note.text(cast.admin) == TEXT


@pytest.mark.regression(32011, fixed_in="0.12.0")
@by_user_and_group
def test_a_notes_attachment_is_readable_by_the_notes_readers(cast, via):
    note, file = notes.create(cast.owner, **cast.sharing(via)), files.upload(cast.owner, content=TEXT)
    ok(cast.owner.client().post(f"{note.url}/update", json={"title": "Keys", "data": {"files": [file.attachment]}}))

    read = access.matrix(cast, lambda: file, lambda client, _: client.get(f"{file.url}/content"))
    deleted = cast.writer.client().delete(file.url)

    assert read.saw(TEXT) == READERS
    assert deleted.status_code == 404


def test_attaching_anothers_file_to_a_note_does_not_open_it(cast):
    file, stranger = files.upload(cast.owner, content=TEXT), cast.stranger.client()
    data = {"files": [file.attachment]}

    stranger.post("/api/v1/notes/create", json={"title": "Mine", "data": data})
    stranger.post(f"{notes.create(cast.stranger).url}/update", json={"data": data})

    assert stranger.get(f"{file.url}/content").status_code == 404
    assert cast.owner.client().get(f"{file.url}/content").text == TEXT


def test_sharing_a_note_does_not_pass_on_an_attachment_of_another(cast):
    file = files.upload(cast.owner, content=TEXT)
    form = {"title": "Keys", "data": {"files": [file.attachment]}, "access_grants": grants([cast.reader])}

    note = ok(cast.stranger.client().post("/api/v1/notes/create", json=form))

    assert file.id in cast.reader.client().get(f"/api/v1/notes/{note['id']}").text
    assert cast.reader.client().get(f"{file.url}/content").status_code == 404


@pytest.mark.since("0.12.4")
def test_a_writer_cannot_attach_a_file_that_only_the_notes_owner_may_read(cast):
    note, file = notes.create(cast.owner, **cast.sharing()), files.upload(cast.owner, content=TEXT)

    attached = cast.writer.client().post(f"{note.url}/update", json={"data": {"files": [file.attachment]}})

    assert attached.status_code == 403
    assert cast.writer.client().get(f"{file.url}/content").status_code == 404


@pytest.mark.regression(26739, fixed_in="0.11.0")
def test_only_readers_give_a_note_to_a_folder_of_their_own(cast):
    note = notes.create(cast.owner, readers=[cast.reader])
    own = {person: folders.create(person) for person in (cast.owner, cast.reader, cast.stranger)}

    for person, folder in own.items():
        person.client().post(f"{folder.url}/update", json={"data": {"files": [note.attachment]}})

    holders = {person.name for person, folder in own.items() if note.id in person.client().get(folder.url).text}
    assert holders == {"owner", "reader"}


def test_without_the_permission_a_note_is_neither_pinned_nor_shared_nor_discussed(cast, configure, target):
    note, owner = notes.create(cast.owner), cast.owner.client()
    calls = [("POST", "pin"), ("POST", "access/update")]
    if target.has("0.11.0"):
        calls += [("GET", "chat"), ("POST", "chat"), ("GET", "chats")]
    form = {"access_grants": grants([cast.reader])}
    configure("permissions", features={"notes": False})

    statuses = {
        (method, path): owner.request(method, f"{note.url}/{path}", json=form).status_code for method, path in calls
    }

    assert statuses == dict.fromkeys(calls, 401)
    assert ok(cast.admin.client().get(note.url))["access_grants"] == []
