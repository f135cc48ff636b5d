"""A connection to Azure OpenAI, by its address with deployments and by its newer one."""

import pytest

from harness import reply
from harness.chat import ask, conversation
from harness.client import connections, sdks
from harness.fakes.models.azure import API_VERSION, DEPLOYMENTS, Azure, AzureV1
from harness.fakes.models.embeddings import embed

both_addresses = pytest.mark.parametrize("kind", [Azure, AzureV1], ids=["deployments", "v1"])


@both_addresses
def test_verifying_lists_the_models_or_shows_the_refusal(admin, fake, kind):
    azure = fake(kind)
    form = {"url": azure.base_url, "key": azure.key, "config": azure.settings}

    good = admin.client().post("/openai/verify", json=form)
    azure.fail("refused")
    bad = admin.client().post("/openai/verify", json=form)

    assert tuple(model["id"] for model in good.json()["data"]) == DEPLOYMENTS
    assert (bad.status_code, "key is not valid" in bad.text) == (401, True)


@pytest.mark.parametrize("marked", [{}, {"provider": "", "azure": True}], ids=["by-provider", "by-older-flag"])
def test_a_chat_goes_to_its_deployment_with_only_the_parameters_that_azure_knows(instance, user, fake, marked):
    azure = fake(Azure)
    connections.add(instance, azure, **marked)
    azure.queue(reply.text("Good ", "morning"))

    answer = ask(user.client(), "Hello", model="gpt-4o", params={"temperature": 0.2, "top_k": 7})

    sent = azure.wait_for("/openai/deployments/gpt-4o/chat/completions")
    assert (answer.content, sent.query["api-version"]) == ("Good morning", API_VERSION)
    assert (sent.json()["temperature"], "top_k" in sent.json()) == (0.2, False)


def test_a_chat_at_the_newer_address_names_its_model_in_the_body(instance, user, fake):
    azure = fake(AzureV1)
    connections.add(instance, azure)
    azure.queue(reply.text("Hi"))

    answer = ask(user.client(), "Hello", model="gpt-4o")

    sent = azure.wait_for("/openai/v1/chat/completions")
    assert (answer.content, sent.json()["model"], dict(sent.query)) == ("Hi", "gpt-4o", {})


def test_a_reasoning_model_gets_its_own_limit_and_role_and_no_temperature(instance, admin, fake):
    azure = fake(Azure)
    connections.add(instance, azure)
    azure.queue(reply.text("Hi", model="o3"))

    ask(admin.client(), "Hello", model="o3", system="Be brief.", params={"max_tokens": 50, "temperature": 0.2})

    [sent] = azure.chat_requests()
    assert (sent["max_completion_tokens"], sent.keys() & {"max_tokens", "temperature"}) == (50, set())
    assert conversation(sent)[0] == ("developer", "Be brief.")


@both_addresses
def test_texts_are_embedded_by_a_deployment(instance, admin, fake, kind):
    connections.add(instance, fake(kind))

    made = sdks.openai_client(admin).embeddings.create(model=DEPLOYMENTS[2], input="otters", encoding_format="float")

    assert (made.data[0].embedding, made.model) == (embed("otters"), DEPLOYMENTS[2])


NO_SUCH_ROUTE = pytest.mark.known_bug("It is sent below the deployment; Azure's own client uses /openai/responses")


@pytest.mark.parametrize("kind", [pytest.param(Azure, marks=NO_SUCH_ROUTE), AzureV1], ids=["deployments", "v1"])
def test_a_chat_is_answered_through_the_responses_api(instance, user, fake, kind):
    connections.add(instance, fake(kind), api_type="responses")
    fake(kind).queue(reply.text("Hi"))

    assert ask(user.client(), "Hello", model="gpt-4o").content == "Hi"


@pytest.mark.regression(32805, fixed_in="0.12.4")
def test_replayed_reasoning_loses_the_fields_that_azure_rejects(instance, user, fake):
    azure = fake(AzureV1)
    connections.add(instance, azure, api_type="responses")
    azure.queue(reply.text("Bye"))
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    earlier = {"role": "assistant", "content": "", "output": [thought | {"status": "completed", "duration": 2}]}
    messages = [{"role": "user", "content": "Hello"}, earlier, {"role": "user", "content": "Goodbye"}]

    answered = user.client().post("/openai/chat/completions", json={"model": "gpt-4o", "messages": messages})

    assert (azure.chat_requests()[0]["input"][1], answered.status_code) == (thought, 200)
