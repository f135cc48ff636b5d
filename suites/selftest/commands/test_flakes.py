import pytest

from harness.errors import HarnessError
from harness.plugin.results import Result
from harness.workflows import flakes

IN_ORDER = """
import pytest

@pytest.mark.parametrize("number", range(12))
def test_number(number): pass
"""
FAILURES = """
seen = []

def test_leaves_something(): seen.append(1)
def test_fails_after_the_other(): assert not seen
def test_always_fails(): assert 1 == 2
def test_one_too_many(): assert 1 == 2
"""


def results(**outcomes):
    return {test: Result(outcome=outcome) for test, outcome in outcomes.items()}


def test_a_test_varies_if_its_outcomes_differ_in_any_way():
    rounds = {
        7: results(steady="passed", flaky="passed", broken="failed", bug="known bug", lost="passed"),
        8: results(steady="passed", flaky="failed", broken="failed", bug="passed"),
    }

    assert flakes.sort(rounds) == {
        "varying": {
            "bug": {7: "known bug", 8: "passed"},
            "flaky": {7: "passed", 8: "failed"},
            "lost": {7: "passed", 8: "missing"},
        },
        "always_failing": {"broken": {7: "failed", 8: "failed"}},
    }


@pytest.mark.parametrize("found", [{}, results(later="not applicable")], ids=["none selected", "none applies"])
def test_runs_without_a_verdict_are_no_pass(found):
    with pytest.raises(HarnessError, match="nothing is known"):
        flakes.sort({1: found, 2: found})


def test_a_seed_decides_the_order(project):
    project.write(IN_ORDER)

    def order(seed):
        output = project.run("--collect-only", "-q", f"--shuffle={seed}").output
        return [line for line in output.splitlines() if "::" in line]

    first, same, other = order(0), order(0), order(1)

    assert first == same != other
    assert len(set(first)) == 12
    assert set(first) == set(other)


def test_the_first_failures_are_run_again_alone_and_stay_failures(project):
    run = project.write(FAILURES).run("--again=2")

    assert [" ".join(line.split()) for line in run.section("they stay failures").splitlines()] == [
        "does not repeat test_inner.py::test_fails_after_the_other",
        "repeats alone test_inner.py::test_always_fails",
    ]
    assert run.outcome("test_fails_after_the_other") == "failure"
    assert run.status == 1
