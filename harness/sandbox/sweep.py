"""Removing what a run left, by its owner record and never by process name.

Run as a module, this is a run's watchdog: it waits for the owner to die, however that happens, and sweeps.
"""

import fcntl
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

PREFIX = "owui-tests-run-"
OWNER_LOCK = "owner.lock"
RECORDS = "processes"
# Every process of a run carries the run's folder in this variable.
MARK = "OWUI_TEST_RUN"


def started_at(pid: int) -> str:
    """Tells a process from a later one with the same id. Counted from boot, so a clock change is harmless."""
    return f"{psutil.Process(pid).create_time() - psutil.boot_time():.2f}"


def end_group(leader: int, stop: signal.Signals = signal.SIGKILL) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, stop)


def remove_run(folder: Path) -> None:
    """End the recorded processes of a run, and delete its folder."""
    leaderless = set()
    for record in folder.glob(f"{RECORDS}/*"):
        leader, started, stop = record.name.split("_")
        try:
            if started_at(int(leader)) == started:
                end_group(int(leader), signal.Signals[stop])
        except psutil.NoSuchProcess:
            leaderless.add(int(leader))
    # A group without its leader may be a stranger's by now, so each member has to show the run's mark.
    for process in psutil.process_iter() if leaderless else ():
        with suppress(psutil.Error, OSError):
            if os.getpgid(process.pid) in leaderless and process.environ().get(MARK) == str(folder):
                process.kill()
    # A process that is still dying can write one more file, so the lock goes last: it marks unfinished work.
    for _ in range(100):
        for child in folder.glob("*/"):
            shutil.rmtree(child, ignore_errors=True)
        if not any(folder.glob("*/")):
            shutil.rmtree(folder, ignore_errors=True)
            return


def own_runs() -> Iterator[Path]:
    """The folders of this user's runs, live or dead."""
    for lock in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{OWNER_LOCK}"):
        with suppress(OSError):
            if lock.parent.lstat().st_uid == os.geteuid():
                yield lock.parent


def sweep() -> list[Path]:
    """Remove every run of this user whose owner is dead, and return their folders."""
    swept = []
    for folder in own_runs():
        with suppress(OSError):
            _remove_once_ownerless(folder, fcntl.LOCK_NB)
            swept.append(folder)
    return swept


def _remove_once_ownerless(folder: Path, flags: int = 0) -> None:
    with (folder / OWNER_LOCK).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | flags)
        remove_run(folder)


if __name__ == "__main__":
    with suppress(FileNotFoundError):
        _remove_once_ownerless(Path(sys.argv[1]))
