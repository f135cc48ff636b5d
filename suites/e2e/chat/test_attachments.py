import base64
import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import messages, sent
from harness.browser.widgets import dialog, toast
from harness.chat import ask
from harness.client import chats, files, knowledge, notes
from harness.wait import wait_for

FACT = "The gate code is 7421."
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@pytest.mark.journey
def test_an_uploaded_file_reaches_the_model_and_is_cited(user, page_for, upstream):
    upstream.queue(reply.text("It is on file [1]."))
    chat = ChatPage(page_for(user))

    chat.upload("gate.txt", FACT.encode())
    expect(chat.composer).to_contain_text("gate.txt")
    chat.send("What is the gate code?")

    expect(chat.replies).to_contain_text(["It is on file"])
    chat.wait_until_finished()
    expect(chat.message("What is the gate code?")).to_contain_text("gate.txt")
    assert FACT in str(sent(upstream.chat_requests()[0]))
    chat.button("View source: gate.txt").click()
    expect(dialog(chat.page)).to_contain_text(FACT)


def test_the_sources_of_a_reopened_reply_lead_to_their_passages(user, page_for, upstream):
    gate, bins = (
        files.upload(user, "gate.txt", FACT),
        files.upload(user, "bins.txt", "Bins go out on Monday."),
    )
    upstream.queue(reply.text("See both."))
    answer = ask(user.client(), "Gate and bins?", files=[gate.attachment, bins.attachment])
    chat = ChatPage(page_for(user, f"/c/{answer.chat_id}"))

    chat.button("Toggle 2 sources").click()
    chat.log.get_by_role("button", name=re.compile("View source:.*bins.txt")).click()

    expect(dialog(chat.page)).to_contain_text("Bins go out on Monday.")
    expect(dialog(chat.page)).not_to_contain_text(FACT)
    expect(dialog(chat.page).get_by_role("link")).to_have_attribute("href", f"{bins.url}/content")


def test_a_file_that_was_removed_again_is_not_sent(user, page_for, upstream):
    upstream.queue(reply.text("Noted"))
    chat = ChatPage(page_for(user))
    chat.upload("gate.txt", FACT.encode())
    chat.upload("bins.txt", b"Bins go out on Monday.")
    chat.wait_until_uploaded("gate.txt")
    chat.wait_until_uploaded("bins.txt")

    chat.composer.get_by_text("gate.txt").hover()
    chat.composer.get_by_label("Remove File").first.click()
    chat.ask("Gate and bins?")

    prompt = str(sent(upstream.chat_requests()[0]))
    assert "Bins go out on Monday." in prompt
    assert FACT not in prompt


def test_an_image_is_sent_as_an_image(user, page_for, upstream):
    upstream.queue(reply.text("A dot"))
    chat = ChatPage(page_for(user))

    chat.upload("dot.png", base64.b64decode(PIXEL), "image/png")
    expect(chat.composer.get_by_label("Remove file")).to_be_attached()
    chat.ask("What is this?")

    assert sent(upstream.chat_requests()[0])[-1][-1] == {
        "type": "image_url",
        "image_url": {"url": f"data:image/png;base64,{PIXEL}"},
    }
    assert [file["name"] for file in messages(user, chat.chat_id)["What is this?"]["files"]] == ["dot.png"]


def test_a_file_over_the_size_limit_is_refused(user, page_for, configure):
    configure("retrieval", FILE_MAX_SIZE=1)
    chat = ChatPage(page_for(user))

    chat.upload("large.txt", b"x" * (1024 * 1024 + 1))
    expect(toast(chat.page, "should not exceed 1 MB")).to_be_visible()
    chat.upload("small.txt", b"Some text")

    expect(chat.composer).to_contain_text("small.txt")
    chat.wait_until_uploaded("small.txt")
    expect(chat.composer).not_to_contain_text("large.txt")
    wait_for(lambda: files.on_disk(user.instance), [b"Some text"].__eq__, what="only the small file to be stored")


@pytest.mark.regression(32953, fixed_in="0.12.4")
def test_markup_in_a_file_name_stays_text(user, page_for, upstream):
    name = "<img src=x onerror=alert(1)>.txt"
    upstream.queue(reply.text("Read"))
    answer = ask(user.client(), "Gate?", files=[files.upload(user, name, FACT).attachment])
    chat = ChatPage(page_for(user, f"/c/{answer.chat_id}"))

    chat.message("Gate?").get_by_text(name).hover()

    expect(chat.page.get_by_role("tooltip")).to_have_text(name)
    chat.button("Toggle 1 source").click()
    expect(chat.message("Read")).to_contain_text(name)


@pytest.mark.parametrize(
    ("entry", "make"),
    [
        ("Attach Notes", lambda admin, user: notes.create(user, "House", FACT)),
        ("Reference Chats", lambda admin, user: chats.create(user, "House", "Gate?", FACT)),
        (
            "Attach Knowledge",
            lambda admin, user: knowledge.create(
                admin, "House", files=[files.upload(admin, "gate.txt", FACT)], readers=[user]
            ),
        ),
    ],
    ids=["note", "chat", "knowledge"],
)
def test_what_is_attached_from_the_menu_reaches_the_model(admin, user, page_for, upstream, entry, make):
    make(admin, user)
    upstream.queue(reply.text("Found"))
    chat = ChatPage(page_for(user))

    chat.add(entry, "House")
    expect(chat.composer).to_contain_text("House")
    chat.ask("What is the gate code?")

    expect(chat.message("What is the gate code?")).to_contain_text("House")
    assert FACT in str(sent(upstream.chat_requests()[0]))
