"""Fakes that listen on IPv6 loopback alone. Reach them by a name and their `port`."""

import socket

from harness.fakes.base import Fake
from harness.fakes.listener import Listener
from harness.fakes.models.openai import Provider


class OnIpv6(Fake):
    def listen(self) -> socket.socket:
        return socket.create_server(("::1", 0), family=socket.AF_INET6)


class Ipv6Provider(OnIpv6, Provider):
    name = "provider on ::1"


class Ipv6Listener(OnIpv6, Listener):
    name = "listener on ::1"


def is_available() -> bool:
    try:
        OnIpv6().listen().close()
    except OSError:
        return False
    return True
