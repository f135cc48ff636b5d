"""Suites and test ids: an id that is stored or shown starts with its suite."""

from pathlib import Path

import pytest

from harness.project import ROOT, SUITES


def suite_folder(config: pytest.Config) -> Path:
    return config.inipath.parent if config.inipath else config.rootpath


def test_id(item: pytest.Item) -> str:
    if not item.path.is_relative_to(SUITES):
        return item.nodeid
    return f"{item.path.relative_to(SUITES)}::{item.nodeid.partition('::')[2]}"


def locate(argument: str, config: pytest.Config) -> str:
    """Find a path given from the suite, from `suites/`, from the current folder or from the top."""
    path, separator, rest = argument.partition("::")
    for base in suite_folder(config), SUITES, config.invocation_params.dir, ROOT:
        if (base / path).exists():
            return f"{base / path}{separator}{rest}"
    return argument
