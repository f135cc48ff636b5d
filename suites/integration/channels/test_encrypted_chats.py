"""The server only relays packets that browsers encrypt, so any bytes can stand for them."""

import base64

import pytest

from harness.client import channels, groups
from harness.client.sockets import Socket
from harness.errors import SetupError

pytestmark = pytest.mark.since("0.12.3")


@pytest.fixture(autouse=True)
def _encryption_on(configure):
    configure("admin", ENABLE_CHANNELS=True, ENABLE_ENCRYPTED_CHANNELS=True)


def packet(text):
    return base64.b64encode(text.ljust(32).encode()).decode()


class Participant:
    def __init__(self, person, channel, host=None):
        self.socket, self.ids = Socket(person.client()), {"channel": channel.id}
        seat = self.must("join", session=host.ids["session"]) if host else self.must("start")
        self.ids |= {"session": seat["session"], "participation": seat["participation"]}
        self.must("bind", key=packet(person.name), packet=packet("key package"))

    def call(self, action, **fields):
        return self.socket.call(f"encryption:{action}", self.ids | fields)

    def must(self, action, **fields):
        if not (answer := self.call(action, **fields))["ok"]:
            raise SetupError(f"encryption:{action} was refused: {answer}")
        return answer

    def admit(self, guest):
        target = guest.ids["participation"]
        self.must("packet", kind="admit", target=target, packet=packet("commit"), welcome=packet("welcome"))

    def wait_for(self, kind):
        return self.socket.wait_for("encryption:event", lambda event: event["kind"] == kind)


@pytest.fixture
def channel(admin, user):
    groups.permit(user, "features.encrypted_channels")
    return channels.group(admin, [user])


def test_a_guest_gets_packets_only_once_admitted_and_none_is_stored(channel, admin, user):
    host = Participant(admin, channel)
    guest = Participant(user, channel, host)
    assert host.wait_for("candidate")["packet"] == packet("key package")
    host.must("packet", kind="mls", packet=packet("too early"))
    assert guest.call("packet", kind="mls", packet=packet("let me in"))["ok"] is False
    host.admit(guest)

    host.call("packet", kind="mls", packet=packet("hello"))
    guest.call("packet", kind="mls", packet=packet("hello back"))

    assert guest.wait_for("welcome")["packet"] == packet("welcome")
    assert guest.wait_for("mls")["packet"] == packet("hello")
    assert host.wait_for("mls")["packet"] == packet("hello back")
    assert [each["user"] for each in guest.call("ping")["participants"]] == [admin.id, user.id]
    assert channel.messages(admin) == []


def test_members_are_invited_to_a_chat_that_has_started(channel, admin, user):
    tab = Socket(user.client())
    assert tab.call("encryption:status", {"channel": channel.id})["available"] is False

    session = Participant(admin, channel).ids["session"]

    assert tab.wait_for("encryption:available") == {"channel": channel.id, "session": session}
    status = tab.call("encryption:status", {"channel": channel.id})
    assert status == {"ok": True, "available": True, "session": session}


@pytest.mark.parametrize("cause", ["host leaves", "host closes the tab", "member is removed"])
def test_a_chat_ends_for_the_guest(channel, admin, user, cause):
    host = Participant(admin, channel)
    guest = Participant(user, channel, host)
    host.admit(guest)

    if cause == "host leaves":
        host.call("leave")
    elif cause == "host closes the tab":
        host.socket.close()
    else:
        admin.client().post(f"{channel.url}/update/members/remove", json={"user_ids": [user.id]})

    assert guest.wait_for("ended")["session"] == host.ids["session"]
    assert guest.call("packet", kind="mls", packet=packet("anyone?"))["ok"] is False


def test_only_members_with_the_permission_can_join(admin, make_user):
    member, unpermitted, outsider = make_user(), make_user(), make_user("admin")
    groups.permit(member, "features.encrypted_channels")
    host = Participant(admin, channels.group(admin, [member, unpermitted]))

    joined = [Socket(each.client()).call("encryption:join", host.ids)["ok"] for each in (outsider, unpermitted, member)]

    assert joined == [False, False, True]


def test_only_direct_and_private_group_channels_can_hold_a_chat(admin, user):
    kinds = {
        "standard": channels.create(admin),
        "public group": channels.group(admin, is_private=False),
        "private group": channels.group(admin),
        "direct": channels.direct(admin, user),
    }

    started = {
        kind
        for kind, each in kinds.items()
        if Socket(admin.client()).call("encryption:start", {"channel": each.id})["ok"]
    }

    assert started == {"private group", "direct"}
