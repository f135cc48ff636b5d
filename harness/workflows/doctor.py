"""What is missing on this machine, all at once. It installs and downloads nothing."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial

from packaging.version import Version

from harness.errors import HarnessError
from harness.services.programs import CHROMIUM, PROGRAMS, Program, remedy
from harness.settings import Settings, read_settings
from harness.target import checkout
from harness.target.archives import Archives
from harness.target.cache import is_complete
from harness.target.interpreter import server_python
from harness.target.resolve import choose
from harness.target.spec import PathSpec, ReleaseSpec

_NEEDED_GB = 4


def doctor() -> bool:
    """Print a line for each check, and return whether nothing is missing."""
    settings = Settings.model_construct()
    missing: list[Program] = []

    def check_settings() -> str:
        nonlocal settings
        settings = read_settings()
        return "valid"

    def check_program(program: Program) -> str:
        if found := (settings.chromium if program is CHROMIUM else None) or program.find():
            return str(found)
        if program.is_unpacked:
            return "to be unpacked in the cache"
        missing.append(program)
        raise HarnessError("not installed")

    checks: dict[str, Callable[[], str]] = {
        "settings": check_settings,
        "Python": lambda: str(server_python(settings, download=False)),
        "target": lambda: _target(settings),
        "cache": lambda: _cache(settings),
        "network": _network,
        **{program.name: partial(check_program, program) for program in PROGRAMS.values()},
    }
    healthy = True
    for name, check in checks.items():
        try:
            print(f"ok       {name:10}{check()}")
        except HarnessError as error:
            healthy = False
            print(f"PROBLEM  {name:10}{str(error).replace(chr(10), ' ')}")
    if missing:
        print(f"\nnox installs a missing program when a session needs it, if it may. {remedy(missing)}")
    return healthy


def _target(settings: Settings) -> str:
    spec, chosen_by = choose(settings)
    if isinstance(spec, PathSpec):
        return f"{checkout.find_root(spec.path) if spec.path.is_dir() else spec.path} ({chosen_by})"
    if not isinstance(spec, ReleaseSpec):
        if not shutil.which("git"):
            raise HarnessError(f"{spec} needs git, which is not installed.")
        return f"{spec} ({chosen_by})"
    if spec.version and is_complete(settings.cache_dir / "releases" / str(spec.version)):
        return f"{spec.version} ({chosen_by}), downloaded"
    releases: list[Version] = Archives(settings).index.releases()
    if spec.version and spec.version not in releases:
        raise HarnessError(
            f"There is no supported release {spec.version}. Choose from {releases[0]} to {releases[-1]}."
        )
    return f"{spec.version or releases[-1]} ({chosen_by}), to be downloaded"


def _cache(settings: Settings) -> str:
    existing = next(folder for folder in [settings.cache_dir, *settings.cache_dir.parents] if folder.exists())
    free = shutil.disk_usage(existing).free / 1e9
    if free < _NEEDED_GB:
        raise HarnessError(
            f"{settings.cache_dir} has {free:.1f} GB free, and a target takes up to {_NEEDED_GB}. "
            "Make room, or set OWUI_TEST_CACHE_DIR."
        )
    return f"{settings.cache_dir}, {free:.0f} GB free"


def _network() -> str:
    probe = "from harness.sandbox.network import isolate; print(isolate() or '')"
    refusal = subprocess.check_output([sys.executable, "-Pc", probe], text=True).strip()
    if refusal:
        return f"no namespace, since {refusal}: runs fall back on loopback and dead proxies"
    return "runs get a namespace with only loopback"
