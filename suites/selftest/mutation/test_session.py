import ast
import itertools
import json
import subprocess
import sys

import pytest

from harness.workflows.mutate import faults

FILE = "routers/notes.py"
# Nothing can be installed from here, and this test needs no program.
TESTS = "-n0 -o needs= notes/test_note_access.py -k 'only_readers_open and user'"


def seed_that_draws(source, *wanted):
    """Each is an operator, and the function that its fault is in."""
    found = faults.faults_in(FILE, source)
    functions = {node.name: node for node in source.tree.body if isinstance(node, ast.AsyncFunctionDef)}
    return next(
        seed
        for seed in itertools.count()
        if all(
            fault.operator == operator
            and functions[name].body[1].lineno <= fault.reached_at <= functions[name].end_lineno
            for (operator, name), fault in zip(wanted, faults.draw(found, "access", seed), strict=False)
        )
    )


@pytest.mark.slow
def test_a_session_tells_a_guarded_line_from_an_unguarded_one(project, pinned):
    source = faults.read(package := pinned.code.backend / "open_webui", FILE)
    seed = seed_that_draws(source, ("refusal", "get_note_by_id"), ("filter", "search_notes"))
    options = [f"--seed={seed}", "--count=2", "--kind=access", f"--path={FILE}", f"--tests={TESTS}", "--jobs=1"]
    command = [sys.executable, "-m", "harness.workflows.mutate", *options]

    run = subprocess.run(command, cwd=project.folder, env=project.env, capture_output=True, text=True)

    assert run.returncode == 1, run.stderr
    reports = project.folder / "reports" / "mutate"
    results = json.loads((reports / "results.json").read_text())
    assert results == {"access": {"caught": 1, "total": 2}, "logic": {"caught": 0, "total": 0}}
    survivors = (reports / "survivors.txt").read_text()
    assert "access/filter; tests that reach it: 0\n" in survivors
    assert "\n+        pass\n" in survivors
    assert "ONLY --tests" in survivors
    assert (package / FILE).read_bytes() == source.text
