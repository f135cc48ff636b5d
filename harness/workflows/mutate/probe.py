"""Copied into a backend whose statements each set a byte of `reached` as they run.

The bytes are those of a file that the harness has mapped too. So it reads them between two tests without asking,
from every process of every server, however that was started or killed.
"""

import mmap
import os
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import Any

FILE = "OWUI_TEST_REACHED"

reached: Any = defaultdict(int)
if FILE in os.environ:
    with Path(os.environ[FILE]).open("r+b") as file:
        reached = mmap.mmap(file.fileno(), 0)


def on_request(slot: int) -> Any:
    """A route's first dependency. A request that is refused, or malformed, has reached its signature too."""

    async def mark() -> None:
        reached[slot] = 1

    return import_module("fastapi").Depends(mark)
