import pytest

from harness.client import channels
from harness.client.sockets import Socket
from harness.instance.http import ok

pytestmark = pytest.mark.usefixtures("channels_on")


@pytest.fixture(params=["standard", "group", "direct"])
def channel(request, admin, user):
    if request.param == "standard":
        return channels.create(admin, writers=[user])
    return channels.group(admin, [user]) if request.param == "group" else channels.direct(admin, user)


@pytest.mark.smoke
def test_a_message_arrives_live_and_is_kept(channel, admin, user):
    watching = Socket(admin.client())

    posted = user.client().post(f"{channel.url}/messages/post", json={"content": "Grüße 👋", "temp_id": "t1"})

    event = channels.wait_for_event(watching, "message")
    assert (event["channel_id"], event["message_id"]) == (channel.id, posted.json()["id"])
    assert (event["data"]["data"]["content"], event["data"]["data"]["temp_id"]) == ("Grüße 👋", "t1")
    assert [(each["user"]["id"], each["content"]) for each in channel.messages(admin)] == [(user.id, "Grüße 👋")]


def test_an_edit_arrives_live_and_keeps_the_attachments(channel, admin, user):
    attached = {"files": [{"type": "text", "name": "menu.txt"}]}
    message = channel.post(user, "Lnuch?", data=attached)
    watching = Socket(admin.client())

    user.client().post(f"{message.url}/update", json={"content": "Lunch?"})

    assert channels.wait_for_event(watching, "message:update")["data"]["data"]["content"] == "Lunch?"
    assert admin.client().get(message.url).json()["content"] == "Lunch?"
    assert admin.client().get(f"{message.url}/data").json() == attached


def test_a_deletion_arrives_live_and_spares_other_messages(channel, admin, user):
    channel.post(user, "Keep")
    message = channel.post(user, "Oops")
    watching = Socket(admin.client())

    user.client().delete(f"{message.url}/delete")

    assert channels.wait_for_event(watching, "message:delete")["message_id"] == message.id
    assert [each["content"] for each in channel.messages(admin)] == ["Keep"]


def test_a_reaction_counts_once_a_person_and_only_ones_own_is_removed(channel, admin, user):
    message = channel.post(admin, "Lunch?")
    watching = Socket(admin.client())

    def reactions():
        found = channel.messages(admin)[0]["reactions"]
        return {each["name"]: (each["count"], {who["id"] for who in each["users"]}) for each in found}

    for person, name in [(admin, "tada"), (user, "tada"), (user, "tada"), (user, "eyes")]:
        person.client().post(f"{message.url}/reactions/add", json={"name": name})
    assert reactions() == {"tada": (2, {admin.id, user.id}), "eyes": (1, {user.id})}
    assert channels.wait_for_event(watching, "message:reaction:add", "eyes")["user"]["id"] == user.id

    user.client().post(f"{message.url}/reactions/remove", json={"name": "tada"})

    assert reactions() == {"tada": (1, {admin.id}), "eyes": (1, {user.id})}
    assert channels.wait_for_event(watching, "message:reaction:remove")["data"]["data"]["name"] == "tada"


def test_a_message_is_among_the_pinned_until_it_is_unpinned(channel, admin, user):
    channel.post(admin, "Chatter")
    message = channel.post(admin, "House rules")
    watching = Socket(admin.client())

    user.client().post(f"{message.url}/pin", json={"is_pinned": True})

    pinned = admin.client().get(f"{channel.url}/messages/pinned").json()
    assert [(each["content"], each["pinned_by"]) for each in pinned] == [("House rules", user.id)]
    assert channels.wait_for_event(watching, "message:update")["data"]["data"]["is_pinned"] is True

    user.client().post(f"{message.url}/pin", json={"is_pinned": False})

    assert admin.client().get(f"{channel.url}/messages/pinned").json() == []


def test_messages_of_others_are_unread_until_the_tab_says_otherwise(channel, admin, user):
    channel.messages(user)  # Opening a standard channel is what makes someone a member.
    for author in (admin, admin, user):
        channel.post(author, "Hello")
    assert channel.listed_for(user)["unread_count"] == 2

    Socket(user.client()).call("events:channel", {"channel_id": channel.id, "data": {"type": "last_read_at"}})

    assert channel.listed_for(user)["unread_count"] == 0
    channel.post(admin, "One more")
    assert channel.listed_for(user)["unread_count"] == 1


def test_older_messages_are_loaded_page_by_page(admin):
    channel = channels.create(admin)
    for text in "abcde":
        channel.post(admin, text)

    pages = [admin.client().get(f"{channel.url}/messages?skip={skip}&limit=2") for skip in (0, 2, 4)]

    assert ["".join(each["content"] for each in page.json()) for page in pages] == ["ed", "cb", "a"]


@pytest.mark.regression(32421, fixed_in="0.12.2")
def test_an_author_cannot_pass_a_message_off_as_a_models(admin, user):
    channel = channels.create(admin, writers=[user])
    meta = {"model_id": "scripted", "model_name": "Assistant"}
    edited = channel.post(user, "First")

    ok(user.client().post(f"{edited.url}/update", json={"content": "Edited", "meta": meta}))
    ok(user.client().post(f"{channel.url}/messages/post", json={"content": "Posted", "meta": meta}))

    stored = [(each["content"], each["meta"] or None) for each in channel.messages(admin)]
    assert stored == [("Edited", None), ("Posted", None)]
