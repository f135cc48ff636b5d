"""What the admin's tabs write when Save is clicked."""

import pytest
from playwright.sync_api import expect

from harness.browser.settings import SAVED, Settings, path_of
from harness.browser.widgets import toast
from harness.client import config
from harness.instance.http import ok
from harness.wait import wait_for


def flat(values, prefix=""):
    """A section by dotted name, as text. Forms turn one kind of empty value into another, so those are left out."""
    found = {}
    for key, value in values.items():
        if isinstance(value, dict):
            found |= flat(value, f"{prefix}{key}.")
        elif value not in (None, "", [], [""]):
            found[prefix + key] = str(value)
    return found


def case(tab, label, value, section, key, *marks, **before):
    return pytest.param(tab, label, value, section, key, before, id=tab, marks=marks)


@pytest.mark.parametrize(
    ("tab", "label", "value", "section", "key", "before"),
    [
        case("general", "Response Watermark", "Made by a model", "admin", "RESPONSE_WATERMARK"),
        case("authentication", "JWT Expiration", "12h", "admin", "JWT_EXPIRES_IN"),
        case("interface", "Tags Generation Prompt", "Tag it", "tasks", "TAGS_GENERATION_PROMPT_TEMPLATE"),
        case("subagents", "Max iterations", "7", "subagents", "SUBAGENTS_MAX_ITERATIONS", ENABLE_SUBAGENTS=True),
        case("documents", "Top K", "7", "retrieval", "TOP_K"),
        # This form is there before its values, but this field only with them.
        case("audio", "API Key", "ears-key", "audio", "stt.OPENAI_API_KEY"),
        case(
            "web",
            "Timeout",
            "17",
            "retrieval",
            "web.WEB_LOADER_TIMEOUT",
            pytest.mark.regression(32831, fixed_in="0.12.4"),
            web={"ENABLE_WEB_SEARCH": False, "WEB_SEARCH_ENGINE": "searxng"},
        ),
        case(
            "code-execution",
            "Code Interpreter Prompt Template",
            "Use Python",
            "code_execution",
            "CODE_INTERPRETER_PROMPT_TEMPLATE",
        ),
    ],
)
def test_a_tab_saves_the_changed_setting_and_no_other(
    admin, page_for, configure, tab, label, value, section, key, before
):
    configure(section, **before)
    expected = flat(config.read(admin.client(), section)) | {key: value}
    settings = Settings(page_for(admin, path_of(f"admin:{tab}")))

    settings.field(label).fill(value)
    settings.save()

    stored = wait_for(lambda: flat(config.read(admin.client(), section)), lambda now: now.get(key) == value, what=key)
    assert stored == expected
    settings.load_again()
    expect(settings.field(label)).to_have_value(value)


@pytest.mark.regression(32835, fixed_in="0.12.4")
def test_image_generation_can_be_switched_off_without_a_key(admin, page_for, configure, listener):
    configure("images", ENABLE_IMAGE_GENERATION=True, IMAGES_OPENAI_API_BASE_URL=listener.url, IMAGES_OPENAI_API_KEY="")
    settings = Settings(page_for(admin, path_of("admin:images")))
    expect(settings.field("API Base URL").first).to_have_value(listener.url)

    settings.switch("Image Generation").uncheck()
    settings.save()
    settings.load_again()

    expect(settings.switch("Image Generation")).not_to_be_checked()
    assert config.read(admin.client(), "images")["ENABLE_IMAGE_GENERATION"] is False


@pytest.mark.regression(30293, fixed_in="0.12.0")
def test_a_refused_session_length_gives_way_to_the_stored_one(admin, page_for, configure):
    configure("admin", JWT_EXPIRES_IN="12h")
    settings = Settings(page_for(admin, path_of("admin:authentication")))

    settings.field("JWT Expiration").fill("30")
    settings.button("Save").click()

    expect(settings.field("JWT Expiration")).to_have_value("12h")
    assert config.read(admin.client(), "admin")["JWT_EXPIRES_IN"] == "12h"


def test_an_extraction_engine_is_not_saved_without_its_address(admin, page_for, preserve, listener):
    preserve("retrieval")
    settings = Settings(page_for(admin, path_of("admin:documents")))
    settings.field("Content Extraction Engine").select_option("tika")

    settings.field("Tika Server URL").clear()
    settings.button("Save").click()

    expect(toast(settings.page, "Tika Server URL required.")).to_be_visible()
    assert config.read(admin.client(), "retrieval")["CONTENT_EXTRACTION_ENGINE"] == ""

    settings.field("Tika Server URL").fill(listener.url)
    settings.button("Save").click()

    expect(toast(settings.page, SAVED)).to_be_visible()
    stored = config.read(admin.client(), "retrieval")
    assert (stored["CONTENT_EXTRACTION_ENGINE"], stored["TIKA_SERVER_URL"]) == ("tika", listener.url)


@pytest.mark.known_bug("Save works before the LDAP switch has loaded, and then stores it as off")
def test_saving_before_the_ldap_switch_has_loaded_leaves_ldap_on(admin, page_for):
    url = "/api/v1/auths/admin/config/ldap"
    ok(admin.client().post(url, json={"enable_ldap": True}))
    settings = Settings(page_for(admin, path_of("about")))
    settings.page.route(f"**{url}", lambda route: route.request.method == "GET" or route.continue_())
    with settings.page.expect_request(f"**{url}"):
        settings.tab("Authentication", "Admin").click()

    # A fix may as well withhold the button until then.
    if settings.button("Save").is_visible() and settings.button("Save").is_enabled():
        settings.save()

    assert ok(admin.client().get(url)) == {"ENABLE_LDAP": True}
