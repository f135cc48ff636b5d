import pytest

from harness.client import channels, groups
from harness.client.grants import EVERYONE
from harness.client.sockets import Socket
from harness.instance.http import ok

pytestmark = pytest.mark.usefixtures("channels_on")


def members(channel, viewer, **query):
    return {each["id"] for each in ok(viewer.client().get(f"{channel.url}/members", params=query))["users"]}


@pytest.mark.parametrize(
    ("kind", "allowed"), [(None, False), ("group", True), ("dm", True)], ids=["standard", "group", "direct"]
)
def test_a_user_can_start_any_kind_of_channel_but_a_standard_one(admin, user, kind, allowed):
    form = {"name": "lunch", "type": kind, "user_ids": [admin.id]}

    created = user.client().post("/api/v1/channels/create", json=form)

    assert created.status_code == (200 if allowed else 401)
    listed = admin.client().get("/api/v1/channels/list").json()
    assert [each["type"] for each in listed] == ([kind] if allowed else [])


def test_a_renamed_channel_keeps_its_messages_and_its_readers(admin, user):
    channel = channels.create(admin, readers=[user])
    channel.post(admin, "Hello")

    admin.client().post(f"{channel.url}/update", json={"name": "news", "description": "Weekly"})

    seen = user.client().get(channel.url).json()
    assert (seen["name"], seen["description"], seen["write_access"]) == ("news", "Weekly", False)
    assert [each["content"] for each in channel.messages(user)] == ["Hello"]


def test_a_deleted_channel_is_gone_for_its_readers(admin, user):
    channel = channels.create(admin, readers=[EVERYONE])
    message = channel.post(admin, "Hello")
    assert channel.listed_for(user)

    admin.client().delete(f"{channel.url}/delete")

    assert channel.listed_for(user) is None
    assert user.client().get(message.url).status_code == 404


@pytest.mark.regression(28289, fixed_in="0.11.1")
def test_the_members_are_the_owner_and_everyone_with_a_grant(admin, make_user):
    ann, bob, _outsider = make_user(name="Annika"), make_user(), make_user()
    channel = channels.create(admin, readers=[ann, groups.create(admin, members=[bob]), make_user("pending")])

    assert members(channel, bob) == {admin.id, ann.id, bob.id}
    assert members(channel, bob, query="annika") == {ann.id}
    assert bob.client().get(channel.url).json()["user_count"] == 3


@pytest.mark.parametrize("via", ["user", "group"])
def test_an_added_member_reads_what_came_before(admin, user, make_user, via):
    bob = make_user()
    channel = channels.group(user)
    channel.post(user, "Earlier")
    form = {"user_ids": [bob.id]} if via == "user" else {"group_ids": [groups.create(admin, members=[bob]).id]}

    user.client().post(f"{channel.url}/update/members/add", json=form)

    assert members(channel, user) == {user.id, bob.id}
    assert [each["content"] for each in channel.messages(bob)] == ["Earlier"]


def test_a_removed_member_loses_the_channel(user, make_user):
    bob = make_user()
    channel = channels.group(user, [bob])
    assert channel.listed_for(bob)

    user.client().post(f"{channel.url}/update/members/remove", json={"user_ids": [bob.id]})

    assert members(channel, user) == {user.id}
    assert channel.listed_for(bob) is None
    assert bob.client().get(f"{channel.url}/messages").status_code == 403


def test_two_people_have_one_direct_channel_whoever_opens_it(user, make_user):
    bob, eve = make_user(), make_user()
    three = channels.create(user, "", type="dm", user_ids=[bob.id, eve.id])

    opened = user.client().get(f"/api/v1/channels/users/{bob.id}").json()["id"]

    assert opened != three.id
    assert channels.direct(bob, user).id == opened
    assert channels.create(bob, "", type="dm", user_ids=[user.id]).id == opened


@pytest.mark.regression(28257, fixed_in="0.11.1")
def test_a_deleted_account_is_no_longer_part_of_a_direct_channel(admin, user, make_user):
    bob, gone = make_user(), make_user()
    channel = channels.create(user, "", type="dm", user_ids=[bob.id, gone.id])

    ok(admin.client().delete(gone.url))

    assert user.client().get(channel.url).json()["user_count"] == 2
    assert set(channel.listed_for(user)["user_ids"]) == {user.id, bob.id}
    assert channels.direct(user, bob).id == channel.id


@pytest.mark.regression(31575, fixed_in="0.12.0")
def test_nobody_can_be_added_to_a_direct_channel(user, make_user):
    bob, eve = make_user(), make_user()
    channel = channels.direct(user, bob)

    added = user.client().post(f"{channel.url}/update/members/add", json={"user_ids": [eve.id]})

    assert added.status_code == 403
    assert members(channel, bob) == {user.id, bob.id}


@pytest.mark.regression(31575, fixed_in="0.12.0")
def test_nobody_can_be_removed_from_a_direct_channel(user, make_user):
    bob = make_user()
    channel = channels.direct(user, bob)

    removed = user.client().post(f"{channel.url}/update/members/remove", json={"user_ids": [bob.id]})

    assert removed.status_code == 403
    assert members(channel, bob) == {user.id, bob.id}


def test_each_member_closes_a_direct_channel_for_themselves(admin, user):
    channel = channels.direct(admin, user)

    def close(person):
        person.client().post(f"{channel.url}/members/active", json={"is_active": False})
        return [bool(channel.listed_for(each)) for each in (admin, user)]

    assert [close(admin), close(user)] == [[False, True], [False, False]]


def test_each_reader_has_their_own_count_of_unread_messages(admin, make_user):
    readers = ann, bob = make_user(), make_user()
    channel = channels.create(admin, readers=readers)
    for person in readers:
        channel.messages(person)  # Opening a standard channel is what makes someone a member.
    channel.post(admin, "Hello")

    def read(person):
        Socket(person.client()).call("events:channel", {"channel_id": channel.id, "data": {"type": "last_read_at"}})
        return [channel.listed_for(each)["unread_count"] for each in readers]

    assert [read(ann), read(bob)] == [[0, 1], [0, 0]]


def test_a_closed_direct_channel_comes_back_with_the_next_message(admin, user):
    channel = channels.direct(admin, user)

    user.client().post(f"{channel.url}/members/active", json={"is_active": False})

    assert channel.listed_for(user) is None
    assert channel.listed_for(admin)
    channel.post(admin, "Still there?")
    assert channel.listed_for(user)["unread_count"] == 1


@pytest.mark.since("0.12.1")
def test_muting_a_channel_is_personal_and_reaches_ones_other_tabs(admin, user):
    channel = channels.group(admin, [user])
    other_tab = Socket(user.client())

    user.client().post(f"{channel.url}/members/mute", json={"is_channel_muted": True})

    assert channels.wait_for_event(other_tab, "channel:mute")["data"]["data"] == {"is_channel_muted": True}
    assert [channel.listed_for(each)["is_channel_muted"] for each in (user, admin)] == [True, False]


@pytest.mark.since("0.12.1")
def test_each_reader_mutes_a_channel_for_themselves_and_outsiders_cannot(admin, make_user):
    readers = ann, bob = make_user(), make_user()
    channel = channels.create(admin, readers=readers)

    def mute(person):
        muted = person.client().post(f"{channel.url}/members/mute", json={"is_channel_muted": True})
        return muted.status_code, [channel.listed_for(each)["is_channel_muted"] for each in readers]

    assert mute(make_user()) == (403, [False, False])
    assert [mute(ann), mute(bob)] == [(200, [True, False]), (200, [True, True])]


def test_turning_channels_off_closes_them_to_admins_too(admin, configure):
    channel = channels.create(admin)

    configure("admin", ENABLE_CHANNELS=False)

    assert admin.client().get("/api/v1/channels/").status_code == 403
    assert admin.client().post(f"{channel.url}/messages/post", json={"content": "Hi"}).status_code == 403
