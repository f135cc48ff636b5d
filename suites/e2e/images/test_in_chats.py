"""Asking for a picture in a chat, and editing one in the playground."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.playground import Playground
from harness.fakes.media import samples
from harness.fakes.media.easel import MODEL, WIDTH, Drawn


@pytest.mark.journey
def test_a_picture_that_the_model_drew_is_shown_kept_and_downloaded(user, configure, images, page_for, upstream):
    configure("images", **images.generation("comfyui"))
    upstream.queue(reply.tool_call("generate_image", {"prompt": "A grey cat"}), reply.text("Here is your cat"))
    chat = ChatPage.load(page_for(user, None))
    preview = chat.button("Show image preview")

    chat.switch_on("Image")
    chat.ask("Draw my cat")

    expect(preview.locator("img")).to_have_js_property("naturalWidth", WIDTH)
    chat.page.goto(f"/c/{chat.chat_id}")
    preview.click()
    with chat.page.expect_download() as download:
        chat.page.get_by_role("button", name="Download", exact=True).click()
    assert [download.value.path().read_bytes()] == images.made


def test_a_picture_that_fails_is_said_to_have_failed(user, configure, images, page_for, upstream):
    configure("images", **images.generation())
    configure("models", DEFAULT_MODEL_PARAMS={"function_calling": "legacy"})
    images.fail("error")
    upstream.queue(reply.text("Sorry"))
    chat = ChatPage.load(page_for(user, None))

    chat.switch_on("Image")
    chat.ask("Draw my cat")

    expect(chat.message("Sorry")).to_contain_text("An error occurred while generating an image")


def test_a_picture_is_edited_in_the_playground(admin, configure, images, page_for):
    configure("images", **images.generation(), **images.editing())
    playground, photo = Playground(page_for(admin, "/playground/images")), samples.png()

    with playground.page.expect_file_chooser() as chooser:
        playground.button("Add Image").click()
    chooser.value.set_files({"name": "photo.png", "mimeType": "image/png", "buffer": photo})
    playground.page.get_by_placeholder("Describe the edit...").fill("Add a hat")
    playground.button("Run").click()

    expect(playground.images).to_have_js_property("naturalWidth", WIDTH)
    assert images.drawn == [Drawn("Add a hat", MODEL, None, (photo,))]
