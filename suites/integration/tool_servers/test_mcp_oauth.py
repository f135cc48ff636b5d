import httpx
import pytest
from starlette.responses import JSONResponse, Response

from harness import reply
from harness.chat import ask, offered_tools, use_tool
from harness.client import tool_servers
from harness.client.tool_servers import KITCHEN, Authorization, listed, mcp_with_oauth
from harness.fakes.identity.oauth import BASIC, CLIENT_ID, CLIENT_SECRET, POST, PUBLIC, AuthorizationServer, Client


@pytest.fixture
def authority(fake, kitchen):
    kitchen.authority, kitchen.scopes = fake(AuthorizationServer), ["kitchen:cook"]
    kitchen.authority.sign_in()
    return kitchen.authority


@pytest.fixture
def connected(admin, kitchen, authority, connect):
    # Before 0.10.0 the scopes are taken from here alone, a fault that is for the test of registering to show.
    authority.metadata = {"scopes_supported": kitchen.scopes}
    connect(mcp_with_oauth(admin, kitchen))


@pytest.fixture
def cook(upstream):
    return lambda person: use_tool(upstream, person, "kitchen_cook", tool_ids=[KITCHEN])


def is_authorized(person):
    return listed(person)[KITCHEN]["authenticated"]


def test_verifying_finds_the_authorization_server(admin, kitchen, authority):
    connection = tool_servers.mcp(kitchen, auth_type="oauth_2.1")

    verified = admin.client().post("/api/v1/configs/tool_servers/verify", json=connection)

    assert verified.json()["oauth_server_metadata"]["token_endpoint"] == f"{authority.url}/token"


def test_registering_makes_a_client_whose_secret_is_not_shown(instance, admin, kitchen, authority):
    registered = tool_servers.register(admin, kitchen)

    assert registered.json()["status"] is True
    asked = authority.requests("/register")[0].json()
    assert asked["redirect_uris"] == [f"{instance.base_url}/oauth/clients/mcp:kitchen/callback"]
    assert (asked["scope"], asked["grant_types"]) == ("kitchen:cook", ["authorization_code", "refresh_token"])
    assert list(authority.clients.values())[-1].secret not in registered.text


@pytest.mark.parametrize("failure", ["error", "malformed", "empty"])
def test_a_failed_registration_is_reported(admin, kitchen, authority, failure):
    authority.fail(failure, "/register")

    registered = tool_servers.register(admin, kitchen)

    assert registered.status_code == 400
    assert registered.json()["detail"].startswith("Failed to register OAuth client")


@pytest.mark.usefixtures("connected")
def test_after_authorizing_a_person_can_use_the_tools(instance, user, kitchen, authority, cook):
    assert not is_authorized(user)

    authorization = Authorization(user)
    returned = authorization.finish()

    asked = httpx.URL(authorization.began.headers["location"]).params
    assert (asked["resource"], asked["code_challenge_method"]) == (kitchen.endpoint, "S256")
    assert returned.headers["location"] == instance.base_url
    assert is_authorized(user)
    assert cook(user) == "Soup is ready"


@pytest.mark.usefixtures("connected")
def test_each_person_calls_with_their_own_token(user, make_user, kitchen, authority, cook):
    people = {person: authority.sign_in() for person in (user, make_user())}
    for person, account in people.items():
        authority.signed_in = account
        Authorization(person).finish()

    for person in people:
        cook(person)

    grants = [authority.grant_of(each.headers["authorization"]) for each in kitchen.messages("tools/call")]
    assert [grant.person for grant in grants] == list(people.values())


@pytest.mark.usefixtures("connected")
def test_after_disconnecting_the_tools_are_out_of_reach(instance, upstream, user, make_user):
    instance.allow_traceback("Auth required", because="the person has no token")
    other = make_user()
    for person in user, other:
        Authorization(person).finish()

    disconnected = user.client().delete("/api/v1/auths/oauth/sessions/mcp:kitchen")

    assert disconnected.json() is True
    assert (is_authorized(user), is_authorized(other)) == (False, True)
    upstream.queue(reply.text("No soup"))
    ask(user.client(), "Soup?", tool_ids=[KITCHEN])
    assert "kitchen_cook" not in offered_tools(upstream.chat_requests()[0])


@pytest.mark.since("0.12.0")
@pytest.mark.usefixtures("connected")
def test_after_disconnecting_the_tools_dialog_asks_for_a_sign_in(instance, user):
    instance.allow_traceback("Auth required", because="the person has no token")
    specs = f"/api/v1/tools/id/{KITCHEN}/specs"
    Authorization(user).finish()
    assert user.client().get(specs).status_code == 200

    user.client().delete("/api/v1/auths/oauth/sessions/mcp:kitchen")

    assert user.client().get(specs).status_code == 401


@pytest.mark.usefixtures("connected")
def test_a_token_that_is_about_to_expire_is_renewed_once(user, authority, cook):
    authority.lifetime = 60
    Authorization(user).finish()
    authority.lifetime = 3600
    authority.revoke_tokens(refresh=False)

    told = [cook(user), cook(user)]

    assert told == ["Soup is ready"] * 2
    assert len(authority.token_requests("refresh_token")) == 1


@pytest.mark.usefixtures("connected")
def test_a_person_whose_token_cannot_be_renewed_authorizes_again(user, authority, cook):
    authority.lifetime = 60
    Authorization(user).finish()
    assert is_authorized(user)

    authority.revoke_tokens()

    assert not is_authorized(user)
    Authorization(user).finish()
    assert cook(user) == "Soup is ready"


@pytest.mark.usefixtures("connected")
@pytest.mark.parametrize("mishap", ["denied", "token endpoint fails", "another browser"])
def test_a_callback_that_fails_says_so_and_stores_nothing(instance, user, authority, mishap):
    instance.allow_traceback("handle_callback", because="the callback fails")
    authorization = Authorization(user)
    authority.consents = mishap != "denied"
    if mishap == "token endpoint fails":
        authority.fail("error", "/token")

    returned = (user.client() if mishap == "another browser" else authorization.browser).get(authorization.consent())

    assert httpx.URL(returned.headers["location"]).params["error"]
    assert not is_authorized(user)


@pytest.mark.usefixtures("connected")
def test_an_authorization_cannot_be_finished_as_someone_else(instance, user, make_user):
    instance.allow_traceback("handle_callback", because="the callback is refused")
    authorization, other = Authorization(user), make_user()

    authorization.browser.headers["Authorization"] = f"Bearer {other.token}"
    authorization.finish()

    assert (is_authorized(user), is_authorized(other)) == (False, False)


@pytest.mark.usefixtures("connected")
def test_a_client_that_the_provider_forgot_is_registered_again(user, authority, cook):
    authority.clients.clear()

    Authorization(user).finish()

    assert len(authority.requests("/register")) == 2
    assert cook(user) == "Soup is ready"


@pytest.mark.regression(32363, fixed_in="0.12.1")
@pytest.mark.usefixtures("connected")
def test_a_bot_check_before_the_sign_in_page_is_not_taken_for_a_bad_client(user, authority):
    challenge = Response("Checking your browser for /authorize?redirect_uri=", 403, {"cf-mitigated": "challenge"})
    authority.fail(challenge, "/authorize")

    began = Authorization(user).began

    assert began.status_code == 302
    assert len(authority.requests("/register")) == 1


@pytest.mark.parametrize(
    ("offered", "taken"),
    [
        pytest.param([BASIC, POST], POST, id="in the form"),
        pytest.param([PUBLIC, BASIC], BASIC, id="basic", marks=pytest.mark.regression(32813, fixed_in="0.12.4")),
    ],
)
def test_static_credentials_need_no_registration(admin, user, kitchen, authority, connect, offered, taken):
    authority.metadata = {"token_endpoint_auth_methods_supported": offered, "registration_endpoint": None}
    authority.clients[CLIENT_ID] = Client(CLIENT_ID, CLIENT_SECRET, [taken])
    connection = mcp_with_oauth(admin, kitchen, client_secret=CLIENT_SECRET)
    connection["info"] |= {"oauth_client_id": CLIENT_ID, "oauth_client_secret": CLIENT_SECRET}
    connect(connection)

    Authorization(user).finish()

    assert is_authorized(user)
    assert authority.requests("/register") == []


@pytest.mark.regression(29967, fixed_in="0.12.0")
def test_scopes_are_asked_for_when_the_registration_does_not_repeat_them(
    instance, admin, user, kitchen, authority, connect
):
    callback = f"{instance.base_url}/oauth/clients/mcp:kitchen/callback"
    terse = {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "redirect_uris": [callback]}
    authority.fail(JSONResponse(terse, 201), "/register")
    connect(mcp_with_oauth(admin, kitchen))

    began = Authorization(user).began

    assert httpx.URL(began.headers["location"]).params.get("scope") == "kitchen:cook"


@pytest.mark.since("0.10.0")
def test_the_admin_chooses_the_scopes_and_leaves_out_the_resource(admin, user, kitchen, authority, connect):
    connection = mcp_with_oauth(admin, kitchen)
    connection["info"] |= {"oauth_scope": "kitchen:cook, kitchen:wash", "oauth_resource_parameter": "omit"}
    connect(connection)

    began = Authorization(user).began

    asked = httpx.URL(began.headers["location"]).params
    assert (asked["scope"], asked.get("resource")) == ("kitchen:cook kitchen:wash", None)


@pytest.mark.regression(26382, fixed_in="0.12.0")
def test_many_scopes_fit_in_a_browsers_cookie(admin, user, kitchen, authority, connect):
    kitchen.scopes = [f"https://kitchen.example.com/auth/cupboard.{number}.readonly" for number in range(60)]
    connect(mcp_with_oauth(admin, kitchen))

    authorization = Authorization(user)

    assert len(authorization.began.headers["set-cookie"]) <= 4096
    authorization.finish()
    assert is_authorized(user)


@pytest.mark.regression(26647, fixed_in="0.12.0")
def test_a_provider_without_discovery_is_found_at_the_standard_paths(admin, user, kitchen, authority, connect):
    for path in "/", "oauth-protected-resource", "oauth-authorization-server", "openid-configuration":
        authority.fail(Response(status_code=404), path)

    registered = tool_servers.register(admin, kitchen, oauth_server_url=authority.url)

    assert registered.status_code == 200
    client = {"oauth_client_info": registered.json()["oauth_client_info"]}
    connect(tool_servers.mcp(kitchen, auth_type="oauth_2.1", info=client))
    Authorization(user).finish()
    assert is_authorized(user)


@pytest.mark.slow
@pytest.mark.usefixtures("connected")
def test_an_authorization_outlasts_a_restart(instance, user, authority, cook):
    authority.lifetime = 60
    Authorization(user).finish()

    instance.restart()

    assert cook(user) == "Soup is ready"
    assert len(authority.token_requests("refresh_token")) == 1
