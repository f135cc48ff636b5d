"""The server behind a real nginx that ends TLS."""

import json

import aiohttp
import httpx
import pytest
import socketio

from harness import loop, reply
from harness.chat import MODEL, ask
from harness.client import actors, sso
from harness.fakes.identity.oidc import OpenIdProvider
from harness.instance.http import ok
from harness.services.nginx import start_nginx
from harness.wait import wait_for

QUESTION = {"model": MODEL, "messages": [{"role": "user", "content": "Hello"}], "stream": True}


@pytest.fixture
def nginx(this_run, instance):
    with start_nginx(this_run.scratch, instance.base_url) as proxy:
        yield proxy


def through(nginx, person=None):
    headers = {"Authorization": f"Bearer {person.token}"} if person else {}
    return httpx.Client(base_url=nginx.url, headers=headers, verify=nginx.tls.trusted(), timeout=20, trust_env=False)


def test_a_streamed_reply_arrives_before_it_has_ended(nginx, user, upstream):
    upstream.queue(reply.text("Half", hold := reply.Hold(), " done"))

    with through(nginx, user) as client, client.stream("POST", "/api/chat/completions", json=QUESTION) as stream:
        events = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: {"))
        pieces = filter(None, (choice["delta"].get("content") for event in events for choice in event["choices"]))
        while_held = next(pieces)
        hold.release()

        assert [while_held, *pieces] == ["Half", " done"]


def test_a_caller_who_hangs_up_ends_the_providers_stream(nginx, user, upstream):
    upstream.queue(reply.text("Half", hold := reply.Hold(), " done"))

    with through(nginx, user) as client, client.stream("POST", "/api/chat/completions", json=QUESTION) as stream:
        assert stream.status_code == 200
        lines = stream.iter_lines()
        assert any("Half" in line for line in lines)
        hold.wait_until_reached()

    hold.wait_until_dropped()


@pytest.mark.regression(29824, fixed_in="0.11.4")
def test_a_relayed_reply_has_no_header_twice(nginx, admin, upstream):
    upstream.queue(reply.text("Hello"), reply.text("Hello"))

    with through(nginx, admin) as client:
        relayed, direct = (each.post("/openai/chat/completions", json=QUESTION) for each in (client, admin.client()))

    assert "Hello" in relayed.text
    assert "duplicate header" not in nginx.warnings()
    assert [len(direct.headers.get_list(name)) for name in ("date", "server")] == [1, 1]


def test_a_websocket_is_upgraded_and_gets_the_reply(nginx, user, upstream):
    upstream.queue(reply.text("Over the socket"))
    heard = []

    async def connect():
        session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=nginx.tls.trusted()))
        tab = socketio.AsyncClient(http_session=session, reconnection=False, handle_sigint=False)
        tab.on("events", heard.append)
        user.instance.until_test_ends.callback(lambda: loop.submit(session.close()).result())
        user.instance.until_test_ends.callback(lambda: loop.submit(tab.disconnect()).result())
        auth = {"token": user.token}
        await tab.connect(
            nginx.url, socketio_path="/ws/socket.io", transports=["websocket"], auth=auth, wait_timeout=20
        )
        await tab.call("user-join", {"auth": auth})

    loop.submit(connect()).result()

    ask(user.client(), "Hello")

    wait_for(lambda: str(heard), lambda events: "Over the socket" in events, what="the reply, through nginx")


def test_a_large_file_goes_up_and_comes_down_whole(nginx, user):
    content = bytes(range(256)) * 20_000

    with through(nginx, user) as client:
        file = ok(client.post("/api/v1/files/?process=false", files={"file": ("data.bin", content)}))

        assert client.get(f"/api/v1/files/{file['id']}/content").content == content


def test_sso_returns_to_the_public_address_with_secure_cookies(this_run, instance_with, fake):
    provider = fake(OpenIdProvider)
    server = instance_with(provider.env | {"WEBUI_SESSION_COOKIE_SECURE": True})
    person = provider.sign_in()

    with start_nginx(this_run.scratch, server.base_url) as nginx, through(nginx) as browser:
        visit = sso.finish(browser, sso.begin(browser))

        assert provider.wait_for("/authorize").query["redirect_uri"] == f"{nginx.url}/oauth/oidc/callback"
        assert visit.landing == f"{nginx.url}/auth"
        assert {cookie.name: cookie.secure for cookie in browser.cookies.jar}["token"]
        assert actors.signed_in_as(browser)
    assert person["email"] in sso.emails_on(server)
