"""One Chromium for a worker, and its contexts, which are wiped and reused for the sake of their warm cache."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from playwright.sync_api import Browser, Playwright, expect, sync_playwright

from harness.browser.profile import LAN_HOST, Profile
from harness.browser.widgets import TOOLTIP_ENGINE
from harness.instance.run import Run
from harness.sandbox import sweep
from harness.sandbox.ports import HOST
from harness.services.programs import CHROMIUM

_KEPT_IDLE = 4
_ARGUMENTS = [
    f"--host-resolver-rules=MAP {LAN_HOST} {HOST}, MAP * ~NOTFOUND, EXCLUDE {HOST}, EXCLUDE localhost",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]


class Chromium:
    def __init__(self, playwright: Playwright, browser: Browser, slow: float) -> None:
        self.browser, self._devices, self._slow = browser, playwright.devices, slow
        # Only a failing test waits this long.
        self._timeout = 20_000 * max(1, slow / 2)
        expect.set_options(timeout=self._timeout)
        self._idle: list[Profile] = []

    @contextmanager
    def profile(
        self, origin: str, device: str | None = None, *, reuse: bool = True, **options: Any
    ) -> Iterator[Profile]:
        """A browser profile that holds nothing of anyone. `options` are those of Playwright's `new_context`."""
        screen = self._devices[device] if device else {"viewport": {"width": 1280, "height": 800}}
        options = {"base_url": origin, "locale": "en-US", "timezone_id": "UTC", **screen, **options}
        options.pop("default_browser_type", None)
        profile = next((each for each in self._idle if reuse and each.options == options), None)
        if profile:
            self._idle.remove(profile)
        else:
            context = self.browser.new_context(**options)
            context.set_default_timeout(self._timeout)
            profile = Profile(context, options, self._slow)
        with ExitStack() as discard:
            discard.callback(profile.context.close)
            profile.begin()
            yield profile
            if reuse and profile.wipe():
                self._idle.append(profile)
                discard.pop_all()
        if len(self._idle) > _KEPT_IDLE:
            self._idle.pop(0).context.close()


@contextmanager
def start_chromium(run: Run) -> Iterator[Chromium]:
    program: Path = run.settings.chromium or CHROMIUM.path()
    with run.scratch.folder("browser") as folder, ExitStack() as stack:
        # Playwright's driver makes Chromium's profile, and both end when their pipe to us closes.
        with patch.dict(os.environ, TMPDIR=str(folder)):
            playwright = stack.enter_context(sync_playwright())
        playwright.selectors.register("tooltip", TOOLTIP_ENGINE)
        env: dict[str, str | float | bool] = {"HOME": str(folder), "TMPDIR": str(folder), "LANG": "C.UTF-8"}
        env |= {"PATH": os.environ.get("PATH", os.defpath), sweep.MARK: str(run.scratch.root)}
        browser = stack.enter_context(playwright.chromium.launch(executable_path=program, args=_ARGUMENTS, env=env))
        yield Chromium(playwright, browser, run.settings.slow)
