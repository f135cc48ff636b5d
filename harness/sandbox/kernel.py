"""The Linux calls that Python 3.11 does not wrap. A server may import this too."""

import ctypes
import os
import signal
import sys
from pathlib import Path

CLONE_NEWNS = 0x20000
CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
_PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None, use_errno=True)


def unshare(flags: int) -> None:
    """Enter new namespaces. Anyone but root does so inside a user namespace, under the same ids."""
    uid, gid = os.geteuid(), os.getegid()
    flags |= CLONE_NEWUSER if uid else 0
    if _libc.unshare(flags):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    if flags & CLONE_NEWUSER:
        for name, text in {"setgroups": "deny", "uid_map": f"{uid} {uid} 1", "gid_map": f"{gid} {gid} 1"}.items():
            Path("/proc/self", name).write_text(text)


def die_with_parent(stop: signal.Signals = signal.SIGKILL) -> None:
    """Have the kernel signal this process when the thread that started it ends. Elsewhere the sweep does."""
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, int(stop))
