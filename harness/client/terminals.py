"""Terminal connections, a person's files and commands in one, and the shell's WebSocket."""

import asyncio
import uuid
from dataclasses import dataclass
from typing import Any, Literal

import aiohttp
import httpx

from harness import loop
from harness.client import config as settings
from harness.client.actors import Actor
from harness.client.grants import grants
from harness.client.groups import Group
from harness.instance.http import ok
from harness.instance.instance import Instance
from harness.services.open_terminal import Endpoint
from harness.wait import TIMEOUT, wait_for

URL = "/api/v1/terminals"
CONFIG = "/api/v1/configs/terminal_servers"
# For `config=` of an orchestrator.
PER_CHAT = {"contexts": {"chat": {"context_id": "chat_id"}}}

Grantee = Actor | Group | Literal["*"]


@dataclass(frozen=True)
class Workspace:
    """One person's view of a terminal, through Open WebUI. For set-up, and for reading an effect back."""

    person: Actor
    url: str
    chat_id: str = ""

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {"X-Session-Id": self.chat_id} if self.chat_id else {}
        return self.person.client().request(method, self.url + path, headers=headers, **options)

    def write(self, path: str, content: str) -> str:
        """Makes the folders on the way, and gives the file's whole path."""
        return str(ok(self.request("POST", "/files/write", json={"path": path, "content": content}))["path"])

    def read(self, path: str) -> str:
        return str(ok(self.request("GET", "/files/read", params={"path": path}))["content"])

    def names(self, folder: str = ".") -> list[str]:
        """Without hidden files, which an image may bring."""
        entries = ok(self.request("GET", "/files/list", params={"directory": folder}))["entries"]
        return sorted(entry["name"] for entry in entries if not entry["name"].startswith("."))

    def run(self, command: str) -> str:
        return printed(ok(self.request("POST", "/execute", params={"wait": 50}, json={"command": command})))

    def new_shell(self) -> str:
        return str(ok(self.request("POST", "/api/terminals"))["id"])

    def shell(self) -> Shell:
        return Shell(self, self.new_shell())


@dataclass(frozen=True)
class Connection:
    instance: Instance
    id: str
    name: str
    policy_id: str | None

    @property
    def url(self) -> str:
        return f"{URL}/{self.id}"

    def of(self, person: Actor, chat_id: str = "") -> Workspace:
        return Workspace(person, self.url, chat_id)

    def change(self, **fields: Any) -> None:
        changed = [each | fields if each["id"] == self.id else each for each in saved(self.instance)]
        _save(self.instance, changed)


def connect(
    instance: Instance, server: Endpoint, *people: Grantee, config: dict[str, Any] | None = None, **fields: Any
) -> Connection:
    """Add a connection for this test, as the admin's dialog does. Without people, it is for admins only."""
    id = f"terminal-{uuid.uuid4().hex[:8]}"
    form = {"id": id, "name": "Workshop", "enabled": True, "url": server.url, "key": server.key, **fields}
    form["config"] = {"access_grants": grants(people), **(config or {})}
    instance.until_test_ends.enter_context(settings.preserved(instance.client(), "terminal_servers"))
    _save(instance, [*saved(instance), form])
    return Connection(instance, form["id"], form["name"], form.get("policy_id"))


def connect_orchestrator(
    instance: Instance, server: Endpoint, *people: Grantee, policy: dict[str, Any] | None = None, **options: Any
) -> Connection:
    """As `connect`, under a new policy that holds the settings in `policy`."""
    id = f"policy-{uuid.uuid4().hex[:8]}"
    with server.client() as client:
        ok(client.put(f"/api/v1/policies/{id}", json=policy or {}))
        # This may start a container, for which Open WebUI would not wait.
        ok(client.get(f"/p/{id}/openapi.json"))
    return connect(instance, server, *people, server_type="orchestrator", policy_id=id, **options)


def saved(instance: Instance) -> list[dict[str, Any]]:
    return list(settings.read(instance.client(), "terminal_servers")["TERMINAL_SERVER_CONNECTIONS"])


def printed(result: dict[str, Any]) -> str:
    """What a command wrote, from Open Terminal's account of it."""
    return "".join(part["data"] for part in result["output"]).replace("\r\n", "\n").strip()


def _save(instance: Instance, connections: list[dict[str, Any]]) -> None:
    settings.write(instance.client(), "terminal_servers", {"TERMINAL_SERVER_CONNECTIONS": connections})


class Shell:
    """The socket of the terminal pane. It closes with the test at the latest."""

    def __init__(self, workspace: Workspace, session: str, *, greeting: dict[str, Any] | None = None) -> None:
        person = workspace.person
        self._screen = bytearray()
        self._socket: aiohttp.ClientWebSocketResponse[bool]
        greeting = greeting or {"type": "auth", "token": person.token, "chat_id": workspace.chat_id}
        url = f"{person.instance.base_url}{workspace.url}/api/terminals/{session}"
        self._reading = loop.submit(self._read(loop.submit(self._open(url, greeting)).result()))
        person.instance.until_test_ends.callback(self.close)

    def enter(self, line: str) -> None:
        loop.submit(self._socket.send_bytes(f"{line}\n".encode())).result()

    def send(self, message: dict[str, Any]) -> None:
        loop.submit(self._socket.send_json(message)).result()

    def wait_for(self, text: str) -> str:
        """The screen, once it holds that text. What is typed shows too, so wait for what only a result holds."""
        return wait_for(lambda: self._screen.decode(errors="replace"), lambda shown: text in shown, what=repr(text))

    def wait_until_closed(self, timeout: float = TIMEOUT) -> int | None:
        """The code with which the server closed the socket."""
        wait_for(self._reading.done, what="the end of the shell's socket", timeout=timeout)
        return self._reading.result()

    def close(self) -> None:
        loop.submit(self._socket.close()).result()
        self._reading.result()

    async def _open(self, url: str, greeting: dict[str, Any]) -> aiohttp.ClientSession:
        session = aiohttp.ClientSession()
        try:
            self._socket = await asyncio.wait_for(session.ws_connect(url), TIMEOUT)
            await self._socket.send_json(greeting)
        except BaseException:
            await session.close()
            raise
        return session

    async def _read(self, session: aiohttp.ClientSession) -> int | None:
        async with session:
            while (message := await self._socket.receive()).type is aiohttp.WSMsgType.BINARY:
                self._screen += message.data
        return message.data if message.type is aiohttp.WSMsgType.CLOSE else None
