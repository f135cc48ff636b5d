import json

import httpx
import pytest

from harness import loop
from harness.fakes.identity.oauth import AuthorizationServer
from harness.fakes.tools.mcp import McpServer
from harness.fakes.tools.openapi import KEY, SPEC, OpenApiServer
from harness.fakes.tools.script import Question


@pytest.mark.parametrize(
    ("dialect", "version"), [("handshake", "2025-11-25"), ("stateless", "2026-07-28"), ("both", "2026-07-28")]
)
def test_the_official_client_lists_calls_and_answers(fake, dialect, version):
    from mcp import Client, types

    server = fake(McpServer)
    server.speaks, server.script.page_size, server.script.instructions = dialect, 1, "Knock first"
    server.offer("cook", "Soup")
    server.offer("book", Question("How many?", {"type": "object", "properties": {"guests": {"type": "integer"}}}))

    async def fill_in(context, question):
        return types.ElicitResult(action="accept", content={"guests": len(question.message)})

    async def visit():
        async with Client(server.endpoint, elicitation_callback=fill_in) as client:
            first = await client.list_tools()
            second = await client.list_tools(cursor=first.next_cursor)
            cooked, booked = await client.call_tool("cook", {"dish": "soup"}), await client.call_tool("book", {})
            return (
                (client.protocol_version, client.instructions),
                [[tool.name for tool in page.tools] for page in (first, second)],
                [cooked.content[0].text, json.loads(booked.content[0].text)],
            )

    greeting, pages, results = loop.submit(visit()).result()

    assert greeting == (version, "Knock first")
    assert pages == [["cook"], ["book"]]
    assert results == ["Soup", {"action": "accept", "content": {"guests": 9}}]
    assert server.calls()[0] == ("cook", {"dish": "soup"})


def test_a_protected_mcp_server_points_to_its_provider_and_checks_scopes(fake):
    from mcp.shared.auth import ProtectedResourceMetadata

    server, authority = fake(McpServer), fake(AuthorizationServer)
    server.authority, server.scopes = authority, ["cook"]
    without_scopes = authority.access_token(authority.sign_in())

    unknown, lacking = (
        httpx.post(server.endpoint, json={}, headers={"Authorization": f"Bearer {token}"}, trust_env=False)
        for token in ("made-up", without_scopes)
    )

    assert (unknown.status_code, lacking.status_code) == (401, 403)
    address = unknown.headers["www-authenticate"].partition("resource_metadata=")[2].strip('"')
    about = ProtectedResourceMetadata.model_validate_json(httpx.get(address, trust_env=False).content)
    assert (str(about.resource), about.scopes_supported) == (server.endpoint, ["cook"])
    assert [str(each).rstrip("/") for each in about.authorization_servers] == [authority.url]


def test_the_openapi_description_is_one_that_fastapi_accepts(in_backend):
    script = """
        import json, sys
        from fastapi.openapi.models import OpenAPI
        print(json.dumps(OpenAPI.model_validate_json(sys.argv[1]).info.title))
    """

    assert in_backend(script, json.dumps(SPEC)) == "Library"


def test_every_described_operation_is_served_and_wants_the_key(fake):
    server = fake(OpenApiServer)
    operations = [(method, path) for path, item in SPEC["paths"].items() for method in item if method != "parameters"]

    with httpx.Client(base_url=server.url, trust_env=False) as client:
        statuses = {
            key: {
                client.request(method, path, json={"title": "Dune"}, headers={"Authorization": key}).status_code
                for method, path in operations
            }
            for key in (f"Bearer {KEY}", "Bearer mistyped")
        }

    assert list(statuses.values()) == [{200}, {401}]
