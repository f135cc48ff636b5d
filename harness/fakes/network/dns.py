"""A DNS server on loopback that knows a few names, and refuses every other at once."""

import socket
import struct
import threading
from collections.abc import Collection
from socketserver import BaseRequestHandler, UDPServer
from typing import Self

from harness.sandbox.ports import HOST

# RFC 1035, section 4.1.
_HEADER = struct.Struct("!2s5H")
_ANSWERED, _NO_SUCH_NAME = 0x8580, 0x8583
_TYPE_A = b"\0\1"
# The name of the question, type A, class IN, a lifetime of nothing, and four bytes of address.
_LOOPBACK_RECORD = b"\xc0\x0c" + struct.pack("!HHIH", 1, 1, 0, 4) + socket.inet_aton(HOST)


class DnsServer(UDPServer):
    """A context manager. Known names have the address 127.0.0.1, and `asked` has the name of each question."""

    def __init__(self, known: Collection[str]) -> None:
        super().__init__((HOST, 0), _Question)
        self.port: int = self.socket.getsockname()[1]
        self.asked: list[str] = []
        self._known = known

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, query: bytes) -> bytes:
        labels, at = [], _HEADER.size
        while length := query[at]:
            labels.append(query[at + 1 : at + 1 + length])
            at += 1 + length
        self.asked.append(name := b".".join(labels).decode().lower())
        known, question = name in self._known, query[_HEADER.size : at + 5]
        records = [_LOOPBACK_RECORD] if known and query[at + 1 : at + 3] == _TYPE_A else []
        header = _HEADER.pack(query[:2], _ANSWERED if known else _NO_SUCH_NAME, 1, len(records), 0, 0)
        return b"".join([header, question, *records])


class _Question(BaseRequestHandler):
    server: DnsServer

    def handle(self) -> None:
        query, handle = self.request
        handle.sendto(self.server.answer(query), self.client_address)
