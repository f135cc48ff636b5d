"""What a measured run leaves in the coverage folder, from which a report can be made or merged."""

import re
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from harness.errors import HarnessError
from harness.target.cache import digest_files
from harness.target.model import Target

_CALL = re.compile(r'"([A-Z]+) (/[^ ?"]*)\S* HTTP/1\.1" (\d{3})')
# A 307 only points from a path to the same one with or without its last slash.
_SUCCESS = re.compile(r"2\d\d|30[1-4]")


def successful_calls(log: str) -> set[str]:
    """The method and path of each request in a server's log that succeeded."""
    return {f"{method} {path}" for method, path, status in _CALL.findall(log) if _SUCCESS.fullmatch(status)}


class Data:
    def __init__(self, report_dir: Path) -> None:
        self.report_dir = report_dir
        self.folder = report_dir / "measured"
        self.lines = self.folder / "lines"
        self.openapi = self.folder / "openapi.json"
        self._code = self.folder / "code"

    def begin(self, target: Target, *, keep: bool = False) -> None:
        if not keep:
            shutil.rmtree(self.folder, ignore_errors=True)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HarnessError(f"Cannot make OWUI_TEST_COVERAGE_DIR: {error}. Name another folder.") from None
        if not self._code.exists():
            self._code.write_text(_digest(target))
        self.check(target)

    def check(self, target: Target) -> None:
        if not self._code.exists():
            raise HarnessError(f"{self.report_dir} holds no measured run. Name the folder of a coverage report.")
        if self._code.read_text() != _digest(target):
            raise HarnessError(f"{self.report_dir} measured other code than {target}. Set OWUI_TEST_TARGET to that.")

    def add_calls(self, calls: Iterable[str]) -> None:
        (self.folder / f"calls.{uuid.uuid4().hex}").write_text("\n".join(sorted(calls)), encoding="utf-8")

    def calls(self) -> set[str]:
        return {call for file in self.folder.glob("calls.*") for call in file.read_text("utf-8").splitlines()}

    def absorb(self, other: Data) -> None:
        if other.folder != self.folder:
            shutil.copytree(other.folder, self.folder, dirs_exist_ok=True)


def _digest(target: Target) -> str:
    return digest_files(target.code.backend, target.code.backend.glob("open_webui/**/*.py"))
