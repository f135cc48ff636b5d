import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import choose, icon_button
from harness.browser.workspace import Editor
from harness.chat import ask
from harness.client import config, models
from harness.wait import wait_for


@pytest.fixture
def settings(admin, page_for):
    return Settings(page_for(admin, path_of("admin:models")))


def act(settings, model, entry):
    icon_button(settings.model(model), "More").click()
    choose(settings.page, entry)


@pytest.mark.regression(32353, fixed_in="0.12.1")
def test_a_model_that_was_never_edited_can_be_switched_off_and_on_again(admin, settings):
    switch = settings.model("unlisted").get_by_role("switch")
    expect(switch).to_be_checked()

    # The tab asks for the models once it has noted the change. An answer could still be to its first load.
    with settings.page.expect_request("**/api/models*"):
        switch.uncheck()
    wait_for(lambda: "unlisted" not in models.listed(admin), what="the model to go")
    switch.check()

    wait_for(lambda: "unlisted" in models.listed(admin), what="the model to come back")
    settings.load_again()
    expect(switch).to_be_checked()


@pytest.mark.regression(32654, fixed_in="0.12.4")
def test_a_model_can_be_hidden_right_after_it_was_made_public(user, settings):
    assert "unlisted" not in models.listed(user)

    act(settings, "unlisted", "Make Public")
    expect(settings.model("unlisted")).to_contain_text("Public")
    wait_for(lambda: "unlisted" in models.listed(user), what="the model to be public")
    act(settings, "unlisted", "Hide Model")

    wait_for(lambda: models.listed(user)["unlisted"]["info"]["meta"].get("hidden"), what="the model to be hidden")


def test_the_selected_model_is_the_one_that_users_start_with(admin, user, page_for, preserve, settings):
    preserve("models")

    act(settings, "second", "Set as Selected Model")

    wait_for(lambda: config.read(admin.client(), "models")["DEFAULT_MODELS"] == "second", what="the default")
    expect(page_for(user).get_by_role("button", name="Selected model: second")).to_be_visible()


def test_a_base_models_system_prompt_applies_to_everyone(user, settings, upstream):
    upstream.queue(reply.text("Aye"))
    editor = Editor(settings.page)

    settings.model("scripted").get_by_role("button", name="Edit", exact=True).click()
    editor.field("Model Name").fill("House model")
    editor.field("System Prompt").fill("Talk like a pirate.")
    settings.button("Save & Update").click()
    expect(settings.model("scripted")).to_contain_text("House model")

    assert models.listed(user)["scripted"]["name"] == "House model"
    ask(user.client(), "Hello")
    assert upstream.chat_requests()[0]["messages"][0] == {"role": "system", "content": "Talk like a pirate."}
