import tomllib
from importlib.metadata import distributions

import pytest
from audit.backend import Module, start_backend
from audit.imports import imports_of
from audit.packages import Installed
from packaging.requirements import Requirement

from harness.target.interpreter import server_python


@pytest.fixture(scope="session")
def open_webui_backend(target):
    """The folder that holds the target's `open_webui` package. It is shared, so only read it."""
    return target.code.backend


@pytest.fixture(scope="session")
def backend(pool):
    """A process that has loaded the app, and nothing before it."""
    with start_backend(pool.site) as process:
        process.ask("start_up")
        yield process


@pytest.fixture(scope="session")
def owui_module(backend):
    """`owui_module("utils.misc")`: a module of the target, with or without `open_webui.` in front."""
    return lambda name: Module(backend, f"open_webui.{name.removeprefix('open_webui.')}")


@pytest.fixture(scope="session")
def source_files(open_webui_backend):
    package = open_webui_backend / "open_webui"
    return sorted(file for file in package.rglob("*.py") if not file.is_relative_to(package / "frontend"))


@pytest.fixture(scope="session")
def imports(source_files):
    return [each for file in source_files for each in imports_of(file)]


@pytest.fixture(scope="session")
def installed(target, this_run):
    return Installed(target, server_python(this_run.settings))


@pytest.fixture(scope="session")
def package_requirements(target):
    """What the wheel declares, or would if the checkout were built. Those of an extra carry its marker."""
    if target.code.source and not target.code.is_release:
        project = tomllib.loads((target.code.source / "pyproject.toml").read_text())["project"]
        extras = project.get("optional-dependencies", {}).items()
        optional = [f"{pin.partition(';')[0]} ; extra == '{extra}'" for extra, pins in extras for pin in pins]
        return [Requirement(pin) for pin in project["dependencies"] + optional]
    [wheel] = distributions(name="open-webui", path=[str(target.code.backend)])
    return [Requirement(pin) for pin in wheel.requires]
