import json

import pytest

from harness.measure.data import Data
from harness.measure.report import write_report

CASES = """
import pytest
from harness.instance.environment import UNMEASURED

pytestmark = pytest.mark.api

def test_notes_then_killed(instance):
    instance.client().get("/api/v1/notes/")
    instance.client().get("/api/v1/folders/no-such-folder")
    instance.server.kill()

def test_prompts_then_restarted(instance):
    instance.client().get("/api/v1/prompts/")
    instance.restart()

def test_sweep(instance_with):
    instance_with(UNMEASURED).client().get("/api/v1/skills/")
"""


def measured(folder):
    """The handlers that ran, and the operations that are missing."""
    files = json.loads((folder / "coverage.json").read_text())["files"]
    handlers = {"notes": "get_notes", "prompts": "get_prompts", "skills": "get_skills"}
    ran = {
        router
        for router, handler in handlers.items()
        if files[f"open_webui/routers/{router}.py"]["functions"][handler]["executed_lines"]
    }
    return ran, set(json.loads((folder / "routes.json").read_text())["missing"]), set(files)


@pytest.mark.slow
def test_killed_and_restarted_servers_are_measured_and_runs_merge(project, pinned):
    on = {"OWUI_TEST_COVERAGE": "1"}
    project.write(CASES).run("-k", "notes or sweep", env=on)
    project.run("-k", "prompts", env=on | {"OWUI_TEST_COVERAGE_DIR": "other", "OWUI_TEST_PRELOAD": "0"})
    first = Data(project.folder / "coverage-report")

    ran, missing, files = measured(first.report_dir)
    first.absorb(Data(project.folder / "other"))
    write_report(first, pinned)
    ran_in_both, missing_in_both, _ = measured(first.report_dir)

    assert (ran, ran_in_both) == ({"notes"}, {"notes", "prompts"})
    assert "GET /api/v1/notes/" not in missing
    assert {"GET /api/v1/folders/{id}", "GET /api/v1/skills/"} <= missing
    assert missing - missing_in_both == {"GET /api/v1/prompts/"}
    assert len(files) == len(list(pinned.code.backend.glob("open_webui/**/*.py")))
