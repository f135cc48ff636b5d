import io
import json
import zipfile

import pytest

from harness.client import groups, skills
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.0")

POET = "---\nname: poet\ndescription: Writes verse\n---\nRhyme"
FILES = [{"path": "SKILL.md", "content": POET}, {"path": "lists/wörter.txt", "content": "Katze"}]


def import_file(person, name, content, *decisions):
    return person.client().post(
        "/api/v1/skills/import", files={"files": (name, content)}, data={"decisions": json.dumps(decisions)}
    )


@pytest.mark.parametrize("format", ["json", "zip", pytest.param("skill", marks=pytest.mark.since("0.12.1"))])
def test_an_exported_skill_is_imported_with_all_its_files(admin, format):
    skill = skills.create(admin, None, "poet", files=FILES, description="Writes verse")
    exported = admin.client().get("/api/v1/skills/export", params={"format": format, "ids": skill.id})
    ok(admin.client().delete(f"{skill.url}/delete"))

    imported = import_file(admin, f"backup.{format}", exported.content, {"action": "create"})

    assert [each["status"] for each in imported.json()] == ["saved"]
    [stored] = admin.client().get("/api/v1/skills/export").json()
    assert (stored["name"], stored["description"], stored["files"]) == ("poet", "Writes verse", FILES)


def test_a_preview_shows_a_clash_and_the_import_replaces_only_when_told_to(admin):
    skill = skills.create(admin, "Old")
    backup = json.dumps(skill.form("New"))

    [preview] = admin.client().post("/api/v1/skills/import/preview", files={"files": ("a.json", backup)}).json()

    assert (preview["id_taken"], preview["name_taken"], preview["can_replace"]) == (True, True, True)
    for action, status, text in [("skip", "skipped", "Old"), ("create", "error", "Old"), ("replace", "saved", "New")]:
        decision = {"action": action, "expected_version_id": preview["expected_version_id"]}
        assert import_file(admin, "a.json", backup, decision).json()[0]["status"] == status
        assert admin.client().get(skill.url).json()["content"] == text


def test_an_import_takes_a_permission_and_cannot_replace_what_one_only_reads(admin, user):
    skill = skills.create(admin, "Old", readers=[user])
    backup = json.dumps(skill.form("New"))
    decision = {"action": "replace", "expected_version_id": ok(user.client().get(skill.url))["version_id"]}
    assert import_file(user, "a.json", backup, decision).status_code == 403
    groups.permit(user, "workspace.skills_import")

    [preview] = user.client().post("/api/v1/skills/import/preview", files={"files": ("a.json", backup)}).json()
    imported = import_file(user, "a.json", backup, decision)

    assert (preview["id_taken"], preview["can_replace"], preview["expected_version_id"]) == (True, False, None)
    assert imported.json()[0]["status"] == "error"
    assert admin.client().get(skill.url).json()["content"] == "Old"


@pytest.mark.parametrize("path", ["../notes.txt", "/notes.txt", "poet/../../notes.txt"])
def test_an_archive_with_a_path_outside_the_skill_is_refused(admin, path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writing:
        writing.writestr("SKILL.md", POET)
        writing.writestr(path, "Text")

    imported = import_file(admin, "poet.zip", archive.getvalue(), {"action": "create"})

    assert imported.status_code == 400
    assert admin.client().get("/api/v1/skills/").json() == []


def test_an_admin_loads_a_skill_from_an_address(package_instance_with, make_user, listener):
    server = package_instance_with({"ENABLE_LOCAL_WEB_FETCH": True})
    form = {"url": listener.route("GET", "/poet/SKILL.md", POET)}
    assert make_user(on=server).client().post("/api/v1/skills/load/url", json=form).status_code == 401

    [loaded] = server.client().post("/api/v1/skills/load/url", json=form).json()

    assert (loaded["id"], loaded["description"], loaded["files"]) == ("poet", "Writes verse", FILES[:1])


def test_a_skill_is_not_loaded_from_a_local_address_by_default(admin, listener):
    url = listener.route("GET", "/poet/SKILL.md", POET, optional=True)

    loaded = admin.client().post("/api/v1/skills/load/url", json={"url": url})

    assert loaded.status_code == 400
    assert listener.requests("/poet/SKILL.md") == []
