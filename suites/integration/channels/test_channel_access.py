import json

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


@pytest.mark.parametrize(
    ("method", "action"),
    [
        pytest.param("POST", "update", marks=pytest.mark.since("0.11.0")),
        pytest.param("DELETE", "delete", marks=pytest.mark.since("0.11.0")),
        ("POST", "reactions/remove"),
    ],
)
def test_a_writer_who_becomes_a_reader_can_take_nothing_back(admin, user, method, action):
    channel = channels.create(admin, writers=[user])
    message = channel.post(user, "Hello")
    ok(user.client().post(f"{message.url}/reactions/add", json={"name": "tada"}))
    before = channel.messages(admin)
    channels.share(admin, channel, readers=[user])

    refused = user.client().request(method, f"{message.url}/{action}", json={"content": "Changed", "name": "tada"})

    assert refused.status_code == 403
    assert channel.messages(admin) == before


@pytest.mark.parametrize("kind", ["standard", "group"])
def test_a_file_that_is_uploaded_to_a_channel_is_for_its_members_and_only_they_can_add_one(admin, make_user, kind):
    author, member, outsider = make_user(), make_user(), make_user()
    people = [author, member]
    channel = channels.create(admin, writers=people) if kind == "standard" else channels.group(admin, people)

    def readers_of_an_upload_by(person):
        form = {"files": {"file": ("menu.txt", b"Soup")}, "data": {"metadata": json.dumps({"channel_id": channel.id})}}
        url = f"/api/v1/files/{ok(person.client().post('/api/v1/files/?process=false', **form))['id']}/content"
        return {each for each in (*people, outsider) if each.client().get(url).content == b"Soup"}

    assert readers_of_an_upload_by(author) == {author, member}
    assert readers_of_an_upload_by(outsider) == {outsider}


@pytest.mark.parametrize("kind", ["standard", "group"])
def test_only_its_owner_is_shown_as_a_channels_manager(admin, user, kind):
    channel = channels.create(admin, writers=[user]) if kind == "standard" else channels.group(admin, [user])

    assert [person.client().get(channel.url).json()["is_manager"] for person in (admin, user)] == [True, False]


def test_only_an_admin_can_give_a_new_channel_a_public_grant(admin, user):
    form = {"name": "lunch", "type": "group", "access_grants": grants([EVERYONE])}

    made = [person.client().post("/api/v1/channels/create", json=form).json() for person in (admin, user)]

    assert [[grant["principal_id"] for grant in each["access_grants"]] for each in made] == [[EVERYONE], []]


@pytest.mark.since("0.12.4")
def test_a_group_channel_takes_no_grants(admin, user):
    channel = channels.group(admin)

    refused = admin.client().post(f"{channel.url}/access/update", json={"access_grants": grants([user])})

    assert refused.status_code == 403
    assert ok(admin.client().get(channel.url))["access_grants"] == []


@pytest.mark.parametrize(
    ("section", "change", "status"),
    [("admin", {"ENABLE_CHANNELS": False}, 403), ("permissions", {"features": {"channels": False}}, 401)],
    ids=["switched off", "no permission"],
)
def test_closing_channels_keeps_even_its_owner_out_of_each_part_of_one(
    admin, user, configure, target, section, change, status
):
    channel, client = channels.group(user), user.client()
    url, message = channel.url, channel.post(user, "Hello").url
    webhook = f"{url}/webhooks/{ok(client.post(f'{url}/webhooks/create', json={'name': 'Builds'}))['id']}"
    reads = ["/api/v1/channels/", "/api/v1/channels/list", f"/api/v1/channels/users/{admin.id}"]
    reads += [url + each for each in ("", "/members", "/messages", "/messages/pinned", "/webhooks")]
    reads += [message + each for each in ("", "/data", "/thread")]
    writes = ["/api/v1/channels/create", f"{url}/messages/post", f"{url}/webhooks/create", f"{webhook}/update"]
    writes += [f"{url}/{each}" for each in ("update", "update/members/add", "update/members/remove", "members/active")]
    writes += [f"{message}/{each}" for each in ("update", "pin", "reactions/add", "reactions/remove")]
    added_later = {"members/mute": "0.12.1", "access/update": "0.12.4"}
    writes += [f"{url}/{path}" for path, release in added_later.items() if target.has(release)]
    routes = [("GET", each) for each in reads] + [("POST", each) for each in writes]
    routes += [("DELETE", f"{each}/delete") for each in (webhook, message, url)]
    form = {"name": "new", "type": "group", "content": "New", "user_ids": [], "access_grants": []}
    form |= dict.fromkeys(["is_pinned", "is_active", "is_channel_muted"], True)
    configure(section, **change)

    answers = {route: client.request(*route, json=form).status_code for route in routes}

    assert answers == dict.fromkeys(routes, status)
