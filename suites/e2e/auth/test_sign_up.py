import pytest
from playwright.sync_api import expect

from harness.browser.auth import AuthPage
from harness.browser.chat import ChatPage
from harness.browser.widgets import toast
from harness.client.actors import PASSWORD, new_email
from harness.instance.http import ok

PENDING = "Account Activation Pending"


def accounts(instance):
    return {each["email"]: each for each in ok(instance.client().get("/api/v1/users/"))["users"]}


@pytest.fixture
def sign_up_form(configure, page_for):
    def open_form(**settings):
        configure("admin", ENABLE_SIGNUP=True, **settings)
        auth = AuthPage(page_for(None, "/auth"))
        auth.sign_up_link.click()
        return auth

    return open_form


@pytest.mark.journey
def test_the_first_visitor_becomes_the_admin_and_closes_sign_up(fresh_instance, page_for):
    auth, email = AuthPage(page_for(None, "/", on=fresh_instance)), new_email()

    auth.page.get_by_role("button", name="Get started").click()
    auth.sign_up("First admin", email, PASSWORD, "Create Admin Account")

    expect(auth.page.get_by_role("heading", name="What's New in")).to_be_visible()
    session = ok(fresh_instance.client(auth.token).get("/api/v1/auths/"))
    assert (session["name"], session["email"], session["role"]) == ("First admin", email, "admin")
    assert ok(fresh_instance.anonymous().get("/api/config"))["features"]["enable_signup"] is False


@pytest.mark.journey
def test_a_new_account_waits_until_an_admin_approves_it(instance, sign_up_form):
    auth, email = sign_up_form(), new_email()

    auth.sign_up("Newcomer", email, PASSWORD)

    expect(auth.page.get_by_text(PENDING)).to_be_visible()
    expect(ChatPage(auth.page).input).to_be_hidden()
    account = accounts(instance)[email]
    assert (account["name"], account["role"]) == ("Newcomer", "pending")

    ok(instance.client().post(f"/api/v1/users/{account['id']}/update", json={"role": "user"}))
    auth.page.get_by_role("button", name="Check Again").click()

    expect(ChatPage(auth.page).input).to_be_visible()


def test_a_new_account_can_chat_at_once_where_the_default_role_is_user(instance, sign_up_form):
    auth, email = sign_up_form(DEFAULT_USER_ROLE="user"), new_email()

    auth.sign_up("Newcomer", email.upper(), PASSWORD)

    expect(ChatPage(auth.page).input).to_be_visible()
    assert accounts(instance)[email]["role"] == "user"


def test_an_address_that_is_taken_is_refused(instance, user, sign_up_form):
    auth = sign_up_form()

    auth.sign_up("Second of that address", user.email, "Another-password-1")

    expect(toast(auth.page, "already registered")).to_be_visible()
    assert auth.token is None
    assert accounts(instance)[user.email]["name"] == user.name


def test_sign_up_is_no_longer_offered_once_it_is_turned_off(configure, page_for):
    configure("admin", ENABLE_SIGNUP=True)
    auth = AuthPage(page_for(None, "/auth"))
    expect(auth.sign_up_link).to_be_visible()

    configure("admin", ENABLE_SIGNUP=False)
    auth.page.reload()

    expect(auth.sign_in_button).to_be_visible()
    expect(auth.sign_up_link).to_be_hidden()


def test_a_pending_account_sees_the_admins_own_notice_and_can_sign_out(configure, make_user, page_for):
    configure("admin", PENDING_USER_OVERLAY_TITLE="Hold on", PENDING_USER_OVERLAY_CONTENT="Ask the **desk**")
    auth = AuthPage(page_for(make_user("pending"), "/notes"))
    expect(auth.page.get_by_text("Hold on")).to_be_visible()
    expect(auth.page.get_by_role("strong")).to_have_text("desk")

    auth.page.get_by_role("button", name="Sign Out").click()

    expect(auth.sign_in_button).to_be_visible()
    assert auth.token is None
