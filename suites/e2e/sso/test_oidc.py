"""Signing in and out through an OpenID provider."""

import pytest
from playwright.sync_api import expect

from harness.browser.auth import REFUSED, AuthPage
from harness.browser.chat import ChatPage
from harness.browser.sidebar import Sidebar
from harness.browser.widgets import choose, toast
from harness.client import chats
from harness.fakes.identity.oidc import OpenIdProvider
from harness.instance.http import ok


@pytest.fixture
def provider(fake):
    return fake(OpenIdProvider)


@pytest.fixture
def server(instance_with, provider):
    return instance_with(provider.env | {"OAUTH_PROVIDER_NAME": "Company", "OAUTH_AUTO_REDIRECT": True})


def continue_with_company(page):
    page.get_by_role("button", name="Continue with Company").click()


def test_a_person_signs_in_at_the_provider_and_out_of_both(server, provider, page_for, target, allow_page_error):
    allow_page_error(REFUSED, because="with Redis, the sidebar refreshes with the revoked token before leaving")
    person = provider.sign_in(name="Newcomer")
    provider.signed_in = None
    page = page_for(None, "/auth", on=server)

    continue_with_company(page)
    page.get_by_role("button", name="Newcomer").click()

    expect(ChatPage(page).input).to_be_visible()
    assert ok(server.client(AuthPage(page).token).get("/api/v1/auths/"))["email"] == person["email"]

    Sidebar(page).user_menu.click()
    # A refused request can bring up the form before the browser has been to the provider.
    with page.expect_event("domcontentloaded"):
        choose(page, "Sign Out")

    # From 0.11.2 the provider is asked to send the person back.
    ending = "Continue with Company" if target.has("0.11.2") else "You are signed out"
    expect(page.get_by_text(ending)).to_be_visible()
    assert provider.signed_in is None
    assert [cookie for cookie in page.context.cookies() if cookie["name"] == "token"] == []


@pytest.mark.regression(31627, fixed_in="0.12.0")
def test_a_denied_sign_in_says_that_it_failed_at_the_provider(server, provider, page_for):
    server.allow_traceback("access_denied", because="the person does not consent")
    provider.consents = False
    page = page_for(None, "/auth", on=server)

    continue_with_company(page)

    expect(toast(page, "Sign-in with your identity provider failed")).to_be_visible()
    assert AuthPage(page).token is None


@pytest.mark.since("0.11.4")
def test_without_a_form_a_link_goes_by_way_of_the_provider_to_its_page(
    server, provider, configure, make_user, page_for
):
    local = make_user(on=server)
    chat = chats.create(local, "Trip", "Where to?", "To the coast")
    provider.sign_in(email=local.email)
    configure("oauth", on=server, OAUTH_MERGE_ACCOUNTS_BY_EMAIL=True)
    configure("admin", on=server, ENABLE_LOGIN_FORM=False)
    page = page_for(None, None, on=server)

    page.goto(f"/c/{chat.id}", wait_until="commit")

    expect(ChatPage(page).replies).to_have_text(["To the coast"])
    assert len(provider.requests("/authorize")) == 1
