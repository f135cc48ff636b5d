"""Loopback ports that stay ours while their server is down, beside other runs too."""

import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from harness.errors import HarnessError

HOST = "127.0.0.1"
# Below the range from which the kernel gives ports to outgoing connections.
_RANGE = range(20000, 32768)
_claimed: set[int] = set()


@contextmanager
def claim_port(wanted: int | None = None) -> Iterator[int]:
    """Hold a free TCP port. The lock is the UDP port of that number, which needs no file and dies with us."""
    for port in random.SystemRandom().sample(_RANGE, 200) if wanted is None else [wanted]:
        with socket.socket(type=socket.SOCK_DGRAM) as lock:
            try:
                lock.bind((HOST, port))
                socket.create_server((HOST, port)).close()
            except OSError:
                continue
            _claimed.add(port)
            try:
                yield port
            finally:
                _claimed.remove(port)
            return
    raise HarnessError(f"Cannot listen on port {port}. Choose another, or stop what is using it.")


def claimed_ports() -> list[int]:
    return sorted(_claimed)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
