"""Connections whose auth is "OAuth" pass on the token with which the person signed in to Open WebUI."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import sso, tool_servers
from harness.client.tool_servers import KITCHEN, LIBRARY
from harness.fakes.identity.oidc import OpenIdProvider


@pytest.fixture
def provider(fake):
    provider = fake(OpenIdProvider)
    provider.sign_in()
    return provider


@pytest.fixture
def server(instance_with, provider, library, kitchen, connect):
    server, library.key = instance_with(provider.env), None
    options = {"auth_type": "system_oauth"}
    connect(tool_servers.openapi(library, **options), tool_servers.mcp(kitchen, **options), on=server)
    return server


@pytest.mark.parametrize("keeps_cookies", [True, False], ids=["in a browser", "over the API"])
def test_both_kinds_of_server_get_the_providers_token(upstream, server, provider, library, kitchen, keeps_cookies):
    visit = sso.sign_in(server)
    client = server.client(visit.token)
    if keeps_cookies:
        client.headers["Cookie"] = f"oauth_session_id={visit.browser.cookies['oauth_session_id']}"
    upstream.queue(reply.text(reply.call("opening_hours"), reply.call("kitchen_cook")), reply.text("Done"))

    ask(client, "Both", tool_ids=[LIBRARY, KITCHEN])

    sent = [each.headers.get("authorization") for each in [*library.calls(), *kitchen.messages("tools/call")]]
    assert sent == [f"Bearer {provider.issued[0]['access_token']}"] * 2


def test_someone_who_signed_in_with_a_password_sends_no_token(upstream, server, make_user, library):
    sso.sign_in(server).account()
    upstream.queue(reply.tool_call("opening_hours"), reply.text("Done"))

    ask(make_user(on=server).client(), "When?", tool_ids=[LIBRARY])

    assert [each.headers.get("authorization") for each in library.calls()] == [None]
