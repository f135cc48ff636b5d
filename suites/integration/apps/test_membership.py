import pytest

from harness.client import apps, channels
from harness.client.apps import CHANNELS
from harness.client.grants import EVERYONE
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.1")


def members(person, channel):
    return [each["id"] for each in ok(person.client().get(f"{channel.url}/apps"))]


def test_the_manager_of_a_channel_adds_and_removes_an_app(user, make_user, app):
    member = make_user()
    team = channels.group(user, [member])

    added = user.client().post(f"{team.url}/apps", json={"app_id": app.id})

    assert added.status_code == 200
    assert members(member, team) == [app.id]
    ok(app.call("create_message", channel_id=team.id, content="Thanks"))

    removed = user.client().delete(f"{team.url}/apps/{app.id}")

    assert removed.status_code == 200
    assert members(member, team) == []
    assert app.call("create_message", channel_id=team.id, content="Still here").status_code == 403
    assert [each["content"] for each in team.messages(member)] == ["Thanks"]


def test_a_plain_member_neither_adds_nor_removes_an_app(user, make_user, app):
    member = make_user()
    with_app, without = channels.group(user, [member], "with"), channels.group(user, [member], "without")
    app.invite(user, with_app)

    added = member.client().post(f"{without.url}/apps", json={"app_id": app.id})
    removed = member.client().delete(f"{with_app.url}/apps/{app.id}")

    assert (added.status_code, removed.status_code) == (403, 403)
    assert (members(user, with_app), members(user, without)) == ([app.id], [])
    assert make_user().client().get(f"{with_app.url}/apps").status_code == 403


def test_an_app_that_left_can_be_added_again_and_is_listed_once(admin, app, channel):
    ok(admin.client().delete(f"{channel.url}/apps/{app.id}"))

    for _ in range(2):
        assert admin.client().post(f"{channel.url}/apps", json={"app_id": app.id}).status_code == 200

    assert members(admin, channel) == [app.id]


def test_a_manager_cannot_add_an_app_that_is_not_shared_with_them(admin, user, program):
    restricted, team = apps.install(admin, program, users=[]), channels.group(user)

    added = user.client().post(f"{team.url}/apps", json={"app_id": restricted.id})

    assert added.status_code == 403
    assert members(user, team) == []


def test_an_app_cannot_join_a_direct_message(admin, user, app):
    direct = channels.direct(admin, user)

    added = admin.client().post(f"{direct.url}/apps", json={"app_id": app.id})

    assert added.status_code == 404
    assert app.call("create_message", channel_id=direct.id, content="Psst").status_code == 404


def test_an_app_lists_only_the_channels_that_it_has_joined(admin, user, program, configure):
    public, team = channels.create(admin, "public", readers=[EVERYONE]), channels.group(user, name="team")
    channels.create(admin, "elsewhere", readers=[EVERYONE])
    app = apps.install(admin, program, scopes=[CHANNELS], into=[public, team])

    joined = app.call("list_channels")

    assert {each["name"]: each["is_private"] for each in joined.json()} == {"public": False, "team": True}
    configure("admin", ENABLE_CHANNELS=False)
    assert app.call("list_channels").status_code == 403


def test_an_apps_membership_leaves_the_list_of_people_intact(user, make_user, app):
    member = make_user()
    team = channels.group(user, [member])

    app.invite(user, team)

    assert {each["id"] for each in ok(user.client().get(f"{team.url}/members"))["users"]} == {user.id, member.id}
    assert team.listed_for(member)["name"] == "team"
