"""Runs on the target's Python: loads Open WebUI as a start does, and ends as soon as the migrations have.

It writes what happens to a file, a JSON object per line, so that a process that is killed has still said where.
"""

import functools
import json
import os
import pkgutil
import re
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any


def _say(**event: Any) -> None:
    status = Path("/proc/self/status")
    peak = re.findall(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else [0]
    with Path(sys.argv[1]).open("a") as events:
        print(json.dumps({"at": time.monotonic(), "peak": int(peak[0]) * 1024, **event}), file=events)


def _announce_steps() -> None:
    steps = import_module("alembic.runtime.migration").MigrationStep
    make = steps.upgrade_from_script

    def announced(revisions: Any, script: Any) -> Any:
        step = make(revisions, script)

        @functools.wraps(script.module.upgrade)
        def upgrade(**options: Any) -> None:
            _say(step=Path(script.path).stem)
            script.module.upgrade(**options)

        step.migration_fn = upgrade
        return step

    steps.upgrade_from_script = announced


def _die_after(pattern: str) -> None:
    def check(_connection: Any, _cursor: Any, statement: str, *_: Any) -> None:
        if re.search(pattern, statement):
            os.kill(os.getpid(), signal.SIGKILL)

    sqlalchemy = import_module("sqlalchemy")
    sqlalchemy.event.listen(sqlalchemy.Engine, "after_cursor_execute", check)


def _fail(error: BaseException) -> None:
    traceback.print_exception(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "open_webui" in frame.filename]
    where = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    _say(failure=f"{type(error).__name__}{where}")
    os._exit(1)


def _end_after_migrations() -> None:
    command: Any = import_module("alembic.command")
    upgrade = command.upgrade

    def then_end(*arguments: Any, **options: Any) -> None:
        try:
            upgrade(*arguments, **options)
        except Exception as error:  # Before 0.11.3, Open WebUI would swallow it.
            _fail(error)
        _say(done=True)
        os._exit(0)

    command.upgrade = then_end


def migrate(die_after: str = "") -> None:
    _announce_steps()
    _end_after_migrations()
    if die_after:
        _die_after(die_after)
    try:
        import_module("open_webui.main")
    except Exception as error:
        _fail(error)
    _say(done=True)


def describe_models() -> None:
    """The columns and the indexes of each table that the ORM declares."""
    for module in pkgutil.iter_modules(import_module("open_webui.models").__path__):
        import_module(f"open_webui.models.{module.name}")
    for table in import_module("open_webui.internal.db").Base.metadata.tables.values():
        indexes = {index.name: [column.name for column in index.columns] for index in table.indexes}
        _say(table=table.name, columns=[column.name for column in table.columns], indexes=indexes)


if __name__ == "__main__":
    {"migrate": migrate, "describe_models": describe_models}[sys.argv[2]](*sys.argv[3:])
    os._exit(0)
