"""A stand-in for the Terminals orchestrator: one real Open Terminal for each user, policy and context."""

import asyncio
import re
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from pydantic import BaseModel, ConfigDict
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.websockets import WebSocket

from harness.fakes.base import WEBSOCKET, Received, route
from harness.fakes.terminals.fleet import Fleet, Owner, Start, Terminal
from harness.fakes.terminals.relay import Orchestrator, bridge, forward

# Open WebUI asks for the tools and the instructions in nobody's name, or in this one.
_SYSTEM = Owner("system", "", "")
_PROXIED = re.compile(r"(?:/p/(?P<policy>[^/]+))?(?P<path>/.*)")


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Policy(_Form):
    """Only `env` has an effect here, and the time-out on what counts as idle."""

    image: str | None = None
    env: dict[str, str] = {}
    cpu_limit: str | None = None
    memory_limit: str | None = None
    storage: str | None = None
    idle_timeout_minutes: int = 30


class _Refresh(_Form):
    user_id: str | None = None
    policy_id: str | None = None
    only_idle: bool = True
    reset: bool = False


class StandIn(Orchestrator):
    name = "stand-in orchestrator"

    def __init__(self, start: Start) -> None:
        super().__init__()
        self.key = secrets.token_hex()
        self._policies: dict[str, _Policy] = {}
        self._lifecycles: dict[str, Any] = {}
        self._fleet = Fleet(start)
        self._thread = ThreadPoolExecutor(1, "terminals")

    def __enter__(self) -> Self:
        # Open WebUI gives some calls 3 s and then goes on without their answer, so no test may wait for a start:
        # one for the system, and two for people.
        self._thread.submit(self._fleet.stock, 3).result()
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        with self._thread:
            try:
                super().__exit__()
            finally:
                self._thread.submit(self._fleet.close).result()

    def reset(self) -> None:
        super().reset()
        self._policies.clear()
        self._lifecycles.clear()
        self._thread.submit(self._fleet.remove).result()

    def answer(self, request: Received) -> Any:
        if request.headers.get("authorization") != f"Bearer {self.key}":
            return _refusal(401, "Invalid API key")
        return super().answer(request) if request.path.startswith("/api/v1/") else self._proxy(request)

    @route("GET", "/api/v1/policies")
    def policies(self, request: Received) -> Any:
        return [self.policy(request, id) for id in self._policies]

    @route("GET", "/api/v1/policies/{id}")
    @route("PUT", "/api/v1/policies/{id}")
    def policy(self, request: Received, id: str) -> Any:
        if request.method == "PUT":
            self._policies[id] = _Policy.model_validate_json(request.body)
        if id not in self._policies:
            return _refusal(404, "Policy not found")
        return {"id": id, "data": self._policies[id].model_dump(exclude_unset=True)}

    @route("GET", "/api/v1/policies/{id}/lifecycle")
    @route("PUT", "/api/v1/policies/{id}/lifecycle")
    def lifecycle(self, request: Received, id: str) -> Any:
        if request.method == "PUT":
            self._lifecycles[id] = dict(request.json())
        return {"policy_id": id, "data": self._lifecycles.get(id, {})}

    @route("POST", "/api/v1/terminals/refresh")
    async def refresh(self, request: Received) -> Any:
        form = _Refresh.model_validate_json(request.body)
        return {"refreshed": await self._in_thread(lambda: self._refresh(form))}

    @route(WEBSOCKET, "/api/terminals/{session}")
    @route(WEBSOCKET, "/p/{policy}/api/terminals/{session}")
    async def shell(self, socket: WebSocket, session: str, policy: str = "") -> None:
        await socket.accept()
        greeting, user = await socket.receive_json(), socket.query_params["user_id"]
        if (greeting["type"], greeting["token"]) != ("auth", self.key):
            await socket.close(4001)
        elif policy and policy not in self._policies:
            await socket.close(4004)
        else:
            terminal = await self._terminal(user, policy, socket.headers)
            await bridge(socket, f"{terminal.url}/api/terminals/{session}", {**greeting, "token": terminal.key})

    async def _proxy(self, request: Received) -> Response:
        policy, path = _PROXIED.findall(request.path)[0]
        if policy and policy not in self._policies:
            return _refusal(404, "Policy not found")
        if not (user := request.headers.get("x-user-id", _SYSTEM.user if path == "/openapi.json" else "")):
            return _refusal(400, "X-User-Id is required")
        terminal = await self._terminal(user, policy, request.headers)
        return await forward(request, terminal.url + path, f"Bearer {terminal.key}")

    async def _terminal(self, user: str, policy: str, headers: Headers) -> Terminal:
        owner = _SYSTEM if user == _SYSTEM.user else Owner(user, policy, headers.get("x-terminal-context-id", ""))
        return await self._in_thread(lambda: self._fleet.terminal_of(owner, self._policy_of(owner).env))

    def _refresh(self, form: _Refresh) -> int:
        chosen = [
            owner
            for owner, idle in self._fleet.idle_seconds().items()
            if form.user_id in (None, owner.user)
            and form.policy_id in (None, owner.policy)
            and (not form.only_idle or idle > 60 * self._policy_of(owner).idle_timeout_minutes)
        ]
        if form.reset:
            self._fleet.remove(chosen.__contains__)
        else:
            for owner in chosen:
                self._fleet.restart(owner, self._policy_of(owner).env)
        return len(chosen)

    def _policy_of(self, owner: Owner) -> _Policy:
        return self._policies.get(owner.policy, _Policy())

    async def _in_thread[T](self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work))


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
