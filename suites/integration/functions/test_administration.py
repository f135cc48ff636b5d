import pytest

from harness.chat import ask
from harness.client import functions
from harness.instance.http import ok

PIPE = """
from pydantic import BaseModel

class Pipe:
    class Valves(BaseModel):
        key: str = ""

    def __init__(self):
        self.valves = self.Valves()

    def pipe(self, body):
        return "Old " + self.valves.key
"""


@pytest.fixture
def pipe(admin):
    pipe = functions.create(admin, PIPE)
    ok(admin.client().post(f"{pipe.url}/valves/update", json={"key": "Secret"}))
    return pipe


def test_an_export_holds_valves_only_on_request(admin, pipe):
    plain = admin.client().get("/api/v1/functions/export")
    full = admin.client().get("/api/v1/functions/export?include_valves=true")

    assert [each["id"] for each in plain.json()] == [pipe.id]
    assert "Secret" not in plain.text
    assert full.json()[0]["valves"] == {"key": "Secret"}


def test_a_sync_updates_adds_and_removes_functions(admin, pipe):
    [exported] = ok(admin.client().get("/api/v1/functions/export?include_valves=true"))
    functions.create(admin, PIPE, "Left out")
    wanted = [exported | {"content": PIPE.replace("Old", "New")}, exported | {"id": "added", "valves": {"key": "B"}}]

    admin.client().post("/api/v1/functions/sync", json={"functions": wanted})

    assert {each["id"] for each in admin.client().get("/api/v1/functions/").json()} == {pipe.id, "added"}
    ok(admin.client().get("/api/models"))
    assert [ask(admin.client(), "Hi", model=each).content for each in (pipe.id, "added")] == ["New Secret", "Old B"]


def test_a_sync_with_one_broken_function_changes_nothing(instance, admin, pipe):
    instance.allow_traceback("SyntaxError", because="the source is broken on purpose")
    [exported] = ok(admin.client().get("/api/v1/functions/export?include_valves=true"))
    wanted = [exported | {"content": PIPE.replace("Old", "New")}, exported | {"id": "bad", "content": "def (:"}]

    synced = admin.client().post("/api/v1/functions/sync", json={"functions": wanted})

    assert synced.status_code == 400
    assert ask(admin.client(), "Hi", model=pipe.id).content == "Old Secret"


def test_a_user_sees_that_a_function_exists_but_not_its_source_or_valves(user, pipe):
    listed = user.client().get("/api/v1/functions/")

    assert [each["id"] for each in listed.json()] == [pipe.id]
    assert "Secret" not in listed.text
    assert "class Pipe" not in listed.text


def test_a_user_can_neither_read_nor_change_functions(admin, user, pipe):
    before = ok(admin.client().get("/api/v1/functions/export?include_valves=true"))
    calls = [("GET", f"/api/v1/functions/{each}") for each in ("list", "export")]
    calls += [("GET", f"{pipe.url}{each}") for each in ("", "/valves", "/valves/spec")]
    calls += [("POST", f"/api/v1/functions/{each}") for each in ("create", "sync")]
    calls += [("POST", f"{pipe.url}/{each}") for each in ("update", "toggle", "toggle/global", "valves/update")]
    calls += [("DELETE", f"{pipe.url}/delete")]

    statuses = {call: user.client().request(*call, json=pipe.form(PIPE, id="mine")).status_code for call in calls}

    assert statuses == dict.fromkeys(calls, 401)
    assert admin.client().get("/api/v1/functions/export?include_valves=true").json() == before
