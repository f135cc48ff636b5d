import pytest
from playwright.sync_api import expect

from harness.browser.channel import ChannelPage
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import confirm, dialog
from harness.client import apps, channels
from harness.client.apps import CHANNELS, MENTIONS, WRITE
from harness.instance.http import ok
from harness.services.oix import start_oix

pytestmark = [pytest.mark.since("0.12.1"), pytest.mark.journey]


@pytest.fixture
def program(service):
    return service(start_oix)


@pytest.fixture
def instance(instance_with, program):
    """The server of `admin` and `user` in this module."""
    return instance_with(apps.environment(program))


def test_an_admin_connects_an_app_and_uninstalls_it(admin, page_for, program):
    settings = Settings(page := page_for(admin, path_of("admin:apps")))
    settings.button("Add app").click()
    form = dialog(page)
    form.get_by_label("App URL").fill(program.url)
    form.get_by_label("API Key").fill("mistyped")
    confirm(page, "Continue")
    expect(form.get_by_role("alert")).to_contain_text("App rejected the API key")

    form.get_by_label("API Key").fill(program.api_key)
    confirm(page, "Continue")
    form.get_by_role("switch", name="Read messages and history").click()
    confirm(page, "Continue")
    confirm(page, "Connect")

    expect(settings.dialog.get_by_text("Connected", exact=True)).to_be_visible()
    [installed] = ok(admin.client().get("/api/v1/apps"))
    assert installed["data"]["granted_scopes"] == [MENTIONS, WRITE, CHANNELS]

    settings.button("Configure Reference").click()
    confirm(page, "Uninstall")
    page.get_by_role("dialog", name="Uninstall app").get_by_role("button", name="Confirm").click()

    expect(settings.switch("Enable Reference")).not_to_be_checked()
    assert ok(admin.client().get("/api/v1/apps"))[0]["configured"] is False


def test_a_manager_adds_an_app_to_a_channel_and_mentions_it(admin, user, page_for, program):
    apps.install(admin, program)
    team = channels.group(user, [admin])
    screen = ChannelPage(page := page_for(user, f"/channels/{team.id}")).wait_until_live(team, admin)

    page.get_by_role("button", name="User Count").click()
    page.get_by_role("button", name="Add Member", exact=True).click()
    page.get_by_role("checkbox", name="Reference").click()
    confirm(page, "Add")
    expect(page.get_by_role("button", name="Remove Reference")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    screen.input.press_sequentially("@Refer")
    page.get_by_role("button", name="Reference").click()
    screen.input.press_sequentially(" ping")
    screen.send_button.click()

    expect(screen.message(f"Pong, {user.name}")).to_contain_text("Reference")


def test_a_cards_buttons_answer_in_private_and_rewrite_it(admin, user, page_for, program):
    channel = channels.create(admin, writers=[user])
    app = apps.install(admin, program, into=[channel])
    screen = ChannelPage(page := page_for(user, f"/channels/{channel.id}")).wait_until_live(channel, admin)
    channel.post(admin, app.mention("card"))
    card = screen.message("Please review")
    expect(card.get_by_role("link", name="Release 7")).to_have_attribute("href", "https://example.com/releases/7")
    expect(card.get_by_role("link", name="Notes")).to_have_attribute("href", "https://example.com/notes")
    for part in "Build bot", "Ready to ship", "Risk", "Built today":
        expect(card).to_contain_text(part)

    card.get_by_role("button", name="Crash").click()
    expect(card.get_by_role("alert")).to_contain_text("App handler failed")

    card.get_by_role("button", name="Details").click()
    expect(screen.root.get_by_text("Release 7 has three changes")).to_be_visible()
    expect(screen.root.get_by_text("Only visible to you")).to_be_visible()

    card.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download release.md").click()
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("release.md", "# Release 7")

    card.get_by_role("button", name="Approve").click()
    expect(screen.message(f"Approved by {user.name}")).to_be_visible()
    expect(screen.root.get_by_role("button", name="Details")).to_have_count(0)
