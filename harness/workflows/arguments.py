"""A user's pytest arguments, and the suites that they concern. On the standard library alone, for the noxfile."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from harness.errors import HarnessError
from harness.project import ROOT, SUITES

# The suites that test a target.
NAMES = ("integration", "e2e", "frontend", "unit")
_TAKES_A_VALUE = (
    "-k",
    "-m",
    "-n",
    "-o",
    "-p",
    "-W",
    "--deselect",
    "--ignore",
    "--timeout",
    "--tb",
    "--splits",
    "--group",
)


def split(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments)
    except ValueError as error:
        raise HarnessError(f"Cannot read the pytest arguments {arguments!r}: {error}.") from None


def by_suite(arguments: Sequence[str]) -> dict[str, list[str]]:
    """The pytest arguments for each suite that they concern. A path goes to the suites that have it."""
    options: list[str] = []
    paths: list[str] = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        (options if word.startswith("-") or before in _TAKES_A_VALUE else paths).append(word)
    chosen: dict[str, list[str]] = {} if paths else {suite: [] for suite in NAMES}
    for word in paths:
        path, separator, rest = word.partition("::")
        bases = [*(SUITES / suite for suite in NAMES), SUITES, Path.cwd(), ROOT]
        found = {place for base in bases if (place := (base / path).resolve()).exists()}
        ours = [(suite, place) for suite in NAMES for place in found if place.is_relative_to(SUITES / suite)]
        if not ours:
            raise HarnessError(
                f"No suite has {path}. Name a path such as chat, or integration/chat/test_replies.py. "
                "If it is the value of an option, write --option=value."
            )
        for suite, place in ours:
            chosen.setdefault(suite, []).append(f"{place}{separator}{rest}")
    return {suite: [*options, *own] for suite, own in chosen.items()}
