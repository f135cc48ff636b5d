"""The virtualenvs that suites and tasks run in. nox and invoke import this before anything else is installed."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import harness
from harness.errors import HarnessError
from harness.project import IS_INSTALLED, ROOT


def install(name: str, *selection: str) -> Path:
    """Bring a virtualenv up to the lock file, and return its folder of programs. By default it is a suite's."""
    if not IS_INSTALLED:
        return _sync(ROOT / ".nox" / name, name, *selection)
    from harness.settings import read_settings
    from harness.target.cache import cached, digest

    package, python = Path(harness.__file__).resolve().parent, str(Path(sys.executable).resolve())

    def build(venv: Path) -> None:
        _sync(venv, name, *selection, options=("--no-install-workspace", "--python", python))
        # A link to this package alone: its neighbours are not the versions that the lock file names.
        (next(venv.glob("lib/*/site-packages")) / package.name).symlink_to(package)

    key = digest(str(package), (ROOT / "uv.lock").read_bytes(), python, sys.version)
    try:
        return cached(read_settings().cache_dir / "sessions" / f"{name}-{key}", build) / "bin"
    except HarnessError as error:
        _give_up(str(error))


def for_tasks() -> Path:
    """The Python that can run every suite."""
    return install("tasks", "--all-packages") / "python"


def run_tasks(binary: str, words: Sequence[str]) -> NoReturn:
    python = for_tasks()
    os.execv(python, [str(python), "-P", "-m", "harness.workflows.program", binary, *words])


def _sync(venv: Path, name: str, *selection: str, options: tuple[str, ...] = ()) -> Path:
    env = {variable: value for variable, value in os.environ.items() if variable != "VIRTUAL_ENV"}
    env["UV_PROJECT_ENVIRONMENT"] = str(venv)
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    if not (venv / "bin").exists():
        print(f"Setting up {venv}, once ...", file=sys.stderr)
        options += ("--compile-bytecode",)
    selection = selection or ("--package", f"owui-tests-{name}")
    try:
        subprocess.run(["uv", "sync", "-q", "--project", ROOT, "--frozen", *options, *selection], env=env, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        remedy = "Run `pip install uv`." if isinstance(error, OSError) else "See what uv said above."
        _give_up(f"Cannot set up {venv}. {remedy}")
    return venv / "bin"


def _give_up(message: str) -> NoReturn:
    """nox would show any other exception as a traceback, and end with 1, which reads as a finding."""
    print(message, file=sys.stderr)
    raise SystemExit(2) from None
