"""The one way to wait for something."""

import time
from collections.abc import Callable

TIMEOUT = 20.0


def wait_for[T](
    probe: Callable[[], T],
    until: Callable[[T], object] = bool,
    *,
    what: str,
    timeout: float = TIMEOUT,
    error: type[Exception] = AssertionError,
    longest_pause: float = 0.05,
) -> T:
    """Call `probe` until `until` accepts its value, and return that value.

    Running out of time is a failed assertion that shows the last value. A builder passes `error=SetupError`.
    """
    deadline = time.monotonic() + timeout
    pause = 0.001
    while not until(value := probe()):
        if time.monotonic() > deadline:
            raise error(f"Waited {timeout:g} s for {what}. Last seen: {value!r:.2000}")
        time.sleep(pause)
        pause = min(pause * 1.5, longest_pause)
    return value
