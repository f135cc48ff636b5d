import pytest

from harness.plugin.results import RESULTS, Result
from harness.workflows import changelog
from harness.workflows.prove import Proof, judge

PASSED, ASSERTED = Result(outcome="passed"), Result(outcome="failed", asserted=True, message="assert 404 == 200")
NOT_RUN = Result(outcome="not run")
CASES = """
import pytest
from harness import reply

@pytest.fixture
def broken(): assert 1 == 2

def test_passes(): pass
def test_asserts(): assert 1 == 2
def test_asserts_in_set_up(broken): pass
def test_crashes(): {}["gone"]
def test_is_surprised(upstream): upstream.queue(reply.text("Unused"))

@pytest.mark.since("9.0.0")
def test_lacks_the_feature(): assert 1 == 2
"""


def test_only_a_failure_at_its_own_assertion_proves_a_test(project):
    project.write(CASES).run("--results=results.json")
    results = RESULTS.validate_json((project.folder / "results.json").read_bytes())
    proofs = [Proof(test, 1, "0.1.0", "0.2.0") for test in results]

    for proof in proofs:
        judge(proof, broken=results[proof.test], fixed=PASSED)

    assert len(proofs) == 6
    assert [(each.test, each.failure) for each in proofs if each.proven] == [
        ("test_inner.py::test_asserts", "assert 1 == 2")
    ]


@pytest.mark.parametrize(
    "fixed", [ASSERTED, Result(outcome="not applicable"), None], ids=["fails", "skipped", "no result"]
)
def test_a_test_that_does_not_pass_on_the_fixed_release_is_unproven(fixed):
    judge(proof := Proof("a test", 1, "0.1.0", "0.2.0"), broken=ASSERTED, fixed=fixed)

    assert not proof.proven
    assert proof.failure.startswith("on 0.2.0 it does not pass")


@pytest.mark.parametrize(
    ("broken", "fixed", "status"),
    [(ASSERTED, PASSED, 0), (PASSED, PASSED, 1), (None, ASSERTED, 1), (NOT_RUN, PASSED, 2), (ASSERTED, None, 2)],
    ids=["proven", "passes on both", "fails on the fixed one", "not run on the broken one", "no result on the fixed"],
)
def test_an_unproven_test_is_a_finding_only_if_it_ran(broken, fixed, status):
    assert judge(Proof("a test", 1, "0.1.0", "0.2.0"), broken, fixed) == status


def test_the_table_counts_each_numbered_fix_once(tmp_path):
    (tmp_path / "CHANGELOG.md").write_text(
        "## [0.12.1] - 2026-10-01\n### Added\n- New. [#1](x)\n### Fixed\n- One. [#2](x), [#3](x)\n- Two. [#4](x)\n"
        "- Three. [#5](x)\n- Unnumbered. [Commit](x)\n## [0.12.0] - 2026-09-01\n### Fixed\n- Four. [#6](x)\n"
    )

    table = changelog.table(tmp_path, pinned={1, 2, 3, 4}, proven={2, 3})

    assert table.splitlines()[2:] == ["| 0.12.1 | 3 | 2 | 1 |", "| 0.12.0 | 1 | 0 | 0 |", "| All | 4 | 2 | 1 |"]
