"""Who may do what with a shared folder, its subfolders and its chats."""

import pytest

from harness import access, reply
from harness.chat import ask, request_body
from harness.client import chats, files, folders, grants, groups
from harness.client.folders import URL
from harness.client.sockets import Socket
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.10.0")

READERS = {"owner", "reader", "writer", "admin"}


@pytest.fixture(params=["user", "group"])
def shared(request, cast):
    """Makes a folder that is shared by grants to users, or to groups."""
    cast.permit("sharing.folders")
    sharing, names = cast.sharing(request.param), (f"Secret {number}" for number in range(99))
    return lambda: folders.share(cast.owner, folders.create(cast.owner, next(names)), **sharing)


def test_readers_see_a_folder_and_all_that_is_below_it(cast, shared):
    inner = folders.create(cast.owner, "Secret inside", parent=shared())
    chat = chats.create(cast.owner, "Secret chat", folder=inner)

    def saw(url, text):
        return access.matrix(cast, lambda: inner, lambda client, _: client.get(url)).saw(text)

    assert saw(inner.url, inner.name) == READERS
    assert saw(f"{inner.url}/shared/chats", chat.title) == READERS
    assert saw(chat.url, chat.title) == READERS
    assert saw(f"{URL}/shared", inner.name) - {"owner"} == {"reader", "writer"}
    assert saw(f"{URL}/", inner.name) == {"owner"}
    assert saw(f"{chats.URL}/folder/{inner.id}", chat.title) == {"owner"}


@pytest.mark.parametrize(
    ("method", "path", "body", "people"),
    [
        pytest.param("POST", "/update", {"data": {"system_prompt": "New"}}, {"owner", "writer", "admin"}, id="edit"),
        pytest.param(
            "POST",
            "/update",
            {"data": {"share_mode": "continue"}},
            {"owner", "admin"},
            id="allow replies",
            marks=pytest.mark.since("0.12.0"),
        ),
        pytest.param("POST", "/access/update", {"access_grants": []}, {"owner", "admin"}, id="share"),
        pytest.param("DELETE", "", None, {"owner", "admin"}, id="delete"),
    ],
)
def test_who_can_change_a_folder(cast, shared, method, path, body, people):
    outcome = access.matrix(cast, shared, lambda client, folder: client.request(method, folder.url + path, json=body))

    assert outcome.allowed == outcome.changed == people


def test_only_writers_can_start_a_chat_in_a_folder(cast, shared):
    outcome = access.matrix(
        cast,
        shared,
        lambda client, folder: client.post(f"{chats.URL}/new", json={"chat": {}, "folder_id": folder.id}),
        read=lambda owner, folder: owner.get(f"{folder.url}/shared/chats"),
    )

    assert outcome.allowed == outcome.changed == {"owner", "writer"}


def test_only_writers_can_add_a_subfolder(cast, shared):
    outcome = access.matrix(
        cast,
        shared,
        lambda client, folder: client.post(f"{URL}/", json={"name": "Inner", "parent_id": folder.id}),
        read=lambda owner, _: owner.get(f"{URL}/"),
    )

    assert outcome.allowed == outcome.changed == {"owner", "writer", "admin"}


@pytest.mark.parametrize(
    ("method", "path", "body", "people"),
    [
        pytest.param("POST", "", {"chat": {"title": "Changed"}}, {"owner"}, id="rename"),
        pytest.param("POST", "/folder", {"folder_id": None}, {"owner"}, id="move out"),
        pytest.param("DELETE", "", None, {"owner", "admin"}, id="delete"),
    ],
)
def test_writers_cannot_change_the_owners_chats(cast, shared, method, path, body, people):
    folder = shared()

    outcome = access.matrix(
        cast,
        lambda: chats.create(cast.owner, folder=folder),
        lambda client, chat: client.request(method, chat.url + path, json=body),
    )

    assert outcome.allowed == outcome.changed == people


@pytest.mark.since("0.12.4")
def test_sharing_a_folder_needs_the_permission(user, make_user):
    bob, folder = make_user(), folders.create(user)

    user.client().post(f"{folder.url}/access/update", json={"access_grants": grants.grants([bob])})

    assert bob.client().get(folder.url).status_code == 404


def test_deleting_a_folder_gives_other_people_their_chats_back(admin, user):
    folder = folders.share(admin, folders.create(admin), writers=[user])
    chats.create(user, "Contributed", folder=folder)

    deleted = admin.client().delete(folder.url)

    assert deleted.json() is True
    assert chats.titles(user.client().get(f"{chats.URL}/")) == ["Contributed"]


def test_deleting_a_folder_spares_the_links_and_folders_of_other_people(admin, user):
    folder = folders.share(admin, folders.create(admin), writers=[user])
    link = chats.share(user, chats.create(user, "Contributed", folder=folder))
    ok(user.client().post(f"{folders.create(user, 'Moved in').url}/update/parent", json={"parent_id": folder.id}))

    deleted = admin.client().delete(folder.url)

    assert deleted.json() is True
    assert user.client().get(link.url).status_code == 200
    assert folders.listed(user).keys() == {"Moved in"}


def test_a_folder_with_only_other_peoples_chats_is_deleted_without_the_permission_to_delete_chats(
    admin, user, configure
):
    groups.permit(user, "sharing.folders")
    folder = folders.share(user, folders.create(user), writers=[admin])
    chats.create(admin, "Contributed", folder=folder)
    configure("permissions", chat={"delete": False})

    deleted = user.client().delete(folder.url)

    assert (deleted.status_code, folders.listed(user)) == (200, {})
    assert chats.titles(admin.client().get(f"{chats.URL}/")) == ["Contributed"]


def test_each_person_lists_their_own_chats_in_a_folder_and_may_only_read_the_others(admin, user):
    folder = folders.share(admin, folders.create(admin), writers=[user])
    chats.create(admin, "Theirs", folder=folder)
    chats.create(user, "Mine", folder=folder)

    own = user.client().get(f"{chats.URL}/folder/{folder.id}/list")
    everyones = user.client().get(f"{folder.url}/shared/chats")

    assert chats.titles(own) == ["Mine"]
    assert {chat["title"]: chat["readonly"] for chat in everyones.json()["chats"]} == {"Mine": False, "Theirs": True}


@pytest.mark.parametrize("permission", ["read", "write"])
def test_people_are_told_whether_they_may_write_in_a_folder_and_below_it(admin, user, target, permission):
    folder = folders.create(admin, "Outer")
    inner = folders.create(admin, "Inner", parent=folder)

    folders.share(admin, folder, readers=[user], writers=[user] if permission == "write" else [])

    listed = {each["name"]: each["permission"] for each in user.client().get(f"{URL}/shared").json()}
    assert listed == {"Outer": permission, "Inner": permission}
    assert user.client().get(f"{inner.url}/shared/chats").json()["folder_permission"] == permission
    if target.has("0.11.4"):
        assert user.client().get(inner.url).json()["write_access"] is (permission == "write")


@pytest.mark.since("0.12.4")
@pytest.mark.parametrize("action", ["rename", "move"])
def test_organising_a_contributed_chat_neither_shows_nor_changes_its_settings(admin, user, action):
    folder = folders.share(admin, folders.create(admin), writers=[user])
    document = chats.document("Untidy", "Question", "Answer") | {"params": {"system": "Private prompt"}}
    chat = chats.restore(user, document, folder_id=folder.id)
    url, form = {
        "rename": (chat.url, {"chat": {"title": "Tidy"}}),
        "move": (f"{chat.url}/folder", {"folder_id": folders.create(admin, "Inner", parent=folder).id}),
    }[action]

    organised = admin.client().post(url, json=form)

    assert (chats.shown(organised), "Private prompt" in organised.text) == (["Question", "Answer"], False)
    assert ok(user.client().get(chat.url))["chat"]["params"] == {"system": "Private prompt"}


@pytest.mark.since("0.12.4")
def test_a_folders_owner_organises_contributed_chats_but_only_within_it(admin, user):
    folder = folders.share(admin, folders.create(admin, "Shared"), writers=[user])
    inner, private = folders.create(admin, "Inner", parent=folder), folders.create(admin, "Private")
    chat = chats.create(user, "Untidy", folder=folder)

    admin.client().post(chat.url, json={"chat": {"title": "Tidy"}})
    admin.client().post(f"{chat.url}/folder", json={"folder_id": inner.id})
    taken = admin.client().post(f"{chat.url}/folder", json={"folder_id": private.id})

    assert taken.status_code == 401
    stored = ok(user.client().get(chat.url))
    assert (stored["title"], stored["folder_id"]) == ("Tidy", inner.id)


@pytest.mark.regression(28366, fixed_in="0.11.1")
def test_a_reader_cannot_start_a_chat_in_a_folder_by_sending_a_message(admin, user, make_user, upstream):
    writer = make_user()
    folder = folders.share(admin, folders.create(admin), readers=[user], writers=[writer])
    upstream.queue(reply.text("Hi"))
    written = ask(writer.client(), "Hello", folder_id=folder.id)
    message = request_body(Socket(user.client()), "Hello", folder_id=folder.id)

    sent = user.client().post("/api/chat/completions", json=message)

    assert sent.status_code == 404
    assert [chat["id"] for chat in ok(admin.client().get(f"{folder.url}/shared/chats"))["chats"]] == [written.chat_id]


@pytest.mark.parametrize(
    ("action", "writing"),
    [
        pytest.param("clone", True, id="clone by a writer", marks=pytest.mark.regression(31370, fixed_in="0.12.0")),
        pytest.param("clone", False, id="clone by a reader"),
        pytest.param("fork", True, id="fork by a writer", marks=pytest.mark.since("0.11.0")),
        pytest.param(
            "fork",
            False,
            id="fork by a reader",
            marks=[pytest.mark.since("0.11.0"), pytest.mark.regression(30069, fixed_in="0.11.4")],
        ),
    ],
)
def test_a_copy_stays_in_the_folder_only_while_its_owner_may_write_there(admin, user, action, writing):
    folder = folders.share(admin, folders.create(admin), writers=[user])
    chat = chats.create(user, folder=folder)
    folders.share(admin, folder, readers=[user], writers=[user] if writing else [])

    copy = user.client().post(f"{chat.url}/{action}", json={})

    assert ok(copy)["folder_id"] == (folder.id if writing else None)


@pytest.mark.regression(30442, fixed_in="0.12.0")
@pytest.mark.parametrize("way", ["edit", "subfolder"])
def test_a_writer_cannot_attach_a_file_that_only_the_folders_owner_may_read(admin, user, way):
    folder, private = folders.share(admin, folders.create(admin), writers=[user]), files.upload(admin)
    url = f"{folder.url}/update" if way == "edit" else f"{URL}/"
    form = {"name": "Inner", "parent_id": folder.id} if way == "subfolder" else {}

    attached = user.client().post(url, json=form | {"data": {"files": [private.attachment]}})

    assert attached.status_code == 403
    assert private.id not in user.client().get(f"{URL}/shared").text


@pytest.mark.parametrize("way", ["edit", "subfolder"])
@pytest.mark.regression(27464, fixed_in="0.11.0")
def test_a_writer_cannot_attach_a_file_that_the_folders_owner_may_not_read(user, make_user, way):
    groups.permit(user, "sharing.folders")
    writer = make_user()
    folder = folders.share(user, folders.create(user), writers=[writer])
    private = files.upload(writer, process=False)
    url = f"{folder.url}/update" if way == "edit" else f"{URL}/"
    form = {"name": "Inner", "parent_id": folder.id} if way == "subfolder" else {}

    attached = writer.client().post(url, json=form | {"data": {"files": [private.attachment]}})

    assert attached.status_code == 403
    assert private.id not in writer.client().get(f"{URL}/shared").text
