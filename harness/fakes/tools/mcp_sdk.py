"""A script of tools, served by the official MCP SDK."""

import asyncio
from collections.abc import Callable
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.types import Receive, Scope, Send

from harness import loop
from harness.fakes.tools.script import Question, Script, Silence, text

Context = ServerRequestContext[Any]
Outcome = types.CallToolResult | types.InputRequiredResult


class Sdk:
    def __init__(self, script: Callable[[], Script]) -> None:
        self._script = script
        self._server = Server("scripted", version="1", on_list_tools=self._list, on_call_tool=self._call)
        self._sessions = StreamableHTTPSessionManager(self._server)
        self._started = asyncio.Event()
        self._running = loop.submit(self._run())

    def close(self) -> None:
        self._running.cancel()

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._started.wait()
        self._server.instructions = self._script().instructions
        await self._sessions.handle_request(scope, receive, send)

    async def _run(self) -> None:
        async with self._sessions.run():
            self._started.set()
            await asyncio.Event().wait()

    async def _list(self, context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        script = self._script()
        start = int(params.cursor) if params and params.cursor else 0
        end = start + script.page_size
        page = [
            types.Tool(name=name, description=tool.description, input_schema=tool.schema)
            for name, tool in list(script.tools.items())[start:end]
        ]
        return types.ListToolsResult(tools=page, next_cursor=str(end) if end < len(script.tools) else None)

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> Outcome:
        result = self._script().tools[params.name].result
        if isinstance(result, Silence):
            await asyncio.Event().wait()
        if isinstance(result, Question):
            return await _ask(result, context, params)
        return types.CallToolResult.model_validate(text(result) if isinstance(result, str) else result)


async def _ask(question: Question, context: Context, params: types.CallToolRequestParams) -> Outcome:
    """In a session the server sends a request of its own. Without one it has the client call again."""
    answer: types.InputResponse
    if context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
        answer = await context.session.elicit_form(question.message, question.schema, context.request_id)
    elif params.input_responses:
        answer = params.input_responses["form"]
    else:
        form = types.ElicitRequestFormParams(message=question.message, requested_schema=question.schema)
        return types.InputRequiredResult(input_requests={"form": types.ElicitRequest(params=form)})
    return types.CallToolResult.model_validate(text(answer.model_dump_json(include={"action", "content"})))
