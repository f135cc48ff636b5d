"""A target that is ready to boot, and the facts about releases that the suite is written against."""

import tomllib
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import BaseModel

from harness.project import ENVS

_BACKEND = tomllib.loads((ENVS / "backend" / "backend.toml").read_text(encoding="utf-8"))
PINNED = Version(_BACKEND["pinned"])
OLDEST = Version(_BACKEND["oldest"])
PYTHONS = SpecifierSet(_BACKEND["pythons"])
EXCLUDED: list[str] = _BACKEND["excluded"]
ADDED: list[str] = _BACKEND["added"]
_LOCAL = tomllib.loads((ENVS / "local-models" / "local-models.toml").read_text(encoding="utf-8"))
TORCH: str = _LOCAL["torch"]
LOCAL_MODELS: dict[str, str] = _LOCAL["models"]
UNRELEASED = "unreleased"


class Code(BaseModel, frozen=True):
    """A target's files, as they lie in the cache."""

    description: str
    version: str
    # The folder that holds the `open_webui` package. It is a copy: the original is only read.
    backend: Path
    requirements: str
    # When a release was published. Its unpinned dependencies are frozen at that time.
    published: str | None = None
    is_release: bool = False
    # The whole source tree, where the target came as one.
    source: Path | None = None
    frontend: Path | None = None


class Target(BaseModel, frozen=True):
    code: Code
    python: Path
    # The release that the target behaves as, and whether it has changes that no release has yet.
    version: str
    ahead: bool
    chosen_by: str
    # A copy of the frontend's sources with their packages, in a run that needs one.
    workspace: Path | None = None

    @property
    def is_pinned_release(self) -> bool:
        return self.code.is_release and Version(self.version) == PINNED

    def has(self, version: str) -> bool:
        """Whether the target is that release or a later one."""
        if version == UNRELEASED:
            return self.ahead
        return Version(Version(self.version).base_version) >= Version(version)

    def __str__(self) -> str:
        ahead = " and later changes" if self.ahead and not self.code.is_release else ""
        return f"Open WebUI {self.version}{ahead}, {self.code.description} ({self.chosen_by})"
