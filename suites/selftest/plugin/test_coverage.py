import json

import pytest

from harness.measure.data import Data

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


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_killed_and_restarted_servers_are_measured_and_runs_merge(project, pinned):
    on = {"OWUI_TEST_COVERAGE": "1"}
    other = on | {"OWUI_TEST_COVERAGE_DIR": "other", "OWUI_TEST_PRELOAD": "0"}
    # A report takes half a minute, so only the last run makes one.
    project.write(CASES).run("-k", "prompts", "--no-summary", env=other)
    report = project.folder / "coverage-report"
    Data(report).absorb(Data(project.folder / "other"))

    run = project.run("-k", "notes or sweep", "--keep-coverage", env=on)

    files = json.loads((report / "coverage.json").read_text())["files"]
    handlers = {name: files[f"open_webui/routers/{name}.py"]["functions"] for name in ("notes", "prompts", "skills")}
    assert [name for name, found in handlers.items() if found[f"get_{name}"]["executed_lines"]] == ["notes", "prompts"]
    assert len(files) == len(list(pinned.code.backend.glob("open_webui/**/*.py")))
    routes = json.loads((report / "routes.json").read_text())
    assert routes["succeeded"] == 2
    assert {"GET /api/v1/notes/", "GET /api/v1/prompts/"}.isdisjoint(routes["missing"])
    assert "statements, worst first" in run.output
    assert (report / "html" / "index.html").is_file()
