"""Source trees: finding one, fetching one with git, and copying its backend into the cache.

The server runs from the copy. So the checkout is never written, its `.env` and its data are never seen, and
an edit during a run waits for the next.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from harness.errors import HarnessError
from harness.steps import run_tool, step
from harness.target.cache import cached, digest, digest_files, prune
from harness.target.model import Code
from harness.target.spec import GitSpec, without_credentials

_PACKAGE = "backend/open_webui"
_NEEDED = (f"{_PACKAGE}/main.py", "backend/requirements.txt", "package.json", "CHANGELOG.md")
_CODE = (".py", ".svelte", ".ts", ".js")
_REPORTS = ("test-results", "reports")


def find_root(folder: Path) -> Path:
    """The top of a checkout, given that or its `backend/`."""
    if not folder.is_dir():
        raise HarnessError(f"There is no folder {folder}. Name the top of an Open WebUI checkout.")
    root = folder.parent if (folder / "open_webui").is_dir() and folder.name == "backend" else folder
    if missing := [name for name in _NEEDED if not (root / name).is_file()]:
        raise HarnessError(
            f"{folder} is not a checkout of Open WebUI: it has no {missing[0]}. "
            "Name the top of a checkout, or its backend/."
        )
    return root


def files_under(root: Path, *names: str) -> Iterator[Path]:
    """The files of these files and folders, less what a developer's own server left among them."""
    for name in names:
        if (root / name).is_file():
            yield root / name
        for folder, folders, files in os.walk(root / name, followlinks=True):
            left = {"__pycache__", "data"} if Path(folder) == root / _PACKAGE else {"__pycache__"}
            folders[:] = set(folders) - left
            yield from (path for file in files if file != ".env" and (path := Path(folder, file)).is_file())


def copy_files(root: Path, files: Iterable[Path], folder: Path) -> None:
    """Give each file the place in `folder` that it has in `root`."""
    for file in files:
        copy = folder / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def code_digest(root: Path) -> str:
    """Equal for two trees with the same program, whatever else lies in them."""
    return digest_files(root, (file for file in files_under(root, _PACKAGE, "src") if file.suffix in _CODE))


def tree_digest(tree: Path) -> str:
    """Equal for two folders with the same files, whatever caches and reports lie in them."""

    def counts(file: Path) -> bool:
        return not any(name.startswith(".") or name in _REPORTS for name in file.relative_to(tree).parts)

    return digest_files(tree, filter(counts, files_under(tree, ".")))


def snapshot(root: Path, description: str, cache_dir: Path) -> Code:
    version = _version(root)
    files = list(files_under(root, _PACKAGE, "static/static", "package.json", "CHANGELOG.md"))

    def build(entry: Path) -> None:
        copy_files(root, files, entry)
        # `open-webui serve` asks the package metadata for its version.
        info = entry / "backend" / "open_webui.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: open-webui\nVersion: {version}\n")

    entry = cached(cache_dir / "copies" / digest_files(root, files), build)
    prune(entry.parent)
    return Code(
        description=description,
        version=version,
        backend=entry / "backend",
        requirements=(root / "backend" / "requirements.txt").read_text(encoding="utf-8-sig"),
        source=root,
        frontend=root / "build" if (root / "build" / "index.html").is_file() else None,
    )


def _version(root: Path) -> str:
    try:
        return str(json.loads((root / "package.json").read_bytes())["version"])
    except (ValueError, KeyError, TypeError) as error:
        raise HarnessError(f"Cannot read the version in {root / 'package.json'}: {error!r}. Mend it.") from None


def fetch(spec: GitSpec, cache_dir: Path) -> tuple[Path, str]:
    """The tree of a ref as it is now, and its commit."""
    repository = cache_dir / "git" / digest(spec.url)

    def git(*words: str | Path) -> str:
        failure = f"Cannot fetch {spec}. Check the address and the ref; a commit needs its full id."
        try:
            command = ["git", "--git-dir", repository, *words]
            return run_tool(command, failure=failure, env={"GIT_TERMINAL_PROMPT": "0"}).strip()
        except HarnessError as error:
            raise HarnessError(without_credentials(str(error))) from None

    def unpack(entry: Path) -> None:
        git("--work-tree", entry, "checkout", "--force", commit, "--", ".")

    cached(repository, lambda _: git("init", "--bare"))
    with step(f"Fetching {spec}"), FileLock(f"{repository}.lock"):
        git("fetch", "--depth=1", "--no-tags", "--", spec.url, spec.ref)
        commit = git("rev-parse", "FETCH_HEAD^{commit}")
        return cached(cache_dir / "copies" / commit, unpack), commit
