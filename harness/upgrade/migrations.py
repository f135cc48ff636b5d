"""Running a target's migrations alone, to time them, or to kill them half-way."""

import json
import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness.instance.site import Site
from harness.upgrade.storage import Storage


@dataclass(frozen=True)
class Migration:
    # The seconds that each step took, by the name of its file, in order.
    steps: dict[str, float]
    peak_memory: int
    # The kind of error and its place, but not its message, which may quote a row.
    failure: str | None
    log: str


def migrate(site: Site, storage: Storage, *, die_after: str = "", **env: str) -> Migration:
    """With `die_after`, the process is killed after the first SQL statement that this pattern is found in."""
    events, log = ask_target(site, storage, "migrate", die_after, **env)
    last = events[-1] if events else {}
    steps = {event["step"]: after["at"] - event["at"] for event, after in pairwise([*events, last]) if "step" in event}
    failure = None if "done" in last else last.get("failure", "the process was killed")
    return Migration(steps, last.get("peak", 0), failure, log)


def ask_target(site: Site, storage: Storage, *arguments: str, **env: str) -> tuple[list[Any], str]:
    """Run a function of `inside.py` in a server's environment. Gives what it said, and its log."""
    run = site.run
    with run.scratch.folder("migration") as folder:
        events, log = folder / "events", folder / "log"
        events.touch()
        shutil.copytree(run.target.code.backend / "open_webui" / "static", folder / "static")
        settings = {**storage.env, "FROM_INIT_PY": "true", **env}
        command: list[str | Path] = [run.target.python, "-P", Path(__file__).with_name("inside.py"), events, *arguments]
        with run.scratch.spawn(command, env=site.around.server_env(folder, settings), cwd=folder, log=log) as process:
            process.wait()
        if kept := run.settings.log_dir:
            shutil.copyfile(log, kept / f"{run.scratch.root.name}-{folder.name}.log")
        return [json.loads(line) for line in events.read_text().splitlines()], log.read_text("utf-8", "replace")
