import pytest

from harness import access
from harness.client import prompts
from harness.client.grants import EVERYONE, grants
from harness.instance.http import ok

READERS = {"owner", "reader", "writer", "admin"}
WRITERS = {"owner", "writer", "admin"}


@pytest.fixture(params=["user", "group"])
def sharing(request, cast):
    cast.permit("workspace.prompts", "workspace.prompts_export", "sharing.prompts", "sharing.public_prompts")
    return cast.sharing(request.param)


def test_only_readers_find_a_prompt_and_its_history(cast, sharing):
    prompt = prompts.create(cast.owner, "Secret", tags=["Secret"], **sharing)
    version = ok(cast.owner.client().get(prompt.url))["version_id"]
    paths = [f"/api/v1/prompts/{each}" for each in ("", "list", "list?query=secret", "list?tag=Secret", "tags")]
    paths += [prompt.url, f"{prompt.url}/history", f"{prompt.url}/history/{version}"]

    saw = {path: cast.who_sees(path, "Secret") for path in paths}

    assert saw == dict.fromkeys(paths, READERS)
    for path in "/api/v1/prompts/list", prompt.url:
        assert cast.who_sees(path, '"write_access":true') == WRITERS, path


@pytest.mark.parametrize("action", ["update", "update/meta", "update/version", "access/update", "toggle", "delete"])
def test_only_writers_change_a_prompt(cast, sharing, action):
    first = {}

    def make():
        prompt = prompts.create(cast.owner, **sharing)
        first[prompt] = ok(cast.owner.client().get(prompt.url))["version_id"]
        ok(cast.owner.client().post(f"{prompt.url}/update", json=prompt.form("Second")))
        return prompt

    def change(client, prompt):
        form = prompt.form("Changed", name="Changed", version_id=first[prompt], access_grants=grants([EVERYONE]))
        return client.request("DELETE" if action == "delete" else "POST", f"{prompt.url}/{action}", json=form)

    outcome = access.matrix(cast, make, change)

    assert outcome.allowed == outcome.changed == WRITERS


def test_a_revoked_grant_closes_the_prompt(cast, sharing):
    prompt = prompts.create(cast.owner, **sharing)
    assert cast.who_sees("/api/v1/prompts/", prompt.id) == READERS

    cast.owner.client().post(f"{prompt.url}/access/update", json={"access_grants": grants([cast.stranger])})

    for path in ("/api/v1/prompts/", prompt.url):
        assert cast.who_sees(path, prompt.id) == {"owner", "admin", "stranger"}


@pytest.mark.since("0.12.4")
def test_saving_a_prompt_leaves_its_sharing_alone(admin, user):
    prompt = prompts.create(admin, readers=[user])

    ok(admin.client().post(f"{prompt.url}/update", json=prompt.form("Changed", name="Renamed", access_grants=[])))

    assert user.client().get(prompt.url).json()["name"] == "Renamed"


def test_sharing_a_prompt_with_everyone_takes_a_permission_of_its_own(cast):
    cast.permit("workspace.prompts", "sharing.prompts")
    prompt = prompts.create(cast.owner)
    public = {"access_grants": grants([EVERYONE])}

    cast.owner.client().post(f"{prompt.url}/access/update", json=public)

    assert cast.who_sees(prompt.url, prompt.id) == {"owner", "admin"}
    cast.permit("sharing.public_prompts")
    cast.owner.client().post(f"{prompt.url}/access/update", json=public)
    assert cast.who_sees(prompt.url, prompt.id) == READERS | {"stranger"}
