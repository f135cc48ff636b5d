"""The file in which a fork lists the tests that it breaks on purpose."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from harness.errors import HarnessError

_EXAMPLE = '[[accepted]]\ntest = "integration/auth/test_sign_up.py"\nreason = "We have no sign-up"'


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, frozen=True)

    test: str = Field(pattern=r"^(integration|e2e|frontend|unit)(/|$)")
    reason: str = Field(min_length=1)

    def covers(self, test: str) -> bool:
        """An entry names a test, or all below a folder, a module or a table of cases."""
        named = self.test.rstrip("/")
        return test == named or test.startswith((f"{named}/", f"{named}::", f"{named}["))


class _File(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    accepted: list[Entry] = []


def read(path: Path) -> list[Entry]:
    try:
        return _File.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig"))).accepted
    except ValidationError as error:
        problem = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
    except (OSError, ValueError) as error:
        problem = str(error)
    raise HarnessError(f"Cannot read the accepted differences in {path}: {problem}\nWrite, in UTF-8:\n{_EXAMPLE}")
