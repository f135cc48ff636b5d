"""The files that a preset carries: its knowledge, its background and its avatar."""

import json
import struct

import pytest

from harness.chat import MODEL
from harness.client import files, groups, models
from harness.fakes.media.samples import png
from harness.instance.http import ok

URL = "/api/v1/models"


def smallest_avatar():
    """A VRM 1.0 file: binary glTF whose skeleton has a trunk and arms."""
    bones = ["hips", "spine", "head", "leftUpperArm", "rightUpperArm", "leftLowerArm", "rightLowerArm"]
    skeleton = {"humanoid": {"humanBones": {bone: {"node": index} for index, bone in enumerate(bones)}}}
    scene = {"nodes": [{}] * len(bones), "buffers": [{"byteLength": 0}], "extensions": {"VRMC_vrm": skeleton}}
    text = json.dumps(scene).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", 0, b"BIN")
    return struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks)) + chunks


def as_knowledge(file):
    return {"knowledge": [file.attachment]}


def as_background(file):
    return {"background_image_url": f"{file.url}/content"}


def as_avatar(file):
    return {"voice_avatar": {"file_id": file.id}}


each_use = pytest.mark.parametrize(
    ("name", "content", "meta"),
    [
        pytest.param("recipe.txt", b"Salt", as_knowledge, id="knowledge"),
        pytest.param("kitchen.png", png(), as_background, id="background", marks=pytest.mark.since("0.11.4")),
        pytest.param("cook.vrm", smallest_avatar(), as_avatar, id="avatar", marks=pytest.mark.since("0.12.0")),
    ],
)


def form(id, meta):
    return {"id": id, "name": "Cook", "base_model_id": MODEL, "meta": meta, "params": {}, "access_grants": []}


@each_use
def test_a_presets_file_is_open_to_its_readers_alone(user, make_user, name, content, meta):
    groups.permit(user, "workspace.models", "sharing.models")
    reader, file = make_user(), files.upload(user, name, content, process=False)

    models.create(user, meta=meta(file), readers=[reader])

    assert reader.client().get(f"{file.url}/content").content == content
    assert make_user().client().get(f"{file.url}/content").status_code == 404


@each_use
def test_nobody_gives_a_preset_a_file_that_they_cannot_read(admin, user, name, content, meta):
    groups.permit(user, "workspace.models", "workspace.models_import")
    own, file, client = models.create(user), files.upload(admin, name, content, process=False), user.client()

    created = client.post(f"{URL}/create", json=form("created", meta(file)))
    updated = client.post(f"{URL}/model/update", json=form(own.id, meta(file)))
    client.post(f"{URL}/import", json={"models": [form("imported", meta(file))]})

    assert (created.status_code, updated.status_code) == (403, 403)
    assert [each["id"] for each in ok(client.get(f"{URL}/list"))["items"]] == [own.id]
    assert client.get(f"{file.url}/content").status_code == 404


def test_the_owner_of_a_preset_reads_but_cannot_delete_a_file_that_another_put_there(admin, user):
    groups.permit(user, "workspace.models")
    own, file = models.create(user), files.upload(admin, content="Salt", process=False)
    ok(admin.client().post(f"{URL}/model/update", json=form(own.id, as_knowledge(file))))

    deleted = user.client().delete(file.url)

    assert deleted.status_code == 404
    assert user.client().get(f"{file.url}/content").text == "Salt"


@pytest.mark.since("0.11.4")
def test_a_background_travels_with_an_export(admin):
    file, client = files.upload(admin, "kitchen.png", png(), process=False), admin.client()
    preset = models.create(admin, meta=as_background(file))
    exported = ok(client.get(f"{URL}/export"))
    ok(client.post(f"{URL}/model/delete", json={"id": preset.id}))
    ok(client.delete(file.url))

    imported = client.post(f"{URL}/import", json={"models": exported})

    assert imported.json() is True
    background = client.get(ok(client.get(preset.url))["meta"]["background_image_url"])
    assert (background.headers["content-type"], background.content) == ("image/png", png())
