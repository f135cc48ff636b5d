"""What a subscriber hears of models, prompts, skills, tools and functions."""

import pytest

from harness.chat import MODEL, use_tool
from harness.client import functions, models, prompts, skills, tools
from harness.client.grants import grants
from harness.instance.http import ok

pytestmark = [pytest.mark.since("0.10.0"), pytest.mark.journey]

MODELS = "/api/v1/models"
WITH_VALVES = """
from pydantic import BaseModel

class {}:
    class Valves(BaseModel):
        phrase: str = ""

    class UserValves(BaseModel):
        phrase: str = ""
"""


def model_form(id, name):
    return {"id": id, "name": name, "base_model_id": MODEL, "meta": {}, "params": {}}


def test_a_model_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    client = admin.client()

    models.create(admin, "Cook", id="cook")
    heard.that(admin, "model.created", "cook", {"name": "Cook"})

    ok(client.post(f"{MODELS}/model/update", json=model_form("cook", "Chef") | {"access_grants": []}))
    heard.that(admin, "model.updated", "cook", {"name": "Chef"})

    ok(client.post(f"{MODELS}/model/access/update", json={"id": "cook", "access_grants": grants([user])}))
    heard.that(admin, "model.access_updated", "cook")

    for event in "model.disabled", "model.enabled":
        ok(client.post(f"{MODELS}/model/toggle", params={"id": "cook"}))
        heard.that(admin, event, "cook", {"name": "Chef"})

    ok(client.post(f"{MODELS}/model/delete", json={"id": "cook"}))
    heard.that(admin, "model.deleted", "cook", {"name": "Chef"})
    assert heard.others("model.") == []


def test_what_is_done_to_many_models_is_one_event(heard, admin):
    client = admin.client()

    ok(client.post(f"{MODELS}/import", json={"models": [model_form("cook", "Cook"), model_form("poet", "Poet")]}))
    heard.that(admin, "model.imported", None, {"count": 2, "model_ids": ["cook", "poet"]})

    record = model_form("guide", "Guide") | {"user_id": admin.id, "is_active": True, "created_at": 1, "updated_at": 1}
    ok(client.post(f"{MODELS}/sync", json={"models": [record]}))
    heard.that(admin, "model.synced", None, {"count": 1, "model_ids": ["guide"]})

    ok(client.delete(f"{MODELS}/delete/all"))
    heard.that(admin, "model.deleted", None)
    assert heard.others("model.") == []


@pytest.mark.since("0.12.0")
def test_going_back_to_a_version_of_a_model_names_it(heard, admin):
    client, preset = admin.client(), models.create(admin, "Cook", id="cook")
    first = {"version_id": ok(client.get(preset.url))["version_id"]}
    ok(client.post(f"{MODELS}/model/update", json=model_form("cook", "Chef")))
    heard.take("model.updated", "cook")

    ok(client.post(f"{MODELS}/model/update/version", params={"id": "cook"}, json=first))

    heard.that(admin, "model.updated", "cook", first | {"name": "Cook"})


def test_a_prompt_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    client, renamed = admin.client(), {"name": "Digest", "command": "digest"}

    prompt = prompts.create(admin, name="Summary", command="sum")
    first = {"version_id": ok(client.get(prompt.url))["version_id"]}
    heard.that(admin, "prompt.created", prompt.id, {"name": "Summary", "command": "sum"})

    ok(client.post(f"{prompt.url}/update", json=prompt.form("Be brief", name="Brief")))
    heard.that(admin, "prompt.updated", prompt.id, {"name": "Brief", "command": "sum"})

    ok(client.post(f"{prompt.url}/update/version", json=first))
    heard.that(admin, "prompt.version_updated", prompt.id, first)

    ok(client.post(f"{prompt.url}/update/meta", json=renamed))
    heard.that(admin, "prompt.updated", prompt.id, renamed)

    ok(client.post(f"{prompt.url}/access/update", json={"access_grants": grants([user])}))
    heard.that(admin, "prompt.access_updated", prompt.id, {"name": "Digest"})

    for event in "prompt.disabled", "prompt.enabled":
        ok(client.post(f"{prompt.url}/toggle"))
        heard.that(admin, event, prompt.id, renamed)

    ok(client.delete(f"{prompt.url}/delete"))
    heard.that(admin, "prompt.deleted", prompt.id, renamed)
    assert heard.others("prompt.") == []


def test_a_skill_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    client = admin.client()

    skill = skills.create(admin, name="Rhyme")
    heard.that(admin, "skill.created", skill.id, {"name": "Rhyme"})

    current = {"expected_version_id": ok(client.get(skill.url)).get("version_id")}
    ok(client.post(f"{skill.url}/update", json=skill.form("Answer in verse", name="Verse", **current)))
    heard.that(admin, "skill.updated", skill.id, {"name": "Verse"})

    ok(client.post(f"{skill.url}/access/update", json={"access_grants": grants([user])}))
    heard.that(admin, "skill.updated", skill.id, {"name": "Verse", "access_updated": True})

    for event in "skill.disabled", "skill.enabled":
        ok(client.post(f"{skill.url}/toggle"))
        heard.that(admin, event, skill.id, {"name": "Verse"})

    ok(client.delete(f"{skill.url}/delete"))
    heard.that(admin, "skill.deleted", skill.id, {"name": "Verse"})
    assert heard.others("skill.") == []


@pytest.mark.since("0.12.0")
def test_a_models_rewriting_of_a_skill_and_its_undoing_are_updates(heard, admin, upstream):
    client, skill = admin.client(), skills.create(admin, name="Rhyme")
    first = ok(client.get(skill.url))["version_id"]

    operations = [{"op": "put", "path": "SKILL.md", "content": "Answer in verse"}]
    use_tool(upstream, admin, "update_skill_files", {"id": skill.id, "operations": operations})
    heard.that(admin, "skill.updated", skill.id, {"name": "Rhyme"})

    versions = {"version_id": first, "expected_version_id": ok(client.get(skill.url))["version_id"]}
    ok(client.post(f"{skill.url}/update/version", json=versions))
    heard.that(admin, "skill.updated", skill.id, {"name": "Rhyme"})


def test_a_tool_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    client = admin.client()

    tool = tools.create(admin, name="Adder")
    heard.that(admin, "tool.created", tool.id, {"name": "Adder"})

    ok(client.post(f"{tool.url}/update", json=tool.form(tools.ADDER, name="Sums")))
    heard.that(admin, "tool.updated", tool.id, {"name": "Sums"})

    ok(client.post(f"{tool.url}/access/update", json={"access_grants": grants([user])}))
    heard.that(admin, "tool.access_updated", tool.id, {"name": "Sums"})

    ok(client.delete(f"{tool.url}/delete"))
    heard.that(admin, "tool.deleted", tool.id, {"name": "Sums"})
    assert heard.others("tool.") == []


def test_a_function_is_followed_from_its_making_to_its_deletion(heard, admin):
    client, source, named = admin.client(), "class Filter: pass", {"type": "filter", "name": "Sieve"}

    function = functions.create(admin, source, "Net", active=False)
    heard.that(admin, "function.created", function.id, {"type": "filter", "name": "Net"})

    ok(client.post(f"{function.url}/update", json=function.form(source, name="Sieve")))
    heard.that(admin, "function.updated", function.id, named)

    ok(client.post(f"{function.url}/toggle/global"))
    heard.that(admin, "function.updated", function.id, named | {"is_global": True})

    for event in "function.enabled", "function.disabled":
        ok(client.post(f"{function.url}/toggle"))
        heard.that(admin, event, function.id, named)

    ok(client.delete(f"{function.url}/delete"))
    heard.that(admin, "function.deleted", function.id)


@pytest.mark.since("0.11.0")
def test_switching_a_function_is_announced_beforehand(heard, admin):
    function = functions.create(admin, "class Filter: pass", "Sieve", active=False)

    for event in "function.enable_started", "function.disable_started":
        ok(admin.client().post(f"{function.url}/toggle"))

        heard.that(admin, event, function.id, {"type": "filter", "name": "Sieve"})


@pytest.mark.parametrize("kind", ["tool", "function"])
def test_a_change_of_valves_is_reported_without_their_values(heard, admin, user, kind):
    if kind == "tool":
        plugin = tools.create(admin, WITH_VALVES.format("Tools"), readers=[user])
    else:
        plugin = functions.create(admin, WITH_VALVES.format("Filter"))

    for person, path, told in (admin, "valves", {}), (user, "valves/user", {"scope": "user"}):
        ok(person.client().post(f"{plugin.url}/{path}/update", json={"phrase": "open sesame"}))

        assert "open sesame" not in str(heard.that(person, f"{kind}.valves_updated", plugin.id, told))
