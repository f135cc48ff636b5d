"""One search over chats, notes and channel messages, limited to what a person may read."""

import pytest

from harness import access
from harness.client import channels, chats, folders, notes
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.3")

URL = "/api/v1/search"


def search(person, q, **filters):
    return ok(person.client().get(URL, params={"q": q, **filters}))


def found(person, q, **filters):
    return sorted(item["title"] for item in search(person, q, **filters)["items"])


def test_each_kind_of_result_links_to_its_match(admin, configure):
    configure("admin", ENABLE_CHANNELS=True)
    chat = chats.create(admin, "Chat", "Which bird?", "A puffin", "Thanks", "Welcome")
    note = notes.create(admin, "Note", "Puffin facts")
    message = channels.create(admin).post(admin, "Saw a PUFFIN")
    chats.create(admin, "Unrelated")

    items = search(admin, "puffin")["items"]

    assert sorted((item["kind"], item["snippet"], item["url"]) for item in items) == [
        ("chat", "A puffin", f"/c/{chat.id}?message={chat.message_ids[1]}"),
        ("message", "Saw a PUFFIN", f"/channels/{message.channel_id}?thread={message.id}&message={message.id}"),
        ("note", "Puffin facts", f"/notes/{note.id}?search=puffin"),
    ]


def test_filters_narrow_by_kind_owner_and_folder(admin, user):
    work = folders.create(user, "Work")
    chats.create(user, "Plan filed", folder=folders.create(user, "Inner", parent=work))
    chats.restore(user, chats.document("Plan archived"), archived=True)
    notes.create(user, "Plan note")
    chats.share(admin, chats.create(admin, "Plan shared"), readers=[user])

    assert found(user, "plan") == ["Plan filed", "Plan note", "Plan shared"]
    assert found(user, "plan", kind="note") == ["Plan note"]
    assert found(user, "plan", sharing="mine") == ["Plan filed", "Plan note"]
    assert found(user, "plan", sharing="shared") == ["Plan shared"]
    assert found(user, "plan", scope=f"folder:{work.id}") == ["Plan filed"]


@pytest.mark.parametrize("text", ["%", "_", "\\", "'", "ночной ПОЕЗД"])
def test_any_text_is_searched_for_as_it_is(user, text):
    chats.create(user, "Match", "100% of a_b, it's C:\\ и поезд ночной")
    chats.create(user, "Other")

    assert found(user, text) == ["Match"]


def test_titles_rank_above_newer_matches_in_the_text(user):
    for time, (title, text) in enumerate([("Plan", "x"), ("A plan", "x"), ("Other", "plan")], start=1000):
        chats.restore(user, chats.document(title, text), updated_at=time)

    assert [item["title"] for item in search(user, "plan")["items"]] == ["Plan", "A plan", "Other"]


def test_a_pin_counts_only_for_the_person_who_set_it(admin, user):
    chat = chats.restore(admin, chats.document("Pinned chat", "Hello"), pinned=True, updated_at=1000)
    chats.share(admin, chat, readers=[user], replies=True)
    ok(admin.client().post(f"{notes.create(admin, 'Pinned note', readers=[user]).url}/pin"))
    for person in admin, user:
        chats.restore(person, chats.document("Newer chat", "Hello"), updated_at=2000)

    owners, readers = (
        [(item["title"], item["pinned"], item["context"]) for item in search(person, "")["items"]]
        for person in (admin, user)
    )

    newer = ("Newer chat", False, "Personal chat")
    assert owners == [("Pinned note", True, "Shared note"), ("Pinned chat", True, "Personal chat"), newer]
    assert readers == [("Pinned note", False, "Shared note"), newer, ("Pinned chat", False, "Shared chat")]


def test_pages_hold_each_result_once(user):
    names = [f"Plan {number:02}" for number in range(25)]
    ok(user.client().post(f"{chats.URL}/import", json={"chats": [{"chat": chats.document(name)} for name in names]}))

    first, second = search(user, "plan"), search(user, "plan", page=2)

    assert (first["has_more"], second["has_more"]) == (True, False)
    assert sorted(item["title"] for item in first["items"] + second["items"]) == names


@pytest.mark.parametrize("via", ["user", "group"])
def test_only_owners_and_those_it_is_shared_with_find_something(cast, via, configure):
    configure("admin", ENABLE_CHANNELS=True)
    cast.permit("sharing.folders", "sharing.notes")
    owner, sharing = cast.owner, cast.sharing(via)
    private = chats.create(owner, "Secret private chat")
    chats.share(owner, chats.create(owner, "Secret link"), readers=[*sharing["readers"], *sharing["writers"]])
    chats.create(owner, "Secret filed chat", folder=folders.share(owner, folders.create(owner, "Hidden"), **sharing))
    notes.create(owner, "Secret note", **sharing)
    channels.create(cast.admin, **sharing).post(cast.admin, "Secret message")

    outcome = access.matrix(cast, lambda: private, lambda client, _: client.get(URL, params={"q": "secret"}))

    assert outcome.saw("Secret private chat") == {"owner"}
    for text in "Secret link", "Secret filed chat", "Hidden", "Secret note":
        assert outcome.saw(text) == {"owner", "reader", "writer"}, text
    assert outcome.saw("Secret message") == {"admin", "reader", "writer"}


def test_a_snapshot_is_searched_without_what_was_written_later(admin, user):
    chat = chats.create(admin, "Plan", "Question", "Shared words")
    chats.share(admin, chat, readers=[user])

    ok(admin.client().post(f"{chat.url}/messages/{chat.message_ids[1]}", json={"content": "Later words"}))

    assert found(admin, "later") == found(user, "shared") == ["Plan"]
    assert found(user, "later") == []


def test_a_folder_that_is_no_longer_shared_cannot_be_searched(admin, user):
    folder = folders.share(admin, folders.create(admin), readers=[user])
    chats.create(admin, "Plan", folder=folder)
    assert found(user, "plan", scope=f"folder:{folder.id}") == ["Plan"]

    folders.share(admin, folder)

    assert found(user, "plan") == found(user, "plan", scope=f"folder:{folder.id}") == []


def test_notes_are_not_found_without_the_permission_for_them(user, configure):
    notes.create(user, "Plan")
    assert found(user, "plan") == ["Plan"]

    configure("permissions", features={"notes": False})

    assert found(user, "plan") == []
