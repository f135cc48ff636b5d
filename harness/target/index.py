"""Open WebUI's releases on the package index."""

from datetime import timedelta
from functools import cached_property
from pathlib import Path

import requests
from packaging.version import Version
from pypi_simple import DigestMismatchError, DistributionPackage, NoSuchProjectError, PyPISimple

from harness.errors import HarnessError
from harness.target.model import OLDEST
from harness.target.spec import without_credentials

_TIMEOUT = 60


class Index:
    def __init__(self, url: str) -> None:
        self._client = PyPISimple(url)
        self._shown = without_credentials(url)

    @cached_property
    def _files(self) -> dict[tuple[Version, str | None], DistributionPackage]:
        try:
            page = self._client.get_project_page("open-webui", timeout=_TIMEOUT)
        except (requests.RequestException, NoSuchProjectError) as error:
            raise self._unreachable(error) from None
        return {(Version(file.version), file.package_type): file for file in page.packages if file.version}

    def releases(self) -> list[Version]:
        """The supported releases that have not been withdrawn, oldest first."""
        kept = {version for (version, _), file in self._files.items() if not file.is_yanked}
        return sorted(version for version in kept if version >= OLDEST and not version.is_prerelease)

    def published(self, version: Version) -> str | None:
        """A time by which the release and all that it needs were on the index, if the index tells."""
        uploaded = self._file(version, "wheel").upload_time
        return (uploaded + timedelta(days=1)).strftime("%Y-%m-%dT%H:%M:%SZ") if uploaded else None

    def download(self, version: Version, kind: str, folder: Path) -> Path:
        file = self._file(version, kind)
        path = folder / Path(file.filename).name
        try:
            self._client.download_package(file, path, verify=bool(file.digests), timeout=_TIMEOUT)
        except (requests.RequestException, DigestMismatchError) as error:
            raise self._unreachable(error) from None
        return path

    def _file(self, version: Version, kind: str) -> DistributionPackage:
        if (version, kind) not in self._files:
            known = ", ".join(map(str, self.releases()))
            raise HarnessError(f"{self._shown} has no {kind} of Open WebUI {version}. Choose one of: {known}.")
        return self._files[version, kind]

    def _unreachable(self, error: Exception) -> HarnessError:
        return HarnessError(
            f"Cannot get Open WebUI from {self._shown}: {without_credentials(str(error))}\n"
            "Check the network, or set UV_DEFAULT_INDEX to a mirror."
        )
