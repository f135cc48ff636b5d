"""Ollama's models in a chat, in the picker, and in the dialog in which an admin manages them."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import confirm, icon_button, toast
from harness.client import connections
from harness.fakes.models.ollama import LLAMA, PULLABLE, QWEN, Ollama


@pytest.fixture
def ollama(instance, fake):
    connections.add(instance, fake(Ollama))
    return fake(Ollama)


@pytest.fixture
def manager(admin, page_for, ollama):
    settings = Settings(page_for(admin, path_of("admin:connections")))
    icon_button(settings.dialog, "Manage").click()
    return settings.page.get_by_role("dialog").filter(has_text="Manage Ollama").last


def pull(manager, model):
    manager.get_by_placeholder("mistral:7b").fill(model)
    manager.get_by_placeholder("mistral:7b").press("Tab")  # The button after the box has no name.
    manager.page.keyboard.press("Enter")


def create(manager, name, base):
    manager.get_by_placeholder("Enter model tag (e.g. my-modelfile)").fill(name)
    manager.get_by_placeholder('"from"').fill(f'{{"from": "{base}"}}')
    manager.get_by_role("button", name="Create Model").click()


@pytest.mark.journey
def test_a_model_thinks_answers_and_is_ejected(admin, page_for, ollama):
    ollama.loaded = {LLAMA}
    ollama.queue(reply.text(reply.reasoning("A greeting"), "Good ", "morning"))
    chat = ChatPage(page_for(admin, f"/?model={LLAMA}"))

    answer = chat.ask("Hello")
    expect(answer).to_contain_text("Good morning")
    answer.get_by_text("Thought").click()
    expect(answer).to_contain_text("A greeting")
    chat.model_button.click()
    chat.page.get_by_role("button", name="Eject model").click()

    expect(toast(chat.page, "Model unloaded successfully")).to_be_visible()
    assert ollama.loaded == set()


@pytest.mark.journey
def test_one_model_is_pulled_and_another_deleted(manager, ollama):
    hold = ollama.hold_downloads()

    pull(manager, f"ollama run {PULLABLE}")
    expect(manager.get_by_text("50%")).to_be_visible()
    hold.release()
    expect(toast(manager.page, "successfully downloaded")).to_be_visible()
    # The box is emptied when the progress bar goes, which moves what is below it.
    expect(manager.get_by_placeholder("mistral:7b")).to_have_value("")
    manager.get_by_role("combobox").select_option(QWEN)
    manager.get_by_role("button", name="Delete Model").click()
    confirm(manager.page)

    expect(toast(manager.page, f"Deleted {QWEN}")).to_be_visible()
    assert ollama.models == [LLAMA, PULLABLE]


@pytest.mark.regression(31823, fixed_in="0.12.0")
def test_cancelling_a_download_keeps_the_copy_that_was_there(manager, ollama):
    hold = ollama.hold_downloads()
    pull(manager, QWEN)

    manager.get_by_role("button", name="Cancel", exact=True).click()

    expect(toast(manager.page, "download has been canceled")).to_be_visible()
    hold.wait_until_dropped()
    assert ollama.models == [LLAMA, QWEN]


@pytest.mark.regression(32002, fixed_in="0.12.0")
def test_a_refused_model_shows_ollamas_reason_and_keeps_the_form(manager):
    create(manager, "two words", LLAMA)

    expect(toast(manager.page, "invalid model name")).to_be_visible()
    expect(manager.get_by_placeholder("Enter model tag (e.g. my-modelfile)")).to_have_value("two words")


@pytest.mark.regression(32001, fixed_in="0.12.0")
def test_creating_a_model_shows_the_download_of_its_base(manager, ollama):
    hold = ollama.hold_downloads()

    create(manager, "pirate", PULLABLE)

    expect(manager.get_by_text("50%")).to_be_visible()
    hold.release()
    expect(toast(manager.page, "success")).to_be_visible()
    assert ollama.models[-1] == "pirate:latest"


@pytest.mark.regression(31861, fixed_in="0.12.0")
def test_an_uploaded_file_becomes_a_model(manager, ollama):
    manager.get_by_role("button", name="Show", exact=True).click()
    with manager.page.expect_file_chooser() as chooser:
        manager.get_by_role("button", name="Click here to select").click()
    chooser.value.set_files({"name": "homemade.gguf", "mimeType": "application/octet-stream", "buffer": b"GGUF"})

    manager.get_by_role("button", name="homemade.gguf").press("Tab")  # The button after it has no name.
    manager.page.keyboard.press("Enter")

    expect(toast(manager.page, "Model created successfully")).to_be_visible()
    assert ollama.models == [LLAMA, QWEN, "homemade:latest"]
