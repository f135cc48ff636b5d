"""Tools and functions are installed, versioned and configured alike, so each test here runs for both."""

from dataclasses import dataclass
from types import ModuleType

import pytest

from harness import reply
from harness.chat import ask, conversation
from harness.client import functions, tools
from harness.client.grants import EVERYONE
from harness.instance.http import ok

SOURCE = '''"""
title: Greeter
version: 1.2
"""
from pydantic import BaseModel

class {cls}:
    class Valves(BaseModel):
        mark: str = "."
        times: int = 1

    class UserValves(BaseModel):
        nickname: str = "you"

    def __init__(self):
        self.valves = self.Valves()

    def {method}:
        """Greet the user."""
        greeting = "{word} " + __user__["valves"].nickname + self.valves.mark * self.valves.times
        return {result}
'''


@dataclass(frozen=True)
class Kind:
    builder: ModuleType
    api: str
    code: dict

    def source(self, word="Hello"):
        return SOURCE.format(word=word, **self.code)


TOOL = Kind(tools, "/api/v1/tools", {"cls": "Tools", "method": "greet(self, __user__)", "result": "greeting"})
FILTER = Kind(
    functions,
    "/api/v1/functions",
    {
        "cls": "Filter",
        "method": "inlet(self, body, __user__)",
        "result": 'body | {"messages": [{"role": "user", "content": greeting}]}',
    },
)


@pytest.fixture(params=[TOOL, FILTER], ids=["tool", "function"])
def kind(request):
    return request.param


@pytest.fixture
def plugin(kind, admin):
    reach = {"readers": [EVERYONE]} if kind is TOOL else {"everywhere": True}
    return kind.builder.create(admin, kind.source(), **reach)


@pytest.fixture
def greeting(kind, plugin, upstream):
    """What the plugin hands to the model in a new chat of that person."""

    def run(person):
        upstream.queue(*([reply.tool_call("greet")] if kind is TOOL else []), reply.text("Done"))
        ask(person.client(), "Untouched", tool_ids=[plugin.id] if kind is TOOL else [])
        return conversation(upstream.chat_requests()[-1])[-1][1]

    return run


@pytest.fixture
def versions(kind, admin, plugin):
    """The ids of the version that says "Hello", and of the live one, which says "Howdy"."""
    first = ok(admin.client().get(plugin.url))["version_id"]
    return first, ok(admin.client().post(f"{plugin.url}/update", json=plugin.form(kind.source("Howdy"))))["version_id"]


def test_an_installed_plugin_is_listed_with_its_header(kind, admin, plugin):
    for path in ("/", "/list"):
        [listed] = admin.client().get(kind.api + path).json()

        assert (listed["id"], listed["meta"]["manifest"]) == (plugin.id, {"title": "Greeter", "version": "1.2"})


def test_an_edit_takes_effect_in_the_next_chat(kind, admin, user, plugin, greeting):
    assert greeting(user) == "Hello you."

    admin.client().post(f"{plugin.url}/update", json=plugin.form(kind.source("Howdy")))

    assert greeting(user) == "Howdy you."


def test_an_edit_that_does_not_load_leaves_the_plugin_working(instance, admin, user, plugin, greeting):
    instance.allow_traceback("SyntaxError", because="the source is broken on purpose")

    saved = admin.client().post(f"{plugin.url}/update", json=plugin.form("def broken(:"))

    assert saved.status_code == 400
    assert greeting(user) == "Hello you."


@pytest.mark.parametrize("id", ["{taken}", "not-a-name"], ids=["taken", "no identifier"])
def test_an_unusable_id_is_refused(kind, admin, plugin, id):
    form = plugin.form(kind.source("Howdy"), id=id.format(taken=plugin.id.upper()))

    created = admin.client().post(f"{kind.api}/create", json=form)

    assert created.status_code == 400
    assert [each["content"] for each in admin.client().get(f"{kind.api}/export").json()] == [kind.source()]


def test_a_deleted_plugin_is_restored_from_its_export(kind, admin, plugin):
    [exported] = admin.client().get(f"{kind.api}/export").json()
    admin.client().delete(f"{plugin.url}/delete")
    assert admin.client().get(f"{kind.api}/").json() == []

    admin.client().post(f"{kind.api}/create", json=exported)

    assert admin.client().get(plugin.url).json()["content"] == kind.source()


@pytest.mark.parametrize("path", ["/greeter.py", "/greeter/main.py"])
def test_an_admin_loads_source_from_an_address_without_installing_it(kind, admin, user, listener, path):
    form = {"url": listener.route("GET", path, kind.source())}
    assert user.client().post(f"{kind.api}/load/url", json=form).status_code == 401

    loaded = admin.client().post(f"{kind.api}/load/url", json=form)

    assert loaded.json() == {"name": "greeter", "content": kind.source()}
    assert len(listener.requests(path)) == 1
    assert admin.client().get(f"{kind.api}/").json() == []


def test_valves_change_what_a_plugin_does_until_they_are_reset(admin, user, plugin, greeting):
    spec = admin.client().get(f"{plugin.url}/valves/spec").json()["properties"]
    assert {name: field["default"] for name, field in spec.items()} == {"mark": ".", "times": 1}

    admin.client().post(f"{plugin.url}/valves/update", json={"mark": "!", "times": "3"})

    assert admin.client().get(f"{plugin.url}/valves").json() == {"mark": "!", "times": 3}
    assert greeting(user) == "Hello you!!!"
    admin.client().post(f"{plugin.url}/valves/update", json={"mark": "!", "times": None})
    assert greeting(user) == "Hello you!"


def test_a_valve_of_the_wrong_type_is_refused(instance, admin, plugin):
    instance.allow_traceback("ValidationError", because="the server logs the value that it refuses")
    ok(admin.client().post(f"{plugin.url}/valves/update", json={"times": 2}))

    saved = admin.client().post(f"{plugin.url}/valves/update", json={"times": "many"})

    assert saved.status_code == 400
    assert admin.client().get(f"{plugin.url}/valves").json() == {"times": 2}


def test_a_plugin_without_valves_takes_none(kind, admin):
    plugin = kind.builder.create(admin, f"class {kind.code['cls']}: pass")
    paths = [f"{plugin.url}/valves", f"{plugin.url}/valves/user"]

    saved = [admin.client().post(f"{path}/update", json={"mark": "!"}) for path in paths]

    assert [each.status_code in (401, 404) for each in saved] == [True, True]
    assert [ok(admin.client().get(path)) for path in paths] == [{}, {}]


def test_a_deleted_plugin_is_not_found_by_a_page_that_is_still_open(kind, admin, plugin, target):
    calls = [("GET", path) for path in ("", "/valves", "/valves/spec", "/valves/user", "/valves/user/spec")]
    calls += [("POST", "/valves/update"), ("POST", "/valves/user/update")]
    if kind is TOOL:
        calls += [("POST", "/update"), ("DELETE", "/delete")]
    else:
        calls += [("POST", "/toggle"), ("POST", "/toggle/global")]
    if target.has("0.12.0"):
        calls += [("GET", "/history")]
    client, form = admin.client(), plugin.form(kind.source())
    ok(client.delete(f"{plugin.url}/delete"))

    statuses = {
        (method, path): client.request(method, plugin.url + path, json=form).status_code for method, path in calls
    }

    assert {call: status for call, status in statuses.items() if status not in (401, 404)} == {}
    assert ok(client.get(f"{kind.api}/")) == []


def test_user_valves_are_personal(user, make_user, plugin, greeting):
    other = make_user()
    assert list(user.client().get(f"{plugin.url}/valves/user/spec").json()["properties"]) == ["nickname"]

    user.client().post(f"{plugin.url}/valves/user/update", json={"nickname": "captain"})

    stored = [each.client().get(f"{plugin.url}/valves/user").json() for each in (user, other)]
    assert stored == [{"nickname": "captain"}, {}]
    assert [greeting(user), greeting(other)] == ["Hello captain.", "Hello you."]


@pytest.mark.since("0.12.0")
def test_each_save_is_a_version_that_can_be_read_and_compared(kind, admin, plugin, versions):
    client, (first, live) = admin.client(), versions

    diff = client.get(f"{plugin.url}/history/diff", params={"from_id": first, "to_id": live}).json()

    changed = [line[0] + line.split('"')[1] for line in diff["content_diff"].splitlines()[2:] if line[0] in "+-"]
    assert changed == ["-Hello ", "+Howdy "]
    # Versions carry whole seconds, so those of one second come in no particular order.
    assert {each["id"] for each in client.get(f"{plugin.url}/history").json()} == {live, first}
    assert client.get(f"{plugin.url}/history/{first}").json()["snapshot"]["content"] == kind.source()


@pytest.mark.since("0.12.0")
def test_a_restored_version_runs_with_the_present_valves(admin, user, plugin, versions, greeting):
    ok(admin.client().post(f"{plugin.url}/valves/update", json={"mark": "!"}))
    assert greeting(user) == "Howdy you!"

    admin.client().post(f"{plugin.url}/update/version", json={"version_id": versions[0]})

    assert greeting(user) == "Hello you!"


@pytest.mark.since("0.12.0")
def test_any_version_but_the_live_one_can_be_deleted(admin, user, plugin, versions):
    assert user.client().delete(f"{plugin.url}/history/{versions[0]}").status_code == 401

    statuses = [admin.client().delete(f"{plugin.url}/history/{each}").status_code for each in versions]

    assert statuses == [200, 400]
    assert [each["id"] for each in admin.client().get(f"{plugin.url}/history").json()] == [versions[1]]
