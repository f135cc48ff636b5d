"""Several people in one note at the same time."""

import pytest

from harness.chat import begin_story
from harness.client import groups, notes
from harness.client.editors import Editor
from harness.instance.http import ok
from harness.wait import wait_for

UPDATE, STATE, CURSOR = "ydoc:document:update", "ydoc:document:state", "ydoc:awareness:update"


def shows(editor, text):
    wait_for(lambda: editor.text, lambda shown: shown == text, what=f"the editor to show {text!r}")


def saved(note, person, text):
    wait_for(lambda: note.text(person), lambda stored: stored == text, what=f"{text!r} to be saved")


def heard_before_now(editor, person, since=0):
    """All that a tab was sent, up to a later event: the renaming of another note that it has open."""
    marker = notes.create(person, "Marker")
    editor.socket.call("join-note", {"auth": {"token": person.token}, "note_id": marker.id})
    ok(person.client().post(f"{marker.url}/update", json={"title": "Now"}))
    editor.socket.wait_for(editor.save_event, lambda event: event["id"] == marker.id)
    return [
        name
        for name, data in editor.socket.received[since:]
        if name.startswith("ydoc:") or (name == editor.save_event and data["id"] != marker.id)
    ]


@pytest.mark.parametrize(
    "env",
    [
        pytest.param({}, id="websocket"),
        pytest.param({"ENABLE_WEBSOCKET_SUPPORT": False}, id="polling", marks=pytest.mark.slow),
    ],
)
def test_two_people_type_in_turn_and_the_note_is_saved(instance_with, make_user, env):
    server = instance_with(env)
    owner, writer = make_user("admin", on=server), make_user(on=server)
    note = notes.create(owner, writers=[writer])
    first, second = Editor(owner, note), Editor(writer, note)

    first.type("Bread")
    shows(second, "Bread")
    second.type(" and tea")

    shows(first, "Bread and tea")
    saved(note, owner, "Bread and tea")
    assert len(first.socket.events(UPDATE)) == 1


def test_edits_made_at_the_same_time_merge_for_a_latecomer_too(admin, user):
    note = notes.create(admin, writers=[user])
    first, second = Editor(admin, note), Editor(user, note)
    drafts = first.draft("Bread."), second.draft("Tea.")

    first.send(UPDATE, update=drafts[0]["update"])
    second.send(UPDATE, update=drafts[1]["update"])

    first.socket.wait_for(UPDATE)
    assert first.text in ("Bread.Tea.", "Tea.Bread.")
    shows(second, first.text)
    shows(Editor(user, note), first.text)


def test_a_tab_asks_for_the_whole_state_again(admin, user):
    note = notes.create(admin, readers=[user])
    typist, reader = Editor(admin, note), Editor(user, note)
    typist.send(UPDATE, update=typist.draft("Bread")["update"])
    reader.socket.wait_for(UPDATE)
    reader.socket.received.clear()

    reader.send(STATE)

    shows(reader, "Bread")


@pytest.mark.regression(32824, fixed_in="0.12.4")
def test_two_tabs_that_open_a_note_at_once_do_not_double_its_text(admin, user):
    note = notes.create(admin, text="Bread", writers=[user])
    tabs = [Editor(admin, note), Editor(user, note)]
    seeds = [tab.draft("Bread")["update"] for tab in tabs]

    for tab, seed in zip(tabs, seeds, strict=True):
        tab.send(UPDATE, update=seed, initialize=True)

    latecomer = Editor(user, note)
    latecomer.socket.wait_for(STATE)
    assert latecomer.text == "Bread"


def test_people_see_each_other_come_point_and_go(admin, user):
    note = notes.create(admin, readers=[user])
    host, guest = Editor(admin, note), Editor(user, note)

    guest.send(CURSOR, update=[1, 2, 3], user_id=admin.id)
    guest.send("ydoc:document:leave")
    host.send(CURSOR, update=[4])

    assert host.socket.wait_for("ydoc:user:joined")["user_name"] == user.name
    cursor = host.socket.wait_for(CURSOR)
    assert (cursor["user_id"], cursor["update"]) == (user.id, [1, 2, 3])
    assert host.socket.wait_for("ydoc:user:left")["user_id"] == user.id
    assert heard_before_now(guest, user) == [STATE]


def test_the_last_edit_is_saved_although_the_tab_closes_at_once(user):
    note = notes.create(user)
    editor = Editor(user, note)

    editor.type("Last words")
    editor.send("ydoc:document:leave")
    editor.socket.close()

    saved(note, user, "Last words")


@pytest.mark.regression(28667, fixed_in="0.11.1")
def test_an_update_without_the_text_does_not_cancel_a_waiting_save(user):
    note = notes.create(user)
    editor = Editor(user, note)
    typed = editor.draft("Last words")

    editor.send(UPDATE, **typed)
    editor.send(UPDATE, update=typed["update"])

    saved(note, user, "Last words")


@pytest.mark.regression(31426, fixed_in="0.12.0")
def test_a_reload_right_after_typing_does_not_bring_back_older_text(user):
    note = notes.create(user, text="Older")
    typist, reloaded = Editor(user, note), Editor(user, note)
    reloaded.send("ydoc:document:leave")
    reloaded.socket.received.clear()

    typist.type("Newer")
    typist.send("ydoc:document:leave")
    reloaded.send("ydoc:document:join")

    # A tab that is sent an empty document starts from the stored text.
    reloaded.socket.wait_for(STATE)
    assert (reloaded.text or note.text(user)) == "Newer"
    saved(note, user, "Newer")


@pytest.mark.regression(26140, fixed_in="0.12.0")
def test_a_large_paste_is_saved_and_keeps_the_connection(user):
    note, pasted = notes.create(user), "word " * 60_000
    editor = Editor(user, note)

    editor.socket.emit(UPDATE, {"document_id": f"note:{note.id}", **editor.draft(pasted)})

    wait_for(lambda: not editor.socket.connected or note.text(user) == pasted, what="the paste to be saved")
    assert editor.socket.connected


@pytest.mark.regression(31603, fixed_in="0.12.0")
def test_a_malformed_update_reaches_nobody_and_spoils_nothing(admin, user):
    note = notes.create(admin, writers=[user])
    owner, writer = Editor(admin, note), Editor(user, note)

    writer.send(UPDATE, update=[255, 255, 255])
    writer.type("Bread")

    assert heard_before_now(owner, admin).count(UPDATE) == 1
    shows(Editor(admin, note), "Bread")
    saved(note, admin, "Bread")


@pytest.mark.regression(30395, fixed_in="0.12.0")
def test_an_edit_of_a_document_named_like_a_chat_does_not_stop_its_reply(admin, user, upstream):
    turn, hold = begin_story(upstream, admin.client())
    editor = Editor(user, notes.create(user))

    editor.send("ydoc:document:join", document_id=turn.chat_id)
    editor.send(UPDATE, document_id=turn.chat_id, **editor.draft("Bread"))

    hold.release()
    assert turn.wait().content == "Once upon a time"


def test_a_save_reaches_the_open_tabs(admin, user):
    note = notes.create(admin, readers=[user])
    reader = Editor(user, note)

    ok(admin.client().post(f"{note.url}/update", json={"title": "New", "data": {"content": {"md": "Tea"}}}))

    event = reader.socket.wait_for(reader.save_event)
    assert (event["id"], event["title"], event["data"]["content"]["md"]) == (note.id, "New", "Tea")


@pytest.mark.parametrize("via", ["user", "group"])
def test_readers_follow_a_note_live_and_only_writers_type(cast, via):
    cast.permit("sharing.notes")
    note = notes.create(cast.owner, **cast.sharing(via))
    people = [cast.stranger, cast.reader, cast.writer, cast.admin, cast.owner]
    tabs = {person.name: Editor(person, note) for person in people}
    drafts = {name: tab.draft(f"{name} ") for name, tab in tabs.items()}

    for name, tab in tabs.items():
        tab.send(UPDATE, **drafts[name])
    # Before the save, which unshares the note on releases that have #30175.
    latecomer = Editor(cast.reader, note)
    ok(cast.owner.client().post(f"{note.url}/update", json={"title": "New"}))

    latecomer.socket.wait_for(STATE)
    assert set(latecomer.text.split()) == {"writer", "admin", "owner"}
    heard = heard_before_now(tabs["reader"], cast.reader)
    assert (heard.count(UPDATE), heard.count(latecomer.save_event)) == (3, 1)
    assert heard_before_now(tabs["stranger"], cast.stranger) == []


@pytest.mark.regression(31552, fixed_in="0.12.0")
def test_a_note_does_not_open_live_without_the_permission_for_notes(admin, user, configure):
    note = notes.create(admin, writers=[user])
    configure("permissions", features={"notes": False})
    owner, barred = Editor(admin, note), Editor(user, note)

    owner.send(UPDATE, update=owner.draft("Secret")["update"])
    ok(admin.client().post(f"{note.url}/update", json={"title": "New"}))

    configure("permissions", features={"notes": True})
    assert heard_before_now(barred, user) == []
    assert STATE in heard_before_now(owner, admin)


def test_another_spelling_of_the_documents_name_lets_no_stranger_in(admin, user):
    note = notes.create(admin)
    owner, stranger = Editor(admin, note), Editor(user, note)
    owner.send(UPDATE, update=owner.draft("Secret")["update"])

    for editor in owner, stranger:
        editor.send("ydoc:document:join", document_id=f"note_{note.id}")
        editor.send(STATE)

    assert heard_before_now(owner, admin).count(STATE) == 3
    assert heard_before_now(stranger, user) == []


@pytest.mark.parametrize("via", ["user", "group"])
def test_unsharing_a_note_takes_its_open_tabs_out_of_the_rooms(admin, user, via):
    note = notes.create(admin, writers=[user if via == "user" else groups.create(admin, members=[user])])
    owner, former = Editor(admin, note), Editor(user, note)
    owner.type("Shared")
    shows(former, "Shared")
    since = len(former.socket.received)

    ok(admin.client().post(f"{note.url}/access/update", json={"access_grants": []}))

    former.type(" defaced")
    former.send(CURSOR, update=[1])
    owner.type(" no more")
    ok(admin.client().post(f"{note.url}/update", json={"title": "Private"}))
    former.send(STATE)
    assert heard_before_now(former, user, since) == []
    assert {UPDATE, CURSOR}.isdisjoint(heard_before_now(owner, admin))
    saved(note, admin, "Shared no more")


@pytest.mark.parametrize("how", ["left the group", "group deleted"])
def test_losing_the_group_ends_the_connection_and_bars_the_way_back(admin, user, how):
    group = groups.create(admin, members=[user])
    note = notes.create(admin, readers=[group])
    former = Editor(user, note)
    former.socket.wait_for(STATE)

    if how == "left the group":
        ok(admin.client().post(f"{group.url}/users/remove", json={"user_ids": [user.id]}))
    else:
        ok(admin.client().delete(f"{group.url}/delete"))

    wait_for(lambda: not former.socket.connected, what="the server to end the connection")
    assert heard_before_now(Editor(user, note), user) == []


def test_a_writer_who_becomes_a_reader_follows_and_cannot_type(admin, user):
    note = notes.create(admin, writers=[user])
    owner, demoted = Editor(admin, note), Editor(user, note)
    read = {"principal_type": "user", "principal_id": user.id, "permission": "read"}

    ok(admin.client().post(f"{note.url}/access/update", json={"access_grants": [read]}))

    owner.type("Mine")
    shows(demoted, "Mine")
    demoted.type(" and mine")
    assert UPDATE not in heard_before_now(owner, admin)
    saved(note, admin, "Mine")


# not asserted
