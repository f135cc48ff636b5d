"""Run in a server as it starts: has that process alone see other files in /etc."""

import ctypes
import os
from pathlib import Path

from harness.sandbox import kernel

_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
# Through this, glibc would have a daemon of the machine look names up.
_NSCD = Path("/var/run/nscd/socket")


def enter(folder: str) -> None:
    """Lay the files of a folder over those in /etc, or end the process: it must not go on with the machine's."""
    try:
        kernel.unshare(kernel.CLONE_NEWNS)
        # Without this, a mount made here would appear on the machine too.
        _mount(Path("none"), Path("/"), _MS_REC | _MS_PRIVATE)
        for file in Path(folder).iterdir():
            _mount(file, Path("/etc", file.name), _MS_BIND)
        if _NSCD.exists():
            _mount(Path(os.devnull), _NSCD, _MS_BIND)
    except OSError as error:
        print(f"cannot have its own /etc files: {error}", flush=True)
        os._exit(1)


def _mount(source: Path, target: Path, flags: int) -> None:
    if ctypes.CDLL(None, use_errno=True).mount(bytes(source), bytes(target), None, ctypes.c_ulong(flags), None):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(target))
