import pytest

from harness.client import apps
from harness.client.apps import MENTIONS, WRITE
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.1")


def test_a_disabled_app_is_shut_out_until_it_is_connected_again(admin, user, app, channel):
    disabled = admin.client().patch(app.url, json={"is_active": False})

    assert disabled.json()["is_active"] is False
    assert user.client().get("/api/v1/apps").json() == []
    assert not app.call("create_message", channel_id=channel.id, content="While disabled").is_success
    assert admin.client().patch(app.url, json={"is_active": True}).status_code == 400

    connected = admin.client().post(f"{app.url}/connect", json={})

    assert connected.json()["data"]["installation_id"] == app.installation_id
    ok(app.call("create_message", channel_id=channel.id, content="Back again"))
    assert [each["content"] for each in channel.messages(user)] == ["Back again"]


@pytest.mark.slow
def test_an_outage_is_reported_and_the_app_is_connected_again_unasked(admin, user, app, channel, program):
    with program.stopped():
        app.wait_for_status(admin, "connecting")
        channel.post(user, app.mention("ping"))
        apps.wait_for_post(user, channel, "App is disconnected")
        previewed = admin.client().post("/api/v1/apps/manifest/preview", json={"url": program.url, "app_id": app.id})
        assert "Could not reach the app server" in previewed.json()["detail"]

        program.start("builtin")

        app.wait_for_status(admin, "connected")
        channel.post(user, app.mention("announce"))
        apps.wait_for_post(user, channel, "Lunch is served")
        assert len([each for each in channel.messages(user) if each["app_id"]]) == 2


@pytest.mark.slow
def test_an_app_is_connected_again_after_open_webui_restarts(instance, admin, user, app, channel):
    instance.restart()

    app.wait_for_status(admin, "connected")
    channel.post(user, app.mention("ping"))
    apps.wait_for_post(user, channel, f"Pong, {user.name}")
    assert app.events()[0]["installation_id"] == app.installation_id


def test_two_installations_of_one_app_are_kept_apart(admin, app, channel, program):
    second = apps.install(admin, program, slug="second", scopes=[MENTIONS, WRITE])
    own = ok(app.call("create_message", channel_id=channel.id, content="Mine"))

    uninvited = second.call("create_message", channel_id=channel.id, content="Me too")
    second.invite(admin, channel)
    edited = second.call("update_message", message_id=own["id"], etag=own["etag"], content="Taken over")

    assert (uninvited.status_code, edited.status_code) == (403, 404)
    assert [each["content"] for each in channel.messages(admin)] == ["Mine"]
