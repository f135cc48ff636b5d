import pytest

from harness.errors import SetupError
from harness.plugin.upgrades import RELEASES
from harness.upgrade import schema
from harness.upgrade.migrations import migrate
from harness.upgrade.schema import Schema
from harness.upgrade.servers import postgres_of
from harness.upgrade.storage import new_storage

# The two known bugs have tests of their own, so that they hide no other difference.
LEFT_BEHIND = ("chat", "old_chat")
NEVER_MADE = {
    "ix_automation_run_aid_created",
    "ix_chat_created_at",
    "ix_file_created_at",
    "ix_file_user_id",
    "ix_function_user_id",
    "ix_prompt_user_id",
    "ix_tag_name",
    "ix_tool_created_at",
    "ix_tool_user_id",
}


@pytest.fixture(scope="module")
def installed(pool):
    """A storage that the target has migrated from nothing, and how that went."""
    with new_storage(pool.site.run.scratch, postgres_of(pool.site)) as storage:
        yield storage, migrate(pool.site, storage)


@pytest.fixture(scope="module")
def fresh(installed):
    storage, migration = installed
    if migration.failure:
        raise SetupError(migration.log)
    return Schema.of(storage)


@pytest.fixture(scope="module")
def declared(pool, installed):
    return schema.declared(pool.site, installed[0])


@pytest.mark.regression(29280, fixed_in="0.11.3")
def test_the_migrations_run_to_their_end(installed):
    storage, migration = installed

    assert migration.failure is None, migration.log
    assert {"user", "chat", "access_grant"} <= storage.tables().keys()


@pytest.mark.parametrize("release", RELEASES)
def test_an_upgraded_schema_equals_a_fresh_one(pool, old_data, fresh, release):
    storage = old_data(release).storage

    migration = migrate(pool.site, storage)

    assert migration.failure is None, migration.log
    upgraded = Schema.of(storage)
    assert {column for column in upgraded.columns ^ fresh.columns if column[:2] != LEFT_BEHIND} == set()
    assert upgraded.indexes == fresh.indexes
    assert upgraded.constraints == fresh.constraints


@pytest.mark.since("0.10.2")
@pytest.mark.known_bug("an install of 0.9.6 has a column chat.old_chat, which no later migration drops")
def test_an_upgrade_leaves_no_column_of_an_old_migration_behind(pool, old_data):
    storage = old_data("0.9.6").storage

    if (migration := migrate(pool.site, storage)).failure:
        raise SetupError(migration.log)

    assert not Schema.of(storage).has_column(*LEFT_BEHIND)


def test_the_migrations_make_every_table_and_column_of_the_orm(fresh, declared):
    wanted = [(name, column) for name, table in declared.items() for column in table["columns"]]

    assert ("chat", "title") in wanted
    assert [column for column in wanted if not fresh.has_column(*column)] == []


@pytest.mark.parametrize(
    "known",
    [
        pytest.param(False, id="most"),
        pytest.param(True, id="the rest", marks=pytest.mark.known_bug("no migration makes some indexes of the ORM")),
    ],
)
def test_the_migrations_make_every_index_of_the_orm(fresh, declared, known):
    indexes = [(name, *index) for name, table in declared.items() for index in table["indexes"].items()]
    wanted = [index for index in indexes if (index[1] in NEVER_MADE) == known]

    assert wanted or known
    assert [index for index in wanted if not fresh.has_index(*index)] == []
