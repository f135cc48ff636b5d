"""Deterministic embeddings in which texts that share words are close."""

import base64
import hashlib
import math
import re
import struct
from typing import Any

DIMENSIONS = 384
# Spreading a word over several places makes a chance overlap of two words small, instead of rare and total.
_PLACES = 16
# Open WebUI puts the ids of attached files into its queries. They differ in each run, and so would the ranking.
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def embed(text: str) -> list[float]:
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", _UUID.sub("", text.casefold())) or [""]:
        digest = hashlib.blake2b(word.encode(errors="replace"), digest_size=2 * _PLACES).digest()
        for high, low in zip(digest[::2], digest[1::2], strict=True):
            place, negative = divmod(high << 8 | low, 2)
            vector[place % DIMENSIONS] += -1 if negative else 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


def inputs(body: dict[str, Any]) -> list[str]:
    """The texts of a request for embeddings. Ollama's older route calls its one text a prompt."""
    given = body["input"] if "input" in body else body["prompt"]
    return [given] if isinstance(given, str) else list(given)


def embedding_list(body: dict[str, Any]) -> dict[str, Any]:
    """The answer to a request in OpenAI's protocol."""

    def encoded(vector: list[float]) -> list[float] | str:
        if body.get("encoding_format") == "base64":
            return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
        return vector

    texts = inputs(body)
    data = [{"object": "embedding", "index": i, "embedding": encoded(embed(text))} for i, text in enumerate(texts)]
    words = sum(len(text.split()) for text in texts)
    usage = {"prompt_tokens": words, "total_tokens": words}
    return {"object": "list", "data": data, "model": body["model"], "usage": usage}
