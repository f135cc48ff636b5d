"""An external reranker, from the admin's form to the sources under an answer."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.client import files, knowledge
from harness.fakes.stores.reranker import KEY, MODEL, PATH, Reranker

FERRY, BREAD = "The ferry leaves at nine.", "Rye bread needs a starter."


@pytest.mark.journey
def test_an_answer_cites_what_the_admins_reranker_prefers(admin, page_for, configure, fake, upstream):
    reranker = fake(Reranker)
    reranker.scores = {FERRY: 0.1, BREAD: 0.9}
    configure("retrieval", TOP_K_RERANKER=1)
    uploaded = [files.upload(admin, "ferry.txt", FERRY), files.upload(admin, "bread.txt", BREAD)]
    knowledge.create(admin, "Island", files=uploaded)
    upstream.queue(reply.text("See the source [1]."))
    settings = Settings(page_for(admin, path_of("admin:documents")))
    chat = ChatPage(settings.page)

    settings.switch("Hybrid Search").check()
    settings.field("Reranking Engine").select_option("external")
    settings.field("API Base URL").last.fill(reranker.url + PATH)
    settings.field("API Key").last.fill(KEY)
    settings.field("Reranking Model").fill(MODEL)
    settings.save()
    settings.close()
    chat.input.press_sequentially("#Isl")
    chat.page.get_by_role("button", name="Island").first.click()
    chat.ask("When does the ferry leave?")

    expect(chat.button("View source: bread.txt")).to_be_visible()
    expect(chat.button("Toggle 1 source")).to_be_visible()
