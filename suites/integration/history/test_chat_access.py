"""Who may read and change a chat that is not shared, and what permissions take from its owner."""

import pytest

from harness import access
from harness.client import chats
from harness.client.chats import URL, titles
from harness.instance.http import ok

OWNER, WITH_ADMIN = {"owner"}, {"owner", "admin"}
EVENT = {"type": "replace", "data": {"content": "Changed"}}


KEPT_OUT = pytest.mark.regression(31416, fixed_in="0.12.0")


def case(name, method, path, body, people, since="0.9.6", marks=()):
    return pytest.param(method, path, body, people, id=name, marks=[pytest.mark.since(since), *marks])


def request(method, path, body):
    def send(client, chat):
        url = f"{URL}/{path.format(id=chat.id, message=chat.message_ids[1])}"
        return client.request(method, url, json=body)

    return send


@pytest.mark.parametrize(
    ("method", "path", "body", "people"),
    [
        case("rename", "POST", "{id}", {"chat": {"title": "Changed"}}, OWNER),
        case("parameters", "PATCH", "{id}/params", {"seed": 1}, OWNER, "0.12.4"),
        case("pin", "POST", "{id}/pin", None, OWNER),
        case("archive", "POST", "{id}/archive", None, OWNER),
        case("share", "POST", "{id}/share", None, OWNER),
        case("tag", "POST", "{id}/tags", {"name": "Changed"}, OWNER),
        case("untag", "DELETE", "{id}/tags", {"name": "Work"}, OWNER),
        case("edit a message", "POST", "{id}/messages/{message}", {"content": "Changed"}, WITH_ADMIN),
        case("post an event", "POST", "{id}/messages/{message}/event", EVENT, WITH_ADMIN),
        case("delete a message", "DELETE", "{id}/messages/{message}", None, WITH_ADMIN, "0.10.0"),
        case("delete", "DELETE", "{id}", None, WITH_ADMIN),
    ],
)
def test_who_can_change_a_chat(cast, method, path, body, people):
    outcome = access.matrix(
        cast, lambda: chats.tag(cast.owner, chats.create(cast.owner), "Work"), request(method, path, body)
    )

    assert outcome.allowed == outcome.changed == people


@pytest.mark.parametrize(
    ("method", "path", "body", "people"),
    [
        case("open", "GET", "{id}", None, WITH_ADMIN),
        case("open as if shared", "GET", "share/{id}", None, {"admin"}),
        case("clone as if shared", "POST", "{id}/clone/shared", None, {"admin"}),
        case("clone", "POST", "{id}/clone", {}, OWNER),
        case("fork", "POST", "{id}/fork", {}, WITH_ADMIN, "0.12.0"),
        case("statistics", "GET", "stats/export/{id}", None, WITH_ADMIN),
        case("list", "GET", "", None, OWNER),
        case("search", "GET", "search?text=secret", None, OWNER),
        case("export", "GET", "all", None, OWNER),
        case("export everyone's", "GET", "all/db", None, {"admin"}),
    ],
)
def test_who_can_read_a_chat(cast, method, path, body, people):
    chat = chats.tag(cast.owner, chats.create(cast.owner, "Secret"), "Secret")

    outcome = access.matrix(cast, lambda: chat, request(method, path, body))

    assert outcome.saw("Secret") | outcome.saw('"secret"') == people
    assert outcome.changed == set()


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        case("rename", "POST", "{id}", {"chat": {"title": "Changed"}}, 401),
        case("move", "POST", "{id}/folder", {"folder_id": None}, 401),
        case("edit a message", "POST", "{id}/messages/{message}", {"content": "Changed"}, 401),
        case("post an event", "POST", "{id}/messages/{message}/event", EVENT, 401),
        case("delete a message", "DELETE", "{id}/messages/{message}", None, 401, "0.10.0"),
    ],
)
def test_a_tab_that_still_shows_a_deleted_chat_cannot_change_it(user, method, path, body, status):
    chat = chats.create(user)
    ok(user.client().delete(chat.url))

    refused = request(method, path, body)(user.client(), chat)

    assert refused.status_code == status
    assert titles(user.client().get(f"{URL}/")) == []


def test_only_admins_list_the_chats_of_a_user(cast):
    outcome = access.matrix(
        cast,
        lambda: chats.create(cast.owner, "Secret"),
        lambda client, _: client.get(f"{URL}/list/user/{cast.owner.id}"),
    )

    assert outcome.allowed == outcome.saw("Secret") == {"admin"}


@pytest.mark.parametrize(
    ("method", "path", "body", "permission"),
    [
        case("delete", "DELETE", "{id}", None, "delete"),
        case("delete all", "DELETE", "", None, "delete"),
        case("share", "POST", "{id}/share", None, "share"),
        case("import", "POST", "import", {"chats": [{"chat": {"title": "Copy"}}]}, "import", "0.10.0"),
        case("clone", "POST", "{id}/clone", {}, "import", "0.10.0"),
        case("fork", "POST", "{id}/fork", {}, "import", "0.11.0"),
    ],
)
def test_an_owner_needs_the_permission(user, configure, method, path, body, permission):
    chat = chats.create(user, "Only")
    configure("permissions", chat={permission: False})

    refused = request(method, path, body)(user.client(), chat)

    assert refused.status_code in (401, 403)
    assert titles(user.client().get(f"{URL}/")) == ["Only"]
    assert titles(user.client().get(f"{URL}/shared")) == []


@pytest.mark.parametrize(
    ("method", "path", "body", "people"),
    [
        case("open", "GET", "{id}", None, OWNER),
        case("open as if shared", "GET", "share/{id}", None, set()),
        case("clone as if shared", "POST", "{id}/clone/shared", None, set()),
        case("fork", "POST", "{id}/fork", {}, OWNER, "0.11.0"),
        case("edit a message", "POST", "{id}/messages/{message}", {"content": "Changed"}, OWNER, marks=[KEPT_OUT]),
        case("post an event", "POST", "{id}/messages/{message}/event", EVENT, OWNER, marks=[KEPT_OUT]),
        case("statistics", "GET", "stats/export/{id}", None, OWNER, marks=[KEPT_OUT]),
        case("delete", "DELETE", "{id}", None, OWNER, marks=[KEPT_OUT]),
        case("export everyone's", "GET", "all/db", None, set()),
    ],
)
def test_admins_can_be_kept_out_of_chats(instance_with, method, path, body, people):
    cast = access.Cast(instance_with({"ENABLE_ADMIN_CHAT_ACCESS": False, "ENABLE_ADMIN_EXPORT": False}))

    outcome = access.matrix(cast, lambda: chats.create(cast.owner), request(method, path, body))

    assert outcome.allowed == people


def test_admins_who_are_kept_out_cannot_list_the_chats_of_a_user(instance_with, make_user):
    server = instance_with({"ENABLE_ADMIN_CHAT_ACCESS": False, "ENABLE_ADMIN_EXPORT": False})
    user = make_user(on=server)
    chats.create(user, "Secret")

    listed = server.client().get(f"{URL}/list/user/{user.id}")

    assert (listed.status_code, "Secret" in listed.text) == (401, False)
