"""A pytest plugin: the run's servers start from a copy of the backend, and only inside a network namespace."""

from dataclasses import replace
from pathlib import Path

import pytest

from harness.plugin.session import RUN


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--backend", type=Path, help="the copy")


def pytest_configure(config: pytest.Config) -> None:
    run = config.stash[RUN]
    if run.exposed:
        raise pytest.UsageError(
            f"A server with a planted fault runs only in a network namespace, and there is none, since {run.exposed}. "
            "Use a Linux machine that allows one, and name no container image."
        )
    code = run.target.code.model_copy(update={"backend": config.option.backend})
    config.stash[RUN] = replace(run, target=run.target.model_copy(update={"code": code}))
