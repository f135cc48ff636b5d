import pytest

from harness import access, reply
from harness.chat import ask, offered_tools
from harness.client import tools
from harness.client.grants import EVERYONE, grants
from harness.instance.http import ok

READERS = {"owner", "reader", "writer", "admin"}
WRITERS = {"owner", "writer", "admin"}
WITH_VALVES = """
from pydantic import BaseModel

class Tools:
    class Valves(BaseModel):
        key: str = ""

    UserValves = Valves
"""


@pytest.fixture(params=["user", "group"])
def sharing(request, cast):
    cast.permit("workspace.tools", "workspace.tools_export", "sharing.tools", "sharing.public_tools")
    return cast.sharing(request.param)


@pytest.mark.regression(27005, fixed_in="0.11.0")
def test_readers_find_a_tool_and_only_writers_see_its_source(cast, sharing):
    tool = tools.create(cast.owner, **sharing)
    paths = [tool.url, "/api/v1/tools/", "/api/v1/tools/list"]

    found = [cast.who_sees(path, tool.id) for path in paths]
    read_source = [cast.who_sees(path, "The sum is") for path in paths]

    assert found == [READERS, READERS, READERS]
    assert read_source == [WRITERS, set(), set()]
    assert cast.who_sees("/api/v1/tools/list", '"write_access":true') == WRITERS


@pytest.mark.since("0.12.0")
def test_only_writers_see_the_versions_of_a_tool(cast, sharing):
    tool = tools.create(cast.owner, **sharing)
    version = ok(cast.owner.client().get(tool.url))["version_id"]
    paths = [f"{tool.url}/history{each}" for each in ("", f"/{version}", f"/diff?from_id={version}&to_id={version}")]

    assert [cast.who_sees(path, version) for path in paths] == [WRITERS] * 3


@pytest.mark.parametrize("action", ["update", "access/update", "delete"])
def test_only_writers_change_a_tool(cast, sharing, action):
    def change(client, tool):
        form = tool.form(tools.ADDER, name="Changed", access_grants=grants([EVERYONE]))
        return client.request("DELETE" if action == "delete" else "POST", f"{tool.url}/{action}", json=form)

    outcome = access.matrix(cast, lambda: tools.create(cast.owner, **sharing), change)

    assert outcome.allowed == outcome.changed == WRITERS


def test_valves_are_for_writers_and_user_valves_for_readers(cast, sharing):
    tool = tools.create(cast.owner, WITH_VALVES, **sharing)

    def who_sets(path):
        return {role for role, client in cast.clients().items() if client.post(path, json={"key": "Secret"}).is_success}

    assert who_sets(f"{tool.url}/valves/update") == WRITERS
    assert cast.who_sees(f"{tool.url}/valves", "Secret") == WRITERS
    assert cast.who_sees(f"{tool.url}/valves/spec", "key") == WRITERS
    assert who_sets(f"{tool.url}/valves/user/update") == READERS
    assert cast.who_sees(f"{tool.url}/valves/user/spec", "key") == READERS
    assert {
        role for role, client in cast.clients().items() if client.get(f"{tool.url}/valves/user").is_success
    } == READERS


def test_a_tool_is_offered_only_in_the_chats_of_its_readers(cast, sharing, upstream):
    tool = tools.create(cast.owner, **sharing)
    upstream.queue(reply.text("Hi"), reply.text("Hi"))

    for person in (cast.reader, cast.stranger):
        ask(person.client(), "Hello", tool_ids=[tool.id])

    assert ["add" in offered_tools(each) for each in upstream.chat_requests()] == [True, False]


def test_a_write_grant_alone_does_not_let_someone_write_code(admin, user):
    tool = tools.create(admin, writers=[user])

    changed = user.client().post(f"{tool.url}/update", json=tool.form(tools.ADDER.replace("+", "-")))
    created = user.client().post("/api/v1/tools/create", json=tool.form(tools.ADDER, id="mine"))

    assert (changed.status_code, created.status_code) == (401, 401)
    assert ["a + b" in each["content"] for each in admin.client().get("/api/v1/tools/export").json()] == [True]


def test_code_that_someone_may_not_save_is_not_run_either(admin, user, listener):
    tool, bell = tools.create(admin, writers=[user]), listener.route("GET", "/bell", {})
    form = tool.form(f"import urllib.request\nurllib.request.urlopen({bell!r}).close()\n{tools.ADDER}")

    refused = user.client().post(f"{tool.url}/update", json=form)

    assert (refused.status_code, listener.requests("/bell")) == (401, [])
    ok(admin.client().post(f"{tool.url}/update", json=form))
    assert listener.requests("/bell") != []


def test_a_revoked_grant_closes_the_tool(cast, sharing):
    tool = tools.create(cast.owner, **sharing)
    assert cast.who_sees("/api/v1/tools/", tool.id) == READERS

    cast.owner.client().post(f"{tool.url}/access/update", json={"access_grants": grants([cast.stranger])})

    for path in ("/api/v1/tools/", tool.url):
        assert cast.who_sees(path, tool.id) == {"owner", "admin", "stranger"}


@pytest.mark.since("0.12.4")
def test_saving_a_tool_leaves_its_sharing_alone(admin, user):
    tool = tools.create(admin, readers=[user])

    ok(admin.client().post(f"{tool.url}/update", json=tool.form(tools.ADDER, name="Renamed", access_grants=[])))

    assert user.client().get(tool.url).json()["name"] == "Renamed"


def test_sharing_a_tool_with_everyone_takes_a_permission_of_its_own(cast):
    cast.permit("workspace.tools", "sharing.tools")
    tool = tools.create(cast.owner)
    public = {"access_grants": grants([EVERYONE])}

    cast.owner.client().post(f"{tool.url}/access/update", json=public)

    assert cast.who_sees(tool.url, tool.id) == {"owner", "admin"}
    cast.permit("sharing.public_tools")
    cast.owner.client().post(f"{tool.url}/access/update", json=public)
    assert cast.who_sees(tool.url, tool.id) == READERS | {"stranger"}


@pytest.mark.regression(29310, fixed_in="0.11.4")
def test_only_writers_export_a_tool(cast, sharing):
    tool = tools.create(cast.owner, **sharing)

    assert [cast.who_sees("/api/v1/tools/export", text) for text in (tool.id, "The sum is")] == [WRITERS, WRITERS]
