"""The first few failures of a run are run again alone, and labelled. They stay failures."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness.plugin.outcomes import ABORT, TEST_ID
from harness.plugin.results import RESULTS
from harness.plugin.session import RUN, handed_on

_LABELS = {"failed": "repeats alone", "passed": "does not repeat", "known bug": "does not repeat"}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--again", type=int, default=3, metavar="N", help="run the first N failures again, each alone")


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, exitstatus: int, config: pytest.Config) -> None:
    stats = terminalreporter.stats
    failures = [each for each in stats.get("failed", []) + stats.get("error", []) if each.when != "collect"]
    ran = {each.nodeid for reports in stats.values() for each in reports if isinstance(each, pytest.TestReport)}
    is_in_a_hurry = config.option.maxfail or config.option.usepdb or exitstatus != pytest.ExitCode.TESTS_FAILED
    if is_in_a_hurry or len(ran) == 1 or any(getattr(each, ABORT, False) for each in failures):
        return
    in_order = {each.nodeid: getattr(each, TEST_ID, each.nodeid) for each in sorted(failures, key=lambda x: x.start)}
    if first := list(in_order.items())[: max(config.option.again, 0)]:
        terminalreporter.section("run again, alone on a fresh server; they stay failures")
    for nodeid, name in first:
        terminalreporter.write_line(f"{_label(nodeid, config):17}{name}")


def _label(nodeid: str, config: pytest.Config) -> str:
    run, option = config.stash[RUN], config.option
    with run.scratch.folder("again") as folder:
        results = folder / "results.json"
        words = [f"-p{plugin}" for plugin in option.plugins] + [f"-o{each}" for each in option.override_ini or []]
        words += ["-c", str(config.inipath)] if config.inipath else []
        words += [flag for flag in ("--under-nox", "--runxfail") if config.getoption(flag)]
        words += ["-n0"] if config.pluginmanager.has_plugin("xdist") else []
        words += [f"--rootdir={config.rootpath}", f"--within={handed_on(run)}", f"--results={results}"]
        words += [f"--basetemp={folder}/pytest", f"--junitxml={folder}/junit.xml"]
        words += [f"-ocache_dir={folder}/cache"] if config.pluginmanager.has_plugin("cacheprovider") else []
        subprocess.run(
            [sys.executable, "-m", "pytest", *words, f"{config.rootpath}/{nodeid}"],
            env=os.environ | {"PYTEST_ADDOPTS": "", "OWUI_TEST_COVERAGE": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        return _LABELS.get(_outcome(results), "could not tell")


def _outcome(results: Path) -> str:
    found = RESULTS.validate_json(results.read_bytes()) if results.exists() else {}
    return next((result.outcome for result in found.values()), "")
