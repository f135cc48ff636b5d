import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.auth import REFUSED
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import choose, confirm, dialog, toast
from harness.chat import ask
from harness.client import groups, models
from harness.instance.http import ok

VARIABLES = "/api/v1/users/user/variables"


def open_account(page_for, person):
    """The form is there before its values, and the variables come last."""
    ok(person.client().post(f"{VARIABLES}/update", json={"variables": {"team": "Night shift"}}))
    settings = Settings(page_for(person, path_of("account")))
    expect(settings.dialog).to_contain_text("Night shift")
    return settings


def change_password(settings, current, new, again):
    settings.button("Change Password").click()
    settings.dialog.get_by_placeholder("Enter your current password").fill(current)
    settings.dialog.get_by_placeholder("Enter your new password").fill(new)
    settings.dialog.get_by_placeholder("Confirm your new password").fill(again)
    settings.button("Update password").click()


def can_sign_in(person, password):
    form = {"email": person.email, "password": password}
    return person.instance.anonymous().post("/api/v1/auths/signin", json=form).is_success


def test_the_profile_is_stored_and_shown_again(user, page_for):
    settings = open_account(page_for, user)

    settings.field("Name").fill("Zoë <b>")
    settings.field("Bio").fill("Keeps bees.")
    settings.field("Gender").select_option("female")
    settings.field("Birth Date").fill("1990-02-28")
    settings.save()
    settings.load_again()

    expect(settings.field("Name")).to_have_value("Zoë <b>")
    expect(settings.field("Birth Date")).to_have_value("1990-02-28")
    profile = ok(user.client().get("/api/v1/auths/"))
    assert (profile["name"], profile["bio"], profile["gender"]) == ("Zoë <b>", "Keeps bees.", "female")


def test_a_variable_fills_a_models_system_prompt(admin, user, page_for, upstream):
    system = "{{user.variables.team}} in {{user.variables.city}}"
    model = models.create(admin, params={"system": system}, readers=[user])
    upstream.queue(reply.text("Hello"))
    settings = open_account(page_for, user)

    settings.button("Add").click()
    dialog(settings.page).get_by_label("Variable key").fill("city")
    dialog(settings.page).get_by_label("Variable value").fill("Tromsø")
    confirm(settings.page, "Done")
    settings.save()
    ask(user.client(), "Hello", model=model.id)

    assert upstream.chat_requests()[0]["messages"][0]["content"] == "Night shift in Tromsø"


@pytest.mark.known_bug("Save works before the variables have loaded, and then stores an empty list of them")
def test_saving_before_the_variables_have_loaded_keeps_them(user, page_for):
    ok(user.client().post(f"{VARIABLES}/update", json={"variables": {"team": "Night shift"}}))
    settings = Settings(page_for(user, path_of("about")))
    held = []
    settings.page.route(f"**{VARIABLES}", lambda route: held.append(route))
    with settings.page.expect_request(f"**{VARIABLES}"):
        settings.tab("Account").click()

    # A fix may as well withhold the button until then.
    if settings.button("Save").is_visible() and settings.button("Save").is_enabled():
        settings.save()

    assert ok(user.client().get(VARIABLES))["variables"] == {"team": "Night shift"}


def test_a_new_password_replaces_the_old_one_and_signs_out(user, page_for, allow_page_error):
    allow_page_error(REFUSED, because="the sidebar refreshes with the revoked token before leaving")
    settings = open_account(page_for, user)

    change_password(settings, user.password, "Another-password-2", "Another-password-2")

    expect(settings.page).to_have_url(re.compile("/auth"))
    assert can_sign_in(user, "Another-password-2")
    assert not can_sign_in(user, user.password)


@pytest.mark.parametrize(
    ("current", "again", "message"),
    [
        pytest.param("Not-my-password", "Another-password-2", "incorrect", id="wrong current password"),
        pytest.param(None, "Another-password-3", "don't quite match", id="mistyped repetition"),
    ],
)
def test_a_refused_password_change_keeps_the_old_one(user, page_for, current, again, message):
    settings = open_account(page_for, user)

    change_password(settings, current or user.password, "Another-password-2", again)

    expect(toast(settings.page, message)).to_be_visible()
    assert can_sign_in(user, user.password)


@pytest.mark.journey
def test_an_api_key_works_until_it_is_deleted(user, instance, page_for, configure):
    configure("admin", ENABLE_API_KEYS=True)
    groups.permit(user, "features.api_keys")
    ok(user.client().post(f"{VARIABLES}/update", json={"variables": {"team": "Night shift"}}))
    settings = Settings(page_for(user, path_of("about")))
    # A late answer that there is no key yet would empty the field again.
    with settings.page.expect_request_finished(lambda request: request.url.endswith("/auths/api_key")):
        settings.tab("Account").click()

    settings.button("Secrets").click()
    settings.button("Create new secret key").click()
    expect(settings.field("API Key")).to_have_value(re.compile("^sk-"))
    with_key = instance.client(settings.field("API Key").input_value())

    assert ok(with_key.get(VARIABLES))["variables"] == {"team": "Night shift"}

    settings.dialog.get_by_label("More", exact=True).click()
    choose(settings.page, "Delete")
    confirm(settings.page, "Delete")

    expect(settings.button("Create new secret key")).to_be_visible()
    assert with_key.get(VARIABLES).status_code == 401
