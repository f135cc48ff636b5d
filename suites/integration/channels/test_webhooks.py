import base64

import pytest

from harness import access
from harness.client import channels
from harness.client.sockets import Socket
from harness.instance.http import ok

pytestmark = pytest.mark.usefixtures("channels_on")


def add_webhook(manager, channel, **fields):
    return ok(manager.client().post(f"{channel.url}/webhooks/create", json={"name": "Builds", **fields}))


def call(instance, webhook):
    url = f"/api/v1/channels/webhooks/{webhook['id']}/{webhook['token']}"
    return instance.anonymous().post(url, json={"content": "Build passed"})


def test_a_webhook_posts_under_its_own_name_without_signing_in(instance, admin, user):
    channel = channels.create(admin, readers=[user])
    webhook = add_webhook(admin, channel)
    watching = Socket(user.client())

    posted = call(instance, webhook)

    assert channels.wait_for_event(watching, "message")["message_id"] == posted.json()["message_id"]
    [message] = channel.messages(user)
    assert (message["content"], message["user"]["name"], message["user"]["role"]) == (
        "Build passed",
        "Builds",
        "webhook",
    )
    assert admin.client().get(f"{channel.url}/webhooks").json()[0]["last_used_at"]


def test_a_renamed_webhook_keeps_its_address(instance, admin):
    channel = channels.create(admin)
    webhook = add_webhook(admin, channel)

    admin.client().post(f"{channel.url}/webhooks/{webhook['id']}/update", json={"name": "Deploys"})

    ok(call(instance, webhook))
    assert channel.messages(admin)[0]["user"]["name"] == "Deploys"


def test_a_deleted_webhook_posts_no_more_and_its_messages_stay(instance, admin):
    channel = channels.create(admin)
    webhook = add_webhook(admin, channel)
    ok(call(instance, webhook))

    admin.client().delete(f"{channel.url}/webhooks/{webhook['id']}/delete")

    assert call(instance, webhook).status_code == 401
    assert [each["content"] for each in channel.messages(admin)] == ["Build passed"]


def test_the_token_of_one_webhook_does_not_open_another(instance, admin):
    channel = channels.create(admin)
    one, another = add_webhook(admin, channel), add_webhook(admin, channel)

    posted = call(instance, one | {"token": another["token"]})

    assert posted.status_code == 401
    assert channel.messages(admin) == []


def test_a_webhook_cannot_post_while_channels_are_off(instance, admin, configure):
    channel = channels.create(admin)
    webhook = add_webhook(admin, channel)
    configure("admin", ENABLE_CHANNELS=False)

    posted = call(instance, webhook)

    configure("admin", ENABLE_CHANNELS=True)
    assert (posted.status_code, channel.messages(admin)) == (403, [])


@pytest.mark.regression(29703, fixed_in="0.11.4")
def test_the_picture_of_a_webhook_needs_the_permission_for_channels(admin, user, configure):
    webhook = add_webhook(admin, channels.create(admin, readers=[user]))
    url = f"/api/v1/channels/webhooks/{webhook['id']}/profile/image"
    assert user.client().get(url).status_code == 200

    configure("permissions", features={"channels": False})

    assert user.client().get(url).status_code == 401


@pytest.mark.known_bug("The pinned list shows every webhook as 'Webhook', where the channel shows its name")
def test_a_pinned_message_keeps_the_name_of_its_webhook(instance, admin):
    channel = channels.create(admin)
    message = channels.Message(ok(call(instance, add_webhook(admin, channel)))["message_id"], channel.id)
    ok(admin.client().post(f"{message.url}/pin", json={"is_pinned": True}))

    pinned = admin.client().get(f"{channel.url}/messages/pinned")

    assert [each["user"]["name"] for each in pinned.json()] == ["Builds"]


@pytest.mark.regression(29703, fixed_in="0.11.4")
def test_the_picture_of_a_webhook_is_for_readers_of_its_channel(admin, user, make_user):
    picture = b"\x89PNG\r\n\x1a\nbuilds"
    channel = channels.create(admin, readers=[user])
    webhook = add_webhook(
        admin, channel, profile_image_url=f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    )
    url = f"/api/v1/channels/webhooks/{webhook['id']}/profile/image"

    assert user.client().get(url).content == picture
    assert make_user().client().get(url).status_code == 403


@pytest.mark.parametrize(
    ("method", "path"),
    [("GET", ""), ("POST", "/create"), ("POST", "/{id}/update"), ("DELETE", "/{id}/delete")],
    ids=["list", "create", "update", "delete"],
)
def test_only_managers_handle_webhooks(cast, method, path):
    channel = channels.group(cast.owner, [cast.reader, cast.writer, cast.pending])

    outcome = access.matrix(
        cast,
        lambda: add_webhook(cast.owner, channel),
        lambda client, webhook: client.request(
            method, f"{channel.url}/webhooks{path.format(**webhook)}", json={"name": "New"}
        ),
        read=lambda owner, _: owner.get(f"{channel.url}/webhooks"),
    )

    assert outcome.allowed == {"owner", "admin"}
    assert outcome.changed == (set() if method == "GET" else outcome.allowed)


def test_a_webhook_is_not_reached_through_a_channel_of_ones_own(admin, user):
    channel = channels.create(admin)
    webhook = add_webhook(admin, channel)
    url = f"{channels.group(user).url}/webhooks/{webhook['id']}"

    updated = user.client().post(f"{url}/update", json={"name": "Mine"})
    deleted = user.client().delete(f"{url}/delete")

    assert (updated.status_code, deleted.status_code) == (404, 404)
    assert admin.client().get(f"{channel.url}/webhooks").json() == [webhook]
