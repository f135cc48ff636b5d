"""The dialog in which an admin manages the models of llama.cpp and LM Studio."""

import pytest
from playwright.sync_api import expect

from harness.browser.settings import Settings, path_of
from harness.browser.widgets import choose, toast
from harness.client import connections
from harness.fakes.models.runners import LlamaCpp, LMStudio


@pytest.mark.journey
@pytest.mark.since("0.11.1")
@pytest.mark.parametrize("kind", [LlamaCpp, LMStudio], ids=["llama.cpp", "lmstudio"])
def test_a_model_is_downloaded_loaded_and_unloaded(instance, admin, page_for, fake, kind):
    runner = fake(kind)
    runner.models = []
    connections.add(instance, runner, public=False)
    page = page_for(admin, path_of("admin:models"))
    Settings(page).button("Actions").first.click()
    choose(page, "Manage")
    manager = page.get_by_role("dialog").filter(has_text="Manage Models").last

    manager.get_by_placeholder("Type a model ref").fill("phi")
    manager.get_by_placeholder("Type a model ref").press("Enter")
    manager.get_by_role("button", name="Load Model", exact=True).click()
    expect(manager.get_by_text("loaded", exact=True)).to_be_visible()
    assert runner.loaded == {"phi"}
    manager.get_by_role("button", name="Unload Model", exact=True).click()

    expect(toast(page, "Model unloaded successfully")).to_be_visible()
    assert (runner.models, runner.loaded) == (["phi"], set())
