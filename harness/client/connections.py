"""Connections to model providers."""

from contextlib import suppress
from typing import Any

import httpx

from harness.client import actors, config, models
from harness.client.grants import EVERYONE
from harness.errors import SetupError
from harness.fakes.models.ollama import Ollama
from harness.fakes.models.scripted import Scripted
from harness.instance.instance import Instance


def add(instance: Instance, provider: Scripted, /, *, public: bool = True, **options: Any) -> int:
    """Connect a provider for this test, after those that are connected, and return the connection's index.

    `options` are the connection's settings, such as `prefix_id`. With `public`, everyone may use its first model.
    """
    owner = actors.owner_of(instance)
    section = "ollama" if isinstance(provider, Ollama) else "openai"
    before, options = config.read(owner.client(), section), {**provider.settings, **options}
    # If going back fails, the settings differ from the baseline, and the server starts over.
    instance.until_test_ends.enter_context(suppress(SetupError, httpx.TransportError))
    instance.until_test_ends.callback(config.write, owner.client(), section, before)
    if section == "ollama":
        urls = before["OLLAMA_BASE_URLS"] if before["ENABLE_OLLAMA_API"] else []
        changes = {
            "ENABLE_OLLAMA_API": True,
            "OLLAMA_BASE_URLS": [*urls, provider.base_url],
            "OLLAMA_API_CONFIGS": before["OLLAMA_API_CONFIGS"] | {str(len(urls)): options},
        }
    else:
        urls, key = before["OPENAI_API_BASE_URLS"], options.pop("key", provider.key)
        changes = {
            "OPENAI_API_BASE_URLS": [*urls, provider.base_url],
            "OPENAI_API_KEYS": [*before["OPENAI_API_KEYS"], key],
            "OPENAI_API_CONFIGS": before["OPENAI_API_CONFIGS"] | {str(len(urls)): options},
        }
    config.write(owner.client(), section, before | changes)
    if public:
        first = ".".join(filter(None, [options.get("prefix_id"), provider.models[0]]))
        models.create(owner, first, id=first, base=None, readers=[EVERYONE])
    else:
        models.listed(owner)  # Until the list is fetched again, chats do not know the new models.
    return len(urls)
