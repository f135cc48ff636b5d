"""Signing in against a real directory."""

from playwright.sync_api import expect

from harness.browser.auth import AuthPage
from harness.browser.chat import ChatPage
from harness.browser.widgets import toast
from harness.instance.http import ok
from harness.services.ldap import start_ldap


def test_the_directorys_password_signs_in_after_a_wrong_one_was_refused(instance_with, service, page_for):
    directory = service(start_ldap)
    server, person = instance_with(directory.env), directory.add()
    auth = AuthPage(page_for(None, "/auth", on=server))
    authenticate = auth.page.get_by_role("button", name="Authenticate")
    auth.page.get_by_placeholder("Enter Your Username").fill(person.uid)

    auth.password.fill("wrong")
    authenticate.click()

    expect(toast(auth.page, "authentication failed")).to_be_visible()

    auth.password.fill(person.password)
    authenticate.click()

    expect(ChatPage(auth.page).input).to_be_visible()
    assert ok(server.client(auth.token).get("/api/v1/auths/"))["email"] == person.mail
