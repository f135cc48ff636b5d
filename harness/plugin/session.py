"""The start of a run: settings, target, programs and the namespace, settled once and handed to the workers."""

import argparse
import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from harness.errors import HarnessError
from harness.instance.run import Run, start_run
from harness.plugin import suites
from harness.sandbox.kernel import die_with_parent
from harness.sandbox.scratch import Scratch
from harness.settings import read_settings
from harness.target.model import Target

RUN = pytest.StashKey[Run]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("needs", "what is installed before the run; see harness.instance.needs", type="args", default=[])
    parser.addini("area_needs", "lines of `area: need need`, for runs that have that area", type="linelist", default=[])
    parser.addoption("--within", help=argparse.SUPPRESS)
    parser.addoption("--under-nox", action="store_true", help="install missing programs, or fail; never skip")


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> Iterator[Any]:
    """One named test gains nothing from workers."""
    count = yield
    return 0 if len(config.args) == 1 and "::" in config.args[0] else count  # type: ignore[return-value]


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if config.option.help or config.option.markers:
        return
    if config.args_source == pytest.Config.ArgsSource.ARGS:
        config.args = [suites.locate(argument, config) for argument in config.args]
    elif config.option.under_nox:
        config.args = [str(suites.suite_folder(config))]

    if handed := getattr(config, "workerinput", {}).get("owui") or config.option.within:
        die_with_parent()
        given = json.loads(handed)
        target = Target.model_validate_json(given["target"])
        config.stash[RUN] = Run(read_settings(), target, Scratch(Path(given["scratch"])), given["exposed"])
        return
    stack = ExitStack()
    config.add_cleanup(stack.close)
    try:
        run = config.stash[RUN] = _start(config, stack)
    except HarnessError as error:
        raise pytest.UsageError(str(error)) from None
    config.option.basetemp = config.option.basetemp or str(run.scratch.root / "pytest")


def _start(config: pytest.Config, stack: ExitStack) -> Run:
    under_nox = config.option.under_nox
    if under_nox:
        die_with_parent()
    return stack.enter_context(start_run(read_settings(), _needs(config), install=under_nox))


def _needs(config: pytest.Config) -> list[str]:
    needs: list[str] = list(config.getini("needs"))
    chosen = [Path(argument.partition("::")[0]).resolve() for argument in config.args]
    for line in config.getini("area_needs"):
        name, _, more = line.partition(":")
        area = (suites.suite_folder(config) / name).resolve()
        if any(area.is_relative_to(path) or path.is_relative_to(area) for path in chosen):
            needs += more.split()
    return needs


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["owui"] = handed_on(node.config.stash[RUN])


def handed_on(run: Run) -> str:
    """What lets a worker, or another pytest with `--within`, take part in this run."""
    return json.dumps(
        {"target": run.target.model_dump_json(), "scratch": str(run.scratch.root), "exposed": run.exposed}
    )


def pytest_sessionstart(session: pytest.Session) -> None:
    """The header is printed even under -q: a result means nothing without its target."""
    config = session.config
    if (terminal := config.pluginmanager.get_plugin("terminalreporter")) and not hasattr(config, "workerinput"):
        for line in config.stash[RUN].header():
            terminal.write_line(line)
