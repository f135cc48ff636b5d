"""Reading what the user named as the target."""

import re
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness.errors import HarnessError

FORMS = "a release (0.12.4, latest), a checkout's folder, a wheel, an sdist, or <git url>@<ref>"
_IMAGE = re.compile(r"(?:ghcr\.io/open-webui|(?:docker\.io/)?openwebui)/open-webui(?::(?P<tag>.*))?")
_IMAGE_FLAVOUR = re.compile(r"-(?:cuda\d*|ollama|slim)$")
# The address's own user name ends in "@" too, but before the path starts.
_GIT = re.compile(r"(?:git\+)?(?P<url>[a-z]+://[^/]*/[^@]+|[\w.-]+@[\w.-]+:[^@]+|[~./][^@]*)(?:@(?P<ref>.*))?")


@dataclass(frozen=True)
class ReleaseSpec:
    version: Version | None  # None is the latest.
    from_image: bool = False


@dataclass(frozen=True)
class PathSpec:
    path: Path


@dataclass(frozen=True)
class GitSpec:
    url: str
    ref: str

    def __str__(self) -> str:
        return f"{without_credentials(self.url)}@{self.ref}"


Spec = ReleaseSpec | PathSpec | GitSpec


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def parse(text: str) -> Spec:
    text = text.strip()
    shown = repr(without_credentials(text)[:200])
    if image := _IMAGE.fullmatch(text):
        if release := _release(_IMAGE_FLAVOUR.sub("", image["tag"] or "latest"), from_image=True):
            return release
        raise HarnessError(f"The image tag in {shown} is no release. Name a release, or <git url>@<ref>.")
    if release := _release(text):
        return release
    if path := _existing(text):
        return PathSpec(path)
    if git := _GIT.fullmatch(text):
        local = git["url"][0] in "~./"
        url = _existing(git["url"]) if local else git["url"]
        if url and re.fullmatch(r"\w[^\s:]*", git["ref"] or ""):
            return GitSpec(str(url), git["ref"])
        if url:
            raise HarnessError(f"The target {shown} needs a branch, tag or commit: end it with @<ref>.")
    raise HarnessError(f"The target {shown} is not a release, and no such file or folder exists. Name {FORMS}.")


def _release(text: str, from_image: bool = False) -> ReleaseSpec | None:
    if text.lower() == "latest":
        return ReleaseSpec(None, from_image)
    try:
        return ReleaseSpec(Version(text), from_image)
    except InvalidVersion:
        return None


def _existing(text: str) -> Path | None:
    try:
        return Path(text).expanduser().resolve(strict=True) if text else None
    except OSError, RuntimeError, ValueError:
        return None
