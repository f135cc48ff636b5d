"""What is changed on one server of a cluster holds on the other."""

import pytest

from harness import reply
from harness.chat import MODEL, ask, conversation, use_tool
from harness.client import actors, config, files, functions, groups, models, retrieval, tools
from harness.instance.http import ok

PIPE = """
    class Pipe:
        def pipe(self, body):
            return "{}"
"""
FILTER = """
    from pydantic import BaseModel

    class Filter:
        class Valves(BaseModel):
            ending: str = "?"

        def __init__(self):
            self.valves = self.Valves()

        def inlet(self, body):
            body["messages"][-1]["content"] += self.valves.ending
            return body
"""
TOOL = """
    class Tools:
        def edition(self):
            return "{}"
"""


@pytest.fixture
def admin(cluster):
    return actors.create(cluster.nodes[0], "admin")


@pytest.fixture
def user(cluster):
    return actors.create(cluster.nodes[0])


@pytest.fixture
def other(cluster):
    return cluster.nodes[1]


def test_a_setting_takes_effect_on_the_other_server(admin, other):
    form = {"name": "Newcomer", "email": actors.new_email(), "password": actors.PASSWORD}
    assert other.anonymous().post("/api/v1/auths/signup", json=form).status_code == 403

    config.change(admin.client(), "admin", ENABLE_SIGNUP=True, DEFAULT_USER_ROLE="user")

    assert ok(other.anonymous().post("/api/v1/auths/signup", json=form))["role"] == "user"


def test_settings_saved_on_different_servers_do_not_undo_each_other(admin, other):
    config.change(admin.client(), "admin", WEBUI_URL="https://chat.example.com")

    config.change(admin.at(other).client(), "tasks", ENABLE_TAGS_GENERATION=False)

    for client in admin.client(), admin.at(other).client():
        assert config.read(client, "admin")["WEBUI_URL"] == "https://chat.example.com"
        assert config.read(client, "tasks")["ENABLE_TAGS_GENERATION"] is False


def test_a_new_preset_answers_on_the_other_server_until_it_is_deleted(admin, other, upstream):
    preset = models.create(admin, params={"system": "Be brief"})
    assert preset.id in models.listed(admin.at(other))
    upstream.queue(reply.text("Yes"))

    ask(admin.at(other).client(), "Well?", model=preset.id)

    [request] = upstream.chat_requests()
    assert (request["model"], conversation(request)[0]) == (MODEL, ("system", "Be brief"))
    ok(admin.client().post("/api/v1/models/model/delete", json={"id": preset.id}))
    assert preset.id not in models.listed(admin.at(other))


def test_an_edited_function_replaces_the_one_that_the_other_server_has_loaded(admin, other):
    pipe = functions.create(admin, PIPE.format("First"))
    assert ask(admin.at(other).client(), "Which?", model=pipe.id).content == "First"

    ok(admin.client().post(f"{pipe.url}/update", json=pipe.form(PIPE.format("Second"))))

    assert ask(admin.at(other).client(), "Which?", model=pipe.id).content == "Second"


def test_a_filters_valves_and_its_switch_reach_the_other_server(admin, other, upstream):
    filter_ = functions.create(admin, FILTER, everywhere=True)
    upstream.queue(*(reply.text("Yes") for _ in range(3)))
    ask(admin.at(other).client(), "One")

    ok(admin.client().post(f"{filter_.url}/valves/update", json={"ending": "!"}))
    ask(admin.at(other).client(), "Two")
    ok(admin.client().post(f"{filter_.url}/toggle"))
    ask(admin.at(other).client(), "Three")

    assert [conversation(request)[-1][1] for request in upstream.chat_requests()] == ["One?", "Two!", "Three"]


def test_an_edited_tool_replaces_the_one_that_the_other_server_has_loaded(admin, other, upstream):
    tool = tools.create(admin, TOOL.format("First"))
    assert use_tool(upstream, admin.at(other), "edition", tool_ids=[tool.id]) == "First"

    ok(admin.client().post(f"{tool.url}/update", json=tool.form(TOOL.format("Second"))))

    assert use_tool(upstream, admin.at(other), "edition", tool_ids=[tool.id]) == "Second"


def test_signing_out_ends_that_session_on_the_other_server(user, other):
    elsewhere = user.signed_in_again()
    assert actors.signed_in_as(user.at(other).client()) == user.id

    ok(user.client().post("/api/v1/auths/signout"))

    assert actors.signed_in_as(user.at(other).client()) is None
    assert actors.signed_in_as(elsewhere.at(other).client()) == user.id


@pytest.mark.regression(31621, fixed_in="0.12.0")
def test_an_ended_session_gets_only_a_visitors_configuration(user, other):
    elsewhere = user.at(other).client()
    assert "permissions" in ok(elsewhere.get("/api/config"))

    ok(user.client().post("/api/v1/auths/signout"))

    assert elsewhere.get("/api/config").json().keys() == ok(other.anonymous().get("/api/config")).keys()


@pytest.mark.regression(28725, fixed_in="0.11.1")
def test_a_new_password_ends_the_sessions_on_the_other_server(user, other):
    elsewhere = user.signed_in_again().at(other)
    assert actors.signed_in_as(elsewhere.client()) == user.id

    form = {"password": user.password, "new_password": "Another-password-2"}
    ok(user.client().post("/api/v1/auths/update/password", json=form))

    assert actors.signed_in_as(elsewhere.client()) is None


def test_a_permission_reaches_the_other_server(user, other):
    form = {"command": "brief", "name": "Brief", "content": "Be brief"}
    assert user.at(other).client().post("/api/v1/prompts/create", json=form).status_code == 401

    groups.permit(user, "workspace.prompts")

    assert user.at(other).client().post("/api/v1/prompts/create", json=form).status_code == 200


def test_wrong_passwords_are_counted_across_the_servers(cluster, user):
    attempts = [actors.sign_in(node, user.email, "wrong").status_code for _ in range(10) for node in cluster]

    assert attempts == [400] * 15 + [429] * 5


def test_an_upload_is_served_and_found_by_the_other_server(user, other):
    file = files.upload(user, "rivers.txt", "The Danube is long")

    assert user.at(other).client().get(f"{file.url}/content").text == "The Danube is long"
    assert retrieval.search(user.at(other), file.collection, "Danube") == ["The Danube is long"]
