import pytest

from harness.client import prompts
from harness.client.grants import grants
from harness.instance.http import ok


def versions(person, prompt):
    """The id of each version by its text."""
    return {each["snapshot"]["content"]: each["id"] for each in ok(person.client().get(f"{prompt.url}/history"))}


@pytest.fixture
def prompt(admin):
    prompt = prompts.create(admin, "Be brief")
    ok(admin.client().post(f"{prompt.url}/update", json=prompt.form("Be kind", commit_message="Soften")))
    return prompt


def test_a_save_goes_live_and_is_recorded_with_its_message(admin, prompt):
    live = admin.client().get(prompt.url).json()

    entry = admin.client().get(f"{prompt.url}/history/{live['version_id']}").json()

    assert live["content"] == entry["snapshot"]["content"] == "Be kind"
    assert (entry["commit_message"], entry["parent_id"]) == ("Soften", versions(admin, prompt)["Be brief"])


@pytest.mark.regression(32708, fixed_in="0.12.4")
def test_saving_without_a_change_adds_no_version(admin, prompt):
    ok(admin.client().post(f"{prompt.url}/update", json=prompt.form("Be kind", tags=[], access_grants=[])))

    assert len(admin.client().get(f"{prompt.url}/history").json()) == 2


@pytest.mark.regression(30231, fixed_in="0.11.4")
def test_a_draft_is_recorded_and_leaves_the_live_prompt_alone(admin, prompt):
    admin.client().post(f"{prompt.url}/update", json=prompt.form("Be bold", name="Draft", is_production=False))

    live = admin.client().get(prompt.url).json()
    assert (live["name"], live["content"]) == (prompt.name, "Be kind")
    assert set(versions(admin, prompt)) == {"Be brief", "Be kind", "Be bold"}


def test_an_earlier_version_can_be_made_live_again(admin, prompt):
    first = versions(admin, prompt)["Be brief"]

    admin.client().post(f"{prompt.url}/update/version", json={"version_id": first})

    live = admin.client().get(prompt.url).json()
    assert (live["content"], live["version_id"]) == ("Be brief", first)


@pytest.mark.since("0.12.0")
def test_two_versions_are_compared_line_by_line(admin, prompt):
    ids = versions(admin, prompt)

    diff = admin.client().get(
        f"{prompt.url}/history/diff", params={"from_id": ids["Be brief"], "to_id": ids["Be kind"]}
    )

    assert diff.json()["content_diff"][2:] == ["@@ -1 +1 @@", "-Be brief", "+Be kind"]


def test_any_version_but_the_live_one_can_be_deleted(admin, prompt):
    ids = versions(admin, prompt)

    statuses = {text: admin.client().delete(f"{prompt.url}/history/{id}").status_code for text, id in ids.items()}

    assert statuses == {"Be brief": 200, "Be kind": 400}
    assert set(versions(admin, prompt)) == {"Be kind"}


def test_a_version_is_not_reached_through_another_prompt(admin, user, prompt):
    foreign = versions(admin, prompt)["Be brief"]
    own, client = prompts.create(admin, "Mine", writers=[user]), user.client()

    responses = [
        client.get(f"{own.url}/history/{foreign}"),
        client.get(f"{own.url}/history/diff", params={"from_id": foreign, "to_id": foreign}),
        client.post(f"{own.url}/update/version", json={"version_id": foreign}),
        client.delete(f"{own.url}/history/{foreign}"),
    ]

    assert [each.status_code for each in responses] == [404, 404, 400, 404]
    assert client.get(own.url).json()["content"] == "Mine"
    assert "Be brief" in versions(admin, prompt)


@pytest.mark.since("0.12.0")
def test_only_readers_compare_versions(admin, user, make_user, prompt):
    ok(admin.client().post(f"{prompt.url}/access/update", json={"access_grants": grants([user])}))
    ids = versions(admin, prompt)
    url = f"{prompt.url}/history/diff?from_id={ids['Be brief']}&to_id={ids['Be kind']}"

    readers, strangers = user.client().get(url), make_user().client().get(url)

    assert "-Be brief" in readers.text
    assert strangers.status_code == 401


def test_only_writers_delete_a_version(admin, user, make_user, prompt):
    writer = make_user()
    ok(admin.client().post(f"{prompt.url}/access/update", json={"access_grants": grants([user], [writer])}))
    url = f"{prompt.url}/history/{versions(admin, prompt)['Be brief']}"

    statuses = [person.client().delete(url).status_code for person in (user, writer)]

    assert statuses == [401, 200]
    assert set(versions(admin, prompt)) == {"Be kind"}
