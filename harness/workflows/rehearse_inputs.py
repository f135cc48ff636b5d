"""What a rehearsal is asked to do, and the refusals that come before anything is downloaded or copied."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.errors import HarnessError
from harness.upgrade import copying, dumps
from harness.upgrade.storage import SQLITE_FILE

REPORTS = Path("reports/rehearse")
MOST_CHATS = 1_000_000

# Generous guesses at the disk that is needed. A migration may rewrite a table, and logs what it rewrites.
_ALWAYS = 300 * 2**20
_PER_CHAT = 100 * 2**10
_TIMES_THE_DATABASE = 3
_CUSTOM_DUMP_PACKS = 8


@dataclass(frozen=True)
class Inputs:
    old: str
    new: str
    postgres: bool = False
    scale: int = 0
    data: Path | None = None
    dump: Path | None = None
    run_plugins: bool = False

    @property
    def is_own_data(self) -> bool:
        return bool(self.data or self.dump)

    def check(self) -> None:
        if not 0 <= self.scale <= MOST_CHATS:
            raise HarnessError(f"--scale is a number of chats from 0 to {MOST_CHATS:,}.")
        if self.scale and self.is_own_data:
            raise HarnessError("--scale adds chats to seeded data, and not to your own. Leave one of them out.")
        if self.data:
            self._check_data(self.data)
        place = Path(tempfile.gettempdir())
        if (needed := self._disk_needed()) > (free := shutil.disk_usage(place).free):
            raise HarnessError(
                f"The copy needs about {needed / 2**30:.1f} GB in {place}, which has {free / 2**30:.1f} GB free. "
                "Make room, or set TMPDIR to a folder on a larger disk."
            )

    def _check_data(self, data: Path) -> None:
        if not data.is_dir():
            raise HarnessError(f"There is no folder {data}. --data names Open WebUI's DATA_DIR.")
        for place in REPORTS, Path(tempfile.gettempdir()):
            if place.resolve().is_relative_to(data):
                raise HarnessError(f"A rehearsal writes to {place}, which is inside {data}. Run it from elsewhere.")
        if self.dump:
            return
        if self.postgres:
            raise HarnessError("With --postgres, your database is not in --data. Add --dump FILE.")
        if not (data / SQLITE_FILE).is_file():
            raise HarnessError(f"{data} has no {SQLITE_FILE}. Name the DATA_DIR; on Postgres, add --dump FILE.")
        try:
            if not copying.is_sqlite(data / SQLITE_FILE):
                raise HarnessError(f"{data / SQLITE_FILE} is no SQLite database. An encrypted one cannot be rehearsed.")
        except PermissionError:
            raise HarnessError(f"Cannot read {data / SQLITE_FILE}. Run this as a user who can.") from None

    def _disk_needed(self) -> int:
        database = 0
        if self.dump:
            database = (_CUSTOM_DUMP_PACKS if dumps.is_custom(self.dump) else 1) * 2 * self.dump.stat().st_size
        elif self.data:
            database = (self.data / SQLITE_FILE).stat().st_size
        folder = copying.size_of(self.data) if self.data else 0
        return _ALWAYS + self.scale * _PER_CHAT + folder + _TIMES_THE_DATABASE * database


def as_path(typed: str | None) -> Path | None:
    if typed is not None and not typed.strip():  # Such as an unset variable. Seeded data would give a false pass.
        raise HarnessError("--data or --dump was given an empty value. Name a path, or leave the option out.")
    return Path(typed.strip()).expanduser().resolve() if typed else None


def as_count(typed: str) -> int:
    try:
        return int(typed.replace(",", ""))
    except ValueError:
        raise HarnessError(f"--scale {typed!r:.40} is no whole number. Give a number of chats, such as 1000.") from None
