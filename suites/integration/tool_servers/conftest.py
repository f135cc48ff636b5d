import pytest

from harness.client import tool_servers
from harness.fakes.tools.mcp import McpServer
from harness.fakes.tools.openapi import OpenApiServer


@pytest.fixture
def library(fake):
    return fake(OpenApiServer)


@pytest.fixture
def kitchen(fake):
    server = fake(McpServer)
    server.offer("cook", "Soup is ready", schema={"type": "object", "properties": {"dish": {"type": "string"}}})
    return server


@pytest.fixture
def connect(configure):
    """`connect(*connections, on=)`: make these the admin's tool servers."""
    return lambda *connections, **where: configure("tool_servers", **tool_servers.listing(*connections), **where)
