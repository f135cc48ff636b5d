"""The Python on which targets and outside tools run. Open WebUI does not support the harness's own."""

import os
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement
from pydantic import BaseModel
from uv import find_uv_bin

from harness.errors import HarnessError
from harness.settings import Settings
from harness.steps import run_tool
from harness.target.model import PYTHONS

_DESCRIBE = """
import json, os, platform, sys
print(json.dumps({
    "path": os.path.realpath(sys.executable),
    "version": platform.python_version(),
    "cache_tag": sys.implementation.cache_tag,
}))
"""


class Interpreter(BaseModel, frozen=True):
    path: Path
    version: str
    cache_tag: str

    @property
    def series(self) -> str:
        """Such as 3.11."""
        return self.version.rpartition(".")[0]

    def takes(self, requirement: Requirement, extra: str) -> bool:
        """Whether an install on this Python, with that extra, includes the requirement."""
        facts = {"python_version": self.series, "python_full_version": self.version, "extra": extra}
        return not requirement.marker or requirement.marker.evaluate(facts)

    def __str__(self) -> str:
        """Also for cache keys: a virtualenv is of no use once its interpreter has moved or changed."""
        return f"Python {self.version} at {self.path}"


def server_python(settings: Settings, *, download: bool = True) -> Interpreter:
    """uv downloads one if the machine has none."""
    found = _find(str(settings.python or PYTHONS), download)
    if found.version not in PYTHONS:
        raise HarnessError(f"OWUI_TEST_PYTHON is {found}, but Open WebUI needs {PYTHONS}. Name another, or unset it.")
    return found


@cache
def _find(wanted: str, download: bool) -> Interpreter:
    # A distribution's build comes first. It is optimised, which one that pyenv compiles is not.
    env = {"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])}
    options = ["-q", "--no-project", "--python", wanted, *([] if download else ["--no-python-downloads"])]
    command = [find_uv_bin(), "run", *options, "python", "-Ic", _DESCRIBE]
    failure = f"Open WebUI needs Python {PYTHONS}. Run `uv python install 3.11`, or name one in OWUI_TEST_PYTHON."
    return Interpreter.model_validate_json(run_tool(command, failure=failure, cwd=Path("/"), env=env))
