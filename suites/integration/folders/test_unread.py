"""Unread marks on chats, and their counts on folders."""

import pytest

from harness.client import chats, folders
from harness.client.sockets import Socket
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.11.0")


def unread_chat(user, folder):
    chat = chats.create(user, "Unread", folder=folder)
    ok(user.client().post(f"{chat.url}/unread"))
    return chat


def counts(user):
    return {name: folder["unread_count"] for name, folder in folders.listed(user).items()}


def test_an_unread_chat_counts_in_every_folder_above_it_and_is_listed_first(user):
    inner = folders.create(user, "Inner", parent=folders.create(user, "Outer"))
    folders.create(user, "Other")
    older = chats.restore(user, chats.document("Older"), folder_id=inner.id, updated_at=1000)
    chats.create(user, "Newer", folder=inner)

    user.client().post(f"{older.url}/unread")

    assert counts(user) == {"Outer": 1, "Inner": 1, "Other": 0}
    assert chats.titles(user.client().get(f"{chats.URL}/folder/{inner.id}/list")) == ["Older", "Newer"]


def test_marking_a_folder_as_read_covers_its_subfolders_only(user):
    outer = folders.create(user, "Outer")
    unread_chat(user, folders.create(user, "Inner", parent=outer))
    unread_chat(user, folders.create(user, "Other"))

    user.client().post(f"{outer.url}/read")

    assert counts(user) == {"Outer": 0, "Inner": 0, "Other": 1}


def test_marking_everything_as_read_spares_other_people(admin, user):
    for person in admin, user:
        unread_chat(person, folders.create(person, "Work"))

    admin.client().post(f"{chats.URL}/read")

    assert (counts(admin), counts(user)) == ({"Work": 0}, {"Work": 1})


def test_reading_a_chat_in_one_tab_clears_its_mark_in_the_others(user):
    folder = folders.create(user, "Work")
    chat = unread_chat(user, folder)
    reading, other = Socket(user.client()), Socket(user.client())

    reading.call("events:chat", {"chat_id": chat.id, "data": {"type": "last_read_at"}})

    event = other.wait_for("events", lambda each: each["data"]["type"] == "chat:list")
    assert event["data"]["data"]["folder_unread_counts"] == {folder.id: 0}
    assert counts(user) == {"Work": 0}


def test_nobody_else_can_move_an_unread_mark(admin, user):
    folder = folders.create(user, "Work")
    unread, read = unread_chat(user, folder), chats.create(user, folder=folder)

    Socket(admin.client()).call("events:chat", {"chat_id": unread.id, "data": {"type": "last_read_at"}})
    assert counts(user) == {"Work": 1}

    assert admin.client().post(f"{read.url}/unread").status_code == 404
    assert counts(user) == {"Work": 1}


def test_in_a_shared_folder_each_person_has_their_own_unread_marks(admin, user):
    folder = folders.share(admin, folders.create(admin, "Work"), writers=[user])
    for person in admin, user:
        unread_chat(person, folder)
    assert counts(admin) == {"Work": 1}

    marked = user.client().post(f"{folder.url}/read")

    assert marked.json()["updated_count"] == 1
    assert counts(admin) == {"Work": 1}


def test_a_chat_that_somebody_else_has_not_read_is_neither_marked_nor_listed_first(admin, user):
    folder = folders.share(admin, folders.create(admin), readers=[user])
    older = chats.restore(admin, chats.document("Older"), folder_id=folder.id, updated_at=1000)
    chats.create(admin, "Newer", folder=folder)

    ok(admin.client().post(f"{older.url}/unread"))

    def listed(person):
        found = ok(person.client().get(f"{folder.url}/shared/chats"))["chats"]
        return [(chat["title"], chat["last_read_at"] < chat["updated_at"]) for chat in found]

    assert listed(admin) == [("Older", True), ("Newer", False)]
    assert listed(user) == [("Newer", False), ("Older", False)]


@pytest.mark.regression(30754, fixed_in="0.12.0")
def test_an_imported_or_cloned_chat_is_not_unread(user):
    folder = folders.create(user, "Work")
    unread_chat(user, folder)

    imported = chats.restore(user, chats.document("Imported", "Question", "Answer"), folder_id=folder.id)
    ok(user.client().post(f"{imported.url}/clone", json={}))

    assert counts(user) == {"Work": 1}
