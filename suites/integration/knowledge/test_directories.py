"""Directories inside a knowledge base, and syncing them with a folder on the user's machine."""

import hashlib
import json

import pytest

from harness.client import files, knowledge, retrieval
from harness.instance.http import ok


@pytest.fixture
def base(admin):
    return knowledge.create(admin)


def listing(person, base, directory=""):
    """The names of the directories and then of the files at one level."""
    listed = ok(person.client().get(f"{base.url}/files", params={"directory_id": directory}))
    return [each["name"] for each in listed["directories"]] + [each["filename"] for each in listed["items"]]


def entry(path, name, text):
    checksum = hashlib.sha256(text.encode()).hexdigest()
    return {"path": path, "filename": name, "checksum": checksum, "size": len(text)}


def test_directories_nest_and_show_the_way_back(admin, base):
    travel = base.make_directory(admin, "Travel")

    created = admin.client().post(f"{base.url}/dirs/create", json={"name": "Boats", "parent_id": travel})

    boats = created.json()["id"]
    assert (listing(admin, base), listing(admin, base, travel)) == (["Travel"], ["Boats"])
    inside = ok(admin.client().get(f"{base.url}/files", params={"directory_id": boats}))
    assert [each["name"] for each in inside["breadcrumbs"]] == ["Travel", "Boats"]


def test_a_moved_file_is_listed_in_its_directory_and_still_found(admin, base):
    file, travel = base.add(admin, files.upload(admin, "a.txt", "Ferry")), base.make_directory(admin, "Travel")

    moved = admin.client().post(f"{base.url}/file/move", json={"file_id": file.id, "directory_id": travel})

    assert moved.status_code == 200
    assert (listing(admin, base), listing(admin, base, travel)) == (["Travel"], ["a.txt"])
    assert retrieval.search(admin, base.id) == ["Ferry"]


@pytest.mark.parametrize(
    ("form", "top", "inside"),
    [({"name": "Ships"}, ["Travel"], ["Ships"]), ({"parent_id": None}, ["Boats", "Travel"], [])],
    ids=["renamed in place", "moved to the top"],
)
def test_a_directory_is_renamed_or_moved(admin, base, form, top, inside):
    travel = base.make_directory(admin, "Travel")
    boats = base.make_directory(admin, "Boats", travel)

    updated = admin.client().post(f"{base.url}/dirs/{boats}/update", json=form)

    assert updated.status_code == 200
    assert (sorted(listing(admin, base)), listing(admin, base, travel)) == (top, inside)


@pytest.mark.parametrize("target", ["itself", "its child"])
def test_a_directory_cannot_be_moved_into_itself(admin, base, target):
    travel = base.make_directory(admin, "Travel")
    parent = {"itself": travel, "its child": base.make_directory(admin, "Boats", travel)}[target]

    moved = admin.client().post(f"{base.url}/dirs/{travel}/update", json={"parent_id": parent})

    assert moved.status_code == 400
    assert listing(admin, base) == ["Travel"]


@pytest.mark.parametrize(
    ("move_files", "names", "passages"),
    [(True, ["a.txt"], ["Ferry"]), (False, [], [])],
    ids=["keeping its files", "with its files"],
)
def test_deleting_a_directory_covers_the_directories_below(admin, base, move_files, names, passages):
    travel = base.make_directory(admin, "Travel")
    base.add(admin, files.upload(admin, "a.txt", "Ferry"), base.make_directory(admin, "Boats", travel))

    deleted = admin.client().delete(f"{base.url}/dirs/{travel}/delete", params={"move_files": move_files})

    assert deleted.status_code == 200
    assert listing(admin, base) == base.file_names(admin) == names
    assert retrieval.search(admin, base.id) == passages


@pytest.mark.regression(29887, fixed_in="0.11.4")
def test_a_directory_is_out_of_reach_through_another_base(admin, user):
    private, shared = knowledge.create(admin), knowledge.create(admin, writers=[user])
    foreign, file = private.make_directory(admin, "Private"), shared.add(user, files.upload(user))
    client = user.client()

    refused = [
        client.post(f"{shared.url}/dirs/{foreign}/update", json={"name": "Mine"}),
        client.post(f"{shared.url}/dirs/create", json={"name": "Mine", "parent_id": foreign}),
        client.post(f"{shared.url}/file/move", json={"file_id": file.id, "directory_id": foreign}),
        client.delete(f"{shared.url}/dirs/{foreign}/delete"),
    ]
    client.post(f"{shared.url}/sync/cleanup", json={"file_ids": [], "dir_ids": [foreign]})

    assert [response.status_code for response in refused] == [404] * 4
    assert (listing(admin, private), listing(admin, private, foreign)) == (["Private"], [])


def test_a_sync_plan_tells_new_changed_and_vanished_files_apart(admin, base):
    travel, old = base.make_directory(admin, "travel"), base.make_directory(admin, "old")
    base.add(admin, files.upload(admin, "same.txt", "Same"), travel)
    changed = base.add(admin, files.upload(admin, "changed.txt", "Before"))
    gone = base.add(admin, files.upload(admin, "gone.txt", "Gone"), old)
    manifest = [
        entry("travel", "same.txt", "Same"),
        entry("", "changed.txt", "After"),
        entry("travel/sea/boats", "new.txt", "New"),
    ]

    plan = admin.client().post(f"{base.url}/sync/diff", json={"manifest": manifest})

    assert plan.json() == {
        "added": [{"filename": "new.txt", "path": "travel/sea/boats"}],
        "modified": [{"filename": "changed.txt", "path": "", "stale_file_id": changed.id}],
        "deleted": [{"file_id": gone.id, "filename": "gone.txt"}],
        "mkdir": ["travel/sea", "travel/sea/boats"],
        "rmdir": [old],
        "unmodified_count": 1,
        "directory_map": {"travel": travel, "old": old},
    }


@pytest.mark.regression(27987, fixed_in="0.12.0")
def test_a_sync_plan_leaves_out_a_file_that_is_still_being_indexed(admin, base, listener, configure):
    client, plans = admin.client(), []
    manifest = [entry("", "ferry.txt", "Ferry"), entry("", "new.txt", "New")]

    def embed(_):
        plans.append(ok(client.post(f"{base.url}/sync/diff", json={"manifest": manifest})))
        return {"data": [{"index": 0, "embedding": [1.0, 0.0]}]}

    listener.route("POST", "/embeddings", embed)
    configure("embedding", openai_config={"url": listener.url})

    client.post(
        "/api/v1/files/?process_in_background=false",
        files={"file": ("ferry.txt", b"Ferry")},
        data={"metadata": json.dumps({"knowledge_id": base.id})},
    )

    assert plans[0]["added"] == [{"filename": "new.txt", "path": ""}]


def test_a_syncs_clean_up_deletes_only_files_that_no_other_base_holds(admin, base, instance):
    old = base.make_directory(admin, "old")
    stale, shared, foreign = (files.upload(admin, f"{text}.txt", text) for text in ("stale", "shared", "foreign"))
    base.add(admin, stale, old)
    other = knowledge.create(admin, files=[base.add(admin, shared)])

    cleaned = admin.client().post(
        f"{base.url}/sync/cleanup", json={"file_ids": [stale.id, shared.id, foreign.id], "dir_ids": [old]}
    )

    assert cleaned.status_code == 200
    assert listing(admin, base) == retrieval.search(admin, base.id) == []
    assert other.file_names(admin) == ["shared.txt"]
    assert files.on_disk(instance) == [b"foreign", b"shared"]


@pytest.mark.parametrize("way", ["deleting", "syncing"])
def test_a_writer_who_empties_a_directory_does_not_delete_the_owners_upload(admin, user, way):
    base = knowledge.create(admin, writers=[user])
    drawer = base.make_directory(admin, "Drawer")
    file = base.add(admin, files.upload(admin, content="Keys"), drawer)

    if way == "deleting":
        emptied = user.client().delete(f"{base.url}/dirs/{drawer}/delete?move_files=false")
    else:
        emptied = user.client().post(f"{base.url}/sync/cleanup", json={"file_ids": [file.id], "dir_ids": [drawer]})

    assert (emptied.status_code, base.file_names(admin)) == (200, [])
    assert admin.client().get(f"{file.url}/content").text == "Keys"
