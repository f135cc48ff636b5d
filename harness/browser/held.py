"""A tab's request that goes on only when the test says so, which settles a race one way."""

from playwright.sync_api import Page, Route

from harness.errors import SetupError
from harness.wait import wait_for


class HeldRequest:
    def __init__(self, page: Page, pattern: str) -> None:
        """Holds the next request whose address matches."""
        self._page, self._pattern = page, pattern
        self._route: Route | None = None
        page.route(pattern, self._hold)

    def wait(self) -> Route:
        def held() -> list[Route]:
            self._page.evaluate("0")  # Events are delivered only while Playwright is being called.
            return [self._route] if self._route else []

        return wait_for(held, what=f"a request to {self._pattern}", error=SetupError)[0]

    def _hold(self, route: Route) -> None:
        if self._route:
            route.continue_()
        else:
            self._route = route
