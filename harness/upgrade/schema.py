"""The shape of a database, and the shape that a target's ORM expects."""

from dataclasses import dataclass
from typing import Any

from harness.errors import SetupError, tail
from harness.instance.site import Site
from harness.upgrade.migrations import ask_target
from harness.upgrade.storage import Storage

# Each gives rows of a table, a name and a definition. An index also has its columns.
_SQLITE = (
    """SELECT t.name, c.name, printf('%s notnull=%d default=%s key=%d', c.type, c."notnull", c.dflt_value, c.pk)
       FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'""",
    """SELECT t.name, i.name, coalesce((SELECT sql FROM sqlite_master WHERE name = i.name), i.origin),
         (SELECT group_concat(name) FROM pragma_index_info(i.name))
       FROM sqlite_master t, pragma_index_list(t.name) i WHERE t.type = 'table'""",
    """SELECT t.name, k."from", printf('%s(%s) on delete %s', k."table", k."to", k.on_delete)
       FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'""",
)
_POSTGRES = (
    """SELECT table_name, column_name, concat_ws(' ', data_type, character_maximum_length, is_nullable, column_default)
       FROM information_schema.columns WHERE table_schema = current_schema()""",
    """SELECT t.relname, i.relname, pg_get_indexdef(i.oid),
         (SELECT string_agg(attname, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = i.oid)
       FROM pg_index x JOIN pg_class i ON i.oid = x.indexrelid JOIN pg_class t ON t.oid = x.indrelid
       WHERE t.relnamespace = current_schema()::regnamespace""",
    """SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid)
       FROM pg_constraint WHERE connamespace = current_schema()::regnamespace""",
)


@dataclass(frozen=True)
class Schema:
    columns: set[tuple[str, ...]]
    indexes: set[tuple[str, ...]]
    constraints: set[tuple[str, ...]]

    @classmethod
    def of(cls, storage: Storage) -> Schema:
        return cls(*(set(storage.rows(query)) for query in (_POSTGRES if storage.postgres else _SQLITE)))

    def has_column(self, table: str, name: str) -> bool:
        return any(column[:2] == (table, name) for column in self.columns)

    def has_index(self, table: str, name: str, columns: list[str]) -> bool:
        """By that name, or under another that starts with those columns and so serves the same queries."""
        return any(
            index[1] == name or (columns and f"{index[3]},".startswith(f"{','.join(columns)},"))
            for index in self.indexes
            if index[0] == table
        )


def declared(site: Site, storage: Storage) -> dict[str, Any]:
    """The ORM's tables by name, each with its `columns`, and its `indexes` with theirs."""
    tables, log = ask_target(site, storage, "describe_models")
    if not tables:
        raise SetupError(f"The target's models cannot be imported:\n{tail(log)}")
    return {table["table"]: table for table in tables}
