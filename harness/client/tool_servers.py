"""Connections to tool servers, as the admin's dialog saves them: `configure("tool_servers", **listing(...))`."""

from typing import Any

import httpx

from harness.client import config as settings
from harness.client.actors import Actor
from harness.client.grants import EVERYONE, Principals, grants
from harness.fakes.tools.mcp import McpServer
from harness.fakes.tools.openapi import OpenApiServer
from harness.instance.http import Client, ok
from harness.instance.instance import Instance

Json = dict[str, Any]

# What a chat's `tool_ids` call the connections that keep their usual ids.
LIBRARY, KITCHEN = "server:library", "server:mcp:kitchen"


def connection(
    url: str,
    id: str,
    *,
    key: str | None = None,
    readers: Principals = (EVERYONE,),
    config: Json | None = None,
    info: Json | None = None,
    **fields: Any,
) -> Json:
    return {
        "type": "openapi",
        "url": url,
        "spec_type": "url",
        "path": "openapi.json",
        "auth_type": "bearer" if key else "none",
        "key": key or "",
        "config": {"enable": True, "function_name_filter_list": "", "access_grants": grants(readers), **(config or {})},
        "info": {"id": id, "name": id.title(), "description": f"The tools of the {id}", **(info or {})},
        **fields,
    }


def openapi(server: OpenApiServer, id: str = "library", **options: Any) -> Json:
    """The options are those of `connection`, or other fields such as `auth_type` and `headers`."""
    return connection(server.url, id, **{"key": server.key, **options})


def mcp(server: McpServer, id: str = "kitchen", **options: Any) -> Json:
    return connection(server.endpoint, id, **{"type": "mcp", "key": server.key, **options})


def mcp_with_oauth(admin: Actor, server: McpServer, **form: Any) -> Json:
    """Register a client for the connection "kitchen". With a `client_secret` it is a static one."""
    registered = ok(register(admin, server, **form))
    kind = "oauth_2.1_static" if "client_secret" in form else "oauth_2.1"
    return mcp(server, auth_type=kind, info={"oauth_client_info": registered["oauth_client_info"]})


def register(admin: Actor, server: McpServer, **form: Any) -> httpx.Response:
    form = {"url": server.endpoint, "client_id": "kitchen", **form}
    return admin.client().post("/api/v1/configs/oauth/clients/register", params={"type": "mcp"}, json=form)


def listing(*connections: Json) -> Json:
    return {"TOOL_SERVER_CONNECTIONS": list(connections)}


def allow_personal(instance: Instance, allowed: bool = True) -> None:
    """Set Direct Integrations for this test. Releases without that switch always allow a person's own servers."""
    if instance.target.has("0.11.4") or not allowed:
        instance.until_test_ends.enter_context(settings.preserved(instance.client(), "connections"))
        settings.change(instance.client(), "connections", ENABLE_DIRECT_INTEGRATIONS=allowed)


def listed(person: Actor) -> dict[str, Json]:
    """What that person's tools menu shows, by id."""
    return {tool["id"]: tool for tool in ok(person.client().get("/api/v1/tools/"))}


class Authorization:
    """A person's way through the provider of the connection "kitchen", one redirect at a time."""

    def __init__(self, person: Actor) -> None:
        self.browser = Client(person.instance, person.token, person.name, cookies=True)
        self.began = self.browser.get("/oauth/clients/mcp:kitchen/authorize")

    def consent(self) -> str:
        """Visit the provider, and give the address to which it sends the person back."""
        return httpx.get(self.began.headers["location"], trust_env=False, timeout=60).headers["location"]

    def finish(self) -> httpx.Response:
        """The answer to the callback, or the one with which Open WebUI refused to begin."""
        return self.browser.get(self.consent()) if self.began.is_redirect else self.began
