"""Exactly what a terminal is sent, and what becomes of its answer."""

import pytest
from starlette.responses import RedirectResponse

from harness.client import chats
from harness.client.terminals import Shell
from harness.instance.log import tracebacks
from harness.sandbox.ports import HOST, claim_port

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]


@pytest.mark.parametrize("method", METHODS)
def test_a_request_is_passed_on_in_the_users_name(user, overheard, listener, method):
    listener.route(method, "/some/page/", "Taken", status=202, headers={"X-Made-By": "terminal"})
    body = b"a,b" if method in ("POST", "PUT", "PATCH") else b""
    headers = {"Content-Type": "text/csv", "X-User-Id": "somebody-else", "X-Terminal-Context-Id": "chat:theirs"}

    answer = user.client().request(method, f"{overheard().url}/some/page/?q=a%26b&q=c", content=body, headers=headers)

    assert (answer.status_code, answer.headers["x-made-by"]) == (202, "terminal")
    assert answer.text == ("" if method == "HEAD" else "Taken")
    [sent] = listener.requests("/some/page/")
    assert (sent.query.getlist("q"), sent.body, sent.headers["content-type"]) == (["a&b", "c"], body, "text/csv")
    assert sent.headers.getlist("x-user-id") == [user.id]
    assert "x-terminal-context-id" not in sent.headers


@pytest.mark.since("0.12.0")
@pytest.mark.parametrize("method", METHODS)
def test_a_chat_in_the_address_becomes_the_session(user, overheard, listener, method):
    listener.route(method, "/page", "Taken", status=202)
    chat = chats.create(user)

    answer = user.client().request(method, f"{overheard().url}/chats/{chat.id}/page")

    assert answer.status_code == 202
    [sent] = listener.requests("/page")
    assert (sent.headers["x-session-id"], sent.headers["x-user-id"]) == (chat.id, user.id)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        pytest.param({"auth_type": "bearer"}, "Bearer terminal-key", id="key"),
        pytest.param({"key": " terminal-key\n"}, "Bearer terminal-key", id="pasted key"),
        pytest.param({"auth_type": "session"}, "Bearer {token}", id="session"),
        pytest.param({"auth_type": "none"}, "", id="none"),
    ],
)
def test_a_terminal_gets_only_the_chosen_credentials(user, overheard, listener, fields, expected):
    listener.route("GET", "/page")

    user.client().get(f"{overheard(**fields).url}/page")

    assert listener.requests("/page")[0].headers.get("authorization", "") == expected.format(token=user.token)


@pytest.mark.regression(26719, fixed_in="0.11.0")
def test_a_single_sign_on_token_is_not_taken_from_the_browser(user, overheard, listener):
    listener.route("GET", "/page")

    user.client().get(f"{overheard(auth_type='system_oauth').url}/page", headers={"X-OAuth-Access-Token": "theirs"})

    assert "authorization" not in listener.requests("/page")[0].headers


@pytest.mark.since("0.11.4")
@pytest.mark.parametrize(("forward", "expected"), [(True, "flavour=oat"), (False, None)], ids=["on", "off"])
def test_cookies_are_passed_on_only_if_the_admin_says_so(user, overheard, listener, forward, expected):
    listener.route("GET", "/page")

    user.client().get(f"{overheard(forward_cookies=forward).url}/page", headers={"Cookie": "flavour=oat"})

    assert listener.requests("/page")[0].headers.get("cookie") == expected


@pytest.mark.regression(29824, fixed_in="0.11.4")
def test_an_answer_has_one_date_and_one_server_header(user, workshop):
    answer = user.client().get(f"{workshop.url}/health")

    assert answer.json() == {"status": "ok"}
    assert [len(answer.headers.get_list(name)) for name in ("date", "server")] == [1, 1]


def test_a_redirect_is_not_followed(user, overheard, listener):
    elsewhere = listener.route("GET", "/elsewhere", optional=True)
    listener.route("GET", "/page", lambda _: RedirectResponse(elsewhere))

    answer = user.client().get(f"{overheard().url}/page")

    assert answer.status_code == 307
    assert listener.requests("/elsewhere") == []


@pytest.mark.parametrize(
    "path",
    [
        pytest.param("%2e%2e/outside", id="encoded"),
        pytest.param("%25252e%25252e/outside", id="encoded thrice"),
        pytest.param("a/..%5c..%5coutside", id="backslash", marks=pytest.mark.regression(27198, fixed_in="0.11.0")),
        pytest.param(".%09./outside", id="tab"),
    ],
)
def test_a_path_cannot_leave_the_terminals_address(user, overheard, listener, path):
    listener.route("GET", "/inside")
    terminal = overheard()
    assert user.client().get(f"{terminal.url}/inside").status_code == 200

    refused = user.client().get(f"{terminal.url}/{path}")

    assert listener.requests()[-1].path == "/inside"
    assert refused.status_code == 400


@pytest.mark.parametrize("path", ["/api/v1/policies", "/api/v1/status", "/api/v1/terminals/refresh"])
def test_an_orchestrators_admin_routes_are_not_passed_on(user, overheard, listener, path):
    listener.route("GET", "/api/v1/other")
    listener.route("GET", path, optional=True)
    terminal = overheard()
    assert user.client().get(f"{terminal.url}/api/v1/other").status_code == 200

    refused = user.client().get(f"{terminal.url}{path}")

    assert refused.status_code == 403
    assert listener.requests(path) == []


@pytest.mark.regression(27751, fixed_in="0.11.1")
def test_a_terminal_that_is_down_is_a_bad_gateway_and_one_line_in_the_log(instance, user, overheard):
    with claim_port() as port:
        terminal = overheard(url=f"http://{HOST}:{port}")
        offset = instance.log_offset()

        answer = user.client().get(f"{terminal.url}/files/list")

    assert answer.status_code == 502
    assert f"{HOST}:{port}" in instance.log_since(offset)
    assert list(tracebacks(instance.log_since(offset))) == []


def test_an_answer_that_breaks_off_is_a_bad_gateway(instance, user, overheard, listener):
    instance.allow_traceback("ClientPayloadError", because="the terminal hangs up")
    terminal = overheard()
    listener.fail("cut", "/files/list")

    assert user.client().get(f"{terminal.url}/files/list").status_code == 502


@pytest.mark.regression(26042, fixed_in="0.10.0")
def test_the_name_of_a_shell_cannot_change_whose_it_is(instance, user, overheard, listener):
    instance.allow_traceback("WSServerHandshakeError", because="the listener has no shell")
    terminal = overheard()
    listener.fail("refused")

    Shell(terminal.of(user), "one%3Fuser_id=somebody-else%26rest=").wait_until_closed()

    [sent] = [each for each in listener.requests() if each.method == "WEBSOCKET"]
    assert sent.query.multi_items() == [("user_id", user.id)]
