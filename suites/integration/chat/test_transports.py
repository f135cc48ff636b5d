"""The socket around a chat: without WebSockets, and the report of which models are in use."""

from harness import reply
from harness.chat import send
from harness.client.sockets import Socket


def test_a_reply_streams_with_websockets_off(instance_with, make_user, upstream):
    server = instance_with({"ENABLE_WEBSOCKET_SUPPORT": "false"})
    client, hold = make_user(on=server).client(), reply.Hold()
    upstream.queue(reply.text("Once upon", hold, " a time"))

    turn = send(client, "A story, please")

    turn.wait_for_event("", containing="Once upon")
    hold.release()
    assert turn.wait().content == "Once upon a time"
    assert client.get("/api/config").json()["features"]["enable_websocket"] is False


def test_a_model_that_a_tab_reports_is_listed_as_in_use(user, admin):
    # The server remembers a report for a few seconds, so the name is this test's alone.
    model = f"model-of-{user.id}"

    Socket(user.client()).call("usage", {"model": model})

    assert model in admin.client().get("/api/usage").json()["model_ids"]
