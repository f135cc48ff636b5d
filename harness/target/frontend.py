"""A source tree's frontend: installing its packages and building it, in the cache and never in the tree."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness.errors import HarnessError
from harness.settings import Settings
from harness.steps import run_tool, step
from harness.target.archives import Archives
from harness.target.cache import cached, digest, digest_files, is_complete, prune
from harness.target.checkout import copy_files, files_under
from harness.target.model import PINNED, Code

_MANIFESTS = ("package.json", "package-lock.json")
# Filled from a CDN by the target's own build script.
_PYODIDE = "static/pyodide"


class Frontend:
    def __init__(self, code: Code, settings: Settings, provide_node: Callable[[], object]) -> None:
        if not code.source or not (code.source / "src").is_dir():
            raise HarnessError(
                f"The target, {code.description}, has no frontend sources. Name a release or a checkout."
            )
        self._code, self._root = code, code.source
        self._cache, self._archives = settings.cache_dir, Archives(settings)
        self._provide_node = provide_node
        self._files = _sources(self._root)
        self._digest = digest_files(self._root, self._files)

    def current(self) -> Path:
        """A build of the sources as they are now, by the quickest way to one."""
        own = self._code.frontend
        if is_complete(self._cache / "frontends" / self._digest):
            return self.build()
        if own and self._last_change() < (own / "index.html").stat().st_mtime:
            return own
        release = self._release()
        if (
            release.frontend
            and release.source
            and digest_files(release.source, _sources(release.source)) == self._digest
        ):
            return release.frontend
        return self.build()

    def build(self) -> Path:
        def make(entry: Path) -> None:
            tree = entry / "tree"
            self._lay_out(tree)
            self._add_pyodide(tree)
            with step(f"Building the frontend of {self._code.description} (a few minutes)"):
                vite = ["node_modules/vite/bin/vite.js", "build", "--sourcemap=false"]
                run_tool(
                    ["node", "--max-old-space-size=8192", *vite],
                    failure="The frontend does not build:",
                    cwd=tree,
                    env={"npm_package_version": self._code.version},
                )
            (tree / "build").rename(entry / "build")
            shutil.rmtree(tree)

        entry = cached(self._cache / "frontends" / self._digest, make)
        prune(entry.parent)
        return entry / "build"

    def workspace(self) -> Path:
        """A copy of the sources with their packages, from which Node can import."""
        entry = cached(self._cache / "workspaces" / self._digest, self._lay_out)
        prune(entry.parent)
        return entry

    def _last_change(self) -> float:
        # A folder changes when a file in it is deleted or renamed. The top one also changes by building.
        folders = {file.parent for file in self._files} - {self._root}
        return max(path.stat().st_ctime for path in [*self._files, *folders])

    def _release(self) -> Code:
        """The release with this tree's number if there is one, else the pinned one."""
        try:
            return self._archives.release(Version(self._code.version))
        except HarnessError, InvalidVersion:
            return self._archives.release(PINNED)

    def _lay_out(self, tree: Path) -> None:
        self._provide_node()
        copy_files(self._root, self._files, tree)
        (tree / "node_modules").symlink_to(self._packages())
        run_tool(["node_modules/.bin/svelte-kit", "sync"], failure="SvelteKit cannot read the sources:", cwd=tree)

    def _packages(self) -> Path:
        def install(entry: Path) -> None:
            for name in _MANIFESTS:
                shutil.copyfile(self._root / name, entry / name)
            with step("Installing the frontend's packages (about 1 GB, once)"):
                # The install scripts only download binaries that neither the build nor the tests use.
                command = ["npm", "ci", "--force", "--ignore-scripts", "--no-audit", "--no-fund"]
                run_tool(command, failure="Cannot install the frontend's packages:", cwd=entry)

        if not (self._root / "package-lock.json").is_file():
            raise HarnessError(f"{self._root} has no package-lock.json. Run `npm install` there to make one.")
        key = digest(*((self._root / name).read_bytes() for name in _MANIFESTS))
        return cached(self._cache / "node" / key, install) / "node_modules"

    def _add_pyodide(self, tree: Path) -> None:
        """The npm package has the runtime alone. A release with the same runtime has its Python packages too."""
        runtime = tree / "node_modules" / "pyodide"
        released = (self._release().frontend or tree) / "pyodide"
        same = (released / "package.json").is_file() and _version(released) == _version(runtime)
        shutil.copytree(released if same else runtime, tree / _PYODIDE)


def _sources(root: Path) -> list[Path]:
    settings = [file.name for file in root.glob("*.config.*")]
    files = files_under(root, "src", "static", "scripts", "tsconfig.json", *_MANIFESTS, *settings)
    return [file for file in files if not file.is_relative_to(root / _PYODIDE)]


def _version(package: Path) -> str:
    return str(json.loads((package / "package.json").read_bytes())["version"])
