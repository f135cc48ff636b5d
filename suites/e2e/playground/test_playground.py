import base64
import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from harness import reply
from harness.browser.playground import Playground
from harness.browser.widgets import confirm, dialog
from harness.browser.workspace import setting_button
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture
def open_playground(admin, page_for, target):
    def open_at(path):
        playground = Playground(page_for(admin, path))
        if not target.has("0.12.0"):  # Without a default model, none is selected.
            playground.model.select_option("scripted")
        return playground

    return open_at


@pytest.fixture
def playground(open_playground):
    return open_playground("/playground")


def test_a_run_sends_the_instructions_to_the_chosen_model_and_stores_no_chat(admin, playground, upstream):
    upstream.queue(reply.text("Aye ", "aye"))

    playground.instructions_button.click()
    playground.page.get_by_placeholder("You're a helpful assistant.").fill("Talk like a pirate.")
    playground.model.select_option("second")
    playground.run("Hello")

    expect(playground.messages.nth(1)).to_have_value("Aye aye")
    [request] = upstream.chat_requests()
    assert request["model"] == "second"
    assert request["messages"] == [
        {"role": "system", "content": "Talk like a pirate."},
        {"role": "user", "content": "Hello"},
    ]
    assert ok(admin.client().get("/api/v1/chats/list")) == []


def test_a_written_and_corrected_conversation_is_sent_as_it_stands(playground, upstream):
    upstream.queue(reply.text("Six"))
    for text in "One and one?", "Three":
        playground.input.fill(text)
        playground.button("Add").click()

    playground.messages.nth(1).fill("Two")
    playground.run("Three and three?")

    expect(playground.messages.nth(3)).to_have_value("Six")
    sent = [(each["role"], each["content"]) for each in upstream.chat_requests()[0]["messages"]]
    assert sent == [("user", "One and one?"), ("assistant", "Two"), ("user", "Three and three?")]


def test_a_parameter_from_the_controls_reaches_the_provider(playground, upstream):
    upstream.queue(reply.text("Cold"))

    playground.button("Controls").click()
    setting_button(dialog(playground.page), "Temperature").click()
    dialog(playground.page).get_by_role("spinbutton", name="Temperature").fill("0")
    confirm(playground.page, "Close")
    expect(playground.button("Controls")).to_be_focused()  # The dialog hands the focus back on a timer.
    playground.run("Hello")

    expect(playground.messages.nth(1)).to_have_value("Cold")
    assert upstream.chat_requests()[0]["temperature"] == 0


@pytest.mark.known_bug("A refused request leaves an empty reply, and the error is shown nowhere")
def test_a_providers_error_is_shown(playground, upstream):
    upstream.queue(reply.error(429, "Slow down"))

    with playground.page.expect_response("**/api/chat/completions"):
        playground.run("Hello")
    playground.button("Run").wait_for()

    expect(playground.page.get_by_text("Slow down")).to_be_visible(timeout=1000)


@pytest.mark.known_bug("Cancel only sets a flag, which is read when the provider sends its next chunk")
def test_cancel_ends_a_run_whose_provider_has_stalled(playground, upstream):
    hold = reply.Hold()
    upstream.queue(reply.text("Once ", hold, "upon a time"))
    playground.run("Tell a story")
    # A chunk that is still on its way would end the run.
    wait_for(playground.messages.nth(1).input_value, "Once ".__eq__, what="the first chunk", error=TimeoutError)
    hold.wait_until_reached()

    playground.button("Cancel").click()

    expect(playground.button("Run")).to_be_visible(timeout=2000)


def test_a_completion_continues_the_text(open_playground, upstream):
    upstream.queue(reply.text(" upon", " a time"))
    playground = open_playground("/playground/completions")

    playground.messages.fill("Once")
    playground.button("Run").click()

    expect(playground.messages).to_have_value("Once upon a time")
    assert upstream.chat_requests()[0]["messages"] == [{"role": "assistant", "content": "Once"}]


def test_an_image_is_generated_and_shown(admin, page_for, configure, listener):
    Image.new("RGB", (12, 8)).save(picture := io.BytesIO(), "PNG")
    answer = {"data": [{"b64_json": base64.b64encode(picture.getvalue()).decode()}]}
    listener.route("POST", "/images/generations", answer)
    configure(
        "images",
        ENABLE_IMAGE_GENERATION=True,
        IMAGE_GENERATION_ENGINE="openai",
        IMAGES_OPENAI_API_BASE_URL=listener.url,
        IMAGES_OPENAI_API_KEY="image-key",
    )
    playground = Playground(page_for(admin, "/playground/images"))

    playground.page.get_by_placeholder("Describe the image").fill("A black cat at night")
    playground.button("Run").click()

    expect(playground.images).to_have_js_property("naturalWidth", 12)
    assert listener.wait_for("/images/generations").json()["prompt"] == "A black cat at night"
