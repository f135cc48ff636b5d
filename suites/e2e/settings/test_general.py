import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.client import groups
from harness.instance.http import ok


def open_general(page_for, person):
    settings = Settings(page_for(person, path_of("general")))
    # The tab fills in the stored values once it has the list of languages.
    expect(settings.field("Language")).to_contain_text("Deutsch")
    return settings


def stored(person):
    return ok(person.client().get("/api/v1/users/user/settings"))["ui"]


@pytest.mark.smoke
def test_the_system_prompt_is_stored_and_sent_with_the_next_message(user, page_for, upstream):
    upstream.queue(reply.text("Aye"))
    settings = open_general(page_for, user)

    settings.dialog.get_by_placeholder("Enter system prompt here").fill("Talk like a pirate.")
    settings.save()
    settings.close()
    ChatPage(settings.page).ask("Hello")

    assert stored(user)["system"] == "Talk like a pirate."
    assert upstream.chat_requests()[0]["messages"][0] == {"role": "system", "content": "Talk like a pirate."}


def test_an_emptied_system_prompt_is_no_longer_sent(user, page_for, upstream):
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"system": "Be brief."}}))
    upstream.queue(reply.text("Hello"))
    settings = open_general(page_for, user)
    prompt = settings.dialog.get_by_placeholder("Enter system prompt here")
    expect(prompt).to_have_value("Be brief.")

    prompt.clear()
    settings.save()
    settings.close()
    ChatPage(settings.page).ask("Hello")

    assert not stored(user).get("system")
    assert "Be brief." not in str(upstream.chat_requests()[0])


def test_a_temperature_of_zero_reaches_the_provider(user, page_for, upstream):
    upstream.queue(reply.text("Cold"))
    settings = open_general(page_for, user)

    settings.button("Model parameters").click()
    settings.button("Temperature").click()
    settings.dialog.get_by_role("spinbutton", name="Temperature").fill("0")
    settings.save()
    settings.close()
    ChatPage(settings.page).ask("Hello")

    assert stored(user)["params"] == {"temperature": 0}
    assert upstream.chat_requests()[0]["temperature"] == 0


def test_the_theme_and_the_language_outlast_a_reload(user, page_for):
    settings = open_general(page_for, user)
    root = settings.page.locator("html")
    expect(root).not_to_have_class(re.compile(r"\bdark\b"))

    settings.field("Theme").select_option("dark")
    settings.field("Language").select_option("de-DE")
    expect(settings.page.get_by_role("tab", name="Allgemein")).to_be_visible()
    settings.page.reload()

    expect(settings.page.get_by_role("link", name="Neuer Chat").first).to_be_visible()
    expect(root).to_have_attribute("lang", "de-DE")
    expect(root).to_have_class(re.compile(r"\bdark\b"))


def test_the_search_leads_to_the_tab_that_holds_a_setting(user, page_for):
    settings = open_general(page_for, user)

    settings.search.fill("Birth Date")
    expect(settings.tabs()).to_have_text(["Account"])
    settings.search.press("Enter")

    expect(settings.field("Name")).to_have_value(user.name)


def test_the_interface_tab_needs_its_permission(make_user, page_for, configure):
    configure("permissions", settings={"interface": False})
    allowed, refused = make_user(), make_user()
    groups.permit(allowed, "settings.interface")

    theirs, mine = open_general(page_for, allowed), open_general(page_for, refused)

    expect(theirs.tab("Interface")).to_be_visible()
    expect(mine.tab("Interface")).to_be_hidden()


def test_the_about_tab_names_the_servers_version(user, page_for, target):
    settings = Settings(page_for(user, path_of("about")))

    settings.dialog.get_by_role("button", name="See what's new").click()

    notes = settings.page.get_by_role("dialog").filter(has_text="What's New in")
    expect(notes).to_contain_text(f"v{target.version}")


@pytest.mark.regression(32648, fixed_in="0.12.4")
def test_a_stop_sequence_with_a_percent_sign_reaches_the_provider(user, page_for, upstream):
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"params": {"stop": ["100%", "END"]}}}))
    upstream.queue(reply.text("Nearly"))
    chat = ChatPage.load(page_for(user, None))

    chat.send("How sure are you?")

    expect(chat.replies).to_have_text(["Nearly"])
    assert upstream.chat_requests()[0]["stop"] == ["100%", "END"]


@pytest.mark.regression(31548, fixed_in="0.12.0")
def test_a_first_visitor_gets_the_servers_default_language(instance_with, page_for):
    server = instance_with({"DEFAULT_LOCALE": "de-DE"})

    page = page_for(None, "/auth", on=server, locale="en-US")

    expect(page.get_by_role("button", name="Anmelden", exact=True)).to_be_visible()
    expect(page.locator("html")).to_have_attribute("lang", "de-DE")
