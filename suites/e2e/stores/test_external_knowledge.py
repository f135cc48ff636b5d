"""A collection in Qdrant, from the admin's form to the sources under an answer."""

import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import confirm, dialog, icon_button, toast
from harness.chat import ask
from harness.client import external
from harness.fakes.stores.core import KEY
from harness.fakes.stores.qdrant import Qdrant
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.10.0")

FERRY = "The ferry leaves at nine."


@pytest.mark.journey
def test_a_source_is_created_only_after_a_test_that_finds_something(admin, page_for, fake):
    qdrant = fake(Qdrant)
    external.in_qdrant(qdrant, {FERRY: {}})
    settings = Settings(page_for(admin, path_of("admin:integrations")))
    icon_button(settings.dialog, "Add Connection").last.click()
    form = dialog(settings.page)
    values = {"Name": "Articles", "Endpoint": qdrant.url, "Collection": "articles", "Test Query": "ferry"}
    for label, value in values.items():
        form.get_by_label(label, exact=True).fill(value)
    form.get_by_label("API Key / Token").fill(KEY)
    expect(form.get_by_role("button", name="Create", exact=True)).to_be_disabled()

    form.get_by_role("button", name="Verify Connection").click()
    expect(toast(settings.page, "Test succeeded.")).to_be_visible()
    confirm(settings.page, "Create")

    expect(toast(settings.page, "Knowledge source created.")).to_be_visible()
    [made] = ok(admin.client().get("/api/v1/knowledge/"))["items"]
    assert (made["name"], made["meta"]["external"]["source"]["name"]) == ("Articles", "articles")


@pytest.mark.regression(32231, fixed_in="0.12.1")
def test_a_cited_page_is_listed_by_its_title_and_links_to_its_address(admin, page_for, fake, upstream, listener):
    address = f"{listener.url}/timetable"
    base = external.create(admin, external.in_qdrant(fake(Qdrant), {FERRY: {"source": address, "name": "Timetable"}}))
    upstream.queue(reply.text("At nine."))
    answer = ask(admin.client(), "When is the ferry?", files=[base.attachment])
    chat = ChatPage(page_for(admin, f"/c/{answer.chat_id}"))

    chat.button("Toggle 1 source").click()

    source = chat.log.get_by_role("button", name=re.compile("^View source"))
    expect(source).to_contain_text("Timetable")
    source.click()
    expect(dialog(chat.page)).to_contain_text(FERRY)
    expect(dialog(chat.page).get_by_role("link").first).to_have_attribute("href", address)
