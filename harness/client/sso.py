"""Signing in through an OpenID provider, redirect by redirect, as a browser does."""

from dataclasses import dataclass
from typing import Any

import httpx

from harness.errors import SetupError
from harness.instance.http import Client, ok
from harness.instance.instance import Instance


@dataclass(frozen=True)
class Visit:
    # It has the cookies that the sign-in left, and no other credentials.
    browser: Client
    # Where the server sent the browser in the end.
    landing: httpx.URL

    @property
    def error(self) -> str | None:
        error: str | None = self.landing.params.get("error")
        return error

    @property
    def token(self) -> str | None:
        return self.browser.cookies.get("token")

    def account(self) -> dict[str, Any]:
        """The session's account. A refused sign-in is a failed assertion."""
        if not self.token:
            raise AssertionError(f"The sign-in was refused: {self.error}")
        return dict(ok(self.browser.instance.client(self.token).get("/api/v1/auths/")))


def begin(browser: Client) -> httpx.URL:
    """Go to the provider and back: the address of the server's callback, not yet visited."""
    return _onward(browser.get(_onward(browser.get("/oauth/oidc/login"))))


def finish(browser: Client, callback: httpx.URL) -> Visit:
    return Visit(browser, _onward(browser.get(callback)))


def sign_in(server: Instance) -> Visit:
    """In a new browser, as whoever is signed in at the provider."""
    browser = server.anonymous(cookies=True)
    return finish(browser, begin(browser))


def emails_on(server: Instance) -> set[str]:
    """Who has an account."""
    return {account["email"] for account in ok(server.client().get("/api/v1/users/"))["users"]}


def groups_of(server: Instance, account: dict[str, Any]) -> set[str]:
    return {group["name"] for group in ok(server.client().get(f"/api/v1/users/{account['id']}/groups"))}


def _onward(response: httpx.Response) -> httpx.URL:
    if not response.has_redirect_location:
        raise SetupError(f"{response.url.path} gave {response.status_code}, and no redirect: {response.text:.300}")
    return httpx.URL(response.headers["location"])
