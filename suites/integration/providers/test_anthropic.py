"""A connection to Anthropic."""

import anthropic
import pytest

from harness import reply
from harness.chat import ask
from harness.client import connections, models, sdks
from harness.fakes.models.anthropic import Anthropic

MODEL = "claude-small"
HELLO = {"model": MODEL, "max_tokens": 50, "messages": [{"role": "user", "content": "Hello"}]}
NAMES = {"claude-small": "Claude Small", "claude-medium": "Claude Medium", "claude-large": "Claude Large"}


@pytest.fixture
def claude(instance, fake):
    connections.add(instance, fake(Anthropic))
    return fake(Anthropic)


def test_every_page_of_models_is_listed_by_display_name(instance, admin, fake):
    index = connections.add(instance, fake(Anthropic), public=False)

    one_connection = admin.client().get(f"/openai/models/{index}").json()["data"]

    assert {model["id"]: model["name"] for model in one_connection} == NAMES
    assert {id_: models.listed(admin)[id_]["name"] for id_ in NAMES} == NAMES


def test_verifying_lists_the_models_and_fails_for_a_refused_key(instance, admin, fake):
    instance.allow_traceback("key is not valid", because="Anthropic refuses the key")
    claude = fake(Anthropic)
    form = {"url": claude.base_url, "key": claude.key}

    good = admin.client().post("/openai/verify", json=form)
    claude.fail("refused")
    bad = admin.client().post("/openai/verify", json=form)

    assert ([model["id"] for model in good.json()["data"]], bad.is_error) == (list(NAMES), True)


def test_a_chat_goes_through_the_compatible_route(user, claude):
    claude.queue(reply.text("Good ", "morning"))

    answer = ask(user.client(), "Hello", model=MODEL)

    assert (answer.content, len(claude.requests(f"{claude.root}/chat/completions"))) == ("Good morning", 1)


@pytest.mark.since("0.11.0")
@pytest.mark.regression(27675, fixed_in="0.11.1")
def test_a_message_passes_unchanged_under_the_connections_key(instance, user, fake):
    claude = fake(Anthropic)
    connections.add(instance, claude, prefix_id="lab")
    claude.queue(reply.text("Hi"))
    form = HELLO | {"system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]}

    answered = user.client().post("/api/v1/messages", json=form | {"model": f"lab.{MODEL}"})

    assert answered.status_code == 200
    sent = claude.wait_for(f"{claude.root}/messages")
    assert (sent.json(), sent.headers.get("x-api-key"), "authorization" in sent.headers) == (form, claude.key, False)
    assert answered.json()["content"] == [{"type": "text", "text": "Hi"}]


@pytest.mark.since("0.11.0")
def test_a_stream_keeps_its_signed_thinking_and_tool_calls(user, claude):
    claude.queue(reply.text(reply.reasoning("Hm"), "Let me see", reply.call("weather", {"city": "Oslo"})))

    with sdks.anthropic_client(user).messages.stream(**HELLO) as stream:
        thinking, text, call = stream.get_final_message().content

    assert (thinking.signature, text.text, call.input) == ("scripted", "Let me see", {"city": "Oslo"})


@pytest.mark.since("0.11.0")
def test_anthropics_own_error_reaches_the_caller(user, claude):
    claude.queue(reply.error(429, "Slow down"))

    with pytest.raises(anthropic.RateLimitError) as refusal:
        sdks.anthropic_client(user).messages.create(**HELLO)

    assert refusal.value.body["error"] == {"type": "rate_limit_error", "message": "Slow down"}


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize("how", ["malformed", "empty"])
def test_an_unreadable_token_count_is_a_bad_gateway(user, claude, how):
    claude.fail(how, "/count_tokens")

    assert user.client().post("/api/v1/messages/count_tokens", json=HELLO).status_code == 502


@pytest.mark.regression(31341, fixed_in="0.12.0")
def test_an_empty_list_of_tools_is_not_passed_to_another_provider(user, upstream):
    upstream.queue(reply.text("Hi"))

    user.client().post("/api/v1/messages", json=HELLO | {"model": "scripted", "tools": []})

    assert "tools" not in upstream.chat_requests()[0]


@pytest.mark.regression(29799, fixed_in="0.11.4")
def test_unsigned_thinking_is_not_passed_to_another_provider(user, upstream):
    upstream.queue(reply.text("Bye"))
    blocks = [{"type": "thinking", "thinking": "A greeting", "signature": ""}, {"type": "text", "text": "Hi"}]
    messages = [*HELLO["messages"], {"role": "assistant", "content": blocks}, {"role": "user", "content": "Goodbye"}]

    user.client().post("/api/v1/messages", json=HELLO | {"model": "scripted", "messages": messages})

    assert upstream.chat_requests()[0]["messages"][1]["content"] == "Hi"
