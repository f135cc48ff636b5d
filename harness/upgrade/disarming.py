"""What is changed in the copy of an operator's data before a server sees it. docs/upgrades.md lists it."""

from harness.upgrade.storage import Storage

_SETTINGS = {
    # A server here has no local models, and does not start if it is told to load one.
    "rag.embedding_engine": "openai",
    "rag.reranking_model": "",
    # The sessions with which the accounts are read have passed no second factor.
    "auth.mfa.enable": False,
}
_CENTURY = 100 * 365 * 24 * 3600 * 10**9


def disarm(storage: Storage, *, run_plugins: bool) -> None:
    tables = storage.tables()
    storage.relink_files()
    storage.edit_settings(lambda key, value: _SETTINGS.get(key, value))
    # What falls due between the two readings would look like a change that the upgrade made.
    for table, due in ("automation", "next_run_at"), ("chat", "timer_at"):
        if due in tables.get(table, {}):
            storage.execute(f"UPDATE {table} SET {due} = {due} + {_CENTURY} WHERE {due} < {_CENTURY}")
    if not run_plugins:
        for table, kind in ("tool", "'tools'"), ("function", "type"):
            plugins = storage.rows(f"SELECT id, {kind}, content FROM {table}")
            changes = [(inert(source, kind), id_) for id_, kind, source in plugins]
            storage.execute(f"UPDATE {table} SET content = ? WHERE id = ?", changes)


def inert(source: str | None, kind: str | None) -> str:
    """An empty plugin of that kind. The source stays in a comment, so that the migrations have it to carry."""
    name = kind.title() if kind in ("tools", "pipe", "action", "event") else "Filter"
    return f"class {name}:\n    pass\n\n\n# {source!a}\n"
