import zipfile

import pytest
from playwright.sync_api import expect

from harness.browser.chat import ChatPage
from harness.browser.profile import origin_of
from harness.wait import wait_for

LEAVE_TRACES = """async () => {
    localStorage.secret = sessionStorage.secret = window.name = 'x'
    document.cookie = 'secret=x'
    await new Promise(done => { indexedDB.open('secret').onsuccess = done })
}"""
FIND_TRACES = """async () => [
    ...Object.keys(localStorage), ...Object.keys(sessionStorage), window.name, document.cookie,
    ...(await indexedDB.databases()).map(database => database.name),
].filter(Boolean)"""


def connections(instance):
    """Those that the server has accepted. It closes an idle HTTP one after five seconds, but not a socket."""
    server = instance.server
    return [each for each in server.process.net_connections() if each.raddr and each.laddr.port == server.port]


def test_no_cookie_storage_or_socket_of_the_last_actor_survives(chromium, instance, user):
    with chromium.profile(origin_of(instance)) as first:
        page = first.open(user, None)
        with page.expect_websocket() as opened:
            page.goto("/")
        ChatPage(page).input.wait_for()
        page.evaluate(LEAVE_TRACES)
        assert {"token", "secret", "secret=x", "x"} <= set(page.evaluate(FIND_TRACES))
        assert not opened.value.is_closed()
        assert connections(instance)

    with chromium.profile(origin_of(instance)) as second:
        page = second.open(None, "/health")

        assert second is first
        assert page.evaluate(FIND_TRACES) == []
        assert second.context.cookies() == []
        assert second.tabs == [page]
        wait_for(lambda: connections(instance), lambda left: not left, what="the socket to be closed")


def test_a_profile_with_a_script_that_cannot_be_removed_is_not_reused(chromium, instance):
    with chromium.profile(origin_of(instance)) as first:
        first.context.add_init_script("window.planted = true")
        assert first.open(None, "/health").evaluate("window.planted") is True

    with chromium.profile(origin_of(instance)) as second:
        assert second.open(None, "/health").evaluate("window.planted") is None


def test_two_people_share_no_browser_state(page_for, user, admin):
    pages = [page_for(person, "/health") for person in (user, admin)]

    assert [page.evaluate("localStorage.token") for page in pages] == [user.token, admin.token]


@pytest.mark.parametrize("secure", [False, pytest.param(True, marks=pytest.mark.secure_context)])
def test_the_clipboard_works_on_a_lan_and_in_a_secure_context(page_for, clipboard, secure):
    page = page_for(None, "/health")
    page.set_content("<textarea></textarea>")
    assert page.evaluate("isSecureContext") is secure
    clipboard.write("two\nlines")

    page.locator("textarea").press("Control+v")
    expect(page.locator("textarea")).to_have_value("two\nlines")
    page.locator("textarea").fill("and back")
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+c")

    assert clipboard.read() == "and back"


@pytest.mark.secure_context
def test_a_secure_context_has_a_microphone(page_for):
    listen = "async () => (await navigator.mediaDevices.getUserMedia({audio: true})).getAudioTracks()[0].label"

    assert "Fake" in page_for(None, "/health").evaluate(listen)


THROWING = """
def throw(page):
    with page.expect_event("pageerror"):
        page.evaluate("setTimeout(() => { throw new Error('out of the blue') })")

def test_uncaught(page_for, user, admin):
    page_for(user, "/health")
    throw(page_for(admin, "/health"))

def test_allowed(page_for, allow_page_error):
    allow_page_error("blue", because="it is thrown on purpose")
    throw(page_for(None, "/health"))
"""


def test_an_uncaught_page_error_fails_the_test_and_leaves_evidence_for_each_browser(project):
    run = project.write(THROWING).run("-p", "harness.plugin.browser")

    assert (run.outcome("test_uncaught"), run.outcome("test_allowed")) == ("failure", "passed")
    assert "out of the blue" in run.report("test_uncaught")
    (folder,) = (project.folder / "test-results").iterdir()
    assert [shot.read_bytes()[1:4] for shot in folder.glob("*.png")] == [b"PNG", b"PNG"]
    assert ["trace.trace" in zipfile.ZipFile(trace).namelist() for trace in folder.glob("*.zip")] == [True, True]
