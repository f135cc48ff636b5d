"""Chats with providers other than the usual one."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.chat import conversation
from harness.client import connections, models
from harness.fakes.models.anthropic import Anthropic
from harness.fakes.models.azure import Azure
from harness.fakes.models.openai import DirectProvider, ResponsesProvider
from harness.instance.http import ok


@pytest.mark.journey
def test_one_chat_moves_between_anthropic_azure_and_a_responses_provider(instance, user, page_for, fake):
    providers = [fake(kind) for kind in (Anthropic, Azure, ResponsesProvider)]
    for provider in providers:
        connections.add(instance, provider)
        provider.queue(reply.text("I am the ", provider.name))
    chat = ChatPage(page_for(user))

    for provider in providers:
        chat.choose_model(provider.models[0])
        expect(chat.ask("Who are you?")).to_have_text(f"I am the {provider.name}")

    assert "I am the Anthropic API" in str(providers[-1].chat_requests()[0]["input"])


@pytest.mark.regression(31433, fixed_in="0.12.0")
def test_a_responses_providers_error_is_shown_and_outlasts_a_reload(instance, user, page_for, fake):
    connections.add(instance, provider := fake(ResponsesProvider))
    provider.queue(reply.text("Half", reply.raw({"type": "error", "code": "server_error", "message": "It broke"})))
    chat = ChatPage(page_for(user, "/?model=responder"))

    chat.send("Hello")

    expect(chat.log.get_by_text("It broke")).to_be_visible()
    chat.page.goto(f"/c/{chat.chat_id}")
    expect(chat.log.get_by_text("It broke")).to_be_visible()


@pytest.mark.journey
def test_a_tab_calls_a_persons_own_provider_and_shows_its_reply_and_error(instance, user, page_for, configure, fake):
    instance.allow_traceback("requires an active WebSocket session", because="titles and follow-ups are a known bug")
    configure("connections", ENABLE_DIRECT_CONNECTIONS=True)
    provider = fake(DirectProvider)
    own = models.connection(provider.base_url, provider.key, prefix_id="mine")
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"directConnections": own}}))
    provider.queue(reply.text("Good ", "morning"), reply.error(429, "Slow down"))
    chat = ChatPage(page_for(user, "/?model=mine.homebrew"))

    expect(chat.ask("Hello")).to_have_text("Good morning")
    chat.send("Again")

    expect(chat.log.get_by_text("Slow down")).to_be_visible()
    assert conversation(provider.chat_requests()[1])[-2:] == [("assistant", "Good morning"), ("user", "Again")]
    assert all("Chrome" in call.headers["user-agent"] for call in provider.requests())
