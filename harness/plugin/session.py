"""The start of a run: settings, target, programs and the namespace, settled once and handed to the workers."""

import signal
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
from harness.services.programs import PROGRAMS, REDIS, install
from harness.settings import read_settings
from harness.target.model import Target

RUN = pytest.StashKey[Run]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("programs", "the system programs that this suite needs", type="args", default=[])
    parser.addoption(
        "--nox-session",
        metavar="NAME",
        help="set by nox: missing programs are installed, and reports go to reports/NAME",
    )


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
    elif config.option.nox_session:
        config.args = [str(suites.suite_folder(config))]

    if given := getattr(config, "workerinput", {}).get("owui"):
        die_with_parent()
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
    settings = read_settings()
    if config.option.nox_session:
        die_with_parent(signal.SIGKILL)
        configured = {"chromium"} if settings.chromium else set()
        install(PROGRAMS[name] for name in config.getini("programs") if name not in configured)
    if settings.redis:
        REDIS.path()
    return stack.enter_context(start_run(settings))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    run = node.config.stash[RUN]
    node.workerinput["owui"] = {
        "target": run.target.model_dump_json(),
        "scratch": str(run.scratch.root),
        "exposed": run.exposed,
    }


def pytest_sessionstart(session: pytest.Session) -> None:
    """The header is printed even under -q: a result means nothing without its target."""
    config = session.config
    if (terminal := config.pluginmanager.get_plugin("terminalreporter")) and not hasattr(
        config, "workerinput"
    ):
        for line in config.stash[RUN].header():
            terminal.write_line(line)
