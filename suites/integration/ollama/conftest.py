import pytest

from harness.client import connections
from harness.fakes.models.ollama import Ollama, SecondOllama


@pytest.fixture
def ollama(instance, fake):
    """The only Ollama server. Everyone may use LLAMA, and only admins QWEN."""
    connections.add(instance, fake(Ollama))
    return fake(Ollama)


@pytest.fixture(params=["", "/1"], ids=["by-model", "by-index"])
def addressed(request, instance, fake, ollama):
    """The server that a call has to reach, and the end of that call's path.

    With an index it is the second of two that have the same models.
    """
    if not request.param:
        return ollama, ""
    connections.add(instance, fake(SecondOllama), public=False)
    return fake(SecondOllama), request.param
