"""What a model is told of a person's memories."""

import pytest

from harness import reply
from harness.chat import ask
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


@pytest.mark.parametrize("switch", ["chat", "permission", pytest.param("model", marks=pytest.mark.since("0.11.0"))])
def test_each_switch_keeps_memories_from_the_model(admin, user, told, configure, switch):
    memories.add(user, CAT)
    forgetful = models.create(admin, meta={"capabilities": {"memory": False}}, readers=[user])
    assert CAT in told(user)

    if switch == "permission":
        configure("permissions", features={"memories": False})
    options = {"chat": {"features": {"memory": False}}, "model": {"model": forgetful.id}, "permission": {}}

    assert CAT not in told(user, **options[switch])
