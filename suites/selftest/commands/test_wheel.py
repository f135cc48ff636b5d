import shutil
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from harness.project import ROOT
from harness.target.cache import cached

MAIN = "from harness.workflows.command import main; main()"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site packages")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder)
    # Takes the checkout off the path, so that only the wheel can be imported.
    (folder / "sitecustomize.py").write_text(f"import sys\nsys.path.remove({str(ROOT)!r})\n")
    return folder


@pytest.fixture
def owui_tests(site, project):
    def run(*words, **env):
        env = project.env | {"PYTHONPATH": str(site)} | {name: str(value) for name, value in env.items()}
        command = [sys.executable, "-c", MAIN, *words]
        done = subprocess.run(command, cwd=project.folder, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


def test_a_test_runs_from_the_wheel_outside_the_checkout(project, site):
    test = site / "harness/bundled/suites/integration/channels/test_threads.py"

    run = project.run(str(test), "-n0", "-k", "deletes_its_thread", env={"PYTHONPATH": site})

    assert run.status == 0, run.output
    assert run.outcome("test_deleting_a_message_deletes_its_thread") == "passed"
    assert "sitecustomize" not in run.output


def test_the_example_tests_a_plugin_in_a_project_of_its_own(project, site):
    (project.folder / "pytest.ini").unlink()
    shutil.copytree(ROOT / "examples/plugin", project.folder, dirs_exist_ok=True)

    run = project.run(env={"PYTHONPATH": site})

    assert run.status == 0, run.output
    assert run.outcome("test_the_model_sees_no_mail_address") == "passed"


def test_the_wheel_carries_what_a_session_needs(site):
    needed = {"noxfile.py", "pyproject.toml", "uv.lock", "suites", "envs", "durations"}

    assert {each.name for each in (site / "harness/bundled").iterdir()} >= needed


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ([], 0, "rehearse"),
        (["run"], 0, "integration-postgres-redis"),
        (["run", "-k", "chat"], 2, "Name the session first"),
        (["run", "lint"], 2, "in a clone"),
        (["clean", "--cahce"], 2, "--cahce"),
    ],
    ids=["tasks", "sessions", "no session", "needs a clone", "a typing error is no finding"],
)
def test_the_command_explains_itself(owui_tests, words, status, said):
    ended, output = owui_tests(*words)

    assert said in output
    assert ended == status


def test_a_wrong_setting_stops_a_session_and_is_no_finding(owui_tests):
    status, output = owui_tests("run", "unit", OWUI_TEST_DATABASE="mysql")

    assert "OWUI_TEST_DATABASE='mysql' is not valid" in output
    assert "Traceback" not in output
    assert status == 2


def test_clean_empties_the_cache_of_its_own_entries_unless_a_run_is_live(owui_tests, tmp_path):
    entry = cached(tmp_path / "home/tools/ours", lambda folder: (folder / "program").touch())
    (theirs := tmp_path / "home/tools/theirs").mkdir()
    (no_runs := tmp_path / "temporary").mkdir()

    status, output = owui_tests("clean", "--cache", OWUI_TEST_CACHE_DIR=tmp_path / "home")
    assert (status, entry.exists()) == (2, True)
    assert "A run may be using the cache" in output

    status, _ = owui_tests("clean", "--cache", OWUI_TEST_CACHE_DIR=tmp_path / "home", TMPDIR=no_runs)
    assert (status, list(entry.parent.iterdir())) == (0, [theirs])
