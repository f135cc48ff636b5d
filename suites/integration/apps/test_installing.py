import pytest
from joserfc.jwk import OKPKey
from starlette.responses import RedirectResponse

from harness.client import apps, groups
from harness.client.apps import CHANNELS, MENTIONS, READ, WRITE
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.1")

OTHER_KEY = OKPKey.generate_key("Ed25519").as_pem(private=False).decode()


def preview(admin, **form):
    return admin.client().post("/api/v1/apps/manifest/preview", json=form)


def listed(person):
    return {each["slug"]: each for each in ok(person.client().get("/api/v1/apps"))}


def test_a_preview_shows_what_the_app_asks_for_and_installs_nothing(admin, program):
    previewed = preview(admin, url=program.url, api_key=program.api_key)

    manifest = previewed.json()
    assert (manifest["id"], manifest["name"]) == ("reference", "Reference")
    assert manifest["requested_scopes"] == [MENTIONS, READ, WRITE, CHANNELS]
    assert manifest["profile_image_url"].startswith("data:image/gif;base64,")
    assert listed(admin) == {}


def test_a_preview_says_when_the_key_is_rejected(admin, program):
    previewed = preview(admin, url=program.url, api_key="mistyped")

    assert previewed.status_code == 400
    assert "rejected the API key" in previewed.json()["detail"]


@pytest.mark.parametrize(
    ("failure", "status", "cause"),
    [
        pytest.param("error", 502, "HTTP 500", id="error"),
        pytest.param("malformed", 502, "Expected JSON", id="malformed"),
        pytest.param("empty", 400, "invalid manifest", id="empty"),
        pytest.param("cut", 502, "before a complete response", id="cut"),
        pytest.param(RedirectResponse("/elsewhere"), 502, "HTTP 307", id="redirect"),
    ],
)
def test_a_preview_names_what_went_wrong(admin, listener, failure, status, cause):
    listener.fail(failure, "/events")

    previewed = preview(admin, url=f"{listener.url}/events", api_key="key")

    assert previewed.status_code == status
    assert cause in previewed.json()["detail"]
    assert [each.headers["authorization"] for each in listener.requests()] == ["Bearer key"]


def test_a_huge_manifest_is_refused(admin, listener):
    url = listener.route("GET", "/events", {"description": "x" * 300_000})

    previewed = preview(admin, url=url, api_key="key")

    assert previewed.status_code == 502
    assert "exceeds the allowed size" in previewed.json()["detail"]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_private_address_that_is_not_listed_is_never_called(admin, upstream, scheme):
    previewed = preview(admin, url=f"{scheme}://127.0.0.1:{upstream.port}/events", api_key="key")

    assert previewed.status_code == 502
    assert "APP_ALLOWED_PRIVATE_ORIGINS" in previewed.json()["detail"]
    assert upstream.requests("/events") == []


def test_the_stored_key_refreshes_a_manifest_only_from_the_installed_address(admin, app, program, listener):
    refreshed = preview(admin, url=program.url, app_id=app.id)
    elsewhere = preview(admin, url=f"{listener.url}/events", app_id=app.id)

    assert refreshed.json()["name"] == "Reference"
    assert elsewhere.status_code == 400
    assert listener.requests() == []


def test_an_app_is_offered_to_users_once_it_is_connected(admin, user, program):
    registered = admin.client().post("/api/v1/apps", json=apps.form(program))
    assert listed(admin)["reference"]["connection_status"] == "disconnected"
    assert listed(user) == {}

    connected = admin.client().post(f"/api/v1/apps/{registered.json()['id']}/connect", json={})

    assert connected.json()["connection_status"] == "connected"
    offered = listed(user)["reference"]
    assert (offered["name"], offered["is_active"], offered["connection_status"]) == ("Reference", True, "connected")
    assert offered["data"]["granted_scopes"] == [MENTIONS, WRITE]


def test_no_answer_holds_an_apps_credentials(admin, user, app, channel, program):
    answers = [admin.client().get(app.url), user.client().get("/api/v1/apps"), user.client().get(f"{channel.url}/apps")]

    for answer in [*answers, app.call("get_me")]:
        assert app.id in answer.text
        assert not [each for each in (program.api_key, "api_key", "connection_token") if each in answer.text]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        pytest.param({"slug": "reference"}, 409, id="handle in use"),
        pytest.param({"slug": "Two Words"}, 422, id="handle with a space"),
        pytest.param({"url": "ftp://127.0.0.1/events"}, 400, id="not a web address"),
        pytest.param({"scopes": ["chats:read"]}, 422, id="unknown scope"),
    ],
)
def test_a_bad_registration_is_refused(admin, app, program, change, status):
    registered = admin.client().post("/api/v1/apps", json=apps.form(program, **{"slug": "second", **change}))

    assert registered.status_code == status
    assert list(listed(admin)) == ["reference"]


def test_only_requested_scopes_can_be_granted(admin, program):
    form = apps.form(program, scopes=[MENTIONS])
    form["manifest"]["requested_scopes"] = [MENTIONS]
    url = f"/api/v1/apps/{ok(admin.client().post('/api/v1/apps', json=form))['id']}"

    at_first = admin.client().post("/api/v1/apps", json=form | {"slug": "second", "granted_scopes": [READ]})
    later = admin.client().patch(url, json={"granted_scopes": [READ]})

    assert (at_first.status_code, later.status_code) == (400, 400)
    assert [each["data"]["granted_scopes"] for each in listed(admin).values()] == [[MENTIONS]]


def test_a_mistyped_key_fails_to_connect_and_can_be_corrected(admin, program):
    url = f"/api/v1/apps/{ok(admin.client().post('/api/v1/apps', json=apps.form(program, api_key='mistyped')))['id']}"

    refused = admin.client().post(f"{url}/connect", json={})
    assert refused.status_code == 502
    assert "API key" in refused.json()["detail"]
    assert listed(admin)["reference"]["is_active"] is False

    admin.client().post(f"{url}/connect", json={"api_key": program.api_key})
    assert listed(admin)["reference"]["connection_status"] == "connected"


def test_an_app_that_signs_with_another_key_connects_only_after_a_review(admin, program):
    form = apps.form(program)
    pinned = form | {"manifest": form["manifest"] | {"public_key": OTHER_KEY}}
    url = f"/api/v1/apps/{ok(admin.client().post('/api/v1/apps', json=pinned))['id']}"

    refused = admin.client().post(f"{url}/connect", json={})
    assert refused.status_code == 502
    assert "public key" in refused.json()["detail"]
    assert listed(admin)["reference"]["is_active"] is False

    ok(admin.client().patch(url, json={"manifest": form["manifest"], "granted_scopes": [MENTIONS]}))
    assert admin.client().post(f"{url}/connect", json={}).json()["is_active"] is True


@pytest.mark.parametrize(
    ("manifest", "scopes", "cause"),
    [
        pytest.param({"id": "impostor"}, [MENTIONS], "identity", id="another identity"),
        pytest.param({"name": "Newer"}, None, "scopes", id="scopes not reviewed"),
    ],
)
def test_a_manifest_cannot_be_swapped_unchecked(admin, app, program, manifest, scopes, cause):
    before = apps.form(program)["manifest"]

    updated = admin.client().patch(app.url, json={"manifest": before | manifest, "granted_scopes": scopes})

    assert updated.status_code == 400
    assert cause in updated.json()["detail"]
    assert listed(admin)["reference"]["data"]["manifest"] == before


def test_a_new_name_and_settings_reach_the_app_and_its_messages(admin, user, app, channel):
    ok(app.call("create_message", channel_id=channel.id, content="Earlier"))

    updated = admin.client().patch(app.url, json={"name": "Concierge", "settings": {"language": "fi"}})

    assert updated.status_code == 200
    itself = app.call("get_me").json()
    assert (itself["name"], itself["data"]["settings"]) == ("Concierge", {"language": "fi"})
    assert [each["user"]["name"] for each in channel.messages(user)] == ["Concierge"]


def test_an_app_is_offered_to_those_it_is_shared_with(admin, user, make_user, app):
    outsider, team = make_user(), groups.create(admin, members=[user])
    assert list(listed(outsider)) == ["reference"]
    grant = {"principal_type": "group", "principal_id": team.id, "permission": "read"}

    admin.client().patch(app.url, json={"access_grants": [grant]})

    assert admin.client().get(app.url).json()["access_grants"] == [grant]
    assert (list(listed(user)), list(listed(outsider))) == (["reference"], [])


def test_uninstalling_forgets_the_key_and_the_channels_but_keeps_the_messages(admin, user, app, channel, program):
    ok(app.call("create_message", channel_id=channel.id, content="Goodbye"))

    removed = admin.client().delete(app.url)

    assert (removed.json()["configured"], removed.json()["is_active"]) == (False, False)
    assert not app.call("create_message", channel_id=channel.id, content="Still here").is_success
    assert [(each["user"]["name"], each["content"]) for each in channel.messages(user)] == [("Reference", "Goodbye")]
    assert admin.client().post(f"{app.url}/connect", json={}).status_code == 400
    ok(admin.client().post(f"{app.url}/connect", json={"api_key": program.api_key}))
    assert user.client().get(f"{channel.url}/apps").json() == []


def test_turning_apps_off_shuts_out_a_connected_app(admin, app, channel, configure):
    ok(app.call("create_message", channel_id=channel.id, content="Before"))

    configure("admin", ENABLE_APPS=False)

    assert admin.client().get("/api/v1/apps").json() == {"detail": "Apps are disabled"}
    assert not app.call("create_message", channel_id=channel.id, content="After").is_success
    assert [each["content"] for each in channel.messages(admin)] == ["Before"]
