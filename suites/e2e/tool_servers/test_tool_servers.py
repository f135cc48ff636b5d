import json

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.transcripts import sent
from harness.browser.widgets import confirm, dialog, toast
from harness.client import groups, models, tool_servers, tools
from harness.fakes.identity.oidc import OpenIdProvider
from harness.fakes.tools.mcp import McpServer
from harness.fakes.tools.openapi import PROBE, OpenApiServer
from harness.fakes.tools.script import Question
from harness.wait import wait_for

pytestmark = pytest.mark.journey


def add_connection(settings, server):
    """Fill in the dialog that is behind the first "Add Connection", check the connection and save it."""
    settings.button("Add Connection").first.click()
    form = dialog(settings.page)
    form.get_by_placeholder("API Base URL").fill(server.url)
    form.get_by_placeholder("API Key").fill(server.key)
    form.get_by_role("button", name="Verify Connection").click()
    expect(toast(settings.page, "Connection successful")).to_be_visible()
    confirm(settings.page, "Save")


def test_an_admin_adds_a_server_whose_page_appears_in_a_reply(admin, page_for, upstream, fake, preserve):
    preserve("tool_servers")
    upstream.queue(reply.tool_call("show_floor_plan"), reply.text("There it is"))
    settings = Settings(page_for(admin, path_of("admin:integrations")))

    add_connection(settings, fake(OpenApiServer))
    [tool_id] = wait_for(lambda: tool_servers.listed(admin), what="the connection to be saved")
    settings.page.goto(f"/?tools={tool_id}")
    chat = ChatPage(settings.page)
    # The message box is there before the page takes the tools from its address.
    expect(chat.composer.get_by_role("button", name="Available Tools")).to_have_text("1")
    answer = chat.ask("Where is the exit?")

    expect(answer).to_contain_text("There it is")
    expect(answer.frame_locator("iframe").get_by_role("heading")).to_have_text("Ground floor")


@pytest.mark.since("0.11.4")
def test_a_persons_own_server_is_called_by_their_browser(user, page_for, upstream, fake, configure):
    configure("connections", ENABLE_DIRECT_INTEGRATIONS=True)
    groups.permit(user, "features.direct_tool_servers")
    library = fake(OpenApiServer)
    upstream.queue(reply.tool_call("read_book", {"title": "Dune"}), reply.text("It is long"))
    settings = Settings(page_for(user, path_of("tools")))
    # The last thing that the page asks the server before it puts it in the menu.
    with settings.page.expect_response(library.url + PROBE):
        add_connection(settings, library)
    expect(settings.dialog.get_by_text(library.url)).to_be_visible()
    settings.close()
    chat = ChatPage(settings.page)

    chat.switch_on("Tools", "Library")
    answer = chat.ask("How long is Dune?")

    expect(answer).to_contain_text("It is long")
    assert json.loads(sent(upstream.chat_requests()[1])[-1]) == {"title": "Dune", "pages": 412}
    assert ["Chrome" in each.headers["user-agent"] for each in library.calls()] == [True]


@pytest.mark.since("0.12.0")
def test_an_mcp_tool_asks_with_a_form(user, page_for, upstream, fake, configure):
    kitchen = fake(McpServer)
    guests = {"type": "object", "properties": {"guests": {"type": "integer", "title": "Guests"}}}
    kitchen.offer("book", Question("How many are you?", guests))
    configure("tool_servers", **tool_servers.listing(tool_servers.mcp(kitchen)))
    upstream.queue(reply.tool_call("kitchen_book"), reply.text("Booked"))
    chat = ChatPage.load(page_for(user, None))
    chat.switch_on("Tools", "Kitchen")
    chat.send("Book a table")

    expect(dialog(chat.page)).to_contain_text("How many are you?")
    dialog(chat.page).get_by_label("Guests").fill("4")
    confirm(chat.page, "Submit")

    expect(chat.replies).to_contain_text(["Booked"])
    assert json.loads(sent(upstream.chat_requests()[1])[-1]) == {"action": "accept", "content": {"guests": 4}}


# The client is registered for the address at which the tests call the server, which is loopback.
@pytest.mark.secure_context
@pytest.mark.regression(32476, fixed_in="0.12.3")
def test_an_oauth_tool_is_on_after_signing_in_to_it(admin, user, page_for, upstream, fake, configure):
    kitchen, provider = fake(McpServer), fake(OpenIdProvider)
    kitchen.authority, kitchen.scopes = provider, ["kitchen:cook"]
    kitchen.offer("cook", "Soup is ready")
    provider.sign_in(name="The cook")
    provider.signed_in = None
    configure("tool_servers", **tool_servers.listing(tool_servers.mcp_with_oauth(admin, kitchen)))
    preset = models.create(admin, readers=[user], meta={"toolIds": [tools.create(admin, readers=[user]).id]})
    configure("models", DEFAULT_MODELS=preset.id)
    upstream.queue(reply.tool_call("kitchen_cook"), reply.text("Enjoy"))
    chat = ChatPage(page_for(user))
    switched_on = chat.composer.get_by_role("button", name="Available Tools")
    # A page that is still loading the model's tools would use up the note of which tool is being signed in to.
    expect(switched_on).to_have_text("1")

    chat.composer.get_by_label("Integrations", exact=True).click()
    chat.page.get_by_role("menu").get_by_text("Tools").click()
    # Until the person has signed in, a veil lies over the entry and takes the click.
    chat.page.get_by_role("menu").locator(".relative", has_text="Kitchen").last.click()
    chat.page.get_by_role("button", name="The cook").click()
    expect(switched_on).to_have_text("2")
    chat.ask("Soup, please")

    assert sent(upstream.chat_requests()[1])[-1] == "Soup is ready"
