"""What a subscriber hears of channels, their members, their messages and their webhooks."""

import pytest

from harness.client import channels, groups
from harness.instance.http import ok

pytestmark = [pytest.mark.since("0.10.0"), pytest.mark.journey]

LONG = "word " * 100
SITE = "https://chat.example"


@pytest.fixture(autouse=True)
def channels_on(configure):
    configure("admin", ENABLE_CHANNELS=True, ENABLE_USER_WEBHOOKS=True, WEBUI_URL=SITE)


def test_a_channel_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    client, team = admin.client(), groups.create(admin)

    channel = channels.group(admin, name="team")
    heard.that(admin, "channel.created", channel.id, {"type": "group", "name": "team"})

    invited = {"user_ids": [user.id], "group_ids": [team.id]}
    ok(client.post(f"{channel.url}/update/members/add", json=invited))
    heard.that(admin, "channel.member_added", channel.id, invited)

    ok(user.client().post(f"{channel.url}/members/active", json={"is_active": False}))
    heard.that(user, "channel.member_active_updated", channel.id, {"is_active": False})

    ok(client.post(f"{channel.url}/update/members/remove", json={"user_ids": [user.id]}))
    heard.that(admin, "channel.member_removed", channel.id, {"user_ids": [user.id]})

    ok(client.post(f"{channel.url}/update", json={"name": "crew"}))
    heard.that(admin, "channel.updated", channel.id, {"type": "group", "name": "crew"})

    ok(client.delete(f"{channel.url}/delete"))
    heard.that(admin, "channel.deleted", channel.id, {"type": "group", "name": "crew"})
    assert heard.others("channel.") == []


def test_sharing_a_channel_is_an_update(heard, admin, user):
    channel = channels.create(admin, "general")

    channels.share(admin, channel, readers=[user])

    heard.that(admin, "channel.updated", channel.id, {"type": None, "name": "general"})


def test_starting_a_conversation_again_reopens_it(heard, admin, user):
    first, _ = (channels.create(user, "", type="dm", user_ids=[admin.id]) for _ in range(2))

    heard.that(user, "channel.created", first.id, {"type": "dm"})
    heard.that(user, "channel.member_active_updated", first.id, {"is_active": True})
    assert heard.others("channel.") == []


def test_a_message_is_followed_from_its_posting_to_its_deletion(heard, admin, user):
    channel = channels.create(admin, writers=[user])
    there = {"channel_id": channel.id}

    message = channel.post(user, LONG)
    heard.that(user, "message.created", message.id, there | {"content_preview": LONG[:300]})

    ok(user.client().post(f"{message.url}/update", json={"content": LONG.upper()}))
    heard.that(user, "message.updated", message.id, there | {"content_preview": LONG.upper()[:300]})

    for pinned, event in (True, "message.pinned"), (False, "message.unpinned"):
        ok(admin.client().post(f"{message.url}/pin", json={"is_pinned": pinned}))
        heard.that(admin, event, message.id, there)

    for action, event in ("add", "message.reaction_added"), ("remove", "message.reaction_removed"):
        ok(admin.client().post(f"{message.url}/reactions/{action}", json={"name": "tada"}))
        heard.that(admin, event, message.id, there | {"reaction": "tada"})

    ok(admin.client().delete(f"{message.url}/delete"))
    heard.that(admin, "message.deleted", message.id, there)
    assert heard.others("message.") == []


@pytest.mark.since("0.11.0")
@pytest.mark.regression(32404, fixed_in="0.12.1")
def test_a_member_who_is_away_is_told_of_a_message(heard, admin, user):
    # Someone who has never saved a setting has nowhere to be told.
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {}}))
    channel = channels.group(admin, [user], "team")
    link = f"{SITE}/channels/{channel.id}"

    message = channel.post(admin, LONG)

    ids = {"user_id": user.id, "sender_id": admin.id, "channel_id": channel.id, "message_id": message.id}
    texts = {"content": LONG, "content_preview": LONG[:300], "message": f"#team - {link}\n\n{LONG}"}
    heard.that(None, "channel.message", channel.id, ids | texts | {"title": "team", "url": link}, message="team")


def test_a_channels_webhook_posts_in_its_own_name_and_its_token_is_never_told(instance, heard, admin):
    client, channel = admin.client(), channels.create(admin)
    there = {"channel_id": channel.id}

    hook = ok(client.post(f"{channel.url}/webhooks/create", json={"name": "Builds"}))
    made = heard.that(admin, "channel.webhook.created", hook["id"], there | {"name": "Builds"})

    ok(client.post(f"{channel.url}/webhooks/{hook['id']}/update", json={"name": "Deploys"}))
    heard.that(admin, "channel.webhook.updated", hook["id"], there | {"name": "Deploys"})

    address = f"/api/v1/channels/webhooks/{hook['id']}/{hook['token']}"
    message = ok(instance.anonymous().post(address, json={"content": LONG}))["message_id"]
    told = there | {"content_preview": LONG[:300]}
    posted = heard.that(hook["id"], "message.created", message, told, source="channel_webhook")
    assert posted["actor"] == {"id": hook["id"], "name": "Deploys", "role": "webhook", "type": "webhook"}
    assert hook["token"] not in str([made, posted])

    ok(client.delete(f"{channel.url}/webhooks/{hook['id']}/delete"))
    heard.that(admin, "channel.webhook.deleted", hook["id"], there)
    assert heard.others("channel.webhook.", "message.") == []
