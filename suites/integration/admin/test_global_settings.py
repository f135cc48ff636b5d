import pytest

from harness.client import config
from harness.instance.http import ok

CONFIGS = "/api/v1/configs"
AUTH = "/api/v1/auths/admin/config"
since = pytest.mark.since


def app_config(user):
    return ok(user.client().get("/api/config"))


@pytest.mark.parametrize(
    ("section", "setting", "feature"),
    [
        ("admin", "ENABLE_SIGNUP", "enable_signup"),
        ("admin", "ENABLE_API_KEYS", "enable_api_keys"),
        ("admin", "ENABLE_CHANNELS", "enable_channels"),
        ("admin", "ENABLE_NOTES", "enable_notes"),
        ("admin", "ENABLE_FOLDERS", "enable_folders"),
        ("admin", "ENABLE_MEMORIES", "enable_memories"),
        ("admin", "ENABLE_MESSAGE_RATING", "enable_message_rating"),
        ("connections", "ENABLE_DIRECT_CONNECTIONS", "enable_direct_connections"),
        ("code_execution", "ENABLE_CODE_EXECUTION", "enable_code_execution"),
        ("code_execution", "ENABLE_CODE_INTERPRETER", "enable_code_interpreter"),
    ],
)
def test_a_switch_reaches_the_web_client(user, configure, section, setting, feature):
    flipped = not app_config(user)["features"][feature]

    configure(section, **{setting: flipped})

    assert app_config(user)["features"][feature] is flipped


@pytest.mark.parametrize(
    ("section", "changes"),
    [
        ("admin", {"RESPONSE_WATERMARK": "Généré", "WEBUI_URL": "https://chat.example"}),
        ("models", {"DEFAULT_MODELS": "second", "MODEL_ORDER_LIST": ["second", "scripted"]}),
        ("code_execution", {"CODE_INTERPRETER_PROMPT_TEMPLATE": "Use Python"}),
        ("images", {"IMAGE_SIZE": "256x256"}),
        ("ollama", {"OLLAMA_API_CONFIGS": {"0": {"prefix_id": "lab"}}}),
        pytest.param("subagents", {"SUBAGENTS_MAX_CONCURRENT": 3}, marks=since("0.11.0")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_saving_a_section_changes_only_what_was_edited(admin, configure, section, changes):
    before = config.read(admin.client(), section)

    configure(section, **changes)

    # An empty limit may come back as "" or as null.
    def filled(values):
        return {key: value for key, value in values.items() if value not in ("", None)}

    assert filled(config.read(admin.client(), section)) == filled(before | changes)


@pytest.mark.parametrize("change", [{"DEFAULT_USER_ROLE": "emperor"}, {"JWT_EXPIRES_IN": "soon"}], ids=str)
def test_a_meaningless_value_is_not_stored(admin, preserve, change):
    preserve("admin")
    before = config.read(admin.client(), "admin")

    admin.client().post(AUTH, json=before | change)

    after = config.read(admin.client(), "admin")
    assert [after[key] for key in change] == [before[key] for key in change]


def test_users_see_a_banner(admin, user, preserve):
    preserve("banners")
    banner = {"id": "1", "type": "info", "content": "Closed at noon", "dismissible": True, "timestamp": 1}

    admin.client().post(f"{CONFIGS}/banners", json={"banners": [banner]})

    [seen] = user.client().get(f"{CONFIGS}/banners").json()
    assert seen.items() >= banner.items()


def test_users_get_the_suggestions(admin, user, keep_settings):
    suggestions = [{"title": ["Plan", "a trip"], "content": "Plan a trip"}]

    admin.client().post(f"{CONFIGS}/suggestions", json={"suggestions": suggestions})

    assert app_config(user)["default_prompt_suggestions"] == suggestions


def test_users_get_the_model_defaults(user, configure):
    metadata = {"capabilities": {"vision": False}}

    configure("models", DEFAULT_MODELS="second", DEFAULT_MODEL_METADATA=metadata)

    assert app_config(user)["default_models"] == "second"
    assert user.client().get(f"{CONFIGS}/models/defaults").json() == {"DEFAULT_MODEL_METADATA": metadata}


@since("0.12.4")
def test_users_are_told_which_controls_to_hide(admin, user, keep_settings):
    admin.client().post(f"{CONFIGS}/interface/visibility", json={"visibility": {"sidebar.search": False}})

    assert app_config(user)["ui"]["visibility"] == {"sidebar.search": False}


@since("0.10.0")
def test_the_factory_permissions_stay_available_after_a_change(admin, configure):
    factory = config.read(admin.client(), "permissions")

    configure("permissions", workspace={"models": True})

    assert config.read(admin.client(), "permissions")["workspace"]["models"] is True
    assert admin.client().get("/api/v1/users/default/permissions/defaults").json() == factory


@pytest.mark.regression(27607, fixed_in="0.11.1")
@since("0.11.0")
def test_every_default_permission_can_be_turned_on(admin, user, preserve):
    preserve("permissions")
    everything = {area: dict.fromkeys(switches, True) for area, switches in app_config(user)["permissions"].items()}

    saved = admin.client().post("/api/v1/users/default/permissions", json=everything)

    assert saved.status_code == 200
    now = app_config(user)["permissions"]
    assert [(area, name) for area in everything for name in everything[area] if not now[area].get(name)] == []


@pytest.mark.regression(27715, fixed_in="0.11.1")
def test_permissions_from_before_public_sharing_existed_do_not_turn_it_on(admin, user, preserve):
    preserve("permissions")
    older = config.read(admin.client(), "permissions") | {"sharing": {"models": True}}

    saved = admin.client().post("/api/v1/users/default/permissions", json=older)

    assert saved.status_code == 200
    assert [name for name, is_on in app_config(user)["permissions"]["sharing"].items() if is_on] == ["models"]


def test_importing_an_export_brings_its_settings_back(admin, user, configure):
    configure("admin", RESPONSE_WATERMARK="Exported")
    exported = admin.client().get(f"{CONFIGS}/export").json()
    configure("admin", RESPONSE_WATERMARK="Changed since")

    imported = admin.client().post(f"{CONFIGS}/import", json={"config": exported})

    assert imported.status_code == 200
    assert app_config(user)["ui"]["response_watermark"] == "Exported"
    assert admin.client().get(f"{CONFIGS}/export").json() == exported


@since("0.10.0")
def test_a_namespace_holds_its_own_settings_only(admin, configure):
    configure("admin", JWT_EXPIRES_IN="3h")

    namespace = admin.client().get(f"{CONFIGS}/namespace/auth").json()

    assert namespace["auth.jwt_expiry"] == "3h"
    assert {key.partition(".")[0] for key in namespace} == {"auth"}


def test_ldap_settings_are_saved(instance, admin, keep_settings):
    server = {"label": "Staff", "host": "127.0.0.1", "app_dn": "cn=app", "app_dn_password": "secret"}
    server |= {"search_base": "dc=example", "use_tls": False}

    admin.client().post(f"{AUTH}/ldap/server", json=server)
    admin.client().post(f"{AUTH}/ldap", json={"enable_ldap": True})

    assert admin.client().get(f"{AUTH}/ldap/server").json().items() >= server.items()
    assert admin.client().get(f"{AUTH}/ldap").json() == {"ENABLE_LDAP": True}
    assert ok(instance.anonymous().get("/api/config"))["features"]["enable_ldap"] is True


@since("0.10.0")
def test_oauth_settings_are_saved(instance_with):
    owner = instance_with({"ENABLE_OAUTH_PERSISTENT_CONFIG": True}).client()
    changes = {"OAUTH_PROVIDER_NAME": "Staff", "OAUTH_ALLOWED_DOMAINS": "a.example,b.example"}

    saved = owner.post(f"{AUTH}/oauth", json=changes)

    assert saved.status_code == 200
    assert owner.get(f"{AUTH}/oauth").json().items() >= changes.items()


@pytest.mark.parametrize("kind", ["tool", "terminal"])
def test_a_server_connection_that_is_off_is_saved_and_not_called(admin, listener, preserve, kind):
    preserve(f"{kind}_servers")
    field, path = f"{kind.upper()}_SERVER_CONNECTIONS", f"{CONFIGS}/{kind}_servers"
    connection = {"url": listener.url, "path": "/openapi.json", "auth_type": "bearer", "key": "secret"}
    connection |= {"config": {"enable": False}} if kind == "tool" else {"id": "shell", "enabled": False}

    admin.client().post(path, json={field: [connection]})

    [saved] = admin.client().get(path).json()[field]
    assert saved.items() >= connection.items()
    assert listener.requests("/openapi.json") == []


@pytest.mark.parametrize("kind", ["models", "voices"])
def test_the_speech_engines_models_and_voices_are_listed(user, configure, listener, kind):
    offered = [{"id": "calm", "name": "Calm"}]
    listener.route("GET", f"/audio/{kind}", {kind: offered})
    configure("audio", tts={"ENGINE": "openai", "OPENAI_API_BASE_URL": listener.url, "OPENAI_API_KEY": "key"})

    assert user.client().get(f"/api/v1/audio/{kind}").json() == {kind: offered}
