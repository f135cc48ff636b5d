"""invoke's entry point. The tasks are in harness/workflows/tasks.py, and run in a virtualenv of their own."""

import os
import sys
from pathlib import Path

_ROOT = Path(__file__).resolve().parent
_VENV = _ROOT / ".nox" / "tasks"

if Path(sys.prefix).resolve() != _VENV.resolve():
    _env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    _env["UV_PROJECT_ENVIRONMENT"] = str(_VENV)
    _env["PATH"] += os.pathsep + str(Path(sys.executable).parent)
    os.execvpe(
        "uv", ["uv", "run", "--project", str(_ROOT), "--frozen", "--all-packages", "invoke", *sys.argv[1:]], _env
    )

from harness.workflows.tasks import *  # noqa: E402, F403
