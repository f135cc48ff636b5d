import pytest

from harness import access
from harness.client import actors, channels
from harness.client.grants import EVERYONE, grants
from harness.instance.http import ok

pytestmark = pytest.mark.usefixtures("channels_on")

READERS = {"owner", "reader", "writer", "admin"}
WRITERS = {"owner", "writer", "admin"}
# An admin has no place in a group channel without being a member.
MEMBERS = {"owner", "reader", "writer"}

shared_every_way = pytest.mark.parametrize(
    ("kind", "via"), [("standard", "user"), ("standard", "group"), ("group", "user"), ("group", "group")]
)


def maker(cast, kind, via):
    """Makes a pinned message by the cast's owner. Only an admin can own a standard channel."""
    sharing = cast.sharing(via)

    def make():
        if kind == "standard":
            writers = [cast.owner, *sharing["writers"]]
            channel = channels.create(
                actors.owner_of(cast.instance), "plans", readers=sharing["readers"], writers=writers
            )
        else:
            ids = [each.id for each in sharing["readers"] + sharing["writers"]]
            channel = channels.group(cast.owner, name="plans", **{f"{via}_ids": ids})
        message = channel.post(cast.owner, "Secret", data={"note": "Secret"})
        ok(cast.owner.client().post(f"{message.url}/pin", json={"is_pinned": True}))
        return message

    return make


def channel_url(message):
    return f"/api/v1/channels/{message.channel_id}"


def all_messages(owner, message):
    return owner.get(f"{channel_url(message)}/messages")


@shared_every_way
def test_only_readers_see_a_channel_and_its_messages(cast, kind, via):
    message = maker(cast, kind, via)()
    url = channel_url(message)
    telltales = {
        "/api/v1/channels/": "plans",
        "/api/v1/channels/list": "plans",
        url: "plans",
        f"{url}/members": cast.owner.id,
        f"{url}/messages": "Secret",
        f"{url}/messages/pinned": "Secret",
        message.url: "Secret",
        f"{message.url}/data": "Secret",
        f"{message.url}/thread": "Secret",
    }

    saw = {path: cast.who_sees(path, text) for path, text in telltales.items()}

    expected = dict.fromkeys(telltales, READERS if kind == "standard" else MEMBERS)
    # The sidebar has what was shared with someone. The full list is where an admin finds the rest.
    assert saw == expected | {"/api/v1/channels/": MEMBERS, "/api/v1/channels/list": READERS}


@shared_every_way
@pytest.mark.parametrize(
    "act",
    [
        pytest.param(
            lambda client, to: client.post(f"{channel_url(to)}/messages/post", json={"content": "Hi"}), id="post"
        ),
        pytest.param(lambda client, to: client.post(f"{to.url}/reactions/add", json={"name": "tada"}), id="react"),
        pytest.param(lambda client, to: client.post(f"{to.url}/pin", json={"is_pinned": False}), id="unpin"),
    ],
)
def test_only_writers_take_part(cast, kind, via, act):
    outcome = access.matrix(cast, maker(cast, kind, via), act, read=all_messages)

    assert outcome.allowed == outcome.changed == (WRITERS if kind == "standard" else MEMBERS)


@pytest.mark.regression(27197, fixed_in="0.11.0")
@pytest.mark.parametrize(("method", "action"), [("POST", "update"), ("DELETE", "delete")])
def test_a_writer_cannot_change_the_message_of_another(cast, method, action):
    outcome = access.matrix(
        cast,
        maker(cast, "standard", "user"),
        lambda client, message: client.request(method, f"{message.url}/{action}", json={"content": "Changed"}),
    )

    assert outcome.allowed == outcome.changed == {"owner", "admin"}


@pytest.mark.parametrize(("method", "action"), [("POST", "update"), ("DELETE", "delete")])
def test_only_its_author_changes_a_message_in_a_group_channel(cast, method, action):
    outcome = access.matrix(
        cast,
        maker(cast, "group", "user"),
        lambda client, message: client.request(method, f"{message.url}/{action}", json={"content": "Changed"}),
    )

    assert outcome.allowed == outcome.changed == {"owner"}


@pytest.mark.parametrize("action", ["update", "update/members/add", "update/members/remove", "delete"])
def test_only_its_owner_and_admins_manage_a_group_channel(cast, action):
    form = {"name": "renamed", "user_ids": [cast.stranger.id if action.endswith("add") else cast.reader.id]}
    method = "DELETE" if action == "delete" else "POST"

    outcome = access.matrix(
        cast,
        lambda: channels.group(cast.owner, [cast.reader, cast.writer]),
        lambda client, channel: client.request(method, f"{channel.url}/{action}", json=form),
    )

    assert outcome.allowed == outcome.changed == {"owner", "admin"}


@pytest.mark.since("0.12.4")
def test_only_admins_change_who_may_enter_a_standard_channel(cast):
    form = {"access_grants": grants(writers=[EVERYONE])}

    outcome = access.matrix(
        cast,
        lambda: channels.create(
            actors.owner_of(cast.instance), readers=[cast.reader], writers=[cast.owner, cast.writer]
        ),
        lambda client, channel: client.post(f"{channel.url}/access/update", json=form),
    )

    assert outcome.allowed == outcome.changed == {"admin"}


def test_a_message_is_not_reached_through_a_channel_of_ones_own(user, make_user):
    bob = make_user()
    secret = channels.group(bob).post(bob, "Secret", data={"note": "Secret"})
    before = ok(bob.client().get(secret.url))
    client, url = user.client(), f"{channels.group(user).url}/messages/{secret.id}"
    form = {"content": "Changed", "name": "tada", "is_pinned": True}

    responses = {
        "read": client.get(url),
        "data": client.get(f"{url}/data"),
        **{each: client.post(f"{url}/{each}", json=form) for each in ("update", "pin", "reactions/add")},
        "delete": client.delete(f"{url}/delete"),
    }

    assert {name: each.status_code for name, each in responses.items()} == dict.fromkeys(responses, 400)
    assert "Secret" not in client.get(f"{url}/thread").text
    assert bob.client().get(secret.url).json() == before
