import pytest

from harness.client import actors, channels
from harness.instance.http import ok

FRIEND = "https://friend.example"
HEADERS = {
    "HSTS": ("Strict-Transport-Security", "max-age=600;includeSubDomains"),
    "XFRAME_OPTIONS": ("X-Frame-Options", "SAMEORIGIN"),
    "XCONTENT_TYPE": ("X-Content-Type-Options", "nosniff"),
    "REFERRER_POLICY": ("Referrer-Policy", "same-origin"),
    "CONTENT_SECURITY_POLICY": ("Content-Security-Policy", "default-src 'self'"),
    "CROSS_ORIGIN_OPENER_POLICY": ("Cross-Origin-Opener-Policy", "same-origin"),
}
HARDENED = {setting: value for setting, (_, value) in HEADERS.items()} | {
    "CORS_ALLOW_ORIGIN": f"{FRIEND};https://second.example",
    "ENABLE_PROFILE_IMAGE_URL_FORWARDING": False,
    "WEBUI_AUTH_COOKIE_SECURE": True,
    "WEBUI_AUTH_COOKIE_SAME_SITE": "strict",
}


@pytest.fixture
def server(instance_with):
    return instance_with(HARDENED)


@pytest.mark.parametrize("path", ["/", "/api/config", "/api/v1/chats/", "/static/logo.png"])
def test_configured_headers_are_on_pages_answers_refusals_and_files(server, path):
    headers = server.anonymous().get(path).headers

    assert {name: headers.get(name) for name, _ in HEADERS.values()} == dict(HEADERS.values())


@pytest.mark.parametrize(("origin", "allowed"), [(FRIEND, FRIEND), (f"{FRIEND}.example", None)])
def test_only_listed_origins_may_read_answers(server, origin, allowed):
    asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}

    preflight = server.anonymous().options("/api/v1/chats/new", headers=asking)
    answer = server.client().get("/api/v1/chats/", headers={"Origin": origin})

    assert [each.headers.get("access-control-allow-origin") for each in (preflight, answer)] == [allowed] * 2


def test_the_session_cookie_gets_the_configured_flags(server, make_user):
    user = make_user(on=server)

    for response in actors.sign_in(server, user.email, user.password), user.client().get("/api/v1/auths/"):
        assert {"secure", "httponly", "samesite=strict"} <= set(response.headers["set-cookie"].lower().split("; "))


@pytest.mark.regression(29889, fixed_in="0.11.4")
def test_with_forwarding_off_no_picture_sends_the_browser_elsewhere(server, make_user, configure, listener):
    configure("admin", ENABLE_CHANNELS=True, on=server)
    admin = make_user("admin", on=server)
    client, form = admin.client(), {"name": "Builds", "profile_image_url": f"{listener.url}/picture.png"}
    ok(client.post("/api/v1/auths/update/profile", json=form))
    webhook = ok(client.post(f"{channels.create(admin).url}/webhooks/create", json=form))

    pictures = [client.get(f"{url}/profile/image") for url in (admin.url, f"/api/v1/channels/webhooks/{webhook['id']}")]

    assert [(each.status_code, each.headers.get("content-type")) for each in pictures] == [(200, "image/png")] * 2
