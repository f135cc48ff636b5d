"""Deterministic embeddings in which texts that share words are close."""

import hashlib
import math
import re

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
