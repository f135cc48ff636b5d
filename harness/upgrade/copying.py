"""Copying a data folder that a server may be writing to, without opening anything in it for writing."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.errors import HarnessError

# Downloaded models are gigabytes, and no server here can run them.
_LEFT_OUT = {Path("cache/embedding"), Path("cache/whisper"), Path("lost+found")}
_SQLITE_MAGIC = b"SQLite format 3\0"
_SQLITE_SIDE_FILES = ("-wal", "-journal", "-shm")
_WAL_HEADER_SIZE = 32
_ATTEMPTS = 20


def files_of(folder: Path) -> Iterator[Path]:
    """The regular files to copy, relative to the folder. Links are followed, but into no folder twice."""

    def refuse(error: OSError) -> None:
        raise HarnessError(f"Cannot read {error.filename}: {error.strerror}. Run this as a user who can.")

    seen = {folder.resolve(), *folder.resolve().parents}
    for parent, folders, files in os.walk(folder, followlinks=True, onerror=refuse):
        here = Path(parent).relative_to(folder)
        places = {name: Path(parent, name).resolve() for name in sorted(folders) if here / name not in _LEFT_OUT}
        folders[:] = [name for name, place in places.items() if place not in seen]
        seen.update(places.values())
        yield from (here / name for name in files if Path(parent, name).is_file())


def size_of(folder: Path) -> int:
    total = 0
    for name in files_of(folder):
        with suppress(FileNotFoundError):
            total += (folder / name).stat().st_size
    return total


def copy_folder(source: Path, copy: Path) -> None:
    """The copy holds no link, so nothing that is written in it can reach the source."""
    for name in files_of(source):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            if is_sqlite(source / name):
                _copy_sqlite((source / name).resolve(), copy / name)
            elif name.parts[0] == "uploads" or not name.name.endswith(_SQLITE_SIDE_FILES):
                shutil.copyfile(source / name, copy / name)
        except FileNotFoundError:
            continue  # The server has just deleted it.
        except OSError as error:
            raise HarnessError(f"Cannot copy {source / name}: {error.strerror}.") from None


def is_sqlite(file: Path) -> bool:
    return _start_of(file, len(_SQLITE_MAGIC)) == _SQLITE_MAGIC


def _start_of(file: Path, size: int) -> bytes:
    with suppress(FileNotFoundError), file.open("rb") as opened:
        return opened.read(size)
    return b""


def _copy_sqlite(source: Path, copy: Path) -> None:
    """As files, since SQLite writes beside a database even when it opens it read-only.

    The database goes first and its log after it. Whatever a checkpoint wrote to the one meanwhile is in the other,
    unless the log was started anew, which changes its header.
    """

    def state() -> object:
        return _start_of(Path(f"{source}-wal"), _WAL_HEADER_SIZE) or source.stat().st_mtime_ns

    for _ in range(_ATTEMPTS):
        before = state()
        shutil.copyfile(source, copy)
        for log in "-wal", "-journal":
            Path(f"{copy}{log}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{source}{log}", f"{copy}{log}")
        if state() == before:
            return
    raise HarnessError(f"{source} changes too fast to be copied. Try at a quieter time, or rehearse on a backup.")
