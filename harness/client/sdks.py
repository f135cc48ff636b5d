"""The official OpenAI and Anthropic clients, pointed at a server. They close with the test."""

import anthropic
import openai

from harness.client.actors import Actor
from harness.wait import TIMEOUT


def openai_client(person: Actor, root: str = "/api") -> openai.OpenAI:
    client = openai.OpenAI(
        base_url=person.instance.base_url + root,
        api_key=person.token,
        max_retries=0,
        timeout=TIMEOUT,
        http_client=openai.DefaultHttpxClient(trust_env=False),
    )
    return person.instance.until_test_ends.enter_context(client)


def anthropic_client(person: Actor) -> anthropic.Anthropic:
    client = anthropic.Anthropic(
        base_url=f"{person.instance.base_url}/api",
        api_key=person.token,
        max_retries=0,
        timeout=TIMEOUT,
        http_client=anthropic.DefaultHttpxClient(trust_env=False),
    )
    return person.instance.until_test_ends.enter_context(client)
