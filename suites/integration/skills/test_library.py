import pytest

from harness.client import groups, skills
from harness.instance.http import ok


def test_a_new_skill_gets_an_id_that_fits_in_an_address(admin):
    form = {"id": "Tax Law", "name": "Tax law", "content": "Cite the statute"}

    admin.client().post("/api/v1/skills/create", json=form)

    assert admin.client().get("/api/v1/skills/id/tax-law").json()["content"] == "Cite the statute"


@pytest.mark.regression(27660, fixed_in="0.11.1")
def test_an_id_that_could_not_be_reached_is_refused(admin):
    created = admin.client().post("/api/v1/skills/create", json={"id": "tax/law", "name": "Tax", "content": "Cite"})

    assert created.status_code == 400
    assert admin.client().get("/api/v1/skills/").json() == []


def test_a_taken_id_does_not_overwrite_its_skill(admin):
    skill = skills.create(admin, "First")

    created = admin.client().post("/api/v1/skills/create", json=skill.form("Second", name="Another"))

    assert created.status_code == 400
    assert admin.client().get(skill.url).json()["content"] == "First"


def test_writing_skills_takes_a_permission(user):
    form = {"id": "tax", "name": "Tax", "content": "Cite"}
    assert user.client().post("/api/v1/skills/create", json=form).status_code == 401

    groups.permit(user, "workspace.skills")

    assert user.client().post("/api/v1/skills/create", json=form).status_code == 200


@pytest.mark.since("0.10.0")
def test_exporting_skills_takes_a_permission_of_its_own(user):
    groups.permit(user, "workspace.skills")
    skill = skills.create(user)
    assert user.client().get("/api/v1/skills/export").is_client_error

    groups.permit(user, "workspace.skills_export")

    assert skill.id in user.client().get("/api/v1/skills/export").text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        pytest.param({"query": "POET"}, ["Poetry"], id="name"),
        pytest.param({"query": "statutes"}, ["Law"], id="description"),
        pytest.param({"view_option": "created"}, ["Poetry"], id="own"),
        pytest.param({"view_option": "shared"}, ["Law"], id="shared"),
    ],
)
def test_the_workspace_list_can_be_narrowed(admin, user, query, expected):
    groups.permit(user, "workspace.skills")
    skills.create(user, name="Poetry")
    skills.create(admin, name="Law", description="Reads statutes", readers=[user])

    found = user.client().get("/api/v1/skills/list", params=query).json()

    assert ([each["name"] for each in found["items"]], found["total"]) == (expected, 1)


@pytest.mark.since("0.12.0")
def test_saving_the_text_keeps_a_skill_off_and_keeps_its_tags(admin):
    skill = skills.create(admin, meta={"tags": ["law"]})
    ok(admin.client().post(f"{skill.url}/toggle"))

    admin.client().post(f"{skill.url}/update", json=skill.form("Changed"))

    stored = admin.client().get(skill.url).json()
    assert (stored["content"], stored["is_active"], stored["meta"]["tags"]) == ("Changed", False, ["law"])


@pytest.mark.since("0.11.4")
@pytest.mark.regression(32174, fixed_in="0.12.0")
def test_a_skill_is_found_by_its_translated_name(admin):
    skills.create(admin, name="Poetry", meta={"i18n": {"de-DE": {"name": "Dichtung"}}})
    skills.create(admin, name="Law")

    found = admin.client().get("/api/v1/skills/list", params={"query": "dichtung"})

    assert [each["name"] for each in found.json()["items"]] == ["Poetry"]
