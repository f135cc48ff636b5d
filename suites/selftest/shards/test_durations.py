import pytest

from harness.errors import HarnessError
from harness.workflows.shards.folding import fold

SUITE = """
    class TestGroup:
        @pytest.mark.parametrize("text", ["a::b/c.py [d]"])
        def test_odd(self, text): pass

    def test_fails(): assert False

    def test_left_out(): pass

    @pytest.mark.since("99")
    def test_future(): pass
"""
ODD, FAILS, LEFT_OUT, FUTURE, GONE = (
    f"integration/test_small.py::{name}"
    for name in ("TestGroup::test_odd[a::b/c.py [d]]", "test_fails", "test_left_out", "test_future", "test_gone")
)
PLAIN = """<testsuites><testsuite>
<testcase classname="integration.test_small.TestGroup" name="test_odd[a::b/c.py [d]]" time="{}"/>
<testcase classname="integration.test_small" name="test_gone" time="1"/>
</testsuite></testsuites>"""


def plain_report(folder, seconds):
    folder.mkdir(parents=True)
    (folder / "junit.xml").write_text(PLAIN.format(seconds))
    return str(folder)


def test_reports_renew_the_tests_that_ran_well_and_tests_that_are_gone_are_dropped(clone):
    clone.write(test_small=SUITE).store("integration", dict.fromkeys([ODD, FAILS, LEFT_OUT, FUTURE, GONE], 99))
    clone.bare("-k", "not left_out", "--junitxml=a shard/junit.xml")
    for number, seconds in enumerate([1, 2, 30]):
        plain_report(clone.folder / f"plain/{number}/integration-postgres-redis", seconds)

    done = clone.invoke("durations", "a shard/junit.xml", "plain")

    assert done.returncode == 0, done.stderr
    stored = clone.stored("integration")
    assert stored.pop(ODD) < 99
    assert stored == dict.fromkeys([FAILS, LEFT_OUT, FUTURE], 99)
    assert clone.stored("integration-postgres-redis") == {ODD: 2}


def test_nothing_is_dropped_while_a_module_cannot_be_imported(clone):
    clone.write(test_small="import nowhere").store("integration", {ODD: 99})

    done = clone.invoke("durations", "--back-end", "SQLite", plain_report(clone.folder / "plain", 1))

    assert done.returncode == 2
    assert "nowhere" in done.stderr
    assert clone.stored("integration") == {ODD: 99}


@pytest.mark.parametrize(
    ("folder", "seconds", "message"),
    [
        ("coverage", 1, "Add --back-end"),
        ("integration", "nan", "cannot be read"),
        ("integration", -1, "cannot be read"),
    ],
    ids=["no back end", "not a number", "negative"],
)
def test_a_report_that_cannot_be_trusted_is_refused(tmp_path, folder, seconds, message):
    with pytest.raises(HarnessError, match=message):
        list(fold([plain_report(tmp_path / folder, seconds)]))
