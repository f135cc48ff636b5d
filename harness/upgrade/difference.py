"""One thing that is not after an upgrade as it was before, and how it is named without giving anything away."""

import re
from dataclasses import dataclass

from harness.target.cache import digest

_UUID = re.compile(r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHORTENED = re.compile(r"(?:[0-9a-f]{8}\*[-/]?)+")
# Their ids are the names under which an admin knows them.
_NAMED = {"model", "base model", "tool", "function", "skill", "setting"}


@dataclass(frozen=True, slots=True)
class Difference:
    what: str
    # A kind of thing, or a table.
    kind: str
    # The thing's id, or how many there are where they have none.
    id: str | int
    is_loss: bool = True

    @property
    def count(self) -> int:
        return self.id if isinstance(self.id, int) else 1

    @property
    def name(self) -> str:
        """A whole id can be a secret, as a share link's is, or a person's own words, as a tag's is."""
        if isinstance(self.id, int):
            return "(no ids)"
        shortened = _UUID.sub(r"\1*", self.id)
        if _SHORTENED.fullmatch(shortened) or (self.kind in _NAMED and re.fullmatch(r"[\w.:/*-]{1,80}", shortened)):
            return shortened
        return f"#{digest(self.id.encode(errors='replace'))[:8]}"
