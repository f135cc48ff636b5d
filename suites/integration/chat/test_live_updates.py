"""What the tab is told while a reply is written. The stored chat shows none of it until a reload."""

import pytest

from harness import reply
from harness.chat import ask, begin_story
from harness.client import files, folders, functions, knowledge, models, tools
from harness.fakes.media import samples
from harness.instance.http import ok


def told(answer, kind):
    return [event["data"] for event in answer.events if event["type"] == kind]


def completions(answer, field):
    return [data[field] for data in told(answer, "chat:completion") if field in data]


@pytest.mark.since("0.12.0")
def test_the_tab_follows_reasoning_a_call_its_result_and_the_answer_item_by_item(admin, upstream):
    call = reply.call("add", '{"a": 1, "b": 2}', id="call_1")
    upstream.queue(reply.text(reply.reasoning("Hm"), "Let me ", "add", call), reply.text("It is ", "3"))

    answer = ask(admin.client(), "1 + 2?", tool_ids=[tools.create(admin).id])

    steps = [step for step in told(answer, "response:completion") if "output_index" in step]
    stored = answer.message["output"]
    assert list(dict.fromkeys((step["output_index"], step["type"]) for step in steps)) == [
        (0, "response.output_item.added"),
        (0, "response.reasoning_text.delta"),
        (0, "response.output_item.done"),
        (1, "response.output_text.delta"),
        (2, "response.output_item.added"),
        (2, "response.function_call_arguments.delta"),
        (2, "response.function_call_arguments.done"),
        (2, "response.output_item.done"),
        (1, "response.output_item.done"),
        (3, "response.output_item.done"),
        (4, "response.output_text.delta"),
    ]
    written = ["".join(step.get("delta", "") for step in steps if step["output_index"] == n) for n in range(5)]
    assert written == ["Hm", "Let me add", '{"a": 1, "b": 2}', "", "It is 3"]
    assert all((step.get("item_id") or step["item"]["id"]) == stored[step["output_index"]]["id"] for step in steps)
    assert [step["item"] for step in steps if step["output_index"] == 3] == [stored[3]]


@pytest.mark.since("0.11.1")
def test_the_tab_can_ask_for_fewer_and_larger_pieces(user, upstream):
    upstream.queue(reply.text(*"abcdefg"))

    answer = ask(user.client(), "The alphabet?", params={"stream_delta_chunk_size": 3})

    pieces = [step["delta"] for step in told(answer, "response:completion") if "delta" in step]
    assert ("".join(pieces), len(pieces)) == ("abcdefg", 3)


@pytest.mark.since("0.11.1")
def test_the_tab_is_given_reasoning_without_its_tags_before_the_end(user, upstream):
    upstream.queue(reply.text("<think>", "Hm", "</think>Yes"))

    answer = ask(user.client(), "Is it?")

    early = [data["output"] for data in told(answer, "chat:completion") if "output" in data and not data.get("done")]
    shown = [[(item["type"], item["content"][0]["text"]) for item in output] for output in early[-1:]]
    assert shown == [[("reasoning", "Hm"), ("message", "Yes")]]


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_the_tab_is_told_the_usage_and_then_that_the_reply_is_done(user, upstream, stream):
    upstream.queue(reply.text("Hi", usage=(7, 3)))

    answer = ask(user.client(), "Hello", stream=stream)

    *earlier, last = told(answer, "chat:completion")
    assert [data["usage"]["total_tokens"] for data in earlier if "usage" in data][:1] == [10]
    assert (last.get("done"), last.get("output"), last.get("title")) == (True, answer.message["output"], "New Chat")


@pytest.mark.since("0.11.1")
def test_the_sidebar_is_told_which_chat_and_folder_got_a_reply(user, upstream):
    folder = folders.create(user)
    upstream.queue(reply.text("Hi"))

    answer = ask(user.client(), "Hello", folder_id=folder.id)

    assert told(answer, "chat:list")[-1:] == [{"chat_id": answer.chat_id, "folder_id": folder.id}]


@pytest.mark.since("0.11.4")
def test_the_tab_is_given_what_remains_of_a_stopped_reply(user, upstream):
    turn, _ = begin_story(upstream, user.client())

    ok(user.client().post(f"/api/tasks/chat/{turn.chat_id}/stop"))

    [item] = turn.wait_for_event("chat:tasks:cancel", containing="Once upon")["data"]["output"]
    assert (item["status"], item["content"][0]["text"]) == ("incomplete", "Once upon")


def test_the_tab_follows_the_search_of_a_presets_knowledge_and_gets_its_sources(admin, upstream):
    base = knowledge.create(admin, files=[files.upload(admin, "soup.txt", "It needs salt")])
    preset = models.create(admin, meta={"knowledge": [base.attachment]})
    upstream.queue(reply.task("queries", ["salt"]), reply.text("Salt"))

    answer = ask(admin.client(), "What is missing?", model=preset.id, params={"function_calling": "legacy"})

    search = {"action": "knowledge_search", "query": "What is missing?"}
    assert told(answer, "status") == [
        search | {"done": False},
        {"action": "queries_generated", "queries": ["salt"], "done": False},
        {"action": "sources_retrieved", "count": 1, "done": True},
        search | {"done": True, "hidden": True},
    ]
    assert [[source["document"] for source in each] for each in completions(answer, "sources")] == [[["It needs salt"]]]


def test_a_page_that_the_provider_cites_becomes_a_source(user, upstream):
    url = "https://boats.test/ferry"
    cited = {"type": "url_citation", "url_citation": {"url": url, "title": "Ferry"}}
    upstream.queue(reply.text("At nine", reply.delta(annotations=[cited, {"type": "file_citation"}])))

    answer = ask(user.client(), "When?")

    source = {"source": {"name": "Ferry", "url": url}, "document": ["Ferry"]}
    assert told(answer, "source") == answer.sources == [source | {"metadata": [{"source": url, "name": "Ferry"}]}]


def test_a_status_in_the_providers_stream_is_shown_and_kept(user, upstream):
    status = {"description": "Looking", "done": True}
    upstream.queue(reply.text(reply.raw({"event": {"type": "status", "data": status}}), "Found"))

    answer = ask(user.client(), "Where?")

    assert told(answer, "status") == answer.message.get("statusHistory") == [status]


def test_a_picture_in_a_stream_is_shown_at_once(user, upstream):
    picture = {"type": "image_url", "image_url": {"url": samples.data_url(samples.png())}}
    upstream.queue(reply.text(reply.delta(images=[picture]), "Here"))

    answer = ask(user.client(), "Draw one")

    [shown] = told(answer, "chat:message:files") + told(answer, "files")
    assert [user.client().get(file["url"]).content for file in shown["files"]] == [samples.png()]


def test_the_tab_is_given_a_reply_as_an_outlet_filter_left_it(admin, user, upstream):
    source = """
        class Filter:
            def outlet(self, body):
                body["messages"][-1]["content"] = "Redacted"
                return body
    """
    functions.create(admin, source, everywhere=True)
    upstream.queue(reply.text("A secret"))

    answer = ask(user.client(), "Tell me")

    question = answer.message["parentId"]
    shown = [[(each["id"], each["content"]) for each in data["messages"]] for data in told(answer, "chat:outlet")]
    assert shown == [[(question, "Tell me"), (answer.id, "Redacted")]]


def test_the_tab_is_told_of_a_providers_error_after_a_tool_call(user, upstream):
    upstream.queue(reply.tool_call("get_current_timestamp"), reply.error(429, "Slow down"))

    answer = ask(user.client(), "The time?")

    assert ["Slow down" in str(data["error"]["content"]) for data in told(answer, "chat:message:error")] == [True]
