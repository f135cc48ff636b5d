import pytest

from harness import access
from harness.client import skills
from harness.client.grants import EVERYONE, grants
from harness.instance.http import ok

READERS = {"owner", "reader", "writer", "admin"}
WRITERS = {"owner", "writer", "admin"}


@pytest.fixture(params=["user", "group"])
def sharing(request, cast):
    cast.permit("workspace.skills", "workspace.skills_export", "sharing.skills", "sharing.public_skills")
    return cast.sharing(request.param)


def test_only_readers_find_a_skill(cast, sharing):
    skill = skills.create(cast.owner, name="Secret", **sharing)
    paths = [skill.url, *(f"/api/v1/skills/{each}" for each in ("", "list", "list?query=secret", "export"))]

    saw = {path: cast.who_sees(path, "Secret") for path in paths}

    assert saw == dict.fromkeys(paths, READERS)
    for path in "/api/v1/skills/list", skill.url:
        assert cast.who_sees(path, '"write_access":true') == WRITERS, path


@pytest.mark.since("0.12.0")
def test_only_readers_reach_the_files_and_versions_of_a_skill(cast, sharing):
    skill = skills.create(cast.owner, "Secret", **sharing)
    version = ok(cast.owner.client().get(skill.url))["version_id"]
    telltales = {
        f"{skill.url}/files": "SKILL.md",
        f"{skill.url}/files/content?path=SKILL.md&version_id={version}": "Secret",
        f"{skill.url}/history": version,
        f"{skill.url}/history/{version}": "Secret",
        f"{skill.url}/history/diff?from_id={version}&to_id={version}": "files",
        f"{skill.url}/history/diff/file?from_id={version}&to_id={version}&path=SKILL.md": "binary",
        f"/api/v1/skills/export?ids={skill.id}": "Secret",
    }

    saw = {path: cast.who_sees(path, text) for path, text in telltales.items()}
    cloned = {
        role
        for role, client in cast.clients().items()
        if client.post(f"{skill.url}/clone", json={"id": role, "name": role}).is_success
    }

    assert saw == dict.fromkeys(telltales, READERS)
    assert cloned == READERS


@pytest.mark.parametrize("action", ["update", "access/update", "toggle", "delete"])
def test_only_writers_change_a_skill(cast, sharing, action):
    def change(client, skill):
        form = skill.form("Changed", access_grants=grants([EVERYONE]))
        return client.request("DELETE" if action == "delete" else "POST", f"{skill.url}/{action}", json=form)

    outcome = access.matrix(cast, lambda: skills.create(cast.owner, **sharing), change)

    assert outcome.allowed == outcome.changed == WRITERS


def test_a_revoked_grant_closes_the_skill(cast, sharing):
    skill = skills.create(cast.owner, **sharing)
    assert cast.who_sees("/api/v1/skills/", skill.id) == READERS

    cast.owner.client().post(f"{skill.url}/access/update", json={"access_grants": grants([cast.stranger])})

    for path in ("/api/v1/skills/", skill.url):
        assert cast.who_sees(path, skill.id) == {"owner", "admin", "stranger"}


@pytest.mark.since("0.12.4")
def test_saving_a_skill_leaves_its_sharing_alone(admin, user):
    skill = skills.create(admin, readers=[user])

    ok(admin.client().post(f"{skill.url}/update", json=skill.form("Changed", name="Renamed", access_grants=[])))

    assert user.client().get(skill.url).json()["name"] == "Renamed"


def test_sharing_a_skill_with_everyone_takes_a_permission_of_its_own(cast):
    cast.permit("workspace.skills", "sharing.skills")
    skill = skills.create(cast.owner)
    public = {"access_grants": grants([EVERYONE])}

    cast.owner.client().post(f"{skill.url}/access/update", json=public)

    assert cast.who_sees(skill.url, skill.id) == {"owner", "admin"}
    cast.permit("sharing.public_skills")
    cast.owner.client().post(f"{skill.url}/access/update", json=public)
    assert cast.who_sees(skill.url, skill.id) == READERS | {"stranger"}
