"""Making, changing, finding and moving model presets."""

import base64

import pytest

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, UNLISTED_MODEL, ask, conversation
from harness.client import groups, models, notes
from harness.instance.http import ok

URL = "/api/v1/models"
COOK = {"id": "team/cook", "name": "Cook", "base_model_id": MODEL, "meta": {}, "params": {"system": "Cook."}}
HELLO = [{"role": "user", "content": "Hello"}]


def test_a_new_preset_is_listed_and_answers_through_its_base_model(user, upstream):
    groups.permit(user, "workspace.models")
    upstream.queue(reply.text("Soup"))

    created = user.client().post(f"{URL}/create", json=COOK)

    assert (created.status_code, created.json()["user_id"]) == (200, user.id)
    assert models.listed(user)["team/cook"]["name"] == "Cook"
    assert ask(user.client(), "Lunch?", model="team/cook").content == "Soup"
    sent = upstream.chat_requests()[0]
    assert (sent["model"], conversation(sent)[0]) == (MODEL, ("system", "Cook."))


def test_making_a_preset_needs_the_permission(user, admin):
    created = user.client().post(f"{URL}/create", json=COOK)

    assert created.status_code == 401
    assert "team/cook" not in models.listed(admin)


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({"id": SECOND_MODEL}, id="id-of-a-record"),
        pytest.param({"id": UNLISTED_MODEL}, id="id-of-a-providers-model"),
        pytest.param({"id": "x" * 257}, id="long-id"),
        pytest.param({"base_model_id": None}, id="no-base"),
    ],
)
def test_a_user_cannot_make_a_preset_with(user, admin, changes):
    groups.permit(user, "workspace.models")

    created = user.client().post(f"{URL}/create", json=COOK | changes)

    assert created.status_code in (400, 401)
    assert "Cook" not in [model["name"] for model in models.listed(admin).values()]


def test_the_id_of_another_preset_is_said_to_be_taken(admin):
    preset = models.create(admin, "Baker", id=COOK["id"])

    created = admin.client().post(f"{URL}/create", json=COOK)

    assert created.status_code == 401
    assert "already registered" in created.json()["detail"]
    assert ok(admin.client().get(preset.url))["name"] == "Baker"


def test_a_preset_that_does_not_exist_is_neither_saved_nor_switched_nor_deleted(admin):
    paths = ["update", "toggle?id=team/cook", "delete"]

    answers = [admin.client().post(f"{URL}/model/{path}", json=COOK) for path in paths]

    assert [each.status_code in (401, 404) for each in answers] == [True] * 3
    assert COOK["id"] not in models.listed(admin)


def test_a_changed_preset_applies_to_the_next_message(admin, upstream):
    models.create(admin, id=COOK["id"], params={"system": "Bake.", "seed": 1})
    upstream.queue(reply.text("Soup"))

    updated = admin.client().post(f"{URL}/model/update", json=COOK | {"base_model_id": SECOND_MODEL})

    assert updated.status_code == 200
    assert models.listed(admin)[COOK["id"]]["name"] == "Cook"
    ask(admin.client(), "Lunch?", model=COOK["id"])
    sent = upstream.chat_requests()[0]
    assert (sent["model"], conversation(sent)[0], sent.get("seed")) == (SECOND_MODEL, ("system", "Cook."), None)


@pytest.mark.parametrize("kind", ["preset", "base-model"])
def test_a_model_that_is_switched_off_is_gone_until_it_is_switched_on(admin, kind):
    model = models.create(admin).id if kind == "preset" else SECOND_MODEL

    off = admin.client().post(f"{URL}/model/toggle", params={"id": model})

    assert off.json()["is_active"] is False
    assert model not in models.listed(admin)
    refused = admin.client().post("/api/chat/completions", json={"model": model, "messages": HELLO})
    assert (refused.status_code, refused.json()["detail"]) == (400, "Model not found")
    ok(admin.client().post(f"{URL}/model/toggle", params={"id": model}))
    assert model in models.listed(admin)


def test_a_deleted_presets_grants_do_not_pass_to_a_new_one_with_its_id(admin, user):
    preset = models.create(admin, readers=[user])
    assert preset.id in models.listed(user)

    deleted = admin.client().post(f"{URL}/model/delete", json={"id": preset.id})

    assert deleted.json() is True
    assert preset.id not in models.listed(admin)
    models.create(admin, id=preset.id)
    assert preset.id not in models.listed(user)


def test_deleting_all_records_leaves_the_providers_models_to_admins(admin, user):
    preset = models.create(admin, readers=[user])
    assert user.client().delete(f"{URL}/delete/all").status_code == 401

    deleted = admin.client().delete(f"{URL}/delete/all")

    assert deleted.json() is True
    assert {preset.id, MODEL} & models.listed(admin).keys() == {MODEL}
    assert models.listed(user) == {}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        pytest.param({"order_by": "name", "direction": "asc"}, ["Baker", "Cook"], id="ascending"),
        pytest.param({"order_by": "name", "direction": "desc"}, ["Cook", "Baker"], id="descending"),
        pytest.param({"query": "cOO"}, ["Cook"], id="query"),
        pytest.param({"tag": "bread"}, ["Baker"], id="tag"),
        pytest.param({"tag": "Küche"}, ["Cook"], id="tag-not-ascii"),
        pytest.param({"view_option": "created"}, ["Cook"], id="own"),
        pytest.param({"view_option": "shared"}, ["Baker"], id="shared"),
    ],
)
def test_the_workspace_list_is_filtered_and_sorted(user, admin, filters, expected):
    groups.permit(user, "workspace.models")
    models.create(user, "Cook", meta={"tags": [{"name": "Küche"}]})
    models.create(admin, "Baker", meta={"tags": [{"name": "bread"}]}, writers=[user])

    listed = user.client().get(f"{URL}/list", params=filters).json()

    assert ([item["name"] for item in listed["items"]], listed["total"]) == (expected, len(expected))


def test_tags_are_listed_only_for_presets_that_one_may_see(user, admin):
    models.create(admin, meta={"tags": [{"name": "open"}]}, readers=[user])
    models.create(admin, meta={"tags": [{"name": "closed"}, {"name": "open"}]})

    tags = [person.client().get(f"{URL}/tags").json() for person in (admin, user)]

    assert tags == [["closed", "open"], ["open"]]


@pytest.mark.since("0.10.0")
def test_base_models_have_tags_of_their_own(admin):
    models.create(admin, base=None, id=UNLISTED_MODEL, meta={"tags": [{"name": "local"}]})
    models.create(admin, meta={"tags": [{"name": "of-a-preset"}]})

    tags, tagged = admin.client().get(f"{URL}/base/tags"), admin.client().get(f"{URL}/base?tag=local")

    assert tags.json() == ["local"]
    assert [model["id"] for model in tagged.json()] == [UNLISTED_MODEL]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("base", {MODEL, SECOND_MODEL}),
        pytest.param("all", {MODEL, SECOND_MODEL, "cook"}, marks=pytest.mark.since("0.12.0")),
    ],
    ids=["base", "all"],
)
def test_only_admins_list_the_records(admin, user, path, expected):
    models.create(admin, id="cook")

    listed = admin.client().get(f"{URL}/{path}")

    assert {model["id"] for model in listed.json()} == expected
    assert user.client().get(f"{URL}/{path}").status_code == 401


def test_an_export_restores_a_deleted_preset(admin, user):
    preset = models.create(admin, "Cook", params={"system": "Cook."}, meta={"description": "Hot"}, readers=[user])
    exported = ok(admin.client().get(f"{URL}/export"))
    ok(admin.client().post(f"{URL}/model/delete", json={"id": preset.id}))

    imported = admin.client().post(f"{URL}/import", json={"models": exported})

    assert imported.json() is True
    restored = ok(admin.client().get(preset.url))
    assert (restored["params"]["system"], restored["meta"]["description"]) == ("Cook.", "Hot")
    assert models.listed(user)[preset.id]["name"] == "Cook"


@pytest.mark.regression(31349, fixed_in="0.12.0")
def test_a_sync_adds_changes_and_removes(admin):
    kept, _ = models.create(admin, "Old name"), models.create(admin, "Dropped")
    record = ok(admin.client().get(kept.url))
    wanted = [record | {"name": "New name"}, record | {"id": "added", "name": "Added"}]

    synced = admin.client().post(f"{URL}/sync", json={"models": wanted})

    assert synced.status_code == 200
    stored = ok(admin.client().get(f"{URL}/list"))["items"]
    assert {model["id"]: model["name"] for model in stored} == {kept.id: "New name", "added": "Added"}


@pytest.mark.regression(29700, fixed_in="0.11.4")
def test_a_presets_picture_is_served_to_its_readers(admin, user, make_user):
    picture = "R0lGODlhAQABAAAAACw="
    preset = models.create(admin, meta={"profile_image_url": f"data:image/gif;base64,{picture}"}, readers=[user])
    url = f"{URL}/model/profile/image?id={preset.id}"

    shown, withheld = user.client().get(url), make_user().client().get(url)

    assert (shown.headers["content-type"], shown.content) == ("image/gif", base64.b64decode(picture))
    assert withheld.headers.get("location") == "/static/favicon.png"


@pytest.mark.regression(28952, fixed_in="0.11.1")
def test_a_record_that_names_itself_as_its_base_takes_effect(admin):
    form = COOK | {"id": UNLISTED_MODEL, "base_model_id": UNLISTED_MODEL}

    admin.client().post(f"{URL}/create", json=form)

    assert models.listed(admin)[UNLISTED_MODEL]["name"] == "Cook"


@pytest.mark.regression(32866, fixed_in="0.12.4")
@pytest.mark.parametrize("taken", [COOK["id"], UNLISTED_MODEL], ids=["anothers-preset", "providers-model"])
def test_an_import_says_so_when_an_id_is_taken(admin, user, taken):
    groups.permit(user, "workspace.models", "workspace.models_import")
    models.create(admin, "Baker", id=COOK["id"])

    imported = user.client().post(f"{URL}/import", json={"models": [COOK | {"id": taken}]})

    assert imported.status_code == 401
    assert models.listed(admin)[taken]["name"] != "Cook"


@pytest.mark.since("0.11.0")
@pytest.mark.regression(30173, fixed_in="0.11.4")
def test_a_variable_that_left_the_system_prompt_is_no_longer_asked_for(admin):
    preset = models.create(admin, id=COOK["id"], params={"system": "Cook {{chat.variables.dish}}"})
    meta = ok(admin.client().get(preset.url))["meta"]
    assert "dish" in str(meta["chat_variables_schema"])

    admin.client().post(f"{URL}/model/update", json=COOK | {"meta": meta})

    assert "dish" not in str(models.listed(admin)[preset.id]["info"]["meta"])


@pytest.mark.since("0.12.0")
class TestVersions:
    @pytest.fixture
    def versions(self, admin):
        """The ids of the first and the second version of the cook."""
        first = ok(admin.client().post(f"{URL}/create", json=COOK))
        second = ok(admin.client().post(f"{URL}/model/update", json=COOK | {"params": {"system": "Bake."}}))
        return first["version_id"], second["version_id"]

    @staticmethod
    def history(person):
        return {entry["id"] for entry in ok(person.client().get(f"{URL}/model/history?id=team/cook"))}

    def test_every_save_is_kept(self, admin, versions):
        first = admin.client().get(f"{URL}/model/history/{versions[0]}?id=team/cook")

        assert first.json()["snapshot"]["params"]["system"] == "Cook."
        assert self.history(admin) == set(versions)

    def test_an_earlier_version_can_be_put_back_in_use(self, admin, upstream, versions):
        upstream.queue(reply.text("Soup"))

        restored = admin.client().post(f"{URL}/model/update/version?id=team/cook", json={"version_id": versions[0]})

        assert restored.status_code == 200
        ask(admin.client(), "Lunch?", model="team/cook")
        assert conversation(upstream.chat_requests()[0])[0] == ("system", "Cook.")

    @pytest.mark.regression(32317, fixed_in="0.12.1")
    def test_a_version_with_a_note_as_knowledge_can_be_put_back_in_use(self, admin):
        note = notes.create(admin)
        first = ok(admin.client().post(f"{URL}/create", json=COOK | {"meta": {"knowledge": [note.attachment]}}))
        ok(admin.client().post(f"{URL}/model/update", json=COOK | {"meta": {"knowledge": []}}))

        admin.client().post(f"{URL}/model/update/version?id=team/cook", json={"version_id": first["version_id"]})

        stored = ok(admin.client().get(f"{URL}/model?id=team/cook"))
        assert [each["id"] for each in stored["meta"]["knowledge"]] == [note.id]

    def test_only_a_version_that_is_not_in_use_can_be_deleted(self, admin, versions):
        old, current = (admin.client().delete(f"{URL}/model/history/{id_}?id=team/cook") for id_ in versions)

        assert (old.status_code, current.is_client_error) == (200, True)
        assert self.history(admin) == {versions[1]}

    def test_a_version_is_not_reached_through_another_preset(self, user, versions):
        groups.permit(user, "workspace.models")
        own = models.create(user)

        read = user.client().get(f"{URL}/model/history/{versions[0]}?id={own.id}")

        assert read.status_code == 404
