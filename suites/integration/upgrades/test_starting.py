import pytest

from harness.client import actors
from harness.errors import SetupError
from harness.plugin.markers import not_applicable
from harness.upgrade import census
from harness.upgrade.migrations import migrate
from harness.upgrade.schema import Schema
from harness.upgrade.storage import new_storage


def test_a_second_start_changes_nothing(old_data, start_on):
    data = old_data("0.9.6")
    untouched = census.take(data.storage)
    first = start_on(data)
    first.server.stop()
    before = census.take(data.storage), Schema.of(data.storage)
    assert before[0] != untouched
    assert "Running upgrade" in first.log_since(0)

    second = start_on(data)

    assert (census.take(data.storage), Schema.of(data.storage)) == before
    assert "Running upgrade" not in second.log_since(0)


@pytest.mark.since("0.12.0")
@pytest.mark.parametrize(
    "statement",
    [
        pytest.param("INSERT INTO auth", id="while rows are added", marks=pytest.mark.since("0.12.1")),
        pytest.param(
            "INSERT INTO model_history",
            id="after a table was changed",
            marks=pytest.mark.known_bug(
                "the changed table stays, and every later start fails with 'duplicate column name'", database="sqlite"
            ),
        ),
    ],
)
def test_a_start_that_is_killed_in_mid_migration_recovers(pool, old_data, start_on, statement):
    data = old_data("0.11.4")
    if (killed := migrate(pool.site, data.storage, die_after=statement)).failure != "the process was killed":
        raise SetupError(f"No migration ran the statement:\n{killed.log}")

    instance = start_on(data)

    assert list(data.manifest.broken(instance)) == []


@pytest.mark.since("0.11.0")
def test_addresses_that_differ_only_in_case_stop_the_upgrade_and_lose_nothing(pool, old_data):
    storage = old_data("0.10.2").storage
    storage.execute("""UPDATE "user" SET email = 'Author@example.com' WHERE name = 'Member'""")
    before = census.take(storage)

    migration = migrate(pool.site, storage)

    assert "duplicate emails exist: author@example.com" in migration.log
    assert migration.failure
    assert list(census.compare(before, census.take(storage))) == []


@pytest.mark.regression(32347, fixed_in="0.12.1")
def test_an_account_without_a_sign_in_record_gets_one_but_no_password(old_data, start_on):
    data = old_data("0.11.4")
    # As SCIM made them.
    data.storage.execute("DELETE FROM auth WHERE email = 'member@example.com'")

    instance = start_on(data)

    member = data.manifest.person("Member", instance)
    assert actors.signed_in_as(member.client()) == member.id
    assert actors.sign_in(instance, member.email, "").status_code == 400
    assert actors.sign_in(instance, member.email, member.password).status_code == 400


@pytest.mark.regression(28107, fixed_in="0.11.1")
def test_a_single_sign_on_identity_that_was_encoded_twice_is_repaired(old_data, start_on):
    data = old_data("0.10.2")
    encoded_twice = r'"{\"oidc\": {\"sub\": \"subject-1\"}}"'
    data.storage.execute("""UPDATE "user" SET oauth = ? WHERE name = 'Member'""", [[encoded_twice]])

    instance = start_on(data)

    member, owner = (data.manifest.person(name, instance) for name in ("Member", "Owner"))
    assert actors.sign_in(instance, member.email, member.password).status_code == 200
    assert owner.client().get(member.url).json()["oauth"] == {"oidc": {"sub": "subject-1"}}


@pytest.mark.regression(31526, fixed_in="0.12.0")
def test_a_new_install_on_postgres_puts_its_tables_in_the_schema(pool, postgres):
    with new_storage(pool.site.run.scratch, postgres) as storage:
        storage.execute("CREATE SCHEMA webui")
        storage.schema = "webui"

        migration = migrate(pool.site, storage)

        assert migration.failure is None, migration.log
        assert {"chat", "user", "alembic_version"} <= storage.tables().keys()
        assert list(storage.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) == []


class TestOnPostgres:
    @pytest.fixture(autouse=True)
    def _only_there(self, this_run):
        if this_run.settings.database != "postgres":
            not_applicable("only Postgres has schemas and connection options")

    @pytest.mark.since("0.12.0")
    def test_data_in_a_schema_of_its_own_is_upgraded_there(self, old_data, start_on):
        data = old_data("0.11.4")
        with data.storage.connect() as connection:
            connection.execute("ALTER SCHEMA public RENAME TO webui; CREATE SCHEMA public")
        data.storage.schema = "webui"

        instance = start_on(data)

        assert list(data.manifest.broken(instance)) == []
        assert list(data.storage.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) == []

    @pytest.mark.since("0.12.0")
    @pytest.mark.parametrize(
        ("schema", "message"), [("absent", "does not exist"), ("empty", "has no recorded revision")]
    )
    def test_a_schema_that_does_not_hold_the_data_stops_the_start(self, pool, old_data, schema, message):
        storage = old_data("0.11.4").storage
        storage.execute("CREATE SCHEMA empty")
        before = census.take(storage)

        migration = migrate(pool.site, storage, DATABASE_SCHEMA=schema)

        assert migration.failure
        assert message in migration.log
        assert census.take(storage) == before

    def test_a_url_with_options_and_an_escaped_password_is_used_as_given(self, old_data, start_on):
        data = old_data("0.11.4")
        storage = data.storage
        with storage.connect() as connection:
            connection.execute("ALTER ROLE CURRENT_USER PASSWORD 'p@ss/w%rd:#'")
        storage.password = "p@ss/w%rd:#"
        options = "sslmode=disable&application_name=upgraded&options=-c%20lock_timeout%3D60s"

        instance = start_on(data, DATABASE_URL=f"{storage.url.replace('postgresql:', 'postgres:')}?{options}")

        assert list(data.manifest.broken(instance)) == []
        named = "SELECT DISTINCT application_name FROM pg_stat_activity WHERE usename = current_user"
        assert ("upgraded",) in list(storage.rows(named))
