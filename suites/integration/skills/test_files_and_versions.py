import base64

import pytest

from harness.client import groups, skills
from harness.client.grants import grants
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.0")

LOGO = b"\x89PNG\x00\xff"


def version_of(person, skill):
    return ok(person.client().get(skill.url))["version_id"]


def contents(person, skill, version=None):
    client, version = person.client(), version or version_of(person, skill)
    paths = [each["path"] for each in ok(client.get(f"{skill.url}/files", params={"version_id": version}))["files"]]
    url = f"{skill.url}/files/content"
    return {path: client.get(url, params={"path": path, "version_id": version}).content for path in paths}


def edit(person, skill, version, *operations):
    form = skill.form(None, operations=operations, expected_version_id=version)
    return person.client().post(f"{skill.url}/update", json=form)


@pytest.fixture
def skill(admin):
    files = [{"path": "SKILL.md", "content": "Rhyme"}, {"path": "words.txt", "content": "cat"}]
    return skills.create(admin, None, files=files)


@pytest.fixture
def first(admin, skill):
    """The version before "cat" became "hat"."""
    first = version_of(admin, skill)
    ok(edit(admin, skill, first, {"op": "put", "path": "words.txt", "content": "hat"}))
    return first


def test_files_are_added_and_moved_and_the_earlier_version_keeps_its_own(admin, skill):
    before = version_of(admin, skill)
    logo = {"op": "put", "path": "assets/logo.png", "content": base64.b64encode(LOGO).decode(), "encoding": "base64"}

    edit(admin, skill, before, logo, {"op": "move", "path": "words.txt", "destination": "lists/words.txt"})

    assert contents(admin, skill) == {"SKILL.md": b"Rhyme", "assets/logo.png": LOGO, "lists/words.txt": b"cat"}
    assert contents(admin, skill, before) == {"SKILL.md": b"Rhyme", "words.txt": b"cat"}


def test_an_edit_of_a_stale_version_is_refused(admin, skill, first):
    saved = edit(admin, skill, first, {"op": "delete", "path": "words.txt"})

    assert saved.status_code == 409
    assert contents(admin, skill)["words.txt"] == b"hat"


def test_a_page_in_a_skill_is_downloaded_and_never_rendered(admin, skill):
    ok(edit(admin, skill, version_of(admin, skill), {"op": "put", "path": "page.html", "content": "<b>Hi</b>"}))

    page = admin.client().get(
        f"{skill.url}/files/content", params={"path": "page.html", "version_id": version_of(admin, skill)}
    )

    assert page.text == "<b>Hi</b>"
    assert page.headers["content-disposition"].startswith("attachment")
    assert page.headers["x-content-type-options"] == "nosniff"


def test_versions_are_listed_and_compared(admin, skill, first):
    client, second = admin.client(), version_of(admin, skill)
    pair = {"from_id": first, "to_id": second}

    changed = client.get(f"{skill.url}/history/diff", params=pair).json()
    lines = client.get(f"{skill.url}/history/diff/file", params=pair | {"path": "words.txt"}).json()["diff"]

    assert [each["id"] for each in client.get(f"{skill.url}/history").json()] == [second, first]
    assert changed == {"metadata": {}, "files": [{"path": "words.txt", "status": "modified", "binary": False}]}
    assert lines.endswith("\n-cat\n+hat")


def test_a_writer_restores_an_earlier_version_and_a_reader_cannot(admin, user, skill, first):
    ok(admin.client().post(f"{skill.url}/access/update", json={"access_grants": grants([user])}))
    form = {"version_id": first, "expected_version_id": version_of(admin, skill)}
    assert user.client().post(f"{skill.url}/update/version", json=form).status_code == 403
    assert user.client().delete(f"{skill.url}/history/{first}").status_code == 403

    admin.client().post(f"{skill.url}/update/version", json=form)

    assert contents(user, skill) == {"SKILL.md": b"Rhyme", "words.txt": b"cat"}


def test_any_version_but_the_live_one_can_be_deleted(admin, skill, first):
    live = version_of(admin, skill)

    statuses = [admin.client().delete(f"{skill.url}/history/{each}").status_code for each in (first, live)]

    assert statuses == [200, 400]
    assert [each["id"] for each in admin.client().get(f"{skill.url}/history").json()] == [live]


def test_a_clone_has_the_files_of_its_version_and_none_of_the_readers(admin, user, make_user, skill, first):
    other = make_user()
    groups.permit(user, "workspace.skills")
    ok(admin.client().post(f"{skill.url}/access/update", json={"access_grants": grants([user, other])}))
    clone = skills.Skill("mine", "Mine")

    user.client().post(f"{skill.url}/clone", json={"id": clone.id, "name": clone.name, "version_id": first})

    assert contents(user, clone) == {"SKILL.md": b"Rhyme", "words.txt": b"cat"}
    assert [each["id"] for each in other.client().get("/api/v1/skills/").json()] == [skill.id]


def test_a_skill_made_with_the_id_of_a_deleted_one_inherits_nothing(admin, user, skill, first):
    ok(admin.client().post(f"{skill.url}/access/update", json={"access_grants": grants([user])}))

    admin.client().delete(f"{skill.url}/delete")

    ok(admin.client().post("/api/v1/skills/create", json=skill.form("New")))
    assert admin.client().get(f"{skill.url}/history/{first}").status_code == 404
    assert user.client().get("/api/v1/skills/").json() == []
