"""Debian packages unpacked in the cache. That needs no root, runs none of their scripts and starts no service."""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from platform import freedesktop_os_release, machine

from harness.errors import HarnessError
from harness.settings import read_settings
from harness.steps import run_tool, step
from harness.target.cache import cached, digest, is_complete


def find(command: str) -> Path | None:
    return entry / command if is_complete(entry := _entry(command)) else None


def unpack(command: str, packages: Sequence[str]) -> None:
    """Fetch the packages with those that the system lacks for them, and write a script that runs `command`."""
    failure = f"Cannot unpack {command}. Install it yourself, and turn off the service that comes with it."

    def build(entry: Path) -> None:
        work, root = entry / "apt", entry / "root"
        for folder in "lists", "archives":
            (work / folder / "partial").mkdir(parents=True)
        apt = ["apt-get", f"-oDir::State::Lists={work}/lists", f"-oDir::Cache={work}", "-oDebug::NoLocking=1"]
        with step(f"Unpacking {command}, once"):
            run_tool([*apt, "update"], failure=failure)
            fetch = ["install", "-y", "--download-only", "--reinstall", "--no-install-recommends"]
            run_tool([*apt, *fetch, *packages], failure=failure)
            for package in work.glob("archives/*.deb"):
                run_tool(["dpkg-deb", "--extract", package, root], failure=failure)
        shutil.rmtree(work)
        if not (program := next(root.glob(f"usr/*bin/{command}"), None)):
            raise HarnessError(f"{failure}\nIt is not in {' or '.join(packages)}.")
        libraries = ":".join(map(str, root.glob("**/lib/*-linux-gnu*")))
        launch = shlex.join(["exec", "env", f"LD_LIBRARY_PATH={libraries}", str(program)])
        (entry / command).write_text(f'#!/bin/sh\n{launch} "$@"\n')
        (entry / command).chmod(0o755)

    cached(_entry(command), build)


def _entry(command: str) -> Path:
    system = freedesktop_os_release().get("PRETTY_NAME", "")
    return read_settings().cache_dir / "tools" / f"{command}-{digest(system, machine())}"
