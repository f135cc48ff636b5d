"""A person's own folders, and the chats in them."""

import pytest

from harness import reply
from harness.chat import ask, conversation
from harness.client import chats, folders
from harness.client.chats import titles
from harness.client.folders import URL
from harness.instance.http import ok


@pytest.mark.smoke
def test_a_chat_moves_into_a_folder_and_out_again(user):
    chat, client = chats.create(user, "Plan"), user.client()
    folder = client.post(f"{URL}/", json={"name": "Work"}).json()

    client.post(f"{chat.url}/folder", json={"folder_id": folder["id"]})
    assert titles(client.get(f"{chats.URL}/folder/{folder['id']}/list")) == ["Plan"]
    assert titles(client.get(f"{chats.URL}/")) == []

    client.post(f"{chat.url}/folder", json={"folder_id": None})
    assert titles(client.get(f"{chats.URL}/folder/{folder['id']}/list")) == []
    assert titles(client.get(f"{chats.URL}/")) == ["Plan"]


def test_a_folders_export_includes_its_subfolders(user):
    outer = folders.create(user, "Outer")
    chats.create(user, "Deep", folder=folders.create(user, "Inner", parent=outer))
    chats.create(user, "Shallow", folder=outer)
    chats.create(user, "Outside")

    assert sorted(titles(user.client().get(f"{chats.URL}/folder/{outer.id}"))) == ["Deep", "Shallow"]


def test_an_update_keeps_the_settings_that_it_does_not_name(user):
    folder = folders.create(user, "Old", data={"system_prompt": "Be brief"})

    user.client().post(f"{folder.url}/update", json={"name": "New", "data": {"model_ids": ["second"]}})

    stored = ok(user.client().get(folder.url))
    assert (stored["name"], stored["data"]) == ("New", {"system_prompt": "Be brief", "model_ids": ["second"]})


def test_a_folder_stays_expanded(user):
    folder = folders.create(user, "Work")
    assert folders.listed(user)["Work"]["is_expanded"] is False

    user.client().post(f"{folder.url}/update/expanded", json={"is_expanded": True})

    assert folders.listed(user)["Work"]["is_expanded"] is True


def test_a_folder_moves_into_another(user):
    outer, inner = folders.create(user, "Outer"), folders.create(user, "Inner")

    user.client().post(f"{inner.url}/update/parent", json={"parent_id": outer.id})

    assert folders.listed(user)["Inner"]["parent_id"] == outer.id


@pytest.mark.regression(28748, fixed_in="0.11.1")
def test_a_folder_cannot_move_into_its_own_subfolder(user):
    outer = folders.create(user, "Outer")
    inner = folders.create(user, "Inner", parent=outer)

    moved = user.client().post(f"{outer.url}/update/parent", json={"parent_id": inner.id})

    assert moved.status_code == 400
    assert ok(user.client().get(outer.url))["parent_id"] is None


@pytest.mark.parametrize("way", ["create", "rename", "move"])
def test_neighbouring_folders_cannot_share_a_name(user, way):
    other = folders.create(user, "Other")
    folders.create(user, "Work")
    namesake = folders.create(user, "WORK", parent=other)
    before = folders.listed(user)
    url, form = {
        "create": (f"{URL}/", {"name": "work"}),
        "rename": (f"{other.url}/update", {"name": "work"}),
        "move": (f"{namesake.url}/update/parent", {"parent_id": None}),
    }[way]

    refused = user.client().post(url, json=form)

    assert refused.status_code == 400
    assert folders.listed(user) == before


def test_two_people_can_give_their_folders_the_same_names(admin, user):
    for name in "Work", "Home":
        folders.create(admin, name)
    renamed = folders.create(user, "Other")

    user.client().post(f"{URL}/", json={"name": "Work"})
    user.client().post(f"{renamed.url}/update", json={"name": "Home"})

    assert folders.listed(user).keys() == folders.listed(admin).keys() == {"Work", "Home"}


def test_a_chat_cannot_move_into_somebody_elses_folder(admin, user):
    chat = chats.create(user, "Plan")

    moved = user.client().post(f"{chat.url}/folder", json={"folder_id": folders.create(admin).id})

    assert moved.status_code == 404
    assert titles(user.client().get(f"{chats.URL}/")) == ["Plan"]


@pytest.mark.parametrize(
    ("delete_contents", "left"), [(True, ["Outside"]), (False, ["Deep", "Outside"])], ids=["with chats", "without"]
)
def test_deleting_a_folder_deletes_its_subfolders(user, delete_contents, left):
    outer = folders.create(user, "Outer")
    deep = chats.create(user, "Deep", folder=folders.create(user, "Inner", parent=outer))
    chats.create(user, "Outside")

    deleted = user.client().delete(outer.url, params={"delete_contents": delete_contents})

    assert deleted.json() is True
    assert folders.listed(user) == {}
    assert sorted(titles(user.client().get(f"{chats.URL}/"))) == left
    assert user.client().get(deep.url).is_success is not delete_contents


def test_deleting_a_folder_is_no_way_around_the_permission_to_delete_chats(user, configure):
    outer = folders.create(user, "Outer")
    chat = chats.create(user, folder=folders.create(user, "Inner", parent=outer))
    configure("permissions", chat={"delete": False})

    refused = user.client().delete(outer.url)

    assert refused.status_code == 403
    assert user.client().get(chat.url).status_code == 200


def test_a_folders_system_prompt_reaches_the_model_only_from_its_chats(user, upstream):
    folder = folders.create(user, data={"system_prompt": "Answer in rhyme"})
    upstream.queue(reply.text("In time"), reply.text("Plain"))

    inside = ask(user.client(), "Inside", folder_id=folder.id)
    ask(user.client(), "Outside")

    filed, loose = map(conversation, upstream.chat_requests())
    assert filed == [("system", "Answer in rhyme"), ("user", "Inside")]
    assert loose == [("user", "Outside")]
    assert ok(user.client().get(inside.chat_url))["folder_id"] == folder.id


@pytest.mark.parametrize(
    ("section", "change"),
    [("admin", {"ENABLE_FOLDERS": False}), ("permissions", {"features": {"folders": False}})],
    ids=["for everyone", "for users"],
)
def test_folders_can_be_turned_off(user, configure, section, change):
    folders.create(user)

    configure(section, **change)

    assert user.client().get(f"{URL}/").status_code == 403


def test_without_the_permission_nothing_can_be_done_with_an_earlier_folder(user, configure, target):
    folder, client = folders.create(user, "Work"), user.client()
    before = folders.listed(user)
    form = {"name": "Changed", "parent_id": None, "is_expanded": True, "access_grants": []}
    routes = [("GET", folder.url), *(("POST", f"{folder.url}/update{each}") for each in ("", "/parent", "/expanded"))]
    if target.has("0.10.0"):
        routes += [("GET", f"{URL}/shared"), ("GET", f"{folder.url}/shared/chats")]
        routes += [("POST", f"{folder.url}/access/update")]
    if target.has("0.11.0"):
        routes += [("POST", f"{folder.url}/read")]
    routes += [("DELETE", folder.url)]
    configure("permissions", features={"folders": False})

    # The form for an update takes no other field.
    forms = {("POST", f"{folder.url}/update"): {"name": "Changed"}}
    answers = {route: client.request(*route, json=forms.get(route, form)).status_code for route in routes}

    assert answers == dict.fromkeys(routes, 403)
    configure("permissions", features={"folders": True})
    assert folders.listed(user) == before


@pytest.mark.regression(28695, fixed_in="0.11.1")
@pytest.mark.parametrize("name", ["Plan_A", "Plan%"])
def test_a_name_is_not_taken_for_a_pattern(user, name):
    folders.create(user, "Plan A")

    user.client().post(f"{URL}/", json={"name": name})

    assert folders.listed(user).keys() == {"Plan A", name}


@pytest.mark.regression(30169, fixed_in="0.11.4")
def test_a_folder_may_be_dropped_where_it_already_is(user):
    outer = folders.create(user, "Outer")
    inner = folders.create(user, "Inner", parent=outer)

    moved = user.client().post(f"{inner.url}/update/parent", json={"parent_id": outer.id})

    assert (moved.status_code, folders.listed(user)["Inner"]["parent_id"]) == (200, outer.id)


@pytest.mark.regression(30163, fixed_in="0.11.4")
def test_deleting_a_folder_and_keeping_its_chats_needs_no_permission_to_delete_chats(user, configure):
    folder = folders.create(user)
    chats.create(user, "Kept", folder=folder)
    configure("permissions", chat={"delete": False})

    user.client().delete(folder.url, params={"delete_contents": False})

    assert (folders.listed(user), titles(user.client().get(f"{chats.URL}/"))) == ({}, ["Kept"])
