"""A network namespace that has only loopback."""

import fcntl
import os
import socket
import struct
import sys

from harness.sandbox import kernel

_SIOCSIFFLAGS = 0x8914
_UP_LOOPBACK_RUNNING = 0x49


def isolate() -> str | None:
    """Move this thread, and all that it starts from now on, off the machine's network.

    Returns None if that worked, else the reason why not.
    """
    if sys.platform != "linux":
        return f"{sys.platform} has none"
    # Some distributions grant a user namespace but no rights inside it, and there is no way back out of
    # one. So a child tries first.
    if (child := os.fork()) == 0:
        os._exit(_enter())
    refused = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) or _enter()
    return f"the kernel refused one ({os.strerror(refused)})" if refused else None


def _enter() -> int:
    """Enter a new namespace, and return 0 or the error number."""
    try:
        kernel.unshare(kernel.CLONE_NEWNET)
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _UP_LOOPBACK_RUNNING))
    except OSError as error:
        return error.errno or 1
    return 0
