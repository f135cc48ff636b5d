"""Every environment variable that the harness obeys, typed, and read in one place."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from packaging.version import Version
from platformdirs import user_cache_path
from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Field,
    FilePath,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from harness.errors import HarnessError


def _database(name: str) -> str:
    return name.lower().replace("postgresql", "postgres")


AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
# Not resolved: a virtualenv's Python is a link, and knows its packages only by that name.
ProgramPath = Annotated[FilePath, BeforeValidator(os.path.expanduser), AfterValidator(Path.absolute)]
Release = Annotated[str, AfterValidator(lambda text: str(Version(text)))]
DatabaseKind = Annotated[Literal["sqlite", "postgres"], BeforeValidator(_database)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(frozen=True, case_sensitive=True, use_attribute_docstrings=True)

    target: str | None = Field(default=None, alias="OWUI_TEST_TARGET")
    """What to test; see above."""
    source_dir: AbsolutePath | None = Field(default=None, alias="OPEN_WEBUI_SOURCE_DIR")
    """A checkout, or its `backend/`. It may not disagree with `OWUI_TEST_TARGET`."""
    version: Release | None = Field(default=None, alias="OWUI_TEST_VERSION")
    """The release that a fork corresponds to, where its own number does not say."""
    build_dir: AbsolutePath | None = Field(default=None, alias="OPEN_WEBUI_BUILD_DIR")
    """A built frontend."""
    python: ProgramPath | None = Field(default=None, alias="OWUI_TEST_PYTHON")
    """The [Python for the target](#python), in place of the one that is found for you."""
    log_dir: AbsolutePath | None = Field(default=None, alias="OPEN_WEBUI_LOG_DIR")
    """Keep every server's log here."""
    database: DatabaseKind = Field(default="sqlite", alias="OWUI_TEST_DATABASE")
    """`postgres` gives every server a database on a real Postgres."""
    redis: bool = Field(default=False, alias="OWUI_TEST_REDIS")
    """Gives every server a real Redis. A test's own database or Redis stays its own."""
    preload: bool = Field(default=True, alias="OWUI_TEST_PRELOAD")
    """`0` starts every server as `open-webui serve` does, with no [shortcut](architecture.md#shortcuts)."""
    slow: float = Field(default=4, alias="OWUI_TEST_SLOW", ge=0, le=20)
    """The browser's CPU throttle, up to 20; `0` for none. In browser tests the provider slows to match. `smoke`,
    `coverage`, `prove` and `flakes` default to `0`."""
    chromium: ProgramPath | None = Field(default=None, alias="OWUI_TEST_CHROMIUM")
    """The browser, if not one on `PATH`. Where the system has no Chromium package, as on Ubuntu, name Chrome or the
    one from `playwright install chromium`."""
    open_terminal_bin: ProgramPath | None = Field(default=None, alias="OPEN_TERMINAL_BIN")
    """Your own Open Terminal, in place of the one that is installed for you."""
    oix_python: ProgramPath | None = Field(default=None, alias="OIX_PYTHON")
    """Your own Python with `oix[fastapi]` and uvicorn."""
    terminals_service_image: str | None = Field(default=None, alias="TERMINALS_SERVICE_IMAGE")
    """Run the orchestrator in a [container](services/terminals.md) of this image."""
    open_terminal_image: str | None = Field(default=None, alias="OPEN_TERMINAL_IMAGE")
    """The same for Open Terminal."""
    open_terminal_full_image: str | None = Field(default=None, alias="OPEN_TERMINAL_FULL_IMAGE")
    """The same for the full Open Terminal, with a desktop and notebooks."""
    require_terminals: bool = Field(default=False, alias="OWUI_TEST_REQUIRE_TERMINALS")
    """A missing image or engine fails the run."""
    require_full_terminal: bool = Field(default=False, alias="OWUI_TEST_REQUIRE_FULL_TERMINAL")
    """The same for the full image."""
    local_models: bool = Field(default=False, alias="OWUI_TEST_LOCAL_MODELS")
    """Install the target with its machine-learning stack. `nox -s local-models` sets it."""
    coverage: bool = Field(default=False, alias="OWUI_TEST_COVERAGE")
    """Measure [coverage](coverage.md) in this run."""
    coverage_dir: AbsolutePath = Field(default=Path("coverage-report"), alias="OWUI_TEST_COVERAGE_DIR")
    """Where that report goes."""
    cache_dir: AbsolutePath = Field(default=user_cache_path("owui-tests"), alias="OWUI_TEST_CACHE_DIR")
    """Targets, environments and built frontends. `invoke clean --cache` empties it."""
    index_url: str = Field(
        default="https://pypi.org/simple/",
        validation_alias=AliasChoices("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"),
    )
    """The index from which targets and their requirements come."""
    find_links: str = Field(default="", validation_alias=AliasChoices("UV_FIND_LINKS", "PIP_FIND_LINKS"))
    """A folder with a CPU wheel of torch, for `local-models`."""

    @property
    def forks(self) -> bool:
        """Whether servers are forked from a preloaded parent. Only Linux makes that safe."""
        # The full install has more modules than a parent can name in one message.
        return self.preload and sys.platform == "linux" and not self.local_models

    @property
    def bearing_on_results(self) -> str:
        """For cache keys. How the target was named does not matter, and nor does the current folder."""
        return self.model_dump_json(exclude={"target", "coverage_dir"})

    def aimed_at(self, target: str) -> Settings:
        """These settings for another target, without those that describe this one."""
        return self.model_copy(update={"target": target, "source_dir": None, "version": None, "build_dir": None})

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_them(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Spaces and line ends around a value mean nothing, and an empty variable is an unset one."""
        return {name: text for name, value in values.items() if (text := str(value).strip())}


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        lines = [f"{each['loc'][0]}={each['input']!r} is not valid: {each['msg']}" for each in error.errors()]
        raise HarnessError("\n".join([*lines, "Correct the variable, or unset it."])) from None
