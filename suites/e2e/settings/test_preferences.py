"""The Interface, Audio, Keyboard and Notifications tabs."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import dialog, toast
from harness.instance.http import ok
from harness.wait import wait_for

URL = "/api/v1/users/user/settings"


def wait_for_setting(person, key, value):
    def read():
        return ((ok(person.client().get(URL)) or {}).get("ui") or {}).get(key)

    wait_for(read, lambda stored: stored == value, what=f"{key} to be {value}")


def answered_save(settings):
    """Each control of the Interface tab saves by itself, and its Save reports success before the answer.

    Of two saves that overlap, the server may lose one.
    """
    return settings.page.expect_request_finished(lambda request: request.url.endswith(f"{URL}/update"))


@pytest.mark.parametrize(
    ("tab", "label", "key", "default"),
    [
        pytest.param("interface", "Widescreen Mode", "widescreenMode", False, id="interface"),
        pytest.param("audio", "Auto-Playback Response", "responseAutoPlayback", False, id="audio"),
        pytest.param("notifications", "Notification Sound", "notificationSound", True, id="notifications"),
        pytest.param("shortcuts", "Enable Keyboard Shortcuts", "keyboardShortcuts", True, id="keyboard"),
    ],
)
def test_a_switch_is_stored_at_once_and_outlasts_a_reload(user, page_for, tab, label, key, default):
    ok(user.client().post(f"{URL}/update", json={"ui": {"system": "Be brief."}}))
    settings = Settings(page_for(user, path_of(tab)))
    expect(settings.switch(label)).to_be_checked(checked=default)

    settings.switch(label).click()
    wait_for_setting(user, key, not default)
    settings.page.goto(path_of(tab))

    expect(settings.switch(label)).to_be_checked(checked=not default)
    assert ok(user.client().get(URL))["ui"]["system"] == "Be brief."


def test_without_title_generation_a_chat_is_named_after_its_first_message(user, page_for, upstream):
    upstream.queue(reply.text("Soup"))
    settings = Settings(page_for(user, path_of("interface")))

    with answered_save(settings):
        settings.switch("Title Auto-Generation").uncheck()
    settings.save()
    settings.close()
    chat = ChatPage(settings.page)
    chat.ask("What is for lunch?")

    # Tags are asked for after the title.
    wait_for(lambda: upstream.task_requests("tags"), what="the request for tags")
    assert upstream.task_requests("title") == []
    assert ok(user.client().get(f"/api/v1/chats/{chat.chat_id}"))["title"] == "What is for lunch?"


def test_enter_can_be_made_to_start_a_new_line(user, page_for, upstream):
    upstream.queue(reply.text("Got both"))
    settings = Settings(page_for(user, path_of("interface")))
    chat = ChatPage(settings.page)

    with answered_save(settings):
        settings.button("Enter Key Behavior").click()
    settings.save()
    settings.close()
    chat.input.press_sequentially("One\nTwo")
    chat.input.press("ControlOrMeta+Enter")

    expect(chat.replies).to_have_text(["Got both"])
    assert upstream.chat_requests()[0]["messages"][-1]["content"].split() == ["One", "Two"]


@pytest.mark.regression(30952, fixed_in="0.12.0")
def test_saving_the_interface_tab_keeps_the_default_models(user, page_for):
    ok(user.client().post(f"{URL}/update", json={"ui": {"models": ["second", "scripted"]}}))
    settings = Settings(page_for(user, path_of("interface")))

    with answered_save(settings):
        settings.save()

    assert ok(user.client().get(URL))["ui"]["models"] == ["second", "scripted"]


def test_the_speech_language_and_speed_outlast_a_reload(user, page_for):
    settings = Settings(page_for(user, path_of("audio")))

    settings.field("Language").fill("de")
    settings.field("Speech Playback Speed").fill("1.5")
    settings.save()
    wait_for(lambda: "playbackRate" in user.client().get(URL).text, what="the audio settings")
    settings.page.goto(path_of("audio"))

    expect(settings.field("Language")).to_have_value("de")
    expect(settings.field("Speech Playback Speed")).to_have_value("1.5")


def test_a_shortcut_can_be_given_other_keys(user, page_for):
    settings = Settings(page_for(user, path_of("shortcuts")))
    # Before 0.12.4, a shortcut's row has no role.
    shortcut = settings.dialog.locator("[role=listitem], div.min-h-8").filter(has_text="Toggle Sidebar")

    shortcut.get_by_title("Click to rebind").click()
    settings.page.keyboard.press("Control+Alt+B")
    wait_for(lambda: "Alt+B" in user.client().get(URL).text, what="the stored keys")
    settings.close()
    settings.page.keyboard.press("Control+Alt+B")

    expect(settings.page.get_by_role("button", name="Close Sidebar")).to_be_visible()


@pytest.mark.journey
def test_a_notification_target_is_added_tested_and_removed(instance_with, make_user, page_for, listener):
    server = instance_with({"ENABLE_USER_WEBHOOKS": "true", "ENABLE_LOCAL_WEB_FETCH": "true"})
    person = make_user("admin", on=server)
    settings = Settings(page_for(person, path_of("notifications")))

    settings.button("Add Notification Target").click()
    form = dialog(settings.page)
    form.get_by_placeholder("Target ID").fill("pager")
    form.get_by_placeholder("https://").fill(listener.route("POST", "/pager"))
    form.get_by_role("button", name="Save").click()
    settings.button("Send Test").click()

    expect(toast(settings.page, "Test notification sent.")).to_be_visible()
    assert listener.wait_for("/pager").json() == {"action": "test", "user_id": person.id}

    settings.button("Remove").click()

    expect(settings.dialog).to_contain_text("No notification targets configured.")
    assert ok(person.client().get("/api/v1/notifications/targets"))["targets"] == []
