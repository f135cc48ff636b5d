"""Running a suite on a chosen target in a process of its own, and reading what became of each test."""

import os
import subprocess
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

import psutil
import pytest

import harness
from harness.errors import HarnessError, SetupError, tail
from harness.plugin.results import RESULTS, Result
from harness.project import ENVS, pytest_options
from harness.settings import Settings
from harness.target.cache import digest
from harness.target.checkout import tree_digest
from harness.target.model import PINNED, Target
from harness.target.spec import ReleaseSpec, parse, without_credentials

# The statuses of a pytest that came to its end.
FINISHED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
# A job holds a pytest, the libraries and up to three servers.
_MEMORY_PER_JOB = 2 * 2**30


def exit_with(main: Callable[[Sequence[str]], int]) -> NoReturn:
    """Run a session's workflow. Python would end a crash with 1, which reads as a finding."""
    try:
        sys.exit(main(sys.argv[1:]))
    except (HarnessError, SetupError) as error:
        print(error, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    sys.exit(2)


def most_jobs() -> int:
    """How many runs without workers this machine can take at a time."""
    return max(1, min(psutil.cpu_count() or 1, psutil.virtual_memory().total // _MEMORY_PER_JOB))


def environment_for(target: str) -> dict[str, str]:
    """The variables that choose a target. Those that describe a fork are not meant for a release."""
    unset = ["OPEN_WEBUI_SOURCE_DIR"]
    unset += ["OPEN_WEBUI_BUILD_DIR", "OWUI_TEST_VERSION"] if isinstance(parse(target), ReleaseSpec) else []
    return {"OWUI_TEST_TARGET": target, **dict.fromkeys(unset, "")}


def results_key(settings: Settings, target: Target, *trees: Path) -> str:
    """Changes with whatever could change a result. `trees` hold the tests and the code under test."""
    ours = Path(harness.__file__).parent, ENVS
    facts = settings.bearing_on_results, target.version, str(target.python), os.environ.get("PYTEST_ADDOPTS", "")
    return digest(*facts, *map(tree_digest, (*ours, *trees)))


def collect(suite: str, arguments: Sequence[str], stem: Path) -> dict[str, Result]:
    """The tests that these arguments choose, with their markers."""
    return run_suite(suite, str(PINNED), [*arguments, "--collect-only", "-q", "-o", "area_needs="], stem)


def run_suite(suite: str, target: str | None, arguments: Sequence[str], stem: Path) -> dict[str, Result]:
    """None is the user's own target. Leaves `<stem>.log`, and raises unless the run came to its end."""
    results, log = Path(f"{stem}.json"), Path(f"{stem}.log")
    stem.parent.mkdir(parents=True, exist_ok=True)
    results.unlink(missing_ok=True)
    ours = [*pytest_options(suite, Path.cwd()), f"--results={results}", "--again=0"]
    command = [sys.executable, "-Pm", "pytest", *ours, *arguments, "--maxfail=0"]
    env = {**os.environ, **(environment_for(target) if target else {})}
    with log.open("w") as output:
        status = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output).returncode
    if status not in FINISHED or not results.exists():
        ending = tail(log.read_text(encoding="utf-8", errors="replace"))
        shown = without_credentials(target or "the target")
        raise HarnessError(f"The {suite} suite could not be run on {shown}. The end of {log}:\n{ending}")
    return RESULTS.validate_json(results.read_bytes())
