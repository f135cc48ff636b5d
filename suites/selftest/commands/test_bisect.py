import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from harness.errors import HarnessError
from harness.workflows.bisect import Commits, Releases, search

NAMES = [f"0.{number}.0" for number in range(17)]
RELEASES = Releases([Version(name) for name in NAMES])


@given(st.integers(1, 16), st.sets(st.integers(1, 15)))
def test_the_first_bad_release_is_found_or_named_among_those_that_do_not_boot(first_bad, dead):
    asked = []

    def is_bad(name):
        asked.append(number := NAMES.index(name))
        return None if number in dead else number >= first_bad

    found = [NAMES.index(name) for name in search(RELEASES, NAMES[0], NAMES[-1], is_bad)]

    assert first_bad in found
    assert set(found[1:]) <= dead
    assert len(asked) == len(set(asked))
    assert dead or (found, len(asked)) == ([first_bad], 4)


def test_a_release_is_taken_as_people_type_it():
    assert [RELEASES.point(name) for name in (" v0.3.0", "latest")] == ["0.3.0", "0.16.0"]
    with pytest.raises(HarnessError, match="no supported release"):
        RELEASES.point("0.3.1")


def test_a_bad_commit_is_found_inside_a_merged_branch(tmp_path):
    def git(*words):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", "-C", tmp_path, *who, *words], text=True, env={"PATH": "/usr/bin"})

    def commit(*names):
        for name in names:
            (tmp_path / name).touch()
            git("add", name)
            git("commit", "-m", name)

    git("init", "-b", "main")
    commit("start")
    git("switch", "-c", "dev")
    commit("before", "bug", "after")
    git("switch", "main")
    commit("aside")
    git("merge", "dev", "-m", "merge")
    history = Commits(tmp_path)

    [found] = search(
        history, history.point("main~2"), history.point("main"), lambda each: "bug" in git("ls-tree", each)
    )

    assert history.describe(found).endswith(" bug")
