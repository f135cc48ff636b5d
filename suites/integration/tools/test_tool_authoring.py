import json

import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import tools
from harness.client.sockets import Socket
from harness.fakes.media import samples


@pytest.fixture
def run(admin, user, upstream):
    """Install a tool, and have the model call its `work` in a chat of `user`."""

    def run(source, arguments=None, **options):
        tool = tools.create(admin, source, readers=[user])
        upstream.queue(reply.tool_call("work", arguments), reply.text("Done"))
        return ask(user.client(), "Go", tool_ids=[tool.id], **options)

    return run


def test_hints_and_docstring_become_the_schema_without_injected_arguments(run, upstream):
    source = '''
        from typing import Literal

        class Tools:
            def work(self, city: str, unit: Literal["C", "F"] = "C", __user__: dict = None) -> str:
                """
                Get the weather.

                :param city: Where to look.
                """
                return f"20 {unit} in {city}"

            def _helper(self) -> str:
                """Not for the model."""
    '''

    answer = run(source, {"city": "Oslo"})

    offered = {each["function"]["name"]: each["function"] for each in upstream.chat_requests()[0]["tools"]}
    schema = offered["work"]["parameters"]
    assert "_helper" not in offered
    assert offered["work"]["description"].strip() == "Get the weather."
    assert (list(schema["properties"]), schema["required"]) == (["city", "unit"], ["city"])
    assert schema["properties"]["city"] == {"type": "string", "description": "Where to look."}
    assert schema["properties"]["unit"]["enum"] == ["C", "F"]
    assert answer.tool_results == ["20 C in Oslo"]


def test_a_tool_is_told_who_calls_it_and_the_model_cannot_say_otherwise(run, admin, user):
    source = """
        class Tools:
            async def work(self, __user__, __chat_id__, __message_id__, __model__, __messages__, __request__):
                return {
                    "user": [__user__["id"], __user__["role"]],
                    "message": [__chat_id__, __message_id__],
                    "model": __model__["id"],
                    "question": __messages__[-1]["content"],
                    "path": __request__.url.path,
                }
    """

    answer = run(source, {"__user__": {"id": admin.id, "role": "admin"}})

    assert json.loads(answer.tool_results[0]) == {
        "user": [user.id, "user"],
        "message": [answer.chat_id, answer.id],
        "model": MODEL,
        "question": "Go",
        "path": "/api/chat/completions",
    }


def test_the_status_and_citations_of_a_tool_are_sent_and_kept(run):
    answer = run("""
        class Tools:
            async def work(self, __event_emitter__):
                await __event_emitter__({"type": "status", "data": {"description": "Looking", "done": True}})
                cited = {"source": {"name": "Atlas"}, "document": ["Oslo"], "metadata": [{"source": "Atlas"}]}
                await __event_emitter__({"type": "citation", "data": cited})
                return "Found"
    """)

    status = {"description": "Looking", "done": True}
    assert {"type": "status", "data": status} in answer.events
    assert answer.message["statusHistory"] == [status]
    assert [each["source"]["name"] for each in answer.sources] == ["Atlas"]


def test_a_tool_asks_the_tab_that_started_the_chat(run, user):
    tab, other_tab = Socket(user.client()), Socket(user.client())
    tab.answer("events", lambda event: "Oslo" if event["data"]["type"] == "input" else None)
    source = """
        class Tools:
            async def work(self, __event_call__):
                return "You said " + await __event_call__({"type": "input", "data": {"title": "Which city?"}})
    """

    answer = run(source, socket=tab)

    assert answer.tool_results == ["You said Oslo"]
    other_tab.wait_for("events", lambda event: "Done" in str(event))
    assert other_tab.events("events", lambda event: event["data"]["type"] == "input") == []


def test_a_page_from_a_tool_is_embedded_and_not_sent_to_the_model(run, upstream):
    answer = run("""
        from fastapi.responses import HTMLResponse

        class Tools:
            def work(self):
                return HTMLResponse("<b>Chart</b>", headers={"Content-Disposition": "inline"})
    """)

    assert answer.output("function_call_output")[0]["embeds"] == ["<b>Chart</b>"]
    assert "Chart" not in str(upstream.chat_requests()[1]["messages"])


@pytest.mark.regression(32380, fixed_in="0.12.1")
def test_a_tool_gets_an_empty_list_of_files_when_nothing_is_attached(run):
    answer = run("class Tools:\n    def work(self, __files__): return repr(__files__)")

    assert answer.tool_results == ["[]"]


@pytest.mark.regression(29665, fixed_in="0.11.4")
def test_a_picture_deep_in_a_result_reaches_the_model_as_a_picture_and_not_as_text(run, upstream):
    picture = samples.data_url(samples.png())

    run(f"class Tools:\n    def work(self): return {{'pages': [{{'title': 'Home', 'shot': '{picture}'}}]}}")

    messages = upstream.chat_requests()[1]["messages"]
    [result] = [str(message["content"]) for message in messages if message["role"] == "tool"]
    assert ("Home" in result, "base64" in result) == (True, False)
    assert {"type": "image_url", "image_url": {"url": picture}} in messages[-1]["content"]
