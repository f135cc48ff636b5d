import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.widgets import icon_button

FAULT = "The artifact panel throws an uncaught SecurityError whenever its sandboxed frame has loaded"


def page_saying(text):
    return f"```html\n<h1>Waiting</h1>\n<script>document.querySelector('h1').textContent = {text}</script>\n```"


@pytest.fixture
def chat(user, page_for, allow_page_error):
    allow_page_error("SecurityError: .*addEventListener", because=FAULT)
    return ChatPage(page_for(user))


def test_a_page_in_a_reply_opens_as_an_artifact_and_runs(chat, upstream):
    upstream.queue(reply.text(page_saying("6 * 7")))

    chat.ask("Make a page")

    expect(chat.artifact.get_by_role("heading")).to_have_text("42")


def test_an_artifact_runs_apart_from_the_app(chat, upstream):
    upstream.queue(reply.text(page_saying("'Origin: ' + self.origin")))

    chat.ask("Make a page")

    expect(chat.artifact.get_by_role("heading")).to_have_text("Origin: null")


@pytest.mark.journey
def test_earlier_versions_of_an_artifact_can_be_shown_and_downloaded(chat, upstream):
    upstream.queue(reply.text(page_saying("'First'")), reply.text(page_saying("'Second'")))
    chat.ask("Make a page")
    chat.ask("Change it")
    expect(chat.artifact.get_by_role("heading")).to_have_text("Second")

    chat.artifacts.get_by_label("Previous version").click()

    expect(chat.artifact.get_by_role("heading")).to_have_text("First")
    with chat.page.expect_download() as download:
        icon_button(chat.artifacts, "Download").click()
    assert "'First'" in download.value.path().read_text()


@pytest.mark.regression(32687, fixed_in="0.12.4")
def test_preview_opens_the_closed_panel_at_the_artifact_of_its_own_block(chat, upstream):
    upstream.queue(reply.text(page_saying("'First'")), reply.text(page_saying("'Second'")))
    chat.ask("Make a page")
    chat.ask("Change it")
    expect(chat.artifact.get_by_role("heading")).to_have_text("Second")
    chat.artifacts.get_by_role("button").last.click()
    expect(chat.artifacts).to_be_hidden()

    chat.button("Preview").first.click()

    expect(chat.artifact.get_by_role("heading")).to_have_text("First")


@pytest.mark.known_bug(FAULT)
def test_showing_an_artifact_throws_no_error(chat, upstream):
    errors = []
    chat.page.on("pageerror", lambda error: errors.append(error.message))
    upstream.queue(reply.text(page_saying("'First'")), reply.text("Thank you"))

    chat.ask("Make a page")
    expect(chat.artifact.get_by_role("heading")).to_have_text("First")

    chat.ask("Well done")  # By the end of a later turn, the frame has loaded.
    assert errors == []
