"""`invoke build-images`: Open Terminal from our own recipe, and any other image from the user's own source."""

import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness.errors import HarnessError
from harness.project import ENVS
from harness.steps import run_tool

_ENGINES = ("docker", "podman")
_VARIABLES = {
    "open-terminal": "OPEN_TERMINAL_IMAGE",
    "open-terminal-full": "OPEN_TERMINAL_FULL_IMAGE",
    "terminals": "TERMINALS_SERVICE_IMAGE",
}
_RECIPES = ENVS / "images"


@dataclass(frozen=True)
class Image:
    name: str
    version: str
    recipe: Path
    options: tuple[str, ...] = ()

    @property
    def tag(self) -> str:
        # Under `localhost` no engine takes it for an image of a public registry.
        return f"localhost/owui-tests/{self.name}:{self.version}"

    def command(self, engine: str, more: Sequence[str]) -> list[str]:
        where = ["--file", str(self.recipe), "--tag", self.tag]
        return [engine, "build", *where, *self.options, *more, str(self.recipe.parent)]


def plan(*, full: bool, base: str, version: str, contexts: Sequence[str]) -> list[Image]:
    """What to build. A context that has the name of one of our images takes its place."""
    release = _release(version)
    arguments = [f"--build-arg=VERSION={release}", *([f"--build-arg=BASE={base.strip()}"] if base.strip() else [])]
    targets = {"open-terminal": "slim"} | ({"open-terminal-full": "full"} if full else {})
    ours = [
        Image(name, release, _RECIPES / "Containerfile", ("--target", target, *arguments))
        for name, target in targets.items()
    ]
    theirs = [_from_context(context) for context in contexts]
    if len({image.name for image in theirs}) < len(theirs):
        raise HarnessError("Two contexts have the same name. Give each its own.")
    return list({image.name: image for image in [*ours, *theirs]}.values())


def build(images: Sequence[Image], *, engine: str, engine_args: str, dry_run: bool) -> None:
    """Only the variables go to standard output, so that a shell can `eval` it."""
    try:
        more = shlex.split(engine_args)
    except ValueError as error:
        raise HarnessError(f"Cannot read --engine-args: {error}. Quote it as for a shell.") from None
    engine = _engine(engine.strip().lower(), ask=not dry_run)
    for image in images:
        command = image.command(engine, more)
        print(shlex.join(command), file=sys.stderr, flush=True)
        if not dry_run and subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
            raise HarnessError(f"{engine} could not build {image.tag}. Its output is above.")
    for image in images:
        line = f"export {_VARIABLES[image.name]}={image.tag}" if image.name in _VARIABLES else f"# {image.tag}"
        print(f"# would print: {line}" if dry_run else line)
    if engine == "podman":
        print("# The tests use Docker. Hand it each image with: podman save IMAGE | docker load")


def _release(version: str) -> str:
    pinned = (ENVS / "open-terminal" / "requirements.txt").read_text().partition("==")[2]
    try:
        return Version(version.strip() or pinned).public
    except InvalidVersion:
        raise HarnessError(f"--version {version!r} is no release. Give one such as {pinned.strip()}.") from None


def _from_context(context: str) -> Image:
    name, _, path = (part.strip() for part in context.partition("="))
    if not path or not re.fullmatch(r"[a-z0-9]+([._-][a-z0-9]+)*", name.lower()):
        raise HarnessError(f"--context {context!r} is not NAME=PATH, as in terminals=~/src/terminals.")
    folder = Path(path).expanduser().resolve()
    for recipe in folder / "Containerfile", folder / "Dockerfile":
        if recipe.is_file():
            return Image(name.lower(), "local", recipe)
    raise HarnessError(f"{folder} has no Containerfile or Dockerfile. Name the folder that holds the image's source.")


def _engine(wanted: str, *, ask: bool) -> str:
    """The first engine that answers. Without `ask` none is contacted, and none has to be there."""
    if wanted and wanted not in _ENGINES:
        raise HarnessError(f"--engine is {' or '.join(_ENGINES)}, not {wanted!r}.")
    candidates = [wanted] if wanted else _ENGINES
    if not ask:
        return next(filter(shutil.which, candidates), candidates[0])
    problems = []
    for engine in candidates:
        if not shutil.which(engine):
            problems.append(f"{engine} is not on PATH.")
            continue
        try:
            run_tool([engine, "info"], failure=f"{engine} does not answer:")
        except HarnessError as error:
            problems.append(str(error))
        else:
            return engine
    remedy = "Install or start Docker or Podman. --dry-run shows the commands without one."
    raise HarnessError("\n".join(["There is no container engine to build with.", *problems, remedy]))
