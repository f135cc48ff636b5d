import pytest

from harness.client import groups, prompts
from harness.instance.http import ok


def names(person, **query):
    return [each["name"] for each in ok(person.client().get("/api/v1/prompts/list", params=query))["items"]]


@pytest.mark.smoke
def test_a_saved_prompt_is_offered_with_its_variables_untouched(admin):
    form = {"command": "greet", "name": "Greeting", "content": "Grüße an {{USER_NAME}}: {{topic | text}}"}

    admin.client().post("/api/v1/prompts/create", json=form)

    [offered] = admin.client().get("/api/v1/prompts/").json()
    assert {key: offered[key] for key in form} == form


def test_writing_prompts_takes_a_permission(user):
    form = {"command": "greet", "name": "Greeting", "content": "Hello"}
    assert user.client().post("/api/v1/prompts/create", json=form).status_code == 401

    groups.permit(user, "workspace.prompts")

    assert user.client().post("/api/v1/prompts/create", json=form).status_code == 200
    assert names(user) == ["Greeting"]


@pytest.mark.parametrize(
    "path", ["/api/v1/prompts/create", "{url}/update", "{url}/update/meta"], ids=["create", "save", "rename"]
)
def test_a_command_cannot_be_taken_twice(admin, path):
    prompts.create(admin, "First", command="greet")
    other = prompts.create(admin, "Second", command="part")

    saved = admin.client().post(path.format(url=other.url), json=other.form("Third", command="greet"))

    assert saved.status_code == 400
    stored = {each["command"]: each["content"] for each in admin.client().get("/api/v1/prompts/").json()}
    assert stored == {"greet": "First", "part": "Second"}


def test_renaming_and_tagging_keep_the_text_and_add_no_version(admin):
    prompt = prompts.create(admin, "Hello", tags=["old"])

    admin.client().post(f"{prompt.url}/update/meta", json={"name": "Hi", "command": "hi", "tags": ["b", "a"]})

    stored = admin.client().get(prompt.url).json()
    assert (stored["name"], stored["command"], stored["content"]) == ("Hi", "hi", "Hello")
    assert admin.client().get("/api/v1/prompts/tags").json() == ["a", "b"]
    assert len(admin.client().get(f"{prompt.url}/history").json()) == 1


def test_a_prompt_that_is_off_is_not_offered_but_can_be_turned_on_again(admin, user):
    prompt = prompts.create(admin, readers=[user])

    admin.client().post(f"{prompt.url}/toggle")

    assert user.client().get("/api/v1/prompts/").json() == []
    assert names(admin) == [prompt.name]
    admin.client().post(f"{prompt.url}/toggle")
    assert [each["id"] for each in user.client().get("/api/v1/prompts/").json()] == [prompt.id]


def test_deleting_a_prompt_frees_its_command(admin):
    prompt = prompts.create(admin, command="greet")

    admin.client().delete(f"{prompt.url}/delete")

    assert admin.client().get(prompt.url).status_code == 404
    assert admin.client().post("/api/v1/prompts/create", json=prompt.form("Again")).status_code == 200


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        pytest.param({"query": "RECIPE"}, {"Recipe"}, id="name"),
        pytest.param({"query": "formal"}, {"Letter"}, id="text"),
        pytest.param({"query": "cook"}, {"Recipe"}, id="command"),
        pytest.param({"tag": "work"}, {"Letter"}, id="whole tag"),
        pytest.param({"tag": "küche"}, {"Recipe"}, id="tag beyond ASCII"),
        pytest.param({"view_option": "created"}, {"Recipe"}, id="own"),
        pytest.param({"view_option": "shared"}, {"Letter"}, id="shared"),
    ],
)
def test_the_workspace_list_can_be_narrowed(admin, user, query, expected):
    groups.permit(user, "workspace.prompts")
    prompts.create(user, "Use leftovers", "Recipe", command="cook", tags=["küche", "homework"])
    prompts.create(admin, "Be formal", "Letter", command="write", tags=["work"], readers=[user])

    assert set(names(user, **query)) == expected


def test_the_workspace_list_is_sorted_across_pages(admin):
    expected = [f"Prompt {number:02}" for number in range(31)]
    for name in reversed(expected):
        prompts.create(admin, name=name)

    pages = [names(admin, order_by="name", direction="asc", page=page) for page in (1, 2)]

    assert pages == [expected[:30], expected[30:]]
