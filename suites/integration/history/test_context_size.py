"""How full a chat's context is taken to be, and the compaction that starts by itself when it is too full."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import chats, tools
from harness.fakes.media import samples
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.11.0")

THRESHOLD = 5000


@pytest.fixture(autouse=True)
def _on(configure):
    configure(
        "chats",
        ENABLE_CONTEXT_COMPACTION=True,
        CONTEXT_COMPACTION_TOKEN_THRESHOLD=THRESHOLD,
        CONTEXT_COMPACTION_PROMPT_TEMPLATE="Shorten {{COMPACTED_MESSAGES}}",
    )


def tokens(person, url):
    return ok(person.client().get(url))["context_usage"]["tokens"]


@pytest.mark.regression(28590, fixed_in="0.11.1")
def test_the_input_that_llama_cpp_had_cached_counts_once(user, upstream):
    usage = {"prompt_tokens": 3000, "completion_tokens": 10}
    timings = {"prompt_n": 100, "cache_n": 2900, "predicted_n": 10}
    upstream.queue(reply.text("Hi", reply.raw({"choices": [], "usage": usage, "timings": timings})))

    answer = ask(user.client(), "Hello")

    assert tokens(user, answer.chat_url) == 3010


@pytest.mark.regression(31915, fixed_in="0.12.0")
def test_a_picture_inside_a_chat_does_not_count_as_text(user):
    document = chats.document("Photo", "What is it?", "An otter")
    document["messages"][0]["files"] = [{"type": "image", "url": samples.data_url(bytes(100_000))}]

    chat = chats.restore(user, document)

    assert 0 < tokens(user, chat.url) < 100


@pytest.fixture
def long_run(admin, upstream):
    """Three rounds of calls, of which the provider counts the last as too long. Gives the answer."""

    def run(**options):
        upstream.queue(
            *(reply.text(reply.call("add", {"a": n, "b": 0}), usage=(n, 1)) for n in (10, 20, THRESHOLD + 1)),
            reply.text("The gist", when="Shorten"),
            reply.text("Done", usage=(30, 1)),
        )
        return ask(admin.client(), "Add them up", tool_ids=[tools.create(admin).id], **options)

    return run


@pytest.mark.since("0.12.0")
@pytest.mark.regression(32306, fixed_in="0.12.1")
def test_a_long_run_of_calls_is_compacted_and_the_next_turn_goes_on_from_there(admin, upstream, long_run):
    answer = long_run()
    upstream.queue(reply.text("Welcome"))

    ask(admin.client(), "Thanks", after=answer)

    for request in upstream.chat_requests()[-2:]:
        assert ["The gist" in str(request), "The sum is 10" in str(request)] == [True, False]


@pytest.mark.since("0.12.1")
@pytest.mark.regression(32491, fixed_in="0.12.3")
def test_an_attachment_stays_out_of_the_summary_and_is_given_again_after_it(upstream, long_run):
    long_run(files=[{"type": "text", "name": "soup.txt", "content": "It needs saffron"}])

    summarising, answering = (str(request["messages"]) for request in upstream.chat_requests()[-2:])

    assert ["Add them up" in summarising, "saffron" in summarising] == [True, False]
    assert ["The gist" in answering, "saffron" in answering] == [True, True]
