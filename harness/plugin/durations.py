"""Files of durations, in pytest-split's format: seconds for each test id."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from filelock import FileLock
from pydantic import Field, TypeAdapter, ValidationError

from harness.errors import HarnessError
from harness.project import IS_INSTALLED, ROOT
from harness.settings import read_settings

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Durations = dict[str, float]
_FILE = TypeAdapter(dict[str, Seconds])


def file_for(suite: str, *, postgres: bool) -> Path:
    return ROOT / "durations" / f"{suite}{'-postgres-redis' if postgres else ''}.json"


def read(path: Path) -> Durations:
    """A missing file is an empty one."""
    try:
        return _FILE.validate_json(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValidationError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error.strerror
        raise HarnessError(f"{path} does not hold seconds for each test id ({cause}). Mend or delete it.") from None


def check_writable(path: Path) -> None:
    if IS_INSTALLED and path.is_relative_to(ROOT):
        raise HarnessError("These durations are part of the installed package. Renew them in a clone of the project.")


def update(path: Path, change: Callable[[Durations], Durations]) -> None:
    """Writers take turns, and a reader sees the old file or the new one."""
    with FileLock(read_settings().cache_dir / "durations.lock"):
        changed = {test: round(seconds, 3) for test, seconds in change(read(path)).items()}
        draft = path.with_name(f".{path.name}.new")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(changed, indent=1, sort_keys=True) + "\n", encoding="utf-8")
        draft.replace(path)
