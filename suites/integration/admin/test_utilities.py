import hashlib
import sqlite3
from contextlib import closing

import pytest

UTILS = "/api/v1/utils"


def test_a_gravatar_address_holds_the_hash_of_the_lower_case_email(user):
    url = user.client().get(f"{UTILS}/gravatar", params={"email": " Someone@Example.com"}).json()

    assert f"/avatar/{hashlib.sha256(b'someone@example.com').hexdigest()}" in url


def test_python_is_formatted_and_broken_python_is_refused(admin):
    formatted = admin.client().post(f"{UTILS}/code/format", json={"code": "x=[1,\n2]"})
    broken = admin.client().post(f"{UTILS}/code/format", json={"code": "def ("})

    assert formatted.json() == {"code": "x = [1, 2]\n"}
    assert broken.status_code == 400


def test_no_code_runs_while_code_execution_is_off(user, configure):
    configure("code_execution", ENABLE_CODE_EXECUTION=False)

    assert user.client().post(f"{UTILS}/code/execute", json={"code": "1"}).status_code == 403


@pytest.mark.known_bug("The download lacks what is still in SQLite's write-ahead log", database="sqlite")
def test_the_database_download_holds_the_newest_account(instance, make_user, tmp_path):
    if not instance.server.database.url.startswith("sqlite"):
        assert instance.client().get(f"{UTILS}/db/download").status_code == 400
        return

    # Twice, since a checkpoint may by chance fall between one change and its download.
    for copy in tmp_path / "first.db", tmp_path / "second.db":
        newest = make_user()
        copy.write_bytes(instance.client().get(f"{UTILS}/db/download").raise_for_status().content)

        with closing(sqlite3.connect(copy)) as database:
            has_users = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'user'").fetchall()
            assert has_users
            assert (newest.email,) in database.execute("SELECT email FROM user").fetchall()
