"""Writing, finding, pinning and deleting notes, and the chats that belong to them."""

import pytest

from harness.client import groups, notes
from harness.client.grants import EVERYONE
from harness.instance.http import ok

NOTES = "/api/v1/notes"


def titles(listed):
    return [note["title"] for note in listed]


def test_a_note_is_kept_whole_and_listed_with_its_beginning(user):
    content = {"md": "word " * 300, "html": "<p>word</p>", "json": {"type": "doc"}}

    created = user.client().post(f"{NOTES}/create", json={"title": "Long", "data": {"content": content}})

    assert ok(user.client().get(f"{NOTES}/{created.json()['id']}"))["data"] == {"content": content}
    (listed,) = ok(user.client().get(f"{NOTES}/"))
    assert (listed["title"], listed["user"]["name"]) == ("Long", user.name)
    assert listed["data"] == {"content": {"md": "word " * 200}}


def test_an_update_keeps_what_it_does_not_name_and_brings_the_note_to_the_top(user):
    note, client = notes.create(user, "First", "Text"), user.client()
    notes.create(user, "Second")
    assert titles(ok(client.get(f"{NOTES}/"))) == ["Second", "First"]

    updated = client.post(f"{note.url}/update", json={"title": "Changed", "data": {"versions": []}})

    assert updated.status_code == 200
    assert ok(client.get(note.url))["data"] == {"content": {"md": "Text"}, "versions": []}
    assert titles(ok(client.get(f"{NOTES}/"))) == ["Changed", "Second"]


@pytest.mark.regression(30175, fixed_in="0.11.4")
def test_a_writers_save_leaves_the_note_shared(admin, user, make_user):
    reader = make_user()
    note = notes.create(admin, readers=[reader], writers=[user])

    saved = user.client().post(f"{note.url}/update", json={"title": "Changed"})

    assert saved.status_code == 200
    assert [each.client().get(note.url).json().get("title") for each in (user, reader)] == ["Changed"] * 2


@pytest.mark.regression(28222, fixed_in="0.11.1")
def test_a_note_whose_text_is_data_opens_as_code_and_breaks_no_list(user):
    notes.create(user, "Plain")
    form = {"title": "Odd", "data": {"content": {"md": {"steps": ["mix"]}}}}

    odd = notes.Note(ok(user.client().post(f"{NOTES}/create", json=form))["id"], "Odd")

    assert [user.client().get(f"{NOTES}/{path}").status_code for path in ("", "search")] == [200, 200]
    assert titles(ok(user.client().get(f"{NOTES}/"))) == ["Odd", "Plain"]
    assert "".join(odd.text(user).split()) == '```json{"steps":["mix"]}```'


@pytest.mark.since("0.12.4")
def test_saving_a_note_does_not_change_its_sharing(admin, user):
    note = notes.create(admin, readers=[user])

    saved = admin.client().post(f"{note.url}/update", json={"title": "Changed", "access_grants": []})

    assert saved.status_code == 200
    assert user.client().get(note.url).json().get("title") == "Changed"


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        pytest.param({"query": "FERRY"}, ["Ferry times", "To-do"], id="title or text"),
        pytest.param({"query": "tickets ferry"}, ["To-do"], id="every word"),
        pytest.param({"query": "todo"}, ["To-do"], id="without the hyphen"),
        pytest.param({"query": "船"}, ["Recipes"], id="beyond ASCII"),
        pytest.param({"view_option": "created"}, ["Ferry times", "To-do"], id="own"),
        pytest.param({"view_option": "shared"}, ["Recipes"], id="shared"),
        pytest.param({"direction": "desc"}, ["To-do", "Recipes", "Ferry times"], id="backwards"),
    ],
)
def test_notes_are_searched_and_sorted(admin, user, filters, found):
    notes.create(user, "To-do", "Buy ferry tickets")
    notes.create(user, "Ferry times", "At nine")
    notes.create(admin, "Recipes", "Bread for the 船", writers=[user])

    searched = user.client().get(f"{NOTES}/search", params={"order_by": "name", "direction": "asc"} | filters)

    assert (titles(searched.json()["items"]), searched.json()["total"]) == (found, len(found))


@pytest.mark.regression(27487, fixed_in="0.11.1")
def test_the_read_only_view_has_the_notes_that_everyone_may_read(admin, user):
    notes.create(admin, "Public", readers=[EVERYONE])
    notes.create(admin, "For me", readers=[user])
    notes.create(admin, "Editable", writers=[EVERYONE])
    notes.create(admin, "Private")

    searched = user.client().get(f"{NOTES}/search", params={"permission": "read_only"})

    assert sorted(titles(searched.json()["items"])) == ["For me", "Public"]


def test_the_read_only_view_goes_by_ones_own_grants_and_not_by_those_of_others(admin, user, make_user):
    mine, other = groups.create(admin, members=[user]), make_user()
    others = [other, groups.create(admin, members=[other])]
    notes.create(admin, "Others write", readers=[mine], writers=others)
    notes.create(admin, "Others read", readers=others)
    notes.create(admin, "I write", writers=[user])
    notes.create(admin, "My group writes", writers=[mine])

    searched = user.client().get(f"{NOTES}/search", params={"permission": "read_only"})

    assert titles(searched.json()["items"]) == ["Others write"]


def test_notes_come_in_pages_of_sixty(user):
    for number in range(61):
        notes.create(user, str(number))

    listed, searched = (ok(user.client().get(f"{NOTES}/{path}?page=2")) for path in ("", "search"))

    assert titles(listed) == titles(searched["items"]) == ["0"]
    assert searched["total"] == 61


def test_a_note_is_pinned_and_unpinned(user):
    note, client = notes.create(user, "Pinned"), user.client()
    notes.create(user, "Loose")

    pinned = client.post(f"{note.url}/pin")
    while_pinned = ok(client.get(f"{NOTES}/pinned"))
    unpinned = client.post(f"{note.url}/pin")

    assert (pinned.json()["is_pinned"], titles(while_pinned)) == (True, ["Pinned"])
    assert (unpinned.json()["is_pinned"], ok(client.get(f"{NOTES}/pinned"))) == (False, [])


def test_unpinning_a_shared_note_leaves_the_pins_of_others(admin, user):
    note = notes.create(admin, "Shared", readers=[user])
    for person in admin, user:
        ok(person.client().post(f"{note.url}/pin"))

    user.client().post(f"{note.url}/pin")

    assert [titles(ok(person.client().get(f"{NOTES}/pinned"))) for person in (admin, user)] == [["Shared"], []]


def test_a_deleted_note_is_gone_for_those_who_pinned_it(admin, user):
    note = notes.create(admin, readers=[user])
    ok(user.client().post(f"{note.url}/pin"))

    deleted = admin.client().delete(f"{note.url}/delete")

    assert deleted.json() is True
    assert admin.client().get(note.url).status_code == 404
    assert ok(user.client().get(f"{NOTES}/pinned")) == ok(user.client().get(f"{NOTES}/")) == []


@pytest.mark.since("0.11.0")
def test_each_person_has_their_own_chats_with_a_note(admin, user):
    note, client = notes.create(admin, readers=[user]), user.client()
    admins = ok(admin.client().get(f"{note.url}/chat"))

    opened, reopened = ok(client.get(f"{note.url}/chat")), ok(client.get(f"{note.url}/chat"))
    started = ok(client.post(f"{note.url}/chat"))

    assert opened["id"] == reopened["id"] != admins["id"]
    assert note.id in started["chat"]["params"]["system"]
    listed = [chat["id"] for chat in ok(client.get(f"{note.url}/chats"))]
    assert sorted(listed) == sorted([opened["id"], started["id"]])
    assert ok(client.get("/api/v1/chats/")) == []
