"""A person's own providers and tool servers, which their browser calls."""

import pytest
from playwright.sync_api import expect

from harness.browser.settings import SAVED, Settings, path_of
from harness.browser.widgets import confirm, dialog, toast
from harness.client import groups
from harness.instance.http import ok

URL = "/api/v1/users/user/settings"
CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "authorization, content-type"}


def serve(listener, path, body):
    listener.route("OPTIONS", path, headers=CORS, optional=True)
    listener.route("GET", path, body, headers=CORS)


def add_connection(settings, url):
    settings.button("Add Connection").first.click()
    dialog(settings.page).get_by_placeholder("API Base URL").fill(url)
    dialog(settings.page).get_by_placeholder("API Key").fill("my-own-key")
    confirm(settings.page, "Save")
    expect(toast(settings.page, SAVED)).to_be_visible()


def test_a_direct_connection_adds_its_models_to_the_picker(user, page_for, configure, listener):
    configure("connections", ENABLE_DIRECT_CONNECTIONS=True)
    serve(listener, "/v1/models", {"data": [{"id": "homebrew"}]})
    settings = Settings(page_for(user, path_of("connections")))

    add_connection(settings, f"{listener.url}/v1")
    settings.close()
    settings.page.get_by_role("button", name="Selected model").click()

    expect(settings.page.get_by_role("option", name="homebrew")).to_be_visible()
    listener.wait_for("/v1/models", lambda call: call.headers.get("authorization") == "Bearer my-own-key")
    stored = ok(user.client().get(URL))["ui"]["directConnections"]
    assert stored["OPENAI_API_BASE_URLS"] == [f"{listener.url}/v1"]


@pytest.mark.regression(31383, fixed_in="0.12.0")
def test_deleting_a_direct_connection_is_stored_at_once(user, page_for, configure, listener):
    configure("connections", ENABLE_DIRECT_CONNECTIONS=True)
    connections = {
        "OPENAI_API_BASE_URLS": [f"{listener.url}/first", f"{listener.url}/second"],
        "OPENAI_API_KEYS": ["first-key", "second-key"],
        "OPENAI_API_CONFIGS": {"0": {"enable": False}, "1": {"enable": False}},
    }
    ok(user.client().post(f"{URL}/update", json={"ui": {"directConnections": connections}}))
    settings = Settings(page_for(user, path_of("connections")))

    settings.button("Open modal to configure connection").first.click()
    confirm(settings.page, "Delete")
    confirm(settings.page, "Delete")

    expect(toast(settings.page, SAVED)).to_be_visible()
    assert ok(user.client().get(URL))["ui"]["directConnections"] == {
        "OPENAI_API_BASE_URLS": [f"{listener.url}/second"],
        "OPENAI_API_KEYS": ["second-key"],
        "OPENAI_API_CONFIGS": {"0": {"enable": False}},
    }


def test_a_tool_server_of_ones_own_is_stored_and_asked_for_its_tools(user, page_for, configure, listener):
    configure("connections", ENABLE_DIRECT_INTEGRATIONS=True)
    groups.permit(user, "features.direct_tool_servers")
    serve(listener, "/openapi.json", {"openapi": "3.1.0", "info": {"title": "Weather"}, "paths": {}})
    for method in "OPTIONS", "GET":  # The browser asks whether the server is a terminal.
        listener.route(method, "/api/config", headers=CORS, optional=True)
    settings = Settings(page_for(user, path_of("tools")))

    add_connection(settings, listener.url)

    expect(settings.dialog.get_by_text(listener.url)).to_be_visible()
    listener.wait_for("/openapi.json", lambda call: call.headers.get("authorization") == "Bearer my-own-key")
    assert [server["url"] for server in ok(user.client().get(URL))["ui"]["toolServers"]] == [listener.url]
