import gzip

import pytest

from harness.errors import HarnessError
from harness.upgrade import dumps
from harness.upgrade.storage import new_storage

TEXT = "it's; a\n\\! line\tand \\. 日本語"
TABLE = "CREATE TABLE public.chat (id text PRIMARY KEY, title text);\n"


@pytest.fixture
def empty(this_run, postgres):
    with new_storage(this_run.scratch, postgres) as storage:
        yield storage


@pytest.mark.parametrize("options", [[], ["--format=custom"], ["--inserts"], ["--clean", "--create"]], ids=str)
def test_a_dump_of_another_owner_is_restored_with_its_schema_and_vectors(this_run, postgres, empty, tmp_path, options):
    with new_storage(this_run.scratch, postgres) as original:
        with postgres.connect(original.name) as superuser:
            superuser.execute("CREATE EXTENSION vector")
        original.execute("CREATE SCHEMA webui")
        original.execute("CREATE TABLE webui.chat (id text PRIMARY KEY, title text, near vector(2))")
        original.execute("INSERT INTO webui.chat VALUES ('1', ?, '[1,2]')", [[TEXT]])
        dumps.write_dump(this_run.scratch, original, tmp_path / "my dump", *options)

    failed = dumps.restore(this_run.scratch, tmp_path / "my dump", empty)

    assert failed == []
    assert empty.env["DATABASE_SCHEMA"] == "webui"
    assert list(empty.rows("SELECT title, near::text FROM chat")) == [(TEXT, "[1,2]")]
    assert empty.tables() == {"chat": {"id": True, "title": False, "near": False}}


def test_a_dump_of_a_later_postgres_saved_on_windows_is_restored(this_run, empty, tmp_path):
    script = f"\\restrict abc\nSET transaction_timeout = 0;\n{TABLE}COPY public.chat FROM stdin;\n1\tHi\n\\.\n"
    (tmp_path / "dump").write_text(script + "\\unrestrict abc\n", encoding="utf-8-sig", newline="\r\n")

    assert dumps.restore(this_run.scratch, tmp_path / "dump", empty) == []
    assert list(empty.rows("SELECT id, title FROM chat")) == [("1", "Hi")]


def test_a_command_for_psql_is_refused_and_not_run(this_run, empty, tmp_path):
    (tmp_path / "dump").write_text(f"{TABLE}\\! touch {tmp_path / 'ran'}\n")

    with pytest.raises(HarnessError, match="Line 2 of the dump is a command for psql"):
        dumps.restore(this_run.scratch, tmp_path / "dump", empty)

    assert not (tmp_path / "ran").exists()


def test_a_dump_cannot_have_postgres_write_a_file(this_run, empty, tmp_path):
    (tmp_path / "dump").write_text(f"{TABLE}RESET ROLE;\nCOPY public.chat TO '{tmp_path / 'written'}';\n")

    with pytest.raises(HarnessError, match="line 3 of the dump: InsufficientPrivilege"):
        dumps.restore(this_run.scratch, tmp_path / "dump", empty)


def test_a_row_that_cannot_be_restored_is_not_quoted(this_run, empty, tmp_path):
    (tmp_path / "dump").write_text(f"{TABLE}COPY public.chat FROM stdin;\n1\tprivate\twords\n\\.\n")

    with pytest.raises(HarnessError, match="line 2") as refusal:
        dumps.restore(this_run.scratch, tmp_path / "dump", empty)

    assert "private" not in str(refusal.value)


@pytest.mark.parametrize(
    "content", [b"", gzip.compress(TABLE.encode()), TABLE.encode("utf-16")], ids=["empty", "gzip", "UTF-16"]
)
def test_a_file_that_is_no_dump_is_refused(tmp_path, content):
    (tmp_path / "dump").write_bytes(content)

    with pytest.raises(HarnessError, match="neither a plain nor a custom dump"):
        dumps.is_custom(tmp_path / "dump")
