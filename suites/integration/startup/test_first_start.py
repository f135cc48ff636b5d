import pytest

from harness.client import actors, chats, config
from harness.client.actors import sign_in, signed_in_as
from harness.instance.http import ok

NO_KEY = {"WEBUI_SECRET_KEY": None}


@pytest.mark.slow
def test_a_plain_start_makes_a_key_that_keeps_sessions_over_a_restart(instance_with):
    server = instance_with(NO_KEY, fresh=True)
    key_file = server.server.folder / ".webui_secret_key"
    key, owner = key_file.read_text(), actors.owner_of(server)
    chat = chats.create(owner, "Before the restart")
    config.change(owner.client(), "admin", DEFAULT_USER_ROLE="user")

    server.restart()

    assert len(key) >= 16
    assert key_file.read_text() == key
    assert signed_in_as(owner.client()) == owner.id
    assert ok(owner.client().get(chat.url))["title"] == "Before the restart"
    assert config.read(owner.client(), "admin")["DEFAULT_USER_ROLE"] == "user"


def test_another_secret_key_ends_sessions_and_keeps_passwords(fresh_instance):
    owner = actors.owner_of(fresh_instance)
    assert signed_in_as(owner.client()) == owner.id

    fresh_instance.restart({"WEBUI_SECRET_KEY": "another-key-of-at-least-32-characters"})

    assert signed_in_as(owner.client()) is None
    assert sign_in(fresh_instance, owner.email, owner.password).json()["id"] == owner.id


def test_an_admin_named_in_the_environment_is_there_from_the_start(instance_with):
    email = actors.new_email()
    env = {"WEBUI_ADMIN_EMAIL": email, "WEBUI_ADMIN_PASSWORD": actors.PASSWORD, "WEBUI_ADMIN_NAME": "Operator"}

    server = instance_with(env, fresh=True)

    session = sign_in(server, email, actors.PASSWORD).json()
    assert (session["name"], session["role"]) == ("Operator", "admin")
    assert ok(server.anonymous().get("/api/config"))["features"]["enable_signup"] is False


def test_an_empty_secret_key_stops_the_start(try_start):
    start = try_start({"WEBUI_SECRET_KEY": ""})

    assert not start.started
    assert "WEBUI_SECRET_KEY" in start.log
