"""Making a virtualenv with uv, on the Python that runs the harness."""

import sys
from collections.abc import Sequence
from pathlib import Path

from uv import find_uv_bin

from harness.settings import Settings
from harness.steps import run_tool

_PYTHON = str(Path(sys.executable).resolve())
# For cache keys: a virtualenv is of no use once its interpreter has moved or changed.
INTERPRETER = (_PYTHON, sys.version)


def create(folder: Path, wanted: Sequence[str | Path], settings: Settings, *, failure: str) -> None:
    """`wanted` are the arguments of `uv pip install`."""
    uv = find_uv_bin()
    run_tool([uv, "venv", "--allow-existing", "--no-project", "--python", _PYTHON, "."], failure=failure, cwd=folder)
    install: list[str | Path] = [uv, "pip", "install", "--python", "bin/python", "--compile-bytecode", *wanted]
    run_tool(install, failure=failure, cwd=folder, env={"UV_DEFAULT_INDEX": settings.index_url})
