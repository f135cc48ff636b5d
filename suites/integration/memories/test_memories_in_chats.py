"""What a model is told of a person's memories."""

import pytest

from harness import reply
from harness.chat import ask, offered_tools
from harness.client import memories, models
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.10.0")

CAT = "My cat is called Pebble"
TEA = "I drink green tea"


@pytest.fixture
def told(upstream):
    """Ask about the cat with memory on, and give the system prompt that the model got."""

    def system_prompt(person, **options):
        upstream.queue(reply.text("Pebble."))
        ask(person.client(), "What is my cat called?", **{"features": {"memory": True}} | options)
        return "".join(each["content"] for each in upstream.chat_requests()[-1]["messages"] if each["role"] == "system")

    return system_prompt


def test_the_askers_memories_follow_the_system_prompt(user, admin, told):
    memories.add(user, CAT)
    memories.add(admin, "My cat is called Soot")

    prompt = told(user, system="Be brief.")

    assert prompt.startswith("Be brief.")
    assert CAT in prompt
    assert "Soot" not in prompt


def test_personal_memories_are_always_told_and_others_when_relevant(user, told, configure):
    configure("retrieval", RELEVANCE_THRESHOLD=0.7)
    memories.add(user, TEA, type="user")
    memories.add(user, CAT)
    memories.add(user, "Rye bread needs a starter")

    prompt = told(user)

    assert f"[User Memory]\n- {TEA}\n\n[Relevant Context]\n- {CAT}\n</memory_context>" in prompt


@pytest.mark.known_bug("Changing only the type of a memory leaves the old type in the vector store")
def test_a_memory_that_is_no_longer_personal_is_told_as_context(user, told):
    memory = memories.add(user, CAT, type="user")

    ok(user.client().post(f"{memory.url}/update", json={"type": "context"}))

    assert f"[Relevant Context]\n- {CAT}" in told(user)


@pytest.mark.parametrize(
    "switch",
    [
        "chat",
        pytest.param("permission", marks=pytest.mark.regression(27668, fixed_in="0.11.1")),
        pytest.param("model", marks=pytest.mark.since("0.11.0")),
    ],
)
def test_each_switch_keeps_memories_from_the_model(admin, user, told, configure, switch):
    memories.add(user, CAT, type="user")
    forgetful = models.create(admin, meta={"capabilities": {"memory": False}}, readers=[user])
    assert CAT in told(user)

    if switch == "permission":
        configure("permissions", features={"memories": False})
    options = {"chat": {"features": {"memory": False}}, "model": {"model": forgetful.id}, "permission": {}}

    assert CAT not in told(user, **options[switch])


@pytest.mark.regression(30228, fixed_in="0.11.4")
def test_with_memories_switched_off_the_model_gets_neither_them_nor_their_tools(user, told, configure, upstream):
    memories.add(user, CAT)
    assert (CAT in told(user), "add_memory" in offered_tools(upstream.chat_requests()[0])) == (True, True)

    configure("admin", ENABLE_MEMORIES=False)

    assert (CAT in told(user), "add_memory" in offered_tools(upstream.chat_requests()[1])) == (False, False)


@pytest.mark.regression(28292, fixed_in="0.11.1")
def test_memories_are_told_in_one_order_whatever_the_question(user, upstream):
    for memory in CAT, TEA:
        memories.add(user, memory)
    upstream.queue(reply.text("Yes"), reply.text("Yes"))

    for question in CAT, TEA:
        ask(user.client(), question, features={"memory": True})

    first, second = (request["messages"][0]["content"] for request in upstream.chat_requests())
    assert (CAT in first, TEA in first, first) == (True, True, second)
