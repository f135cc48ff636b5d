import pytest

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, UNLISTED_MODEL, conversation
from harness.client import channels
from harness.client.sockets import Socket
from harness.instance.http import ok
from harness.wait import wait_for

pytestmark = pytest.mark.usefixtures("channels_on")


def mention(model):
    return f"<@M:{model}|{model}>"


def wait_for_answer(reader, url, text):
    def found():
        return [each for each in ok(reader.client().get(url)) if each["content"] == text]

    return wait_for(found, what=f"the answer {text!r}")[0]


def test_a_mentioned_model_answers_in_a_thread(admin, user, upstream):
    channel = channels.create(admin, writers=[user])
    upstream.queue(reply.text("Try ", "soup"))

    question = channel.post(user, f"{mention(MODEL)} what is for lunch?")

    answer = wait_for_answer(admin, f"{question.url}/thread", "Try soup")
    assert (answer["parent_id"], answer["meta"]["model_id"]) == (question.id, MODEL)
    assert conversation(upstream.chat_requests()[0])[-1] == ("user", f"{user.name}: {MODEL} what is for lunch?")


@pytest.mark.since("0.11.0")
def test_an_admin_can_have_models_answer_in_the_channel_itself(admin, upstream, configure):
    configure("admin", CHANNEL_MODEL_RESPONSE_MODE="channel")
    channel = channels.create(admin)
    upstream.queue(reply.text("Soup"))

    channel.post(admin, f"{mention(MODEL)} lunch?")

    assert wait_for_answer(admin, f"{channel.url}/messages", "Soup")["parent_id"] is None


def test_a_model_is_told_its_thread_and_nothing_else_of_the_channel(admin, user, upstream):
    channel = channels.create(admin, writers=[user])
    channel.post(admin, "Unrelated gossip")
    question = channel.post(admin, "Lunch?")
    channel.post(user, "No fish", thread=question)
    upstream.queue(reply.text("Soup"))

    channel.post(admin, f"{mention(MODEL)} ideas?", thread=question)

    wait_for_answer(user, f"{question.url}/thread", "Soup")
    system = conversation(upstream.chat_requests()[0])[0][1]
    assert f"{admin.name}: Lunch?\n\n{user.name}: No fish" in system
    assert "gossip" not in system


def test_quoting_a_model_asks_it_again_without_a_mention(admin, upstream):
    channel = channels.create(admin)
    upstream.queue(reply.text("Soup"), reply.text("Tomato"))
    question = channel.post(admin, f"{mention(SECOND_MODEL)} lunch?")
    first = wait_for_answer(admin, f"{question.url}/thread", "Soup")

    channel.post(admin, "Which one?", thread=question, reply_to_id=first["id"])

    assert wait_for_answer(admin, f"{question.url}/thread", "Tomato")["meta"]["model_id"] == SECOND_MODEL


def test_a_mention_reaches_only_the_models_that_its_author_may_use(admin, user, upstream):
    channel = channels.create(admin, writers=[user])
    upstream.queue(reply.text("Soup", model=MODEL))

    question = channel.post(user, f"{mention(UNLISTED_MODEL)} {mention(MODEL)} lunch?")

    wait_for_answer(user, f"{question.url}/thread", "Soup")
    assert [each["model"] for each in upstream.chat_requests()] == [MODEL]
    assert channel.messages(user)[0]["reply_count"] == 1


@pytest.mark.regression(28631, fixed_in="0.11.1")
def test_a_model_can_be_set_to_rewrite_only_ones_own_message(admin, user, upstream):
    channel, tab = channels.create(admin, writers=[user]), Socket(user.client())
    theirs, own = channel.post(admin, "House rules"), channel.post(user, "A draft")
    form = {"model": MODEL, "messages": [{"role": "user", "content": "Rewrite it"}], "stream": True}
    form |= {"chat_id": f"channel:{channel.id}", "session_id": tab.id}
    upstream.queue(reply.text("Rewritten"))

    sent = [user.client().post("/api/chat/completions", json=form | {"id": each.id}) for each in (theirs, own)]

    assert [each.status_code for each in sent] == [403, 200]
    assert wait_for_answer(admin, f"{channel.url}/messages", "Rewritten")["id"] == own.id
    assert admin.client().get(theirs.url).json()["content"] == "House rules"


@pytest.mark.regression(31998, fixed_in="0.12.0")
def test_an_answer_shows_while_it_is_being_written(admin, upstream):
    channel, hold = channels.create(admin), reply.Hold()
    watching = Socket(admin.client())
    upstream.queue(reply.text("Tomato", hold, " soup"))

    question = channel.post(admin, f"{mention(MODEL)} lunch?")

    partial = channels.wait_for_event(watching, "message:update", "Tomato")
    hold.release()
    assert partial["data"]["data"]["content"] == "Tomato"
    wait_for_answer(admin, f"{question.url}/thread", "Tomato soup")
