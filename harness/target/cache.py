"""The user's cache: entries are built once, under a lock, and count only when they are complete."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from harness.errors import HarnessError

_COMPLETE = ".complete"
_WEEK = 7 * 24 * 3600


def is_complete(entry: Path) -> bool:
    return (entry / _COMPLETE).exists()


def cached(entry: Path, build: Callable[[Path], object]) -> Path:
    """Return the folder `entry`, which `build` fills unless an earlier call finished doing so."""
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{entry}.lock"):
            if not is_complete(entry):
                shutil.rmtree(entry, ignore_errors=True)
                entry.mkdir()
                try:
                    build(entry)
                except BaseException:
                    shutil.rmtree(entry, ignore_errors=True)
                    raise
            (entry / _COMPLETE).touch()
    except OSError as error:
        raise HarnessError(
            f"Cannot write {entry}: {error}\nMake room there, or set OWUI_TEST_CACHE_DIR to another folder."
        ) from None
    return entry


def prune(shelf: Path) -> None:
    """Drop the entries that no run has used for a week. Every edit of a checkout makes a new one."""
    for mark in shelf.glob(f"*/{_COMPLETE}"):
        with FileLock(f"{mark.parent}.lock"):
            if mark.exists() and mark.stat().st_mtime < time.time() - _WEEK:
                mark.unlink()
                shutil.rmtree(mark.parent, ignore_errors=True)


def empty(cache: Path) -> None:
    """Drop every entry. Whatever else is in the folder stays, since the user may have named any folder."""
    for mark in list(cache.glob(f"*/*/{_COMPLETE}")):
        if (lock := Path(f"{mark.parent}.lock")).exists():
            with FileLock(lock):
                mark.unlink()
                shutil.rmtree(mark.parent)
                lock.unlink()


def digest(*parts: str | bytes) -> str:
    hashes = (hashlib.sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


def digest_files(root: Path, files: Iterable[Path]) -> str:
    """A digest of names and contents. Times are left out, since an edit can keep them."""
    return digest(*(digest(str(file.relative_to(root)), file.read_bytes()) for file in sorted(files)))
