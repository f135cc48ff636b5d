"""One person's browser: signing in, watching for errors, keeping evidence, and forgetting it all again."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import BrowserContext, Error, Frame, Page, WebError

from harness.client.actors import Actor
from harness.instance.http import ok
from harness.instance.instance import Instance

# Unlike loopback, this name is not a secure context: it is Open WebUI as most people reach it on their LAN.
LAN_HOST = "owui-lan.test"
# The renderer keeps some memory of every closed tab.
_MOST_USES = 30
# What these do to a context cannot be undone.
_LASTING = (
    "add_init_script",
    "expose_binding",
    "expose_function",
    "route_web_socket",
    "on",
    "once",
    "set_geolocation",
)
_CLOCK = ("install", "set_fixed_time", "set_system_time", "pause_at", "fast_forward", "run_for")


def origin_of(instance: Instance, *, secure: bool = False) -> str:
    return instance.base_url if secure else f"http://{LAN_HOST}:{instance.server.port}"


def wait_for_app(page: Page) -> None:
    page.locator("#splash-screen").wait_for(state="detached")


class Profile:
    def __init__(self, context: BrowserContext, options: dict[str, Any], slow: float) -> None:
        self.context, self.options, self._slow = context, options, slow
        self.errors: list[str] = []
        self._origins: set[str] = set()
        self._reusable, self._uses = True, 0
        # Tabs opened from this one share its process, and with that the app's compiled code. It never runs the app.
        self._keeper = context.new_page()
        self._keeper.goto("/health")
        self._devtools = context.new_cdp_session(self._keeper)
        context.on("page", self._adopt)
        context.on("weberror", self._note_error)
        for owner, names in (context, _LASTING), (context.clock, _CLOCK):
            for name in names:
                setattr(owner, name, self._spoiling(getattr(owner, name)))
        context.tracing.start(snapshots=True)
        context.tracing.stop_chunk()

    @property
    def tabs(self) -> list[Page]:
        return [page for page in self.context.pages if page is not self._keeper]

    def begin(self) -> None:
        self.errors.clear()
        self._uses += 1
        self._origins.add(self.options["base_url"])
        self.context.tracing.start_chunk()
        self._tracing = True

    def open(self, actor: Actor | None, path: str | None) -> Page:
        """A tab, signed in as a sign-in would have left it, that shows `path` unless that is None."""
        with self._keeper.expect_popup() as opened:
            self._keeper.evaluate("() => { window.open().opener = null }")
        page = opened.value
        if actor:
            _dismiss_release_notes(actor)
            cookie: Any = {
                "name": "token",
                "value": actor.token,
                "url": self.options["base_url"],
                "httpOnly": True,
            }
            self.context.add_cookies([cookie])
            self._keeper.evaluate("token => localStorage.setItem('token', token)", actor.token)
        if path is not None:
            page.goto(path, wait_until="domcontentloaded")
            wait_for_app(page)
        return page

    def uncaught_errors(self) -> list[str]:
        for page in self.tabs:
            with suppress(Error):
                page.evaluate("0")  # Events are delivered only while Playwright is being called.
        return self.errors

    def keep_evidence(self, stem: Path) -> list[Path]:
        """Write a screenshot of each tab, and the trace."""
        kept = []
        for number, page in enumerate(self.tabs, 1):
            with suppress(Error):  # A page that hangs or has crashed still has its trace.
                page.screenshot(path=(path := Path(f"{stem}-tab-{number}.png")), timeout=10_000)
                kept.append(path)
        if self._tracing:
            self._tracing = False
            self.context.tracing.stop_chunk(path=(path := Path(f"{stem}-trace.zip")))
            kept.append(path)
        return kept

    def wipe(self) -> bool:
        """Forget the person: tabs with their sockets, cookies, storage and permissions. False if we cannot."""
        if not self._reusable or self._uses >= _MOST_USES:
            return False
        context = self.context
        if self._tracing:
            context.tracing.stop_chunk()
        context.unroute_all(behavior="ignoreErrors")
        try:
            for page in self.tabs:
                # A plain close has no time limit, and can be lost on a tab that is just navigating.
                with page.expect_event("close", timeout=5000):
                    page.close(run_before_unload=True)
            # Tabs and keeper have one thread, so after this no closing tab can write any more.
            self._keeper.wait_for_function("true", timeout=5000)
        except Error:
            return False
        while self._origins:
            self._devtools.send("Storage.clearDataForOrigin", {"origin": self._origins.pop(), "storageTypes": "all"})
        context.set_offline(False)
        context.clear_cookies()
        context.clear_permissions()
        context.set_extra_http_headers({})
        return True

    def _adopt(self, page: Page) -> None:
        page.on("framenavigated", self._note_origin)
        if self._slow > 1:
            with suppress(Error):  # A tab that only starts a download is gone at once.
                self.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": self._slow})

    def _note_origin(self, frame: Frame) -> None:
        if (url := urlsplit(frame.url)).scheme in ("http", "https"):
            self._origins.add(f"{url.scheme}://{url.netloc}")

    def _note_error(self, event: WebError) -> None:
        self.errors.append(f"{event.error.stack or event.error.message:.1000}")

    def _spoiling(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            self._reusable = False
            return method(*arguments, **named)

        return call


def _dismiss_release_notes(actor: Actor) -> None:
    """They cover an admin's first page. This is the admin's own setting, unless the test has set it."""
    client = actor.client()
    session = client.get("/api/v1/auths/")
    if session.is_success and session.json()["role"] == "admin":
        settings = ok(client.get("/api/v1/users/user/settings")) or {}
        settings["ui"] = {"showChangelog": False, **(settings.get("ui") or {})}
        ok(client.post("/api/v1/users/user/settings/update", json=settings))
