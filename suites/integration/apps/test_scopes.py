import pytest

from harness.client import apps, channels
from harness.client.apps import CHANNELS, MENTIONS, READ, WRITE
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.1")


@pytest.fixture
def reader(admin, program):
    """Not in a channel yet."""
    return apps.install(admin, program, scopes=[READ, WRITE], slug="reader")


def texts(page):
    return [each["content"] for each in page["messages"]]


@pytest.mark.parametrize(
    ("scope", "allowed"),
    [(MENTIONS, set()), (READ, {"list_messages"}), (WRITE, {"create_message"}), (CHANNELS, {"list_channels"})],
    ids=["mentions", "read", "write", "channels"],
)
def test_a_scope_allows_only_its_own_operations(admin, app, channel, scope, allowed):
    calls = {
        "list_channels": {},
        "list_messages": {"channel_id": channel.id},
        "create_message": {"channel_id": channel.id, "content": "Hi"},
    }

    ok(admin.client().patch(app.url, json={"granted_scopes": [scope]}))

    statuses = {method: app.call(method, **arguments).status_code for method, arguments in calls.items()}
    assert statuses == {method: 200 if method in allowed else 403 for method in calls}
    assert len(channel.messages(admin)) == (scope == WRITE)


def test_an_app_that_may_read_follows_a_message_from_start_to_end(admin, user, channel, reader):
    reader.invite(admin, channel)

    message = channel.post(user, "Soup")
    created = reader.wait_for_event("channel.message.created")["message"]
    ok(user.client().post(f"{message.url}/update", json={"content": "Salad"}))
    updated = reader.wait_for_event("channel.message.updated")["message"]
    ok(user.client().delete(f"{message.url}/delete"))
    deleted = reader.wait_for_event("channel.message.deleted")["message"]

    assert [each.get("content") for each in (created, updated, deleted)] == ["Soup", "Salad", None]
    assert created["id"] == updated["id"] == deleted["id"] == message.id
    assert created["author"] == {"type": "user", "id": user.id}


def test_an_app_that_may_read_answers_without_being_mentioned(admin, user, channel, reader):
    reader.invite(admin, channel)

    greeting = channel.post(user, "hello")

    assert apps.wait_for_post(user, channel, "Hello yourself")["reply_to_id"] == greeting.id


def test_messages_reach_only_apps_that_may_read_and_are_in_the_channel(admin, user, app, channel, reader):
    elsewhere = channels.create(admin, "elsewhere", writers=[user])
    reader.invite(admin, channel)

    elsewhere.post(user, "Private")
    channel.post(user, "Public")
    channel.post(user, app.mention("last"))

    app.wait_for_event("channel.mention")
    reader.wait_for_event("channel.message.created", "Public")
    reader.wait_for_event("channel.message.created", "last")
    assert [each["type"] for each in app.events()] == ["channel.mention"]
    assert [each["channel"]["id"] for each in reader.events()] == [channel.id] * 2


def test_history_comes_newest_first_in_pages_and_threads_apart(admin, user, channel, reader):
    first, *_ = [channel.post(user, text) for text in ("One", "Two", "Three")]
    channel.post(user, "In the thread", thread=first)
    reader.invite(admin, channel)

    newest = reader.call("list_messages", channel_id=channel.id, limit=2).json()
    oldest = reader.call("list_messages", channel_id=channel.id, limit=2, before=newest["next_cursor"]).json()
    thread = reader.call("list_messages", channel_id=channel.id, parent_id=first.id).json()

    assert [texts(newest), texts(oldest), texts(thread)] == [["Three", "Two"], ["One"], ["In the thread"]]
    assert oldest["next_cursor"] is None


def test_an_app_cannot_reach_another_channel_through_its_messages(admin, channel, reader):
    elsewhere = channels.create(admin, "elsewhere")
    secret = elsewhere.post(admin, "Secret")
    reader.invite(admin, channel)

    answers = [
        reader.call("list_messages", channel_id=elsewhere.id),
        reader.call("list_messages", channel_id=channel.id, parent_id=secret.id),
        reader.call("list_messages", channel_id=channel.id, before=secret.id),
        reader.call("create_message", channel_id=channel.id, content="Quote", reply_to_id=secret.id),
    ]

    assert [each.status_code for each in answers] == [403, 404, 400, 400]
    assert channel.messages(admin) == []


def test_an_app_edits_only_the_latest_version_of_its_own_message(user, app, channel):
    draft = ok(app.call("create_message", channel_id=channel.id, content="First"))
    ok(app.call("update_message", message_id=draft["id"], etag=draft["etag"], content="Second"))
    channel.post(user, "A person's")
    foreign = channel.messages(user)[-1]

    stale = app.call("update_message", message_id=draft["id"], etag=draft["etag"], content="Third")
    taken = app.call("update_message", message_id=foreign["id"], etag=str(foreign["updated_at"]), content="Mine")

    assert (stale.status_code, taken.status_code) == (412, 404)
    assert [each["content"] for each in channel.messages(user)] == ["Second", "A person's"]
