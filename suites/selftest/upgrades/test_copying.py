import shutil
import sqlite3
from contextlib import closing

import pytest

from harness.errors import HarnessError
from harness.upgrade import copying


@pytest.fixture
def original(tmp_path):
    (tmp_path / "original" / "uploads").mkdir(parents=True)
    return tmp_path / "original"


@pytest.fixture
def live(original):
    """A database whose one row is in its write-ahead log alone."""
    with closing(sqlite3.connect(original / "webui.db", isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1)")
        yield connection


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def rows(folder):
    with closing(sqlite3.connect(folder / "webui.db")) as connection:
        return [value for (value,) in connection.execute("SELECT a FROM t")]


def test_a_live_database_is_copied_with_its_log_and_left_as_it_is(original, live, tmp_path):
    before = contents(original)
    assert before[original / "webui.db-wal"][0]

    copying.copy_folder(original, tmp_path / "copy")

    assert rows(tmp_path / "copy") == [1]
    assert contents(original) == before


@pytest.mark.parametrize("checkpoints", [1, 1000])
def test_a_checkpoint_in_mid_copy_never_gives_a_torn_database(original, live, tmp_path, monkeypatch, checkpoints):
    copyfile, left = shutil.copyfile, list(range(checkpoints))

    def then_checkpoint(source, copy):
        copyfile(source, copy)
        if str(source).endswith(".db") and left:
            left.pop()
            live.executescript("PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO t VALUES (2)")

    monkeypatch.setattr(shutil, "copyfile", then_checkpoint)

    if checkpoints == 1:
        copying.copy_folder(original, tmp_path / "copy")
        assert rows(tmp_path / "copy") == [1, 2]
    else:
        with pytest.raises(HarnessError, match="changes too fast"):
            copying.copy_folder(original, tmp_path / "copy")


def test_links_become_copies_and_loops_end(original, tmp_path):
    (tmp_path / "volume").mkdir()
    (tmp_path / "volume" / "file").write_text("kept elsewhere")
    links = {"vector_db": tmp_path / "volume", "uploads/one": tmp_path / "volume" / "file"}
    for name, place in (links | {"loop": original, "up": tmp_path, "broken": tmp_path / "gone"}).items():
        (original / name).symlink_to(place)

    copying.copy_folder(original, copy := tmp_path / "copy")

    assert sorted(str(path.relative_to(copy)) for path in contents(copy)) == ["uploads/one", "vector_db/file"]
    assert not any(path.is_symlink() for path in copy.rglob("*"))
    assert copying.size_of(original) == 2 * len("kept elsewhere")
