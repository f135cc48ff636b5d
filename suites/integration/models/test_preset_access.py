"""Who may see, use and change a preset."""

import pytest

from harness import access, reply
from harness.chat import MODEL, UNLISTED_MODEL
from harness.client import groups, models
from harness.client.grants import EVERYONE, grants

URL = "/api/v1/models"
EDITORS = {"owner", "writer", "admin"}
READERS = EDITORS | {"reader"}
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture(params=["user", "group"])
def matrix(request, cast):
    cast.permit("workspace.models", "workspace.models_export", "workspace.models_import", "sharing.models")
    sharing = cast.sharing(request.param)

    def make():
        return models.create(cast.owner, "Head cook", params={"system": "Secret recipe"}, **sharing)

    return lambda call: access.matrix(cast, make, call)


def renamed(preset):
    return {"id": preset.id, "name": "Changed", "base_model_id": MODEL, "meta": {}, "params": {}}


def test_readers_see_a_preset_and_only_editors_its_prompt(matrix):
    for path in f"{URL}/model?id={{}}", f"{URL}/list":
        outcome = matrix(lambda client, preset, path=path: client.get(path.format(preset.id)))

        assert outcome.saw("Head cook") == READERS, path
        assert outcome.saw("Secret recipe") == EDITORS, path


def test_the_model_picker_offers_a_preset_to_readers_without_its_prompt(matrix):
    outcome = matrix(lambda client, _: client.get("/api/models"))

    assert outcome.saw("Head cook") == READERS
    assert outcome.saw("Secret recipe") <= EDITORS


def test_only_editors_export_a_preset(matrix):
    outcome = matrix(lambda client, _: client.get(f"{URL}/export"))

    assert outcome.saw("Secret recipe") == EDITORS


@pytest.mark.since("0.12.0")
def test_only_editors_see_a_presets_history(matrix):
    outcome = matrix(lambda client, preset: client.get(f"{URL}/model/history?id={preset.id}"))

    assert outcome.allowed == EDITORS


@pytest.mark.parametrize("path", ["/api/chat/completions", "/openai/chat/completions", "/api/v1/tasks/moa/completions"])
def test_only_readers_talk_to_a_preset(matrix, upstream, path):
    upstream.queue(*(reply.text("Soup") for _ in READERS))
    form = {"messages": HELLO, "prompt": "Hello", "responses": []}

    outcome = matrix(lambda client, preset: client.post(path, json=form | {"model": preset.id}))

    assert outcome.saw("Soup") == READERS
    assert len(upstream.chat_requests()) == len(READERS)


CHANGES = {
    "update": lambda client, preset: client.post(f"{URL}/model/update", json=renamed(preset)),
    "toggle": lambda client, preset: client.post(f"{URL}/model/toggle?id={preset.id}"),
    "delete": lambda client, preset: client.post(f"{URL}/model/delete", json={"id": preset.id}),
    "unshare": lambda client, preset: client.post(
        f"{URL}/model/access/update", json={"id": preset.id, "access_grants": []}
    ),
    "import": lambda client, preset: client.post(f"{URL}/import", json={"models": [renamed(preset)]}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_only_editors_change_a_preset(matrix, change):
    outcome = matrix(CHANGES[change])

    assert outcome.changed == EDITORS


def test_a_preset_does_not_open_a_base_model_that_is_closed(user, upstream):
    groups.permit(user, "workspace.models")
    preset = models.create(user, base=UNLISTED_MODEL)

    asked = user.client().post("/api/chat/completions", json={"model": preset.id, "messages": HELLO})

    assert asked.is_client_error
    assert upstream.chat_requests() == []


def test_leaving_a_group_ends_the_use_of_its_presets(admin, user):
    group = groups.create(admin, members=[user])
    preset = models.create(admin, readers=[group])
    assert preset.id in models.listed(user)

    admin.client().post(f"{group.url}/users/remove", json={"user_ids": [user.id]})

    asked = user.client().post("/api/chat/completions", json={"model": preset.id, "messages": HELLO})
    assert asked.is_client_error
    assert preset.id not in models.listed(user)


@pytest.mark.parametrize("permitted", [True, False], ids=["permitted", "not-permitted"])
def test_making_a_preset_public_needs_the_permission(user, make_user, permitted):
    groups.permit(user, "workspace.models", "sharing.models", *["sharing.public_models"] * permitted)
    preset = models.create(user)

    user.client().post(f"{URL}/model/access/update", json={"id": preset.id, "access_grants": grants([EVERYONE])})

    assert (preset.id in models.listed(make_user())) is permitted


@pytest.mark.regression(30093, fixed_in="0.11.4")
def test_a_save_by_an_editor_who_may_not_share_keeps_the_sharing(admin, user, make_user):
    groups.permit(user, "workspace.models")
    preset = models.create(admin, readers=[EVERYONE], writers=[user])

    form = renamed(preset) | {"access_grants": grants([EVERYONE], [user])}
    user.client().post(f"{URL}/model/update", json=form)

    assert models.listed(make_user()).get(preset.id, {}).get("name") == "Changed"
