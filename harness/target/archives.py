"""Releases, wheels and sdists: unpacking them into the cache."""

import shutil
import tarfile
import zipfile
from functools import cached_property
from importlib.metadata import Distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from harness.errors import HarnessError
from harness.settings import Settings
from harness.steps import step
from harness.target.cache import cached, digest
from harness.target.interpreter import Interpreter, server_python
from harness.target.model import Code
lazy from harness.target.index import Index


class Archives:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def index(self) -> Index:
        return Index(self._settings.index_url)

    def release(self, version: Version) -> Code:
        """The published wheel, with the requirements that the official image installs."""

        def build(entry: Path) -> None:
            (entry / "published").write_text(self.index.published(version) or "")
            with step(f"Downloading Open WebUI {version}"):
                wheel = self.index.download(version, "wheel", entry)
                _unpack(wheel, entry / "backend")
                wheel.unlink()

        entry = cached(self._settings.cache_dir / "releases" / str(version), build)
        source = self.release_source(version)
        return Code(
            description="the published wheel",
            version=str(version),
            backend=entry / "backend",
            requirements=(source / "backend" / "requirements.txt").read_text(encoding="utf-8"),
            published=(entry / "published").read_text() or None,
            is_release=True,
            source=source,
            frontend=entry / "backend" / "open_webui" / "frontend",
        )

    def release_source(self, version: Version) -> Path:
        def build(entry: Path) -> None:
            with step(f"Downloading the source of Open WebUI {version}"):
                sdist = self.index.download(version, "sdist", entry)
                _unpack_sdist(sdist, entry)
                sdist.unlink()

        return cached(self._settings.cache_dir / "sources" / str(version), build) / "tree"

    def sdist(self, file: Path) -> Path:
        return cached(self._entry_for(file), lambda entry: _unpack_sdist(file, entry)) / "tree"

    def wheel(self, file: Path) -> Code:
        backend = cached(self._entry_for(file), lambda entry: _unpack(file, entry / "backend")) / "backend"
        info = next(backend.glob("*.dist-info"), None)
        if not info or not (backend / "open_webui" / "main.py").is_file():
            raise HarnessError(f"{file} is not a wheel of Open WebUI: it has no open_webui/main.py.")
        wheel = Distribution.at(info)
        frontend = backend / "open_webui" / "frontend"
        return Code(
            description=f"the wheel {file}",
            version=wheel.version,
            backend=backend,
            requirements="\n".join(_with_all_extras(wheel.requires or [], server_python(self._settings))),
            frontend=frontend if frontend.is_dir() else None,
        )

    def _entry_for(self, file: Path) -> Path:
        return self._settings.cache_dir / "copies" / digest(file.read_bytes())


def _with_all_extras(declared: list[str], python: Interpreter) -> list[str]:
    """A wheel has no requirements.txt. The nearest thing is its own list with the extra "all"."""
    wanted = []
    for requirement in map(Requirement, declared):
        if python.takes(requirement, "all"):
            requirement.marker = None
            wanted.append(str(requirement))
    return wanted


def _unpack(archive: Path, folder: Path) -> None:
    try:
        if archive.suffix in (".whl", ".zip"):
            shutil.unpack_archive(archive, folder, "zip")
        else:
            # Debian 12's Python predates tarfile's own filters. Only plain files that stay inside are taken.
            with tarfile.open(archive) as tar:
                files = (
                    each for each in tar if each.isfile() and (folder / each.name).resolve().is_relative_to(folder)
                )
                tar.extractall(folder, files)
    except (shutil.ReadError, tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise HarnessError(f"Cannot unpack {archive}: {error}. Name a whole wheel or sdist.") from None


def _unpack_sdist(archive: Path, entry: Path) -> None:
    _unpack(archive, entry / "unpacked")
    package = next(entry.glob("unpacked/*/backend/open_webui"), None)
    if not package:
        raise HarnessError(f"{archive} is not an sdist of Open WebUI: it has no backend/open_webui.")
    package.parent.parent.rename(entry / "tree")
