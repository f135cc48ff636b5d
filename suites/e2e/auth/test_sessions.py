import pytest
from playwright.sync_api import expect

from harness.browser.auth import REFUSED, AuthPage
from harness.browser.chat import ChatPage
from harness.browser.note import listed_notes
from harness.browser.settings import Settings
from harness.browser.sidebar import Sidebar
from harness.browser.widgets import choose, toast
from harness.client import chats, notes
from harness.instance.http import ok

NEW_PASSWORD = "Changed-password-2"


def can_sign_in(person, password):
    form = {"email": person.email, "password": password}
    return person.instance.anonymous().post("/api/v1/auths/signin", json=form).is_success


def change_password(page, current, new, repeated):
    Settings(page).button("Change Password").click()
    page.get_by_placeholder("Enter your current password").fill(current)
    page.get_by_placeholder("Enter your new password").fill(new)
    page.get_by_placeholder("Confirm your new password").fill(repeated)
    page.get_by_role("button", name="Update password").click()


@pytest.mark.smoke
def test_signing_in_opens_the_chat_and_stores_the_browsers_time_zone(instance, user, page_for):
    auth = AuthPage(page_for(None, "/auth", timezone_id="Asia/Tokyo"))

    with auth.page.expect_response("**/auths/update/timezone"):
        auth.sign_in(user.email, user.password)

    expect(ChatPage(auth.page).input).to_be_visible()
    assert ok(instance.client(auth.token).get("/api/v1/auths/"))["id"] == user.id
    people = ok(instance.client().get("/api/v1/users/"))["users"]
    assert [each["timezone"] for each in people if each["id"] == user.id] == ["Asia/Tokyo"]


def test_a_wrong_password_is_refused_and_the_right_one_still_works(user, page_for):
    auth = AuthPage(page_for(None, "/auth"))

    auth.sign_in(user.email, "Wrong-password-1")

    expect(toast(auth.page, "email or password provided is incorrect")).to_be_visible()
    assert auth.token is None

    auth.sign_in(user.email, user.password)

    expect(ChatPage(auth.page).input).to_be_visible()


def test_signing_in_leads_to_the_page_that_was_asked_for(user, page_for):
    chat = chats.create(user, "Trip", "Where to?", "To the coast")
    auth = AuthPage(page_for(None, f"/c/{chat.id}"))

    auth.sign_in(user.email, user.password)

    expect(ChatPage(auth.page).replies).to_have_text(["To the coast"])
    expect(auth.page).to_have_url(f"/c/{chat.id}")


def test_a_shared_chat_is_shown_after_the_sign_in_that_its_link_asks_for(user, page_for):
    chat = chats.create(user, "Trip", "Where to?", "To the coast")
    share = ok(user.client().post(f"{chat.url}/share"))["share_id"]
    auth = AuthPage(page_for(None, f"/s/{share}"))

    auth.sign_in(user.email, user.password)

    expect(auth.page.get_by_text("To the coast")).to_be_visible()
    expect(auth.page).to_have_url(f"/s/{share}")


@pytest.mark.journey
def test_signing_out_leaves_nothing_for_the_next_person(user, make_user, page_for, allow_page_error):
    allow_page_error(REFUSED, because="with Redis, the sidebar refreshes with the revoked token before leaving")
    other = make_user()
    notes.create(user, "Of the first")
    notes.create(other, "Of the second")
    page = page_for(user, "/notes")
    auth = AuthPage(page)
    expect(listed_notes(page, "Of the first")).to_be_visible()

    Sidebar(page).user_menu.click()
    # A refused request can bring up the form early, and the page load that follows would empty it.
    with page.expect_event("domcontentloaded"):
        choose(page, "Sign Out")

    expect(auth.sign_in_button).to_be_visible()
    assert auth.token is None
    assert [cookie for cookie in page.context.cookies() if cookie["name"] == "token"] == []

    auth.sign_in(other.email, other.password)
    page.get_by_role("link", name="Notes").click()

    expect(listed_notes(page, "Of the")).to_have_text(["Of the second"])


@pytest.mark.journey
def test_changing_the_password_signs_out_everywhere(user, page_for, allow_page_error):
    allow_page_error(REFUSED, because="the sidebar refreshes with the revoked token before leaving")
    elsewhere = user.signed_in_again()
    auth = AuthPage(page_for(user, "/?settings=account"))

    change_password(auth.page, user.password, NEW_PASSWORD, NEW_PASSWORD)

    expect(auth.sign_in_button).to_be_visible()
    assert elsewhere.client().get("/api/v1/auths/").status_code == 401
    assert (can_sign_in(user, user.password), can_sign_in(user, NEW_PASSWORD)) == (False, True)


def test_a_wrong_current_password_or_a_typo_in_the_new_one_changes_nothing(user, page_for):
    page = page_for(user, "/?settings=account")

    change_password(page, "Wrong-password-1", NEW_PASSWORD, NEW_PASSWORD)
    expect(toast(page, "password provided is incorrect")).to_be_visible()
    Settings(page).button("Change Password").click()
    change_password(page, user.password, NEW_PASSWORD, "Changed-password-3")

    expect(toast(page, "don't quite match")).to_be_visible()
    assert can_sign_in(user, user.password)


@pytest.mark.since("0.12.0")
def test_a_revoked_session_ends_at_the_next_step_and_a_new_sign_in_resumes_it(
    instance, user, page_for, allow_page_error
):
    allow_page_error(f"{REFUSED}|reading 'filter'", because="the notes and the sidebar do not catch the refusal")
    notes.create(user, "Plans")
    page = page_for(user, "/notes")
    auth = AuthPage(page)
    expect(listed_notes(page, "Plans")).to_be_visible()
    # The page may notice by itself, so the next step is a key that needs no element.
    page.get_by_placeholder("Search Notes").focus()

    ok(instance.client().post(f"/api/v1/users/{user.id}/sessions/revoke"))
    page.keyboard.press("P")

    expect(auth.sign_in_button).to_be_visible()
    assert auth.token is None

    auth.sign_in(user.email, user.password)

    expect(listed_notes(page, "Plans")).to_be_visible()


@pytest.mark.known_bug("The stale cookie makes /api/config answer 401, so the app says that it has no backend")
def test_the_browser_of_a_deleted_account_is_asked_to_sign_in(instance, user, page_for):
    ok(instance.client().delete(f"/api/v1/users/{user.id}"))

    auth = AuthPage(page_for(user))

    auth.sign_in_button.or_(auth.page.get_by_text("Backend Required")).wait_for()
    assert auth.sign_in_button.is_visible()
    assert auth.token is None
