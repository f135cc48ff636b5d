import pytest

from harness.client import channels, groups
from harness.client.sockets import Socket
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture(params=["websocket", "polling"])
def server(request, configure, instance_with):
    # By default, a heartbeat is written down too seldom for a test to see the second one.
    env = {"DATABASE_USER_ACTIVE_STATUS_UPDATE_INTERVAL": "0"}
    server = instance_with(env | {"ENABLE_WEBSOCKET_SUPPORT": request.param == "websocket"})
    configure("admin", ENABLE_CHANNELS=True, on=server)
    return server


@pytest.fixture
def ann(server, make_user):
    return make_user("admin", on=server)


@pytest.fixture
def bob(server, make_user):
    return make_user(on=server)


over_websocket = pytest.mark.parametrize("server", ["websocket"], indirect=True)


def heard_so_far(tab, person):
    """A later message in another channel shows that nothing more is on its way."""
    channels.group(person, name="later").post(person, "Later")
    channels.wait_for_event(tab, "message", "Later")
    return channels.heard(tab)[:-1]


def typing(channel):
    return {"channel_id": channel.id, "data": {"type": "typing", "data": {"typing": True}}}


def test_user_join_enters_the_rooms_of_ones_channels_only(ann, bob):
    open_to_bob, closed = channels.create(ann, readers=[bob]), channels.create(ann, "board")
    tab = Socket(bob.client(), join=False)

    joined = tab.call("user-join", {"auth": {"token": bob.token}})

    assert joined == {"id": bob.id, "name": bob.name}
    closed.post(ann, "Secret")
    open_to_bob.post(ann, "Hello")
    assert heard_so_far(tab, bob) == ["Hello"]


def test_join_channels_enters_a_channel_shared_since_the_tab_opened(ann, bob):
    tab = Socket(bob.client())
    channel = channels.create(ann, readers=[bob])

    tab.call("join-channels", {"auth": {"token": bob.token}})

    channel.post(ann, "Hello")
    assert channels.wait_for_event(tab, "message")["data"]["data"]["content"] == "Hello"


@pytest.mark.usefixtures("channels_on")
@pytest.mark.regression(31578, fixed_in="0.12.0")
def test_join_channels_enters_nothing_without_the_permission_for_channels(admin, user, configure):
    channel = channels.create(admin, readers=[user])
    configure("permissions", features={"channels": False})
    tab = Socket(user.client())

    tab.call("join-channels", {"auth": {"token": user.token}})

    channel.post(admin, "Secret")
    configure("permissions", features={"channels": True})
    assert heard_so_far(tab, user) == []


def test_typing_is_shown_for_members_and_dropped_for_outsiders(server, ann, bob, make_user):
    channel = channels.group(ann, [bob])
    watching = Socket(ann.client())

    Socket(make_user(on=server).client()).call("events:channel", typing(channel))
    Socket(bob.client()).call("events:channel", typing(channel))

    first = channels.wait_for_event(watching, "typing")
    assert (first["channel_id"], first["user"]["id"]) == (channel.id, bob.id)


def test_closing_one_tab_leaves_the_other_listening(ann, bob):
    channel = channels.direct(ann, bob)
    closed, remaining = Socket(bob.client()), Socket(bob.client())

    closed.close()

    channel.post(ann, "Hello")
    assert heard_so_far(remaining, bob) == ["Hello"]


def test_a_tab_that_connects_again_hears_new_messages_once(ann, bob):
    channel = channels.direct(ann, bob)
    Socket(bob.client()).close()
    channel.post(ann, "While away")

    tab = Socket(bob.client())

    channel.post(ann, "Welcome back")
    assert heard_so_far(tab, bob) == ["Welcome back"]


def test_a_heartbeat_records_that_someone_is_there(ann, bob):
    tab = Socket(bob.client())

    def last_active():
        return ok(ann.client().get(f"/api/v1/users/{bob.id}"))["last_active_at"]

    def after_a_heartbeat():
        tab.call("heartbeat", {})
        return last_active()

    before = last_active()

    assert wait_for(after_a_heartbeat, lambda at: at > before, what="a later time of activity") > before


@over_websocket
@pytest.mark.regression(30432, fixed_in="0.12.0")
def test_an_added_member_hears_the_channel_at_once(ann, bob):
    channel = channels.group(ann)
    tab = Socket(bob.client())

    ann.client().post(f"{channel.url}/update/members/add", json={"user_ids": [bob.id]})

    channels.wait_for_event(tab, "channel:created")
    channel.post(ann, "Welcome")
    assert heard_so_far(tab, bob) == ["Welcome"]


@pytest.mark.regression(30446, fixed_in="0.12.0")
def test_a_removed_member_hears_no_more_in_any_tab(ann, bob):
    channel = channels.group(ann, [bob])
    tabs = [Socket(bob.client()), Socket(bob.client())]
    channel.post(ann, "Before")
    for tab in tabs:
        channels.wait_for_event(tab, "message")

    ann.client().post(f"{channel.url}/update/members/remove", json={"user_ids": [bob.id]})

    channel.post(ann, "After")
    assert heard_so_far(tabs[0], bob) == ["Before"]
    channels.wait_for_event(tabs[1], "message", "Later")
    assert channels.heard(tabs[1]) == ["Before", "Later"]


@over_websocket
@pytest.mark.regression(31577, fixed_in="0.12.0")
def test_nothing_is_heard_without_the_permission_for_channels(server, ann, bob, configure):
    configure("permissions", on=server, features={"channels": False})
    earlier = channels.create(ann, readers=[bob])
    tab = Socket(bob.client())

    earlier.post(ann, "In a channel from before the tab")
    channels.group(ann, [bob]).post(ann, "In a new channel")

    configure("permissions", on=server, features={"channels": True})
    assert heard_so_far(tab, bob) == []


@over_websocket
@pytest.mark.parametrize("via", ["user", "group"])
def test_a_revoked_grant_ends_live_messages_for_that_reader_alone(server, ann, bob, make_user, via):
    kept = make_user(on=server)
    revoked = bob if via == "user" else groups.create(ann, members=[bob, kept])
    channel = channels.create(ann, readers=[revoked, kept])
    tab, kept_tab = Socket(bob.client()), Socket(kept.client())
    channel.post(ann, "Before")
    channels.wait_for_event(tab, "message")

    channels.share(ann, channel, readers=[kept])

    channel.post(ann, "After")
    assert heard_so_far(tab, bob) == ["Before"]
    assert heard_so_far(kept_tab, kept) == ["Before", "After"]


@over_websocket
def test_leaving_a_group_closes_the_tabs_that_listened_through_it(ann, bob):
    group = groups.create(ann, members=[bob])
    channel = channels.create(ann, readers=[group])
    tab = Socket(bob.client())
    channel.post(ann, "Before")
    channels.wait_for_event(tab, "message")

    ann.client().post(f"{group.url}/users/remove", json={"user_ids": [bob.id]})

    wait_for(lambda: not tab.connected, what="the server to close the socket")
    reconnected = Socket(bob.client())
    channel.post(ann, "After")
    assert heard_so_far(reconnected, bob) == []
