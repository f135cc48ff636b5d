"""What the server adds to a reply for a program, which has no tab and no stored chat."""

import json

import pytest

from harness import reply
from harness.chat import MODEL
from harness.client import files, functions

URL = "/api/chat/completions"
FORM = {"model": MODEL, "messages": [{"role": "user", "content": "What is missing?"}]}


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_the_sources_of_a_reply_come_with_it(user, upstream, stream):
    file = files.upload(user, "soup.txt", "It needs salt")
    upstream.queue(reply.text("Salt"))

    response = user.client().post(URL, json=FORM | {"files": [file.attachment], "stream": stream})

    first = json.loads(response.text.partition("\n\n")[0].removeprefix("data: "))
    assert [source["document"] for source in first.get("sources", [])] == [["It needs salt"]]
    assert "Salt" in response.text


@pytest.mark.since("0.10.0")
@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_an_outlet_filter_is_given_the_whole_reply(admin, user, upstream, listener, target, stream):
    source = f"""
        import httpx

        class Filter:
            async def outlet(self, body):
                async with httpx.AsyncClient(trust_env=False) as client:
                    await client.post("{listener.route("POST", "/outlet")}", json=body)
                return body
    """
    functions.create(admin, source, everywhere=True)
    parts = reply.reasoning("Let me "), reply.reasoning("see"), "Some ", "salt"
    upstream.queue(reply.text(*parts, usage=(7, 3), finish_reason="length"))

    user.client().post(URL, json=FORM | {"stream": stream})

    body = listener.wait_for("/outlet").json()
    answer = body["messages"][-1]
    said = [(message["role"], message["content"]) for message in body["messages"]]
    assert said == [("user", "What is missing?"), ("assistant", "Some salt")]
    assert (body["model"], body["id"], answer["usage"]["total_tokens"]) == (MODEL, answer["id"], 10)
    if stream:
        items = [(item["type"], item["content"][0]["text"]) for item in answer["output"]]
        assert items == [("reasoning", "Let me see"), ("message", "Some salt")]
    if target.has("0.12.0"):
        assert answer["finish_reason"] == "length"
