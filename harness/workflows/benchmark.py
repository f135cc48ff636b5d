"""Time each shortcut beside the plain way of doing the same, in one run."""

import itertools
import json
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.browser.chat import ChatPage
from harness.browser.chromium import start_chromium
from harness.browser.profile import origin_of
from harness.client import actors
from harness.instance.needs import BUILT_FRONTEND
from harness.instance.pool import Pool
from harness.instance.run import Run, start_run
from harness.settings import read_settings
from harness.workflows import runs
from harness.workflows.standalone import echoing_site

RESULTS = Path("reports/benchmark/results.json")
# How many times faster than its baseline each has to be.
GOALS = {
    "restart": 20,
    "fresh_instance": 20,
    "fresh_instance_postgres": 10,
    "new_settings": 4,
    "make_user": 10,
    "signed_in_page": 2,
}


def _median(action: Callable[[], object], rounds: int) -> float:
    """The first round is not counted: it pays for what a worker pays once."""
    seconds = []
    for _ in range(rounds + 1):
        began = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds[1:])


@contextmanager
def _pool(run: Run, **settings: object) -> Iterator[Pool]:
    variant = Run(run.settings.model_copy(update=settings), run.target, run.scratch, run.exposed)
    with echoing_site(variant) as site, Pool(site) as pool:
        yield pool


def _fresh(pool: Pool, **env: object) -> None:
    """All that a test pays for such a server: its start, a first answer, and the clean-up."""
    pool.get(env, fresh=True).anonymous().get("/api/config").raise_for_status()
    pool.end_test()


def _measure(run: Run, preload: bool) -> dict[str, float]:
    rounds, names, seconds = (9 if preload else 3), itertools.count(), {}
    with _pool(run, preload=preload, database="sqlite", redis=False) as pool:

        def restart() -> None:
            pool.shared.restart()
            pool.shared.anonymous().get("/api/config").raise_for_status()

        seconds["restart"] = _median(restart, rounds)
        seconds["make_user"] = _median(lambda: actors.create(pool.shared), 15)
        pool.end_test()
        seconds["fresh_instance"] = _median(lambda: _fresh(pool), rounds)
        seconds["new_settings"] = _median(lambda: _fresh(pool, WEBUI_NAME=next(names)), rounds)
    with _pool(run, preload=preload, database="postgres", redis=False) as pool:
        seconds["fresh_instance_postgres"] = _median(lambda: _fresh(pool), rounds)
    return seconds


def _measure_page(run: Run, reuse: bool) -> float:
    with _pool(run, slow=0) as pool, start_chromium(pool.site.run) as chromium:
        user = actors.create(pool.shared)

        def signed_in_page() -> None:
            with chromium.profile(origin_of(pool.shared), reuse=reuse) as profile:
                ChatPage(profile.open(user, "/")).input.wait_for()

        return _median(signed_in_page, 7)


def main(_: Sequence[str]) -> int:
    RESULTS.unlink(missing_ok=True)
    with start_run(read_settings(), ["chromium", BUILT_FRONTEND], install=True) as run:
        print(
            f"target: {run.target}\nTiming the shortcuts, then the plain ways (about three minutes) ...",
            flush=True,
        )
        fast, plain = (_measure(run, on) | {"signed_in_page": _measure_page(run, on)} for on in (True, False))
    results = {name: {"seconds": fast[name], "baseline_seconds": plain[name]} for name in GOALS}
    RESULTS.parent.mkdir(parents=True, exist_ok=True)
    RESULTS.write_text(json.dumps(results, indent=2) + "\n")
    missed = [name for name, goal in GOALS.items() if plain[name] / fast[name] < goal]
    print(f"{'':26}{'seconds':>8}{'baseline':>10}{'times':>8}{'goal':>6}")
    for name, goal in GOALS.items():
        verdict = "  MISSED" if name in missed else ""
        print(f"{name:26}{fast[name]:8.3f}{plain[name]:10.3f}{plain[name] / fast[name]:8.1f}{goal:6}{verdict}")
    return 1 if missed else 0


if __name__ == "__main__":
    runs.exit_with(main)
