import xml.etree.ElementTree as ET

import pytest

SIX = """
    @pytest.mark.parametrize("letter", "abcdef")
    def test_it(letter):
        pass
"""


def timed(**seconds):
    return {f"integration/test_six.py::test_it[{letter}]": time for letter, time in seconds.items()}


def letters(done):
    assert done.status == 0, done.output
    return "".join(sorted(case.get("name")[-2] for case in ET.parse(done.junit).iter("testcase")))


@pytest.fixture
def six(clone):
    return clone.write(test_six=SIX)


def test_a_shard_is_cut_by_the_durations_of_its_back_end_however_pytest_is_started(six):
    six.store("integration", timed(a=5, b=1, c=1, d=1, e=1, f=1))
    six.store("integration-postgres-redis", timed(a=1, b=1, c=1, d=1, e=1, f=5))

    with_workers = letters(six.as_nox("--splits", "2", "--group", "2", "-n2"))
    bare = letters(six.bare("--splits", "2", "--group", "2", env={"OWUI_TEST_DATABASE": "postgres"}))

    assert (with_workers, bare) == ("bcdef", "f")


def test_named_durations_win_and_a_test_without_a_time_counts_at_the_average(six):
    six.store("integration", timed(a=5, b=1, c=1, d=1, e=1, f=1))
    six.store("mine", timed(a=50, b=50, c=10, d=10))

    done = six.bare("--splits", "2", "--group", "1", "--durations-path", "durations/mine.json")

    assert letters(done) == "ab"


def test_a_selection_is_cut_after_it_is_made(six):
    done = six.bare("--splits", "2", "--group", "2", "-k", "[a] or [b]")

    assert letters(done) == "b"
    assert "shard 2 of 2: 1 of 2 tests, by count" in done.output


def test_tests_are_dealt_out_when_neighbours_cannot_be_balanced(six):
    six.store("integration", timed(a=1, b=1, c=1, d=8, e=5, f=0))

    assert letters(six.bare("--splits", "2", "--group", "2")) == "abce"


@pytest.mark.parametrize(
    ("group", "selection", "status"),
    [("2", "test_", 0), ("3", "test_", 0), ("2", "future", 5), ("1", "nothing", 5)],
    ids=["not applicable", "empty", "no shard has a test that applies", "nothing is selected"],
)
def test_a_shard_with_nothing_to_test_passes_only_if_another_has_something(clone, group, selection, status):
    clone.write(test_a="def test_now(): pass", test_b="@pytest.mark.since('99')\ndef test_future(): pass")

    done = clone.bare("--splits", "3", "--group", group, "-k", selection)

    assert done.status == status, done.output


def test_workers_store_their_durations_beside_the_old_ones_under_whole_ids(six):
    six.store("integration", {"integration/test_other.py::test_it": 7})

    done = six.bare("--store-durations", "-n2")

    assert done.status == 0, done.output
    assert six.stored("integration").keys() == {"integration/test_other.py::test_it", *timed(**dict.fromkeys("abcdef"))}


@pytest.mark.parametrize(
    ("content", "more", "message"),
    [({"a": "slow"}, [], "Mend or delete it"), ({}, ["--store-durations"], "would move the cuts")],
    ids=["a damaged file", "storing from a shard"],
)
def test_what_would_spoil_the_cuts_is_refused(six, content, more, message):
    six.store("integration", content)

    done = six.bare("--splits", "2", "--group", "1", *more)

    assert done.status == 4
    assert message in done.output
    assert six.stored("integration") == content
