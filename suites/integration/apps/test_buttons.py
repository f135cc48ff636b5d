import pytest

from harness.client import apps, channels
from harness.client.apps import MENTIONS
from harness.client.sockets import Socket
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.1")


@pytest.fixture
def card(admin, app, channel):
    channel.post(admin, app.mention("card"))
    return channels.Message(apps.wait_for_post(admin, channel, "Please review")["id"], channel.id)


def posts(person, channel):
    return [each["content"] for each in channel.messages(person) if each["app_id"]]


def test_a_card_is_listed_with_all_its_parts(user, channel, card):
    listed = user.client().get(f"{channel.url}/messages")

    shown = listed.json()[0]["data"]["app"]
    assert shown["embeds"] == [
        {
            "title": "Release 7",
            "url": "https://example.com/releases/7",
            "description": "Ready to **ship**",
            "color": 0x2F9E44,
            "author": {"name": "Build bot"},
            "footer": {"text": "Built today"},
            "thumbnail": {"url": "https://example.com/seven.png"},
            "fields": [
                {"name": "Tests", "value": "Green", "inline": True},
                {"name": "Risk", "value": "Low", "inline": False},
            ],
        }
    ]
    assert [
        (each["label"], each["action_id"], each["url"]) for each in (shown["actions"][0], shown["actions"][-1])
    ] == [
        ("Approve", "approve", None),
        ("Notes", None, "https://example.com/notes"),
    ]


def test_a_button_rewrites_its_message_and_cannot_be_pressed_again(admin, user, app, channel, card):
    watching = Socket(admin.client())

    pressed = app.press(user, card, "approve")

    assert pressed.json()["type"] == "update"
    channels.wait_for_event(watching, "message:update", f"Approved by {user.name}")
    assert channel.messages(admin)[-1]["data"] == {"app": {"actions": [], "embeds": []}}
    assert app.press(user, card, "approve").status_code == 400
    [event] = app.events("channel.action")
    assert (event["actor"]["id"], event["data"]["message_id"]) == (user.id, card.id)
    assert event["data"]["context"] == {"release": 7}


@pytest.mark.parametrize(
    ("button", "expected"),
    [
        pytest.param("details", {"type": "message", "content": "Release 7 has three changes"}, id="text"),
        pytest.param("export", {"type": "download", "filename": "release.md", "content": "# Release 7"}, id="download"),
        pytest.param("refuse", {"type": "error", "content": "Not on a Friday"}, id="error"),
    ],
)
def test_a_private_answer_stays_out_of_the_channel(admin, user, app, channel, card, button, expected):
    pressed = app.press(user, card, button)

    assert pressed.json().items() >= (expected | {"visibility": "private"}).items()
    assert posts(admin, channel) == ["Please review"]


def test_a_public_answer_becomes_a_message(admin, user, app, channel, card):
    pressed = app.press(user, card, "share")

    assert pressed.json()["visibility"] == "channel"
    assert posts(admin, channel) == ["Please review", "Release 7 is out"]


def test_an_acknowledged_button_is_followed_up_later(admin, user, app, channel, card):
    pressed = app.press(user, card, "later")

    assert pressed.json() == {"type": "ack"}
    apps.wait_for_post(admin, channel, "Done")
    assert posts(admin, channel) == ["Please review", f"Done for {user.name}"]


@pytest.mark.parametrize(
    ("button", "status", "cause"),
    [pytest.param("crash", 500, "App handler failed", id="crash"), pytest.param("stall", 504, "timed out", id="stall")],
)
def test_a_button_that_fails_says_so_and_the_app_carries_on(user, app, card, button, status, cause):
    pressed = app.press(user, card, button)

    assert pressed.status_code == status
    assert cause in pressed.json()["detail"]
    assert app.press(user, card, "details").status_code == 200


def test_without_the_write_scope_a_button_answers_only_in_private(admin, user, app, channel, card):
    ok(admin.client().patch(app.url, json={"granted_scopes": [MENTIONS]}))

    statuses = {button: app.press(user, card, button).status_code for button in ("details", "share", "approve")}

    assert statuses == {"details": 200, "share": 403, "approve": 403}
    assert posts(admin, channel) == ["Please review"]


def test_a_press_reaches_the_app_only_for_its_own_button_and_from_the_channel(user, make_user, app, channel, card):
    by_a_stranger = app.press(make_user(), card, "details")
    made_up = app.press(user, card, "delete")
    on_a_persons_message = app.press(user, channel.post(user, "Mine"), "details")

    assert [each.status_code for each in (by_a_stranger, made_up, on_a_persons_message)] == [403, 400, 404]
    assert app.events("channel.action") == []
