import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.plugin.results import RESULTS
from harness.plugin.vitest import MARKS, split_marks

HEAD = "import { beforeAll, beforeEach, describe, expect, it } from 'vitest';\n"
PASSES = "it('passes', () => { expect(1).toBe(1); });"
FILES = {
    "cases": """
        import { APP_NAME } from '$lib/constants';
        const right = () => { expect(1).toBe(1); }, wrong = () => { expect('four').toBe('five'); };
        describe('a group', () => it('reads the target', () => { expect(APP_NAME).toBe('Open WebUI'); }));
        it('has [brackets]::in it', right);
        it('is wrong', wrong);
        it('throws', () => { throw new TypeError('gone'); });
        it('asserts nothing', () => {});
        it.skip('is skipped', right);
        it.todo('is to do');
        it.fails('is turned round', wrong);
        it('is a bug @marks known_bug("it is wrong", issue=7)', wrong);
        it('is a bug that throws @marks known_bug("it is wrong")', () => { throw new Error('gone'); });
        it('is a bug that is gone @marks known_bug("it was wrong")', right);
        it('is pinned @marks regression(123, fixed_in="9.0.0")', wrong);
        it('is left out @marks smoke', wrong);
        describe('later @marks since("9.0.0")', () => it('is wrong', wrong));
        describe('each', () => { beforeEach(wrong); it('passes', right); });
        describe('all', () => { beforeAll(wrong); it('passes', right); });
    """,
    "only": f"it.only('is alone', () => {{ expect(1).toBe(1); }}); {PASSES}",
    "empty": "",
    "unimportable": f"import '$lib/gone'; {PASSES}",
    "unhandled": """
        it('passes', async () => {
            Promise.reject(new Error('nobody waits'));
            await new Promise((done) => setTimeout(done));
            expect(1).toBe(1);
        });
    """,
    "old": """// @marks until("0.1.0")\nprocess.kill(process.pid, 'SIGKILL');""",
}


@pytest.fixture(scope="module")
def results(new_project):
    project = new_project()
    for name, source in FILES.items():
        (project.folder / f"{name}.test.ts").write_text(HEAD + source)
    options = ["-p", "harness.plugin.vitest", "-o", "needs=frontend-workspace", "--results=results.json"]
    project.run(*options, "-m", "not smoke")
    found = RESULTS.validate_json((project.folder / "results.json").read_bytes())
    return {name.replace(".test.ts", ""): result for name, result in found.items()}


@pytest.mark.parametrize(
    ("case", "outcome", "asserted", "message"),
    [
        ("cases::a group::reads the target", "passed", False, ""),
        ("cases::has (brackets): :in it", "passed", False, ""),
        ("cases::is wrong", "failed", True, "expected 'four' to be 'five'"),
        ("cases::throws", "failed", False, "TypeError: gone"),
        ("cases::asserts nothing", "failed", False, "got none"),
        ("cases::is skipped", "failed", False, "did not run"),
        ("cases::is to do", "failed", False, "did not run"),
        ("cases::is turned round", "failed", False, "`fails`"),
        ("cases::is a bug", "known bug", False, "it is wrong (#7)"),
        ("cases::is a bug that throws", "failed", False, "gone"),
        ("cases::is a bug that is gone", "failed", False, "remove its marker"),
        ("cases::later::is wrong", "not applicable", False, "since 9.0.0"),
        ("cases::each::passes", "failed", False, "'four'"),
        ("cases::all::passes", "failed", False, "'four'"),
        ("only::is alone", "failed", False, ".only"),
        ("only::passes", "failed", False, "did not run"),
        ("empty::the whole file", "failed", False, "No test suite"),
        ("unimportable::the whole file", "failed", False, "$lib/gone"),
        ("unhandled::passes", "failed", False, "nobody waits"),
        ("old::the whole file", "not applicable", False, "until 0.1.0"),
    ],
)
def test_each_case_gets_its_own_verdict(results, case, outcome, asserted, message):
    result = results[case]

    assert (result.outcome, result.asserted) == (outcome, asserted), result.message
    assert message in result.message


def test_markers_select_cases_and_pin_bugs(results):
    assert [pin.number for pin in results["cases::is pinned"].pins] == [123]
    assert "cases::is left out" not in results


@given(title=st.text().filter(lambda text: "@marks" not in text), reason=st.text(), issue=st.integers())
def test_marks_are_read_as_they_were_written(title, reason, issue):
    read_title, marks = split_marks(f"{title} {MARKS}smoke, known_bug({reason!r}, issue={issue})")

    assert read_title == title.strip()
    assert [(mark.name, mark.args, mark.kwargs) for mark in marks] == [
        ("smoke", (), {}),
        ("known_bug", (reason,), {"issue": issue}),
    ]
    assert split_marks(title) == (title.strip(), [])


@pytest.mark.parametrize("written", ["", "skip", "smoke smoke", "since(print())", 'since("1"', "smoke] + [smoke"])
def test_a_wrong_mark_is_refused(written):
    with pytest.raises(ValueError, match="Cannot read"):
        split_marks(f"a title {MARKS}{written}")
