"""Nothing is left behind, and runs do not get in each other's way."""

import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from harness.instance.launch import is_alive
from harness.sandbox import sweep
from harness.wait import wait_for

# A run that has every kind of process up, says where its folder is, and waits for a file.
WAITING = """
import os, subprocess
from pathlib import Path
from harness.client import functions
from harness.wait import wait_for

def test_waiting(instance, admin, user, fresh_instance, page):
    functions.create(admin, "import subprocess; subprocess.Popen(['sleep', '600'])\\nclass Filter: pass")
    Path("draft").write_text(str(instance.server.folder.parent))
    Path("draft").rename("up")
    wait_for(Path("go").exists, what="the selftest", timeout=200)
    assert len(instance.client().get("/api/v1/users/all").json()["users"]) == 3
"""
EVERYTHING = {"OWUI_TEST_DATABASE": "postgres", "OWUI_TEST_REDIS": "1"}


def start_waiting(project, *arguments):
    return project.write(WAITING).start("-p", "harness.plugin.browser", *arguments, env=EVERYTHING)


def folder_of(project, process):
    up = project.folder / "up"
    wait_for(lambda: up.exists() or process.poll() is not None, what="the inner run", timeout=150)
    assert up.exists(), project.finish(process).output
    return Path(up.read_text())


def assert_gone(processes, folder):
    wait_for(
        lambda: [each for each in processes if is_alive(each)], lambda left: not left, what="no process to be left"
    )
    wait_for(lambda: not folder.exists(), what="the run's folder to go")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill -9", "Ctrl-C"])
def test_a_run_that_is_ended_midway_leaves_nothing(project, how):
    run = start_waiting(project, "-n", "1" if how == signal.SIGKILL else "0")
    folder = folder_of(project, run)
    processes = psutil.Process(run.pid).children(recursive=True)
    assert {"postgres", "redis-server", "sleep"} <= {each.name() for each in processes}

    run.send_signal(how)

    assert_gone(processes, folder)
    assert project.finish(run).status not in (0, 1)


def test_what_a_run_and_its_watchdog_left_is_swept_but_a_live_run_is_not(project):
    run = start_waiting(project)
    folder = folder_of(project, run)
    processes = psutil.Process(run.pid).children(recursive=True)
    assert folder not in sweep.sweep()
    assert all(is_alive(each) for each in processes if each.name() == "sleep")
    next(each for each in processes if sweep.__name__ in each.cmdline()).kill()
    run.kill()
    run.wait()

    sweep.sweep()

    assert_gone(processes, folder)


def test_a_stranger_with_a_recorded_process_id_is_spared(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        (tmp_path / "run" / sweep.RECORDS).mkdir(parents=True)
        (tmp_path / "run" / sweep.RECORDS / f"{stranger.pid}_1.00_SIGKILL").touch()

        sweep.remove_run(tmp_path / "run")

        stranger.communicate(b"\n")
    assert stranger.returncode == 0
    assert not (tmp_path / "run").exists()


def test_two_runs_at_once_both_pass(new_project):
    runs = [(project, start_waiting(project)) for project in (new_project(), new_project())]
    folders = [folder_of(*each) for each in runs]

    for project, _ in runs:
        (project.folder / "go").touch()

    assert [project.finish(run).status for project, run in runs] == [0, 0]
    assert not any(folder.exists() for folder in folders)
