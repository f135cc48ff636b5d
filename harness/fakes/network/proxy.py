"""A forwarding proxy that has our fakes answer for outside hosts. It connects to nothing but itself."""

import asyncio
import ssl
from contextlib import ExitStack, suppress
from typing import Any, Self
from urllib.parse import urlsplit

import trustme
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from harness import loop
from harness.fakes.base import Fake, Received, handed_to
from harness.sandbox.ports import HOST


class Proxy(Fake):
    """`url` opens tunnels and ends their TLS. What comes through is served as by any fake, and handed on by host."""

    name = "proxy"

    def __init__(self) -> None:
        super().__init__()
        self._authority = trustme.CA()
        self._fakes: dict[str, Fake] = {}
        self._contexts: dict[str, ssl.SSLContext] = {}

    def __enter__(self) -> Self:
        self._inner_port = super().__enter__().port
        self._files = ExitStack()
        self.authority_file = self._files.enter_context(self._authority.cert_pem.tempfile())
        self._door = loop.submit(asyncio.start_server(self._admit, HOST, 0)).result()
        self.port = self._door.sockets[0].getsockname()[1]
        self.url = f"http://{HOST}:{self.port}"
        return self

    def __exit__(self, *_: object) -> None:
        self._door.get_loop().call_soon_threadsafe(self._door.close)
        self._files.close()
        super().__exit__()

    @property
    def trust_env(self) -> dict[str, str]:
        """For a server that is given `url` in a setting, and calls it with `requests`."""
        # The server looks a name up even when it leaves the connection to a proxy. This way it asks no DNS server.
        return {"REQUESTS_CA_BUNDLE": self.authority_file, "RES_OPTIONS": "attempts:0"}

    @property
    def env(self) -> dict[str, str]:
        """For a server that is to reach all but loopback through this proxy."""
        proxies = dict.fromkeys(["http_proxy", "https_proxy", "all_proxy"], self.url)
        return {**proxies, **self.trust_env, "no_proxy": f"{HOST},localhost", "SSL_CERT_FILE": self.authority_file}

    def serve(self, host: str, fake: Fake) -> None:
        """Have a fake answer for this host, on every port, until the test ends."""
        self._fakes[host] = fake

    def forwarded(self) -> list[str]:
        """Each request so far, as "POST host/path"."""
        return [f"{each.method} {_host_of(each.headers)}{each.path}" for each in self.received]

    def answer(self, request: Received) -> Any:
        if fake := self._fakes.get(host := _host_of(request.headers)):
            return handed_to(fake._serve, request)
        return self.surprise(f"has no fake for {host}")

    def reset(self) -> None:
        super().reset()
        self._fakes.clear()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Outside a tunnel, a request names its whole address.
        if not scope["path"].startswith("/"):
            scope["path"] = "/" + "".join(scope["path"].split("/", 3)[3:])
        await super()._serve(scope, receive, send)

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with ExitStack() as closing, suppress(OSError, asyncio.IncompleteReadError):
            closing.callback(writer.close)
            head = await reader.readuntil(b"\r\n\r\n")
            if head.startswith(b"CONNECT "):
                host = str(urlsplit(f"//{head.split()[1].decode()}").hostname)
                if host not in self._fakes:
                    self.surprise(f"has no fake for {host}")
                    writer.write(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
                    return
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                await writer.start_tls(self._context_for(host))
                head = b""
            answers, requests = await asyncio.open_connection(HOST, self._inner_port)
            requests.write(head)
            await asyncio.gather(_pipe(reader, requests), _pipe(answers, writer))

    def _context_for(self, host: str) -> ssl.SSLContext:
        if host not in self._contexts:
            self._contexts[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._authority.issue_cert(host).configure_cert(self._contexts[host])
        return self._contexts[host]


def _host_of(headers: Headers) -> str:
    return str(urlsplit(f"//{headers['host']}").hostname)


async def _pipe(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await source.read(65536):
            sink.write(data)
            await sink.drain()
    sink.close()
