"""The tabs that connect the server to providers, tool servers, pipelines and apps."""

import pytest
from playwright.sync_api import expect

from harness.browser.settings import Settings, path_of
from harness.browser.widgets import confirm, dialog, switch_after, toast
from harness.client import config, models
from harness.instance.http import ok
from harness.wait import wait_for

MODELS = {"data": [{"id": "newcomer"}]}


@pytest.fixture
def connect(configure, upstream, admin):
    """Adds providers after the scripted one, each with the key "key-N"."""

    def add(*urls):
        keys = config.read(admin.client(), "openai")["OPENAI_API_KEYS"]
        keys += [f"key-{number}" for number in range(1, len(urls) + 1)]
        configure("openai", OPENAI_API_BASE_URLS=[upstream.base_url, *urls], OPENAI_API_KEYS=keys)

    return add


def new_connection(settings, url):
    settings.button("Add Connection").first.click()
    form = dialog(settings.page)
    form.get_by_placeholder("API Base URL").fill(url)
    form.get_by_placeholder("API Key").fill("new-key")
    return form


@pytest.mark.journey
def test_a_provider_is_verified_and_added_with_a_prefix(admin, page_for, preserve, listener):
    preserve("openai")
    listener.route("GET", "/v1/models", MODELS)
    settings = Settings(page_for(admin, path_of("admin:connections")))
    form = new_connection(settings, f"{listener.url}/v1")

    form.get_by_role("button", name="Verify Connection").click()
    expect(toast(settings.page, "Server connection verified")).to_be_visible()
    form.get_by_role("button", name="Advanced").click()
    form.get_by_placeholder("Prefix ID").fill("lab")
    confirm(settings.page, "Save")

    expect(settings.dialog.get_by_placeholder("API Base URL").nth(1)).to_have_value(f"{listener.url}/v1")
    wait_for(lambda: "lab.newcomer" in models.listed(admin), what="the new model")
    assert {call.headers["authorization"] for call in listener.requests()} == {"Bearer new-key"}


def test_verifying_shows_why_a_provider_refuses(admin, page_for, listener):
    listener.route("GET", "/v1/models", {"error": {"message": "This key has expired"}}, status=401)
    settings = Settings(page_for(admin, path_of("admin:connections")))
    form = new_connection(settings, f"{listener.url}/v1")

    form.get_by_role("button", name="Verify Connection").click()

    expect(toast(settings.page, "This key has expired")).to_be_visible()
    assert len(config.read(admin.client(), "openai")["OPENAI_API_BASE_URLS"]) == 1


def test_deleting_a_provider_leaves_the_next_one_its_own_key(admin, page_for, connect, listener):
    listener.route("GET", "/old/models", {"data": [{"id": "leaver"}]})
    listener.route("GET", "/new/models", MODELS)
    connect(f"{listener.url}/old", f"{listener.url}/new")
    assert "leaver" in models.listed(admin)
    settings = Settings(page_for(admin, path_of("about")))
    # The tab asks for each provider's models by its place in the list, and the last place is about to go.
    with settings.page.expect_response("**/openai/models/2"):
        settings.tab("Connections", "Admin").click()

    settings.button("Configure").nth(1).click()
    confirm(settings.page, "Delete")
    confirm(settings.page, "Delete")

    expect(settings.button("Configure")).to_have_count(2)
    wait_for(lambda: "leaver" not in models.listed(admin), what="the model to go")
    assert "newcomer" in models.listed(admin)
    assert {call.headers["authorization"] for call in listener.requests("/new/models")} == {"Bearer key-2"}


def test_a_provider_that_is_switched_off_offers_no_models(admin, page_for, connect, listener):
    listener.route("GET", "/v1/models", MODELS)
    connect(f"{listener.url}/v1")
    assert "newcomer" in models.listed(admin)
    settings = Settings(page_for(admin, path_of("admin:connections")))
    enabled = switch_after(settings.dialog.get_by_placeholder("API Base URL").nth(1))

    enabled.uncheck()
    wait_for(lambda: "newcomer" not in models.listed(admin), what="the model to go")
    settings.load_again()

    expect(enabled).not_to_be_checked()
    assert "scripted" in models.listed(admin)


def test_switching_ollama_on_brings_its_models(admin, page_for, configure, listener):
    listener.route("GET", "/api/tags", {"models": [{"name": "llama:1b", "model": "llama:1b"}]})
    listener.route("GET", "/api/ps", {"models": []}, optional=True)
    listener.route("GET", "/api/version", {"version": "0.9.0"}, optional=True)
    configure("ollama", OLLAMA_BASE_URLS=[listener.url])
    settings = Settings(page_for(admin, path_of("admin:connections")))

    settings.switch("Ollama API").check()

    expect(toast(settings.page, "Ollama API settings updated")).to_be_visible()
    wait_for(lambda: "llama:1b" in models.listed(admin), what="Ollama's model")


def test_a_tool_server_is_added_and_offered_as_a_tool(admin, page_for, preserve, listener):
    preserve("tool_servers", "terminal_servers")
    paths = {"/rain": {"get": {"operationId": "rain", "responses": {}}}}
    listener.route("GET", "/openapi.json", {"openapi": "3.1.0", "info": {"title": "Sky"}, "paths": paths})
    settings = Settings(page_for(admin, path_of("admin:integrations")))

    form = new_connection(settings, listener.url)
    form.get_by_placeholder("Enter name").fill("Weather")
    confirm(settings.page, "Save")

    expect(toast(settings.page, "Connections saved successfully")).to_be_visible()
    expect(settings.dialog.get_by_text("Weather")).to_be_visible()
    tools = wait_for(lambda: ok(admin.client().get("/api/v1/tools/")), what="the server among the tools")
    assert [tool["name"] for tool in tools] == ["Weather"]
    assert listener.wait_for("/openapi.json").headers["authorization"] == "Bearer new-key"


def test_a_pipelines_valve_is_shown_and_sent_back_changed(admin, page_for, connect, listener):
    listener.route("GET", "/models", {"data": [], "pipelines": True})
    listener.route("GET", "/pipelines", {"data": [{"id": "rhyme", "name": "Rhyme", "valves": True}]})
    listener.route("GET", "/rhyme/valves/spec", {"properties": {"scheme": {"title": "Scheme"}}})
    listener.route("GET", "/rhyme/valves", {"scheme": "ABAB"})
    listener.route("POST", "/rhyme/valves/update", lambda request: request.json())
    connect(listener.url)
    settings = Settings(page_for(admin, path_of("admin:pipelines")))
    expect(settings.field("Scheme")).to_have_value("ABAB")

    settings.field("Scheme").fill("AABB")
    settings.save()

    assert listener.wait_for("/rhyme/valves/update").json() == {"scheme": "AABB"}
    # The tab fetches the valves again, and the listener has to outlive that.
    expect(settings.field("Scheme")).to_have_value("ABAB")


@pytest.mark.since("0.12.1")
def test_an_app_that_refuses_the_key_is_not_added(instance_with, make_user, page_for, listener):
    server = instance_with({"ENABLE_APPS": "true", "APP_ALLOWED_PRIVATE_ORIGINS": listener.url})
    person = make_user("admin", on=server)
    settings = Settings(page_for(person, path_of("admin:apps")))

    settings.button("Add app").click()
    form = dialog(settings.page)
    form.get_by_label("App URL").fill(listener.route("GET", "/events", status=401))
    form.get_by_label("API Key").fill("app-key")
    confirm(settings.page, "Continue")

    expect(form.get_by_role("alert")).to_contain_text("App rejected the API key")
    assert listener.wait_for("/events").headers["authorization"] == "Bearer app-key"
    assert ok(person.client().get("/api/v1/apps")) == []
