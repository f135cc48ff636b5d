"""Each switch that the server enforces: off refuses, and on allows, by default or through a group."""

import io
import uuid
import wave

import pytest

from harness import reply
from harness.chat import MODEL, ask, offered_tools
from harness.client import calendar, chats, folders, groups, tools
from harness.client.grants import EVERYONE, grants
from harness.instance.http import ok

since = pytest.mark.since
both_ways = pytest.mark.parametrize("via", ["default", "group"])


def form_for(kind):
    id = f"x{uuid.uuid4().hex[:8]}"
    return {"name": id} | {
        "models": {"id": id, "base_model_id": MODEL, "meta": {}, "params": {}},
        "knowledge": {"description": ""},
        "prompts": {"command": id, "content": "Text"},
        "tools": {"id": id, "content": tools.ADDER, "meta": {}},
        "skills": {"id": id, "content": "Text"},
        "notes": {"title": id},
    }[kind]


def create(kind, **fields):
    return lambda user: user.client().post(f"/api/v1/{kind}/create", json=form_for(kind) | fields)


def get(path):
    return lambda user: user.client().get(f"/api/v1/{path}")


def post(path, **body):
    return lambda user: user.client().post(f"/api/v1/{path}", json=body)


def case(permission, attempt, *marks):
    return pytest.param(permission, attempt, id=permission, marks=marks)


@pytest.fixture
def turn_off(configure):
    def off(permission):
        area, switch = permission.split(".")
        configure("permissions", **{area: {switch: False}})

    return off


@pytest.fixture
def turn_on(user, configure, via):
    def on(permission):
        area, switch = permission.split(".")
        if via == "group":
            groups.permit(user, permission)
        else:
            configure("permissions", **{area: {switch: True}})

    return on


WORKSPACE = ["models", "knowledge", "prompts", "tools", "skills"]
ACTIONS = [
    *(case(f"workspace.{kind}", create(kind)) for kind in WORKSPACE),
    case("workspace.models_import", post("models/import", models=[])),
    case("workspace.models_export", get("models/export")),
    case("workspace.prompts_import", create("prompts")),
    case("workspace.tools_import", create("tools")),
    case("workspace.tools_export", get("tools/export")),
    case("workspace.skills_import", create("skills"), since("0.10.0")),
    case("workspace.skills_export", get("skills/export"), since("0.10.0")),
    case("chat.delete", lambda user: user.client().delete(chats.create(user).url)),
    case("chat.share", lambda user: user.client().post(f"{chats.create(user).url}/share")),
    case("chat.import", post("chats/import", chats=[{"chat": {"title": "Old"}}]), since("0.10.0")),
    case("features.api_keys", post("auths/api_key")),
    case("features.automations", get("automations/list")),
    case("features.calendar", get("calendars/")),
    case("features.channels", get("channels/")),
    case("features.folders", post("folders/", name="A folder")),
    case("features.memories", post("memories/add", content="Likes tea")),
    case("features.notes", create("notes")),
]


@both_ways
@pytest.mark.parametrize(("permission", "attempt"), ACTIONS)
def test_an_action_needs_its_permission(user, configure, turn_off, turn_on, permission, attempt):
    configure("admin", ENABLE_API_KEYS=True, ENABLE_CHANNELS=True)
    turn_off(permission)

    refused = attempt(user)
    turn_on(permission)
    allowed = attempt(user)

    assert refused.status_code in (401, 403)
    assert allowed.status_code == 200


def sharing_cases():
    for kind in [*WORKSPACE, "notes"]:
        yield pytest.param(f"sharing.{kind}", kind, "user", id=kind, marks=since("0.12.4"))
        yield pytest.param(f"sharing.public_{kind}", kind, "everyone", id=f"public {kind}")
    yield pytest.param("access_grants.allow_users", "notes", "user", id="with users")
    yield pytest.param("access_grants.allow_groups", "notes", "group", id="with groups", marks=since("0.11.0"))


@both_ways
@pytest.mark.parametrize(("permission", "kind", "audience"), list(sharing_cases()))
def test_sharing_needs_its_permission(admin, user, make_user, turn_off, turn_on, permission, kind, audience):
    reader = make_user()
    groups.permit(user, *{f"workspace.{kind}", f"sharing.{kind}"} - {permission})
    who = {"user": reader, "group": groups.create(admin, members=[reader, user]), "everyone": EVERYONE}[audience]
    share = create(kind, access_grants=grants([who]))
    turn_off(permission)

    private = ok(share(user))
    turn_on(permission)
    shared = ok(share(user))

    path = {"models": "models/model?id=", "prompts": "prompts/id/", "tools": "tools/id/", "skills": "skills/id/"}
    url = f"/api/v1/{path.get(kind, f'{kind}/')}"
    assert reader.client().get(url + private["id"]).status_code in (401, 403, 404)
    assert reader.client().get(url + shared["id"]).json()["id"] == shared["id"]


@both_ways
@pytest.mark.parametrize(
    ("permission", "ui"),
    [
        case("settings.interface", {"widescreenMode": True}),
        case("chat.system_prompt", {"system": "Be brief"}, since("0.11.4")),
        case("chat.controls", {"system": "Be brief"}, since("0.11.4")),
        case("features.direct_tool_servers", {"toolServers": []}),
        case("features.webhooks", {"notifications": {"webhook_url": ""}}, since("0.10.0")),
    ],
)
def test_a_personal_setting_needs_its_permission(user, turn_off, turn_on, permission, ui):
    def save():
        ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": ui | {"pinnedModels": [MODEL]}}))
        return ok(user.client().get("/api/v1/users/user/settings"))["ui"]

    turn_off(permission)

    without = save()
    turn_on(permission)
    permitted = save()

    assert without["pinnedModels"] == [MODEL]
    assert not ui.items() <= without.items()
    assert ui.items() <= permitted.items()


@both_ways
def test_reading_aloud_needs_its_permission(user, configure, listener, turn_off, turn_on):
    listener.route("POST", "/audio/speech", b"Sound", headers={"Content-Type": "audio/mpeg"})
    configure("audio", tts={"ENGINE": "openai", "OPENAI_API_BASE_URL": listener.url, "OPENAI_API_KEY": "key"})
    # The server keeps what it has read aloud, so the text is new each time.
    speak = post("audio/speech", input=uuid.uuid4().hex, voice="alloy")
    turn_off("chat.tts")

    assert (speak(user).status_code, listener.requests("/audio/speech")) == (403, [])
    turn_on("chat.tts")
    assert speak(user).content == b"Sound"


@both_ways
@pytest.mark.parametrize(
    ("feature", "tool"),
    [("web_search", "search_web"), ("image_generation", "generate_image"), ("code_interpreter", "execute_code")],
)
def test_a_features_tool_is_offered_only_with_its_permission(
    package_instance_with, make_user, configure, upstream, via, feature, tool
):
    server = package_instance_with({"ENABLE_WEB_SEARCH": "true", "ENABLE_IMAGE_GENERATION": "true"})
    person = make_user(on=server)
    upstream.queue(reply.text("No"), reply.text("Yes"))
    configure("permissions", on=server, features={feature: False})

    ask(person.client(), "Can you?", features={feature: True})
    if via == "group":
        groups.permit(person, f"features.{feature}")
    else:
        configure("permissions", on=server, features={feature: True})
    ask(person.client(), "And now?", features={feature: True})

    assert [tool in offered_tools(request) for request in upstream.chat_requests()] == [False, True]


@both_ways
def test_dictation_needs_its_permission(user, configure, listener, turn_off, turn_on):
    listener.route("POST", "/audio/transcriptions", {"text": "Good morning"})
    configure("audio", stt={"OPENAI_API_BASE_URL": listener.url})
    with wave.open(sound := io.BytesIO(), "wb") as recording:
        recording.setparams((1, 2, 8000, 0, "NONE", ""))
        recording.writeframes(bytes(1600))

    def dictate():
        return user.client().post(
            "/api/v1/audio/transcriptions", files={"file": ("a.wav", sound.getvalue(), "audio/wav")}
        )

    turn_off("chat.stt")

    assert (dictate().status_code, listener.requests()) == (403, [])
    turn_on("chat.stt")
    assert dictate().json()["text"] == "Good morning"


@both_ways
@pytest.mark.parametrize(
    ("permission", "make", "is_public"),
    [
        pytest.param("sharing.folders", folders.create, False, id="folder", marks=since("0.12.4")),
        pytest.param("sharing.public_calendars", calendar.create, True, id="public calendar", marks=since("0.12.4")),
    ],
)
def test_changing_who_has_access_needs_its_permission(user, make_user, turn_off, turn_on, permission, make, is_public):
    reader, thing = make_user(), make(user)
    sharing = {"access_grants": grants([EVERYONE if is_public else reader])}
    turn_off(permission)

    user.client().post(f"{thing.url}/access/update", json=sharing)
    before = reader.client().get(thing.url)
    turn_on(permission)
    user.client().post(f"{thing.url}/access/update", json=sharing)

    assert before.status_code in (401, 403, 404)
    assert reader.client().get(thing.url).json()["id"] == thing.id
