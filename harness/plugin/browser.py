"""Fixtures for the browser. A suite that has Playwright loads them with `-p harness.plugin.browser`."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Page

from harness.browser.chromium import Chromium, start_chromium
from harness.browser.clipboard import Clipboard
from harness.browser.profile import Profile, origin_of
from harness.client.actors import Actor
from harness.fakes.models.openai import Provider
from harness.instance.instance import Instance
from harness.instance.pool import Pool
from harness.plugin import suites
from harness.plugin.session import RUN
from harness.plugin.watch import watch_of

_SECONDS_PER_CHUNK = 0.01


@pytest.fixture(scope="session")
def chromium(pytestconfig: pytest.Config) -> Iterator[Chromium]:
    with start_chromium(pytestconfig.stash[RUN]) as browser:
        yield browser


@pytest.fixture
def _allowed_page_errors() -> list[str]:
    return []


@pytest.fixture
def allow_page_error(_allowed_page_errors: list[str]) -> Callable[..., None]:
    """`allow_page_error(pattern, because=)`: let this test cause uncaught errors that match."""
    return lambda pattern, *, because: _allowed_page_errors.append(pattern)


@pytest.fixture
def page_for(
    request: pytest.FixtureRequest,
    chromium: Chromium,
    pool: Pool,
    upstream: Provider,
    _allowed_page_errors: list[str],
) -> Iterator[Callable[..., Page]]:
    """`page_for(actor, path="/", device=, on=, **context options)`: a tab in a browser of that person's own.

    With None for the actor it is signed out, on the instance `on`. With None for the path nothing is loaded.
    """
    secure = request.node.get_closest_marker("secure_context") is not None
    folder = Path("test-results", re.sub(r"[^\w.-]+", "-", suites.test_id(request.node))[:200])
    folder /= "again" if request.config.option.within else ""
    shutil.rmtree(folder, ignore_errors=True)
    profiles: dict[str, Profile] = {}

    def open_page(actor: Actor | None, path: str | None = "/", *, on: Instance = pool.shared, **options: Any) -> Page:
        origin = origin_of(actor.instance if actor else on, secure=secure)
        profile = stack.enter_context(chromium.profile(origin, **options))
        profiles[re.sub(r"\W+", "-", f"{len(profiles) + 1} {actor.name if actor else 'anonymous'}")[:40]] = profile
        if secure:
            profile.context.grant_permissions(["microphone", "camera", "clipboard-read", "clipboard-write"])
        return profile.open(actor, path)

    def uncaught_errors() -> list[str]:
        return [
            f"The page of {name} threw an uncaught error: {error}"
            for name, profile in profiles.items()
            for error in profile.uncaught_errors()
            if not any(re.search(pattern, error) for pattern in _allowed_page_errors)
        ][:3]

    def evidence() -> dict[str, str]:
        kept = [path for name, profile in profiles.items() for path in profile.keep_evidence(folder / name)]
        errors = [error for profile in profiles.values() for error in profile.errors]
        title = "screenshots, and traces for `playwright show-trace`"
        return {"uncaught page errors": "\n".join(errors[:3]), title: "\n".join(map(str, kept))}

    watch = watch_of(request.node)
    watch.checks.append(uncaught_errors)
    watch.witnesses.append(evidence)
    upstream.pace = _SECONDS_PER_CHUNK * request.config.stash[RUN].settings.slow
    with ExitStack() as stack:
        stack.callback(profiles.clear)
        stack.callback(setattr, upstream, "pace", 0.0)
        yield open_page


@pytest.fixture
def page(page_for: Callable[..., Page]) -> Page:
    """A signed-out tab that has loaded nothing yet: `page.goto("/auth")`."""
    return page_for(None, None)


@pytest.fixture
def authenticated_page(page_for: Callable[..., Page], user: Actor) -> Page:
    """The new-chat screen of `user`."""
    return page_for(user)


@pytest.fixture
def admin_page(page_for: Callable[..., Page], admin: Actor) -> Page:
    """The new-chat screen of `admin`."""
    return page_for(admin)


@pytest.fixture
def clipboard(chromium: Chromium) -> Iterator[Clipboard]:
    """`.read()` and `.write(text)`, on the clipboard that all tabs share."""
    with chromium.browser.new_context() as context:
        yield Clipboard(context.new_page())
