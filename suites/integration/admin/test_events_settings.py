"""What a subscriber hears when an admin saves global settings."""

import pytest

from harness.chat import MODEL, SECOND_MODEL
from harness.client import config
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.10.0")

CONFIGS = "/api/v1/configs"
BANNER = {"id": "news", "type": "info", "content": "Hello", "dismissible": True, "timestamp": 1}
ARENA = {"id": "arena", "name": "Arena", "meta": {}}


def case(section, changes, event, subject, told, *, kind="config", since="0.10.0"):
    return pytest.param(section, changes, event, subject, told, kind, id=section, marks=pytest.mark.since(since))


SAVES = [
    case(
        "audio",
        {"tts": {"ENGINE": "elevenlabs"}},
        "config.updated",
        "audio",
        {"tts_engine": "elevenlabs", "stt_engine": "openai"},
    ),
    case(
        "code_execution",
        {"ENABLE_CODE_EXECUTION": False, "CODE_INTERPRETER_ENGINE": "jupyter"},
        "config.code_execution.updated",
        "code_execution",
        {"code_execution_enabled": False, "code_execution_engine": "pyodide"}
        | {"code_interpreter_enabled": True, "code_interpreter_engine": "jupyter"},
    ),
    case(
        "connections",
        {"ENABLE_DIRECT_CONNECTIONS": True},
        "config.connections.updated",
        "connections",
        {"ENABLE_DIRECT_CONNECTIONS": True, "ENABLE_BASE_MODELS_CACHE": False},
    ),
    case(
        "evaluations",
        {"ENABLE_EVALUATION_ARENA_MODELS": False, "EVALUATION_ARENA_MODELS": [ARENA]},
        "config.updated",
        "evaluation",
        {"keys": ["evaluation.arena.enable", "evaluation.arena.models"]}
        | {"arena_enabled": False, "arena_model_count": 1},
    ),
    case(
        "images",
        {"ENABLE_IMAGE_EDIT": True, "IMAGE_EDIT_ENGINE": "gemini"},
        "config.updated",
        "images",
        {"image_generation_enabled": False, "image_generation_engine": "openai"}
        | {"image_edit_enabled": True, "image_edit_engine": "gemini"},
    ),
    case(
        "models",
        {"DEFAULT_MODELS": MODEL, "DEFAULT_PINNED_MODELS": SECOND_MODEL, "MODEL_ORDER_LIST": [SECOND_MODEL, MODEL]},
        "config.models.updated",
        "models",
        {"default_models": MODEL, "default_pinned_models": SECOND_MODEL, "model_order_count": 2},
    ),
    case(
        "ollama",
        {"OLLAMA_BASE_URLS": []},
        "model.provider_config.updated",
        "ollama",
        {"provider": "ollama", "enabled": False, "base_url_count": 0},
        kind="model.provider_config",
    ),
    case(
        "openai",
        {"ENABLE_OPENAI_API": False},
        "model.provider_config.updated",
        "openai",
        {"provider": "openai", "enabled": False, "base_url_count": 1},
        kind="model.provider_config",
    ),
    case("permissions", {"features": {"notes": False}}, "user.permissions_updated", "user.permissions", {}),
    case("subagents", {"ENABLE_SUBAGENTS": True}, "config.updated", "subagents", {"enabled": True}, since="0.11.0"),
]


@pytest.mark.parametrize(("section", "changes", "event", "subject", "told", "kind"), SAVES)
def test_saving_a_section_reports_its_main_settings(
    heard, admin, preserve, section, changes, event, subject, told, kind
):
    preserve(section)

    config.change(admin.client(), section, **changes)

    heard.that(admin, event, subject, told, kind=kind)


def test_saved_servers_are_counted_and_their_keys_kept_back(heard, admin, preserve, listener):
    preserve("tool_servers", "terminal_servers")
    off = {"url": listener.url, "key": "sk-server", "auth_type": "bearer", "config": {"enable": False}}
    tool_servers = [off | {"path": "openapi.json", "type": kind} for kind in ("openapi", "mcp")]
    terminal = off | {"id": "workshop", "enabled": False}

    config.change(admin.client(), "tool_servers", TOOL_SERVER_CONNECTIONS=tool_servers)
    config.change(admin.client(), "terminal_servers", TERMINAL_SERVER_CONNECTIONS=[terminal])

    for kind, told in ("tool", {"count": 2, "types": ["openapi", "mcp"]}), ("terminal", {"count": 1}):
        event = heard.that(admin, f"config.{kind}_servers.updated", f"{kind}_server.connections", told, kind="config")
        assert "sk-server" not in str(event)


@pytest.mark.usefixtures("keep_settings")
def test_banners_suggestions_and_imports_say_how_much_was_saved(heard, admin):
    client, suggestion = admin.client(), {"title": ["Plan", "a trip"], "content": "Plan a trip"}

    ok(client.post(f"{CONFIGS}/banners", json={"banners": [BANNER]}))
    ok(client.post(f"{CONFIGS}/suggestions", json={"suggestions": [suggestion, suggestion]}))
    ok(client.post(f"{CONFIGS}/import", json={"config": {"ui.banners": []}}))

    heard.that(admin, "config.banners.updated", "ui.banners", {"count": 1}, kind="config")
    heard.that(admin, "config.suggestions.updated", "ui.prompt_suggestions", {"count": 2}, kind="config")
    heard.that(admin, "config.imported", "import", {"keys": ["ui.banners"]})
    assert heard.others("config.") == []


@pytest.mark.since("0.12.4")
@pytest.mark.usefixtures("keep_settings")
def test_saving_what_the_interface_shows_is_reported(heard, admin):
    ok(admin.client().post(f"{CONFIGS}/interface/visibility", json={"visibility": {}}))

    heard.that(admin, "config.updated", "interface", {"keys": ["ui.visibility"]})
