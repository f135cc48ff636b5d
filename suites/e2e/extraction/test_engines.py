"""Uploads that an outside service reads, as the admin who chooses it and the person who uploads see them."""

import pytest
from playwright.sync_api import expect
from starlette.responses import JSONResponse

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import dialog, toast
from harness.fakes.extraction import KEY, Extractor

SCAN = b"%PDF-1.7 scanned"
FACT = "The gate code is 7421."


@pytest.mark.journey
def test_a_scan_is_read_by_the_service_that_the_admin_chose_and_cited(admin, page_for, preserve, fake, upstream):
    preserve("retrieval")
    extractor = fake(Extractor)
    extractor.pages = ["Welcome", FACT]
    upstream.queue(reply.text("It is on file [1]."))
    settings = Settings(page_for(admin, path_of("admin:documents")))
    chat = ChatPage(settings.page)

    settings.field("Content Extraction Engine").select_option("docling")
    settings.field("Docling Server URL").fill(extractor.settings("docling")["DOCLING_SERVER_URL"])
    settings.dialog.get_by_placeholder("Enter Docling API Key").fill(KEY)
    settings.save()
    settings.close()
    chat.upload("scan.pdf", SCAN, "application/pdf")
    expect(chat.composer).to_contain_text("scan.pdf")
    chat.ask("What is the gate code?")
    chat.button("View source: scan.pdf").click()

    expect(dialog(chat.page)).to_contain_text(FACT)
    expect(dialog(chat.page)).to_contain_text("(page 2)")
    assert extractor.documents == [SCAN]


@pytest.mark.since("0.11.4")
def test_a_person_is_told_why_the_service_could_not_read_a_file(user, instance, page_for, configure, fake):
    instance.allow_traceback("The file is locked", because="the conversion fails")
    extractor = fake(Extractor)
    configure("retrieval", **extractor.settings("docling"))
    extractor.fail(JSONResponse({"status": "failure", "errors": [{"error_message": "The file is locked"}]}))
    chat = ChatPage(page_for(user))

    chat.upload("scan.pdf", SCAN, "application/pdf")

    expect(toast(chat.page, "The file is locked")).to_be_visible()
