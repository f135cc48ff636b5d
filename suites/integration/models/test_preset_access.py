"""Who may see, use and change a preset."""

import pytest

from harness import access, reply
from harness.chat import MODEL, UNLISTED_MODEL
from harness.client import files, groups, knowledge, models, skills, tools
from harness.client.grants import EVERYONE, grants
from harness.instance.http import ok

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


def test_a_shared_preset_answers_only_once_its_base_model_is_shared_too(admin, user, upstream):
    models.create(admin, id=UNLISTED_MODEL, base=None)
    preset = models.create(admin, base=UNLISTED_MODEL, readers=[user])
    question, paths = {"model": preset.id, "messages": HELLO}, ["/api/chat/completions", "/openai/chat/completions"]

    refused = [user.client().post(path, json=question) for path in paths]

    assert [each.is_client_error for each in refused] == [True, True]
    assert upstream.chat_requests() == []
    ok(admin.client().post(f"{URL}/model/access/update", json={"id": UNLISTED_MODEL, "access_grants": grants([user])}))
    upstream.queue(reply.text("Soup"), reply.text("Soup"))
    assert ["Soup" in user.client().post(path, json=question).text for path in paths] == [True, True]


def test_a_user_cannot_share_a_providers_model_with_themselves(user):
    groups.permit(user, "workspace.models", "sharing.models")
    form = {"id": UNLISTED_MODEL, "access_grants": grants([user])}

    shared = user.client().post(f"{URL}/model/access/update", json=form)

    assert shared.status_code == 403
    assert UNLISTED_MODEL not in models.listed(user)


def test_an_import_makes_a_preset_public_only_with_the_permission(user, make_user):
    groups.permit(user, "workspace.models", "workspace.models_import", "sharing.models")

    def import_as_public(id):
        form = renamed(models.Preset(id, "")) | {"access_grants": grants([EVERYONE])}
        ok(user.client().post(f"{URL}/import", json={"models": [form]}))

    import_as_public("before")
    groups.permit(user, "sharing.public_models")
    import_as_public("after")

    assert {"before", "after"} <= models.listed(user).keys()
    assert {"before", "after"} & models.listed(make_user()).keys() == {"after"}


@pytest.mark.since("0.11.4")
def test_an_export_of_chosen_presets_is_refused_if_one_of_them_is_only_readable(admin, user):
    groups.permit(user, "workspace.models", "workspace.models_export")
    own, _, readable = models.create(user), models.create(user), models.create(admin, readers=[user])

    alone, both = (user.client().get(f"{URL}/export", params={"ids": ids}) for ids in ([own.id], [own.id, readable.id]))

    assert [each["id"] for each in alone.json()] == [own.id]
    assert both.status_code == 403


@pytest.mark.since("0.11.1")
def test_a_user_can_neither_save_nor_import_a_preset_without_a_base(admin, user):
    groups.permit(user, "workspace.models", "workspace.models_import")
    preset = models.create(user)
    baseless = renamed(preset) | {"base_model_id": None}

    saved = user.client().post(f"{URL}/model/update", json=baseless)
    user.client().post(f"{URL}/import", json={"models": [baseless, baseless | {"id": "new"}]})

    assert saved.status_code == 401
    assert ok(user.client().get(preset.url))["base_model_id"] == MODEL
    assert admin.client().get(f"{URL}/model?id=new").status_code == 404


@pytest.mark.since("0.12.0")
class TestVersions:
    @staticmethod
    def supersede(editor, preset):
        """Saves a plain preset over this one, and gives the id of the version that it had."""
        version = ok(editor.client().get(preset.url))["version_id"]
        ok(editor.client().post(f"{URL}/model/update", json=renamed(preset)))
        return version

    @staticmethod
    def restore(person, preset, version):
        return person.client().post(f"{URL}/model/update/version?id={preset.id}", json={"version_id": version})

    def test_a_reader_neither_opens_nor_deletes_nor_restores_a_version(self, admin, user):
        preset = models.create(admin, "Cook", readers=[user])
        first = self.supersede(admin, preset)
        url = f"{URL}/model/history/{first}?id={preset.id}"

        answers = [user.client().get(url), user.client().delete(url), self.restore(user, preset, first)]

        assert [each.status_code for each in answers] == [403] * 3
        assert ok(admin.client().get(url))["snapshot"]["name"] == "Cook"
        assert ok(user.client().get(preset.url))["name"] == "Changed"

    def test_only_an_admin_restores_a_version_without_a_base(self, admin, user):
        preset = models.create(admin, base=None, writers=[user])
        first = self.supersede(admin, preset)

        refused = self.restore(user, preset, first)

        assert refused.status_code == 403
        assert ok(user.client().get(preset.url))["base_model_id"] == MODEL
        assert self.restore(admin, preset, first).json()["base_model_id"] is None

    @pytest.mark.parametrize("kind", ["knowledge base", "file", "skill", "tool"])
    def test_a_version_is_restored_only_by_someone_who_may_read_what_it_uses(self, admin, user, kind):
        if kind == "skill":
            used = skills.create(admin)
            meta = {"skillIds": [used.id]}
        elif kind == "tool":
            used = tools.create(admin)
            meta = {"toolIds": [used.id]}
        else:
            used = knowledge.create(admin)
            meta = {"knowledge": [(used.add(admin, files.upload(admin)) if kind == "file" else used).attachment]}
        preset = models.create(admin, "Cook", meta=meta, writers=[user])
        first = self.supersede(admin, preset)

        refused = self.restore(user, preset, first)

        assert refused.status_code in (400, 403)
        assert ok(user.client().get(preset.url))["name"] == "Changed"
        ok(admin.client().post(f"{used.url}/access/update", json={"access_grants": grants([user])}))
        assert self.restore(user, preset, first).json().get("name") == "Cook"
