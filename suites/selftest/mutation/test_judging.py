from contextlib import contextmanager, nullcontext

import pytest

from harness.errors import HarnessError
from harness.workflows.mutate.bench import Failure
from harness.workflows.mutate.campaign import Campaign
from harness.workflows.mutate.faults import WHOLE_FILE, Fault
from harness.workflows.mutate.reach import Reach, Traced
from harness.workflows.mutate.source import Edit
from harness.workflows.mutate.trial import Judge

FILE = "routers/diary.py"


def fault(line=1, kind="logic", *, file=FILE, at_import=False):
    return Fault(kind, "some", file, range(line, line + 1), Edit(line, line), line, at_import)


def traced(name, seconds=1, lines=range(100), own_server=False):
    return Traced(name, seconds, sum(1 << line for line in lines), own_server)


class ScriptedBench:
    """Tests do what their names say."""

    def __init__(self, boots=lambda fault: True):
        self.boots, self.fault, self.seen, self.has_flaked = boots, None, set(), False

    @contextmanager
    def planted(self, fault):
        self.fault = fault
        self.seen.add(fault)
        yield
        self.fault = None

    def run(self, tests):
        if not self.boots(self.fault):
            return Failure(tests[0] if tests else None, "died while starting")
        for test in tests:
            flakes = test.id == "flakes" and not self.has_flaked
            self.has_flaked |= flakes
            if flakes or test.id.startswith("broken") or (test.id == "catches" and self.fault):
                return Failure(test, "failed", has_booted=True)
        return None


@pytest.mark.parametrize(
    ("names", "outcome", "discounted"),
    [
        ("", "survived", []),
        ("passes", "survived", []),
        ("passes catches broken", "caught", []),
        ("broken passes", "survived", ["broken"]),
        ("flakes passes", "survived", ["flakes"]),
        ("broken flakes catches", "caught", ["broken", "flakes"]),
    ],
    ids=str,
)
def test_only_a_failure_that_the_fault_causes_catches_it(names, outcome, discounted):
    verdict = Judge().judge(ScriptedBench(), fault(), [traced(name) for name in names.split()])

    assert (verdict.outcome, verdict.discounted) == (outcome, discounted)


@pytest.mark.parametrize("tests", [[], [traced("catches")]], ids=["unreached", "reached"])
def test_a_fault_that_stops_the_boot_is_neither_caught_nor_a_survivor(tests):
    verdict = Judge().judge(ScriptedBench(boots=lambda planted: not planted), fault(at_import=True), tests)

    assert verdict.outcome == "does not boot"


@pytest.mark.parametrize(("boots", "words"), [(False, "no longer boots"), (True, "now fail without a fault")])
def test_a_broken_machine_gives_no_verdict(boots, words):
    with pytest.raises(HarnessError, match=words):
        Judge().judge(ScriptedBench(boots=lambda _: boots), fault(), [traced(f"broken {n}") for n in range(20)])


def test_the_tests_that_reach_a_fault_go_fastest_first_and_those_with_a_server_of_their_own_last():
    tests = [
        traced("a::boots", 4, [3], own_server=True),
        traced("a::quick", 0.1, [3], own_server=True),
        traced("b::boots", 3, [3], own_server=True),
        traced("c::slow", 5, [3]),
        traced("c::quick", 1, [3]),
        traced("d::same file", 2, [4]),
        traced("d::other file", 3, [10]),
    ]
    reach = Reach("", {FILE: range(10)}, tests, [])

    at_line, outside = ([test.id for test in reach.tests_for(fault(line))] for line in (3, WHOLE_FILE))

    assert at_line == ["c::quick", "c::slow", "a::quick", "a::boots", "b::boots"]
    assert set(outside) == {*at_line, "d::same file"}
    assert len(reach.tests_for(fault(WHOLE_FILE, file="utils/constants.py"))) == len(tests)


def test_a_campaign_draws_again_for_a_failed_boot_and_resumes_where_it_stopped(tmp_path):
    possible = [fault(line, "access" if line < 20 else "logic") for line in range(1, 40)]
    reach = Reach("", {FILE: range(100)}, [traced("catches")], [])

    def run(count):
        bench = ScriptedBench(boots=lambda planted: not planted or planted.reached_at % 2)
        campaign = Campaign(possible, ["access", "logic"], 7, count, tmp_path / "verdicts.json")
        campaign.run(reach, 1, lambda *_: nullcontext(bench))
        return campaign.chosen(), bench.seen

    first, tried_first = run(4)
    chosen, tried_later = run(12)

    assert chosen[:4] == first
    assert [each.kind for each in chosen] == ["access", "logic"] * 6
    assert {each.reached_at % 2 for each in chosen} == {1}
    assert tried_first.isdisjoint(tried_later)
    assert set(chosen) < tried_first | tried_later
