"""Writing a Postgres database to a dump, and restoring a dump that anyone may have written."""

import codecs
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

lazy import psycopg

from harness.errors import HarnessError
from harness.sandbox.scratch import Scratch
from harness.upgrade.sql_script import Statement, statements
from harness.upgrade.storage import Storage, quoted

# What pg_dump itself writes for psql. None of them matters to one database on a server of our own.
_OWN_COMMANDS = re.compile(rb"\\(restrict|unrestrict|connect|encoding)\b")
_ABOUT_THE_OLD_SERVER = re.compile(
    rb"GRANT|REVOKE|COMMENT|DROP|SET\s+(SESSION|transaction_timeout|default_tablespace)"
    rb"|(CREATE|ALTER)\s+(DATABASE|ROLE|DEFAULT|PUBLICATION|SUBSCRIPTION|SCHEMA\s+public\b)"
    rb"|ALTER\s.*\s(OWNER\s+TO|DROP)\s",
    re.DOTALL,
)
_ESSENTIAL = re.compile(rb"COPY|INSERT|CREATE\s+(UNLOGGED\s+)?TABLE")
_REMEDY = "Make one with `pg_dump DATABASE > FILE`."


def is_custom(dump: Path) -> bool:
    """Whether a dump is in pg_dump's custom format. Raises if it is neither that nor plain."""
    try:
        with dump.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise HarnessError(f"Cannot read the dump {dump}: {error.strerror}. {_REMEDY}") from None
    if not start.startswith(b"PGDMP") and (b"\0" in start or not start.strip()):
        raise HarnessError(f"{dump} is neither a plain nor a custom dump. If it is packed, unpack it. {_REMEDY}")
    return start.startswith(b"PGDMP")


def write_dump(scratch: Scratch, storage: Storage, dump: Path, *options: str) -> None:
    if not _succeeds(scratch, storage, ["pg_dump", *options, f"--file={dump}", storage.url]):
        raise HarnessError(f"pg_dump could not write {dump}. Make room there.")


def restore(scratch: Scratch, dump: Path, storage: Storage) -> list[int]:
    """Fill an empty database. Gives the lines of the statements that failed, none of which held a table or rows."""
    if not is_custom(dump):
        return _restore_plain(dump, storage)
    with scratch.folder("dump") as folder:
        if not _succeeds(scratch, storage, ["pg_restore", f"--file={folder / 'plain'}", str(dump)]):
            raise HarnessError(f"pg_restore 16 cannot read {dump}: it is damaged, or of a later Postgres. {_REMEDY}")
        return _restore_plain(folder / "plain", storage)


def _succeeds(scratch: Scratch, storage: Storage, command: Sequence[str]) -> bool:
    if not storage.postgres:
        raise ValueError("Only Postgres has dumps")
    program = storage.postgres.programs / command[0]
    with (
        scratch.folder("client") as folder,
        scratch.spawn([program, *command[1:]], env={}, cwd=folder, log=folder / "log") as process,
    ):
        return process.wait() == 0


def _restore_plain(dump: Path, storage: Storage) -> list[int]:
    failed = []
    with dump.open("rb") as file, storage.connect() as connection:
        for statement in statements(chain([file.readline().removeprefix(codecs.BOM_UTF8)], file)):
            try:
                _run(statement, connection, storage)
            except psycopg.Error as error:
                if _ESSENTIAL.match(statement.text):  # The error's own words would quote a row.
                    raise HarnessError(
                        f"Cannot restore the statement in line {statement.line} of the dump: {type(error).__name__}. "
                        f"It has to hold one database that Postgres 16 with pgvector can load. {_REMEDY}"
                    ) from None
                failed.append(statement.line)
    _find_schema(storage)
    return failed


def _run(statement: Statement, connection: Any, storage: Storage) -> None:
    text = statement.text
    if text.startswith(b"\\"):
        if not _OWN_COMMANDS.match(text):
            raise HarnessError(
                f"Line {statement.line} of the dump is a command for psql, which pg_dump does not write. "
                "It was not run. Remove it."
            )
    elif statement.rows is not None:
        with connection.cursor().copy(text) as copy:
            for row in statement.rows:
                copy.write(row)
    elif storage.postgres and (found := re.fullmatch(rb"CREATE EXTENSION [A-Z ]*vector WITH SCHEMA (\w+);", text)):
        with storage.postgres.connect(storage.name) as superuser:
            superuser.execute(b"CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA " + found[1])
    elif not _ABOUT_THE_OLD_SERVER.match(text):
        connection.execute(text)


def _find_schema(storage: Storage) -> None:
    found = [schema for (schema,) in storage.rows("SELECT schemaname FROM pg_tables WHERE tablename = 'chat'")]
    if len(found) != 1:
        raise HarnessError(
            f"The dump holds {len(found)} schemas with Open WebUI's tables, and has to hold one. "
            "Make it with `pg_dump --schema=SCHEMA DATABASE > FILE`."
        )
    if found != ["public"]:
        storage.schema = found[0]
        # Before 0.12.0, the migrations do not look at DATABASE_SCHEMA.
        with storage.connect() as connection:
            connection.execute(f"ALTER DATABASE {storage.name} SET search_path = {quoted(found[0])}, public")
