import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from harness.errors import HarnessError
from harness.plugin.results import Result
from harness.project import SUITES
from harness.workflows.arguments import by_suite
from harness.workflows.compare import accepted, report, sorting
from harness.workflows.compare.accepted import Entry

TEST, CONTROL = "integration/chat/test_replies.py::test_one[a]", "integration/auth/test_sessions.py::test_other"
HOSTILE = "</pre></script><img src=x onerror=\"document.title='owned'\"> ``` [x](y) \x1b[2J"
OUTCOMES = ["passed", "failed", "known bug", "not applicable", "not run"]


def results(outcome, **fields):
    return {CONTROL: Result(outcome="passed")} | ({TEST: Result(outcome=outcome, **fields)} if outcome else {})


def compared(old, new, *, again=None, entries=()):
    rows = sorting.sort(old, new, entries, lambda _: again or (old, new))
    return sorting.Comparison("A", "B", rows, contract={"breaking": [HOSTILE], "harmless": []}, defaults=[HOSTILE])


def kind_and_status(comparison):
    return next(row.kind for row in comparison.rows if row.test == TEST), comparison.verdict[0]


@pytest.mark.parametrize(
    ("old", "new", "kind", "status"),
    [
        ("passed", "passed", "passed", 0),
        ("passed", "failed", "newly_broken", 1),
        ("passed", "known bug", "newly_broken", 1),
        ("known bug", "failed", "newly_broken", 1),
        ("not applicable", "failed", "newly_broken", 1),
        (None, "failed", "newly_broken", 1),
        ("failed", "passed", "fixed", 0),
        ("known bug", "passed", "fixed", 0),
        ("failed", "failed", "still_broken", 0),
        ("not applicable", "known bug", "still_broken", 0),
        ("passed", "not applicable", "not_applicable", 0),
        ("passed", "not run", "not_run", 2),
        ("passed", "collected", "not_run", 2),
        ("not run", "not run", "not_run", 0),
    ],
)
def test_each_pair_of_outcomes_has_its_kind_and_its_exit_status(old, new, kind, status):
    assert kind_and_status(compared(results(old), results(new))) == (kind, status)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("passed", "passed", "unstable"),
        ("failed", "failed", "unstable"),
        ("not run", "passed", "unstable"),
        ("passed", "not run", "newly_broken"),
        ("not run", "known bug", "newly_broken"),
    ],
)
def test_only_a_second_verdict_can_make_a_failure_unstable(old, new, kind):
    comparison = compared(results("passed"), results("failed"), again=(results(old), results(new)))

    assert kind_and_status(comparison)[0] == kind


@pytest.mark.parametrize(
    "both",
    [{}, {TEST: Result(outcome="not applicable")}, results("passed") | {"e2e/chat/a.py::b": Result(outcome="failed")}],
    ids=["no test", "none applies", "a whole suite fails on both"],
)
def test_a_run_with_nothing_in_it_is_no_pass(both):
    assert compared(both, both).verdict[0] == 2


def test_an_accepted_difference_is_no_finding_and_one_that_excuses_nothing_is_named():
    entries = [Entry(test=name, reason="Ours") for name in (TEST[:-3], "integration/auth/", "integration/cha")]

    comparison = compared(results("passed"), results("failed"), entries=entries)

    assert kind_and_status(comparison) == ("accepted", 0)
    assert sorting.unneeded(entries, comparison.rows, ran_all=True) == entries[1:]
    assert sorting.unneeded(entries, comparison.rows, ran_all=False) == entries[1:2]


def test_accepted_differences_are_read_as_windows_saves_them(tmp_path):
    file = tmp_path / "accepted.toml"
    file.write_bytes('\ufeff[[accepted]]\r\ntest = " e2e/chat "\r\nreason = "Für uns"\r\n'.encode())

    assert accepted.read(file) == [Entry(test="e2e/chat", reason="Für uns")]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[[accepted]]\ntest = "e2e/chat"', "reason"),
        ('[[accepted]]\ntest = "e2e/chat"\nreason = " "', "reason"),
        ('[[accepted]]\ntest = ""\nreason = "All"', "test"),
        ('[[acepted]]\ntest = "e2e/chat"\nreason = "Ours"', "acepted"),
        ("format = 2", "format"),
        ("[[accepted", "line|end of document"),
    ],
)
def test_a_wrong_file_of_accepted_differences_is_refused(tmp_path, text, named):
    (file := tmp_path / "differences.toml").write_text(text)

    with pytest.raises(HarnessError, match=rf"differences\.toml: .*({named})"):
        accepted.read(file)


@given(st.sampled_from(OUTCOMES), st.text())
def test_whatever_a_failure_says_the_reports_hold_one_line_of_it(tmp_path_factory, outcome, message):
    folder = tmp_path_factory.getbasetemp() / "reports"

    terminal = report.write(compared(results("passed"), results(outcome, message=f"x{message}\n# Safe")), folder)

    assert all(line.isprintable() for line in terminal.split("\n"))
    assert "# Safe" not in terminal + (folder / "summary.md").read_text()


def test_a_path_goes_to_the_suites_that_have_it_and_an_option_to_all():
    chosen = by_suite(["-k", "notes", "calendars", "integration/api/test_contract.py::test_x"])

    assert chosen == {
        "integration": [
            "-k",
            "notes",
            f"{SUITES}/integration/calendars",
            f"{SUITES}/integration/api/test_contract.py::test_x",
        ],
        "e2e": ["-k", "notes", f"{SUITES}/e2e/calendars"],
    }
    with pytest.raises(HarnessError, match="No suite has calender"):
        by_suite(["calender"])


def test_a_module_that_cannot_be_imported_leaves_no_results(project):
    (project.folder / "test_sound.py").write_text("def test_passes(): pass")

    project.write("import nothing_of_that_name").run("-n", "1", "--results=results.json")

    assert not (project.folder / "results.json").exists()


def test_the_page_shows_the_verdict_filters_and_hostile_evidence_as_text(chromium, tmp_path):
    report.write(compared(results("passed"), results("failed", message=HOSTILE, evidence=HOSTILE)), tmp_path)
    with chromium.browser.new_context() as context:
        page, fetched = context.new_page(), []
        page.on("request", lambda request: fetched.append(request.url))

        page.goto((tmp_path / "index.html").as_uri())

        expect(page.get_by_role("heading", level=1)).to_have_text("Not safe: 1 newly broken")
        expect(page.get_by_role("img", name="chat: 1 newly broken")).to_be_visible()
        page.get_by_text(TEST).click()
        expect(page.locator("#tests pre")).to_contain_text(HOSTILE[:60])
        expect(page.get_by_text(CONTROL)).to_be_hidden()
        page.get_by_label("passed (1)").check()
        page.get_by_label("Filter by test or area").fill("AUTH")
        expect(page.get_by_text(CONTROL)).to_be_visible()
        expect(page.get_by_text(TEST)).to_be_hidden()
        assert (page.title(), len(fetched)) == ("Not safe: 1 newly broken", 1)
    assert json.loads((tmp_path / "result.json").read_text())["newly_broken"] == [TEST]
    assert "- ```` </pre></script>" in (tmp_path / "summary.md").read_text()
