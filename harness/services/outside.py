"""Outside tools from PyPI. Each has a virtualenv in the cache, made from `envs/<name>/requirements.txt`."""

from pathlib import Path

from harness.project import ENVS
from harness.services.programs import MissingProgram
from harness.settings import Settings
from harness.steps import step
from harness.target import virtualenv
from harness.target.cache import cached, digest, is_complete
from harness.target.interpreter import server_python

# Keeps what the pins leave open from drifting. Move it on with a pin that is newer.
_FROZEN_AT = "2027-01-07T00:00:00Z"


def names() -> list[str]:
    return sorted(file.parent.name for file in ENVS.glob("*/requirements.txt"))


def install(name: str, settings: Settings) -> None:
    def build(entry: Path) -> None:
        with step(f"Installing {name}, once"):
            wanted = ["-r", str(_requirements(name)), "--exclude-newer", _FROZEN_AT]
            virtualenv.create(entry, wanted, settings, failure=f"Cannot install {name}:")

    cached(_entry(name, settings), build)


def programs(name: str, settings: Settings) -> Path:
    """The tool's folder of programs, `python` among them."""
    if not is_complete(entry := _entry(name, settings)):
        raise MissingProgram(f"{name} is not installed. Run this test once through nox, which installs it.")
    return entry / "bin"


def packages(name: str, settings: Settings) -> Path:
    return next(programs(name, settings).parent.glob("lib/*/site-packages"))


def _requirements(name: str) -> Path:
    return ENVS / name / "requirements.txt"


def _entry(name: str, settings: Settings) -> Path:
    key = digest(str(server_python(settings)), _FROZEN_AT, _requirements(name).read_bytes())
    return settings.cache_dir / "tools" / f"{name}-{key}"
