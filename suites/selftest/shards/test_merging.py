import re
import shutil
import xml.etree.ElementTree as ET

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from harness.errors import HarnessError
from harness.workflows.shards.merge import merge
from harness.workflows.shards.reports import read_all

SUITE = """
    import os

    def test_one(): pass

    def test_two():
        if os.environ.get("TWO") == "stops":
            pytest.exit("gone", returncode=0)
        assert os.environ.get("TWO") != "fails", "</pre></details>\\n\\n![x](y) <img src=z> [link](w)"

    @pytest.mark.known_bug("wrong")
    def test_three(): assert False

    @pytest.mark.since("99")
    def test_four(): pass
"""


@pytest.fixture(scope="module")
def made(new_clone):
    """Real reports, each made when it is first asked for."""
    clone = new_clone().write(test_small=SUITE)
    clone.store(
        "other",
        {"integration/test_small.py::test_one": 3, "integration/test_small.py::test_two": 1}
        | {"integration/test_small.py::test_three": 1, "integration/test_small.py::test_four": 1},
    )
    ways = {
        "1": (["--group=1"], {}),
        "2": (["--group=2", "-n2"], {}),
        "1 fails": (["--group=1"], {"TWO": "fails"}),
        "1 stops": (["--group=1"], {"TWO": "stops"}),
        "2 of fewer": (["--group=2", "-k", "not one"], {}),
        "2 by other durations": (["--group=2", "--durations-path=durations/other.json"], {}),
    }

    def report(name):
        if not (path := clone.folder / f"{name}.xml").exists():
            clone.as_nox("--splits=2", *ways[name][0], f"--junitxml={path}", env=ways[name][1])
        return path

    report.clone = clone
    return report


@pytest.fixture
def shards(made, tmp_path):
    def gather(*names):
        for number, name in enumerate(names):
            (tmp_path / f"shard {number}").mkdir()
            shutil.copy(made(name), tmp_path / f"shard {number}/junit.xml")
        return tmp_path

    return gather


def merged(folder, expected=(), report_only=(), is_partial=False):
    status = merge([str(folder)], folder / "out", expected=expected, report_only=report_only, is_partial=is_partial)
    failed = [each.get("message") for each in ET.parse(folder / "out/junit.xml").iter("failure")]
    return status, (folder / "out/summary.md").read_text(), failed


def test_the_shards_of_a_run_merge_into_one_pass(made):
    done = made.clone.invoke("merge-reports", made("1"), "--expect", "Integration", made("2"), "--report-only", "")

    assert done.returncode == 0, done.stdout + done.stderr
    assert "integration: 2 passed, 1 known bug, 1 not applicable, 2 of 2 shards" in done.stdout
    assert len(ET.parse(made.clone.folder / "reports/merged/junit.xml").findall(".//testcase")) == 4


@pytest.mark.parametrize(
    ("names", "problem"),
    [
        ([], "missing: there is no report"),
        (["1"], "missing: shard 2 of 2"),
        (["1", "2", "2"], "repeated: shard 2 of 2"),
        (["1 stops", "2"], "aborted: shard 1 of 2 ended with status 0 after 1 of its 2 tests"),
        (["1", "2 of fewer"], "of another selection"),
        (["1", "2 by other durations"], "0 ran in no shard and 1 in more than one"),
    ],
    ids=["none", "missing", "repeated", "aborted", "another selection", "other durations"],
)
def test_reports_that_are_not_one_whole_run_fail_though_no_test_did(shards, names, problem):
    status, page, failed = merged(shards(*names))

    assert status == 1
    assert problem in page
    assert problem in failed[0]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("releases/", "copies/", "tested other code"),
        ("owui-tests", "x", "does not say"),
        ("</testsuites>", "", "be read"),
    ],
    ids=["another target", "no manifest", "cut short"],
)
def test_a_foreign_or_damaged_report_fails_the_run(shards, old, new, problem):
    folder = shards("1", "2")
    assert merged(folder)[0] == merged(folder)[0] == 0
    second = folder / "shard 1/junit.xml"
    second.write_text(second.read_text().replace(old, new))

    status, page, _ = merged(folder)

    assert status == 1
    assert problem in page


def test_a_whole_session_can_be_missing_and_gates_unless_it_only_reports(shards):
    folder = shards("1", "2")

    gating = merged(folder, expected=["integration", "e2e"])
    reporting = merged(folder, expected=["integration", "e2e"], report_only=["e2e"])

    assert (gating[0], reporting[0]) == (1, 0)
    assert "e2e: missing" in reporting[1]


def test_one_shard_alone_has_a_page_that_does_not_ask_for_the_others(shards):
    status, page, _ = merged(shards("1"), is_partial=True)

    assert status == 0
    assert "No failure in this part" in page


def test_a_failure_reaches_the_page_as_text(shards):
    status, page, _ = merged(shards("1 fails", "2"))

    shown = MarkdownIt().render(page)
    assert status == 1
    assert "integration/test_small.py::test_two" in shown
    assert "![x](y) &lt;img src=z&gt; [link](w)" in shown
    assert not re.search("<(img|a)", shown)


def test_a_run_in_which_nothing_applied_cannot_tell(clone):
    done = clone.write(test_small=SUITE).as_nox("-k", "four", "--junitxml=in/junit.xml")

    assert (done.status, merged(clone.folder / "in")[0]) == (5, 2)


def test_a_merge_does_not_write_over_a_shard(shards):
    folder = shards("1") / "shard 0"

    with pytest.raises(HarnessError, match="would be lost"):
        merge([str(folder)], folder, expected=(), report_only=(), is_partial=False)

    assert len(read_all([str(folder)])[0]) == 1


@given(st.data())
def test_a_report_with_any_piece_cut_out_is_read_or_named(made, data):
    whole, damaged = made("1").read_text(), made("1").with_name("damaged.txt")
    start = data.draw(st.integers(0, len(whole)))
    damaged.write_text(whole[:start] + whole[start + data.draw(st.integers(0, 30)) :])

    reports, unreadable = read_all([str(damaged)])

    assert len(reports) + len(unreadable) == 1
