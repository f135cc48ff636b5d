import json
import re

import pytest
from playwright.sync_api import expect

from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.sidebar import Sidebar
from harness.browser.transcripts import expect_titles, titles
from harness.browser.widgets import choose, toast
from harness.client import chats
from harness.instance.http import ok


def import_file(settings, content):
    with settings.page.expect_file_chooser() as chooser:
        settings.dialog.get_by_text("Import", exact=True).click()
    chooser.value.set_files({"name": "chats.json", "mimeType": "application/json", "buffer": content})


def download(user, page_for, entry):
    chats.create(user, "Capitals", "Österreich?", "Wien")
    sidebar = Sidebar.open(page_for(user))
    sidebar.chat_menu("Capitals").get_by_text("Download").hover()
    with sidebar.page.expect_download() as started:
        choose(sidebar.page, entry)
    return started.value.path().read_bytes()


def test_a_chat_is_downloaded_as_text(user, page_for):
    assert download(user, page_for, "Plain text (.txt)").decode() == "### USER\nÖsterreich?\n\n### ASSISTANT\nWien"


def test_a_chat_is_downloaded_as_json(user, page_for):
    [exported] = json.loads(download(user, page_for, "Export chat (.json)"))

    assert exported["title"] == "Capitals"
    stored = exported["chat"]["history"]["messages"].values()
    assert {message["content"] for message in stored} == {"Österreich?", "Wien"}


def test_a_chat_is_downloaded_as_a_pdf(user, page_for):
    content = download(user, page_for, "PDF document (.pdf)")

    assert content.startswith(b"%PDF-")
    assert len(re.findall(rb"/Type /Page\b", content)) == 1


@pytest.mark.journey
def test_exported_chats_can_be_imported_by_someone_else(user, make_user, page_for):
    heir = make_user()
    ok(user.client().post(f"{chats.create(user, 'Capitals', 'France?', 'Paris').url}/pin"))
    chats.create(user, "Lunch")
    mine = Settings(page_for(user, path_of("data_controls")))
    with mine.page.expect_download() as exported:
        mine.dialog.get_by_text("Export", exact=True).click()
    theirs = Settings(page_for(heir, path_of("data_controls")))

    import_file(theirs, exported.value.path().read_bytes())

    expect(toast(theirs.page, "imported 2 chats")).to_be_visible()
    assert titles(heir) == titles(user) == ["Capitals", "Lunch"]
    assert titles(heir, "pinned") == ["Capitals"]
    theirs.close()
    Sidebar.open(theirs.page).chat("Capitals").click()
    expect(ChatPage(theirs.page).replies).to_have_text(["Paris"])


def test_a_chatgpt_export_becomes_a_chat(user, page_for):
    def node(id, parent, children, role, text):
        message = {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}}
        return {"id": id, "parent": parent, "children": children, "message": message}

    mapping = {
        "root": {"id": "root", "parent": None, "children": ["q"], "message": None},
        "q": node("q", "root", ["a"], "user", "France?"),
        "a": node("a", "q", [], "assistant", "Paris"),
    }
    conversation = {"id": "c", "title": "Capitals", "create_time": 1.7e9, "current_node": "a", "mapping": mapping}
    settings = Settings(page_for(user, path_of("data_controls")))

    import_file(settings, json.dumps([conversation]).encode())

    expect_titles(user, "Capitals")
    settings.close()
    Sidebar.open(settings.page).chat("Capitals").click()
    expect(ChatPage(settings.page).messages).to_contain_text(["France?", "Paris"])


@pytest.mark.known_bug("Importing a file that is not JSON throws an uncaught error, and the person is told nothing")
def test_a_broken_file_is_turned_down_without_an_uncaught_error(user, page_for, allow_page_error):
    allow_page_error("SyntaxError", because="this test looks at the errors itself")
    settings = Settings(page_for(user, path_of("data_controls")))
    errors = []
    settings.page.on("pageerror", lambda error: errors.append(error.message))

    import_file(settings, b'[{"chat": ')

    import_file(settings, json.dumps([{"chat": chats.document("Whole", "Hi", "Hello")}]).encode())
    expect(toast(settings.page, "imported 1 chat")).to_be_visible()
    assert titles(user) == ["Whole"]
    assert errors == []
