import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from harness.errors import HarnessError
from harness.sandbox import network
from harness.settings import read_settings
from harness.upgrade.copying import copy_folder
from harness.upgrade.datasets import data_set
from harness.upgrade.servers import site_of
from harness.workflows.rehearse import rehearse
from harness.workflows.rehearse_inputs import Inputs, as_count, as_path

CARELESS = """
from alembic import op

revision, down_revision = "careless", {head!r}

def upgrade():
    op.execute("DELETE FROM note WHERE title = 'Diary'")
    op.execute("DELETE FROM message_reaction")
"""
PLUGIN = "open({ran!r}, 'w').close()\nclass Event: pass\nclass Pipe: pass\nclass Tools: pass"


def invoke(project, *words):
    command = [sys.executable, "-m", "harness.workflows.program", "invoke", *words]
    env = project.env | {"OWUI_TEST_DATABASE": "", "OWUI_TEST_REDIS": ""}
    return subprocess.run(command, env=env, cwd=project.folder, capture_output=True, text=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def own_data(tmp_path):
    (folder := tmp_path / "my data").mkdir()
    with closing(sqlite3.connect(folder / "webui.db")) as connection:
        connection.execute("CREATE TABLE t (a)")
    return folder


@pytest.mark.slow
def test_a_rehearsal_on_own_data_names_what_a_migration_drops_and_only_reads_the_original(
    project, pinned, checkout, this_run, upstream, tmp_path
):
    on_sqlite = this_run.settings.model_copy(update={"database": "sqlite"})
    with site_of(pinned, replace(this_run, settings=on_sqlite), upstream.base_url) as site:
        seeded = data_set(pinned, site)
    copy_folder(seeded.folder / "data", data := tmp_path / "my data")
    (data / "uploads").rename(tmp_path / "volume")
    (data / "uploads").symlink_to(tmp_path / "volume")
    with closing(sqlite3.connect(data / "webui.db", isolation_level=None)) as live:
        for table in "tool", "function":
            live.execute(f"UPDATE {table} SET content = ?", [PLUGIN.format(ran=str(tmp_path / "ran"))])
        # As in an install with default settings, and in the write-ahead log alone.
        live.execute("""UPDATE config SET value = '""' WHERE key = 'rag.embedding_engine'""")
        live.execute("UPDATE note SET id = '0123abcd-0000-4000-8000-000000000000' WHERE title = 'Diary'")
        [(head,)] = live.execute("SELECT version_num FROM alembic_version")
        (checkout / "backend/open_webui/migrations/versions/careless.py").write_text(CARELESS.format(head=head))
        before = contents(data), contents(tmp_path / "volume")

        done = invoke(project, "rehearse", f"v{pinned.version}", checkout, "--data", data)

        assert (contents(data), contents(tmp_path / "volume")) == before
    assert done.returncode == 1, done.stderr
    assert not (tmp_path / "ran").exists()
    reports = project.folder / "reports/rehearse"
    report = json.loads((reports / "report.json").read_text())
    assert (reports / "report.txt").read_text() in done.stdout
    assert "note: lost (1): 0123abcd*" in done.stdout
    assert sorted((each["seen_in"], each["kind"], each["what"]) for each in report["differences"]) == [
        ("api", "channel message", "reactions changed"),
        ("api", "note", "lost"),
        ("tables", "message_reaction", "rows deleted"),
        ("tables", "note", "rows deleted"),
    ]
    assert (report["intact"]["account"], report["intact"]["chat"], report["intact"]["file"]) == (6, 5, 3)
    assert not any("does not show" in line for line in report["untested"])
    assert list(report["migration_seconds"]) == ["careless"]
    assert "does NOT start" in report["way_back"]
    private = ["Diary", "Lunch", "Grüße", "@example.com", "sk-", seeded.manifest.ids["branched chat"]]
    assert [
        text for text in private if text in done.stdout + done.stderr + json.dumps(report, ensure_ascii=False)
    ] == []


def test_own_data_is_refused_without_a_network_namespace(own_data, pinned, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(network, "isolate", lambda: "the kernel refused one")

    with pytest.raises(HarnessError, match="no network namespace, since the kernel refused one"):
        rehearse(read_settings(), Inputs(pinned.version, pinned.version, data=own_data))


def test_too_little_disk_is_refused_before_anything_is_copied(own_data):
    Inputs("a", "b", data=own_data).check()
    with (own_data / "sparse").open("w") as file:
        file.truncate(shutil.disk_usage(own_data).total)

    with pytest.raises(HarnessError, match=r"needs about .* GB .* set TMPDIR"):
        Inputs("a", "b", data=own_data).check()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda data: {"data": data / "absent"}, "There is no folder"),
        (lambda data: {"data": data.parent}, "has no webui.db"),
        (lambda data: {"data": data, "postgres": True}, "Add --dump FILE"),
        (lambda data: {"data": data, "scale": 5}, "not to your own"),
        (lambda data: {"dump": data / "absent"}, "Cannot read the dump"),
        (lambda data: {"data": as_path(" ")}, "an empty value"),
        (lambda data: {"scale": as_count("-1")}, "from 0 to 1,000,000"),
        (lambda data: {"scale": as_count("many")}, "no whole number"),
    ],
)
def test_bad_input_is_refused_with_its_remedy(own_data, options, message):
    with pytest.raises(HarnessError, match=re.escape(message)):
        Inputs("a", "b", **options(own_data)).check()


def test_no_report_is_written_into_the_original(own_data, monkeypatch):
    monkeypatch.chdir(own_data)

    with pytest.raises(HarnessError, match="Run it from elsewhere"):
        Inputs("a", "b", data=own_data).check()


def test_seeding_takes_several_releases_and_checks_them_all_first(project, pinned):
    done = invoke(project, "seed-upgrade-data", pinned.version, "--postgres", "0.5.0")

    assert "0.5.0 is older than" in done.stderr
    assert done.returncode == 2
