import json
import re

import pytest

from harness.errors import HarnessError
from harness.project import ROOT
from harness.target.model import PINNED
from harness.workflows.shards.plan import plan

FILES = {str(path.relative_to(ROOT)): path.read_text() for path in sorted((ROOT / ".github").rglob("*.yml"))}


def planned(**inputs):
    return plan({f"INPUT_{name.upper()}": value for name, value in inputs.items()})


def test_every_suite_runs_on_the_pinned_release_and_gates_unless_told_otherwise():
    outputs = planned(shards="2", report_only="E2E, unit")

    jobs = {(job["session"], job["shard"], job["shards"]): job["gates"] for job in json.loads(outputs["jobs"])}
    sharded = {"integration": True, "integration-postgres-redis": True, "e2e": False, "e2e-postgres-redis": True}
    assert jobs == {(name, shard, 2): gates for name, gates in sharded.items() for shard in (1, 2)} | {
        ("frontend", 1, 1): True,
        ("unit", 1, 1): False,
    }
    assert outputs["version"] == str(PINNED)


@pytest.mark.parametrize(
    ("inputs", "target"),
    [
        ({"version": " v0.12.3\r\n"}, ("", "", "0.12.3")),
        (
            {"repository": "https://github.com/a/b.c.git", "ref": "refs/pull/1/merge"},
            ("a/b.c", "refs/pull/1/merge", ""),
        ),
    ],
    ids=["release", "fork"],
)
def test_a_target_is_taken_as_people_type_it(inputs, target):
    outputs = planned(**inputs)

    assert (outputs["repository"], outputs["ref"], outputs["version"]) == target


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"repository": "a/b", "version": "0.12.4"}, "not both"),
        ({"ref": "dev"}, "needs the `repository`"),
        ({"repository": "a/b\nversion=1"}, "OWNER/NAME"),
        ({"repository": "a/b", "ref": "dev\njobs=[]"}, "a branch"),
        ({"version": "."}, "is a release"),
        ({"shards": "0"}, "whole number"),
        ({"report_only": "browser"}, "Choose from"),
    ],
    ids=["both", "ref alone", "lines in repository", "lines in ref", "folder as version", "no shards", "no session"],
)
def test_a_bad_input_is_refused_before_any_job_starts(inputs, message):
    with pytest.raises(HarnessError, match=message):
        planned(**inputs)


def test_no_expression_is_pasted_into_a_script():
    # The line with `run:`, and those below it that are indented further.
    script = re.compile(r"^( +)(?:- )?run: .*(?:\n\1 .*|\n$)*", re.MULTILINE)
    scripts = [match[0] for text in FILES.values() for match in script.finditer(text)]

    assert any("git push" in script for script in scripts)
    assert [script for script in scripts if "${{" in script] == []


def test_only_the_job_that_commits_durations_can_write_or_keeps_credentials():
    others, _, committing = FILES[".github/workflows/durations.yml"].partition("\n  commit:\n")
    rest = FILES | {".github/workflows/durations.yml": others}

    assert "contents: write" in committing
    assert not re.search(r"nox|invoke|uses: \./", committing)
    for name, text in rest.items():
        assert ": write" not in text, name
        assert "\npermissions:" in text or "/actions/" in name, name
        assert text.count("actions/checkout@") == text.count("persist-credentials: false"), name
