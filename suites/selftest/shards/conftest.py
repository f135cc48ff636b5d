"""A copy of the project with a small integration suite, whose durations a test may write."""

import json
import shutil
import subprocess
import sys
import textwrap

import pytest

from harness.project import ROOT

SUITE = """\
[tool.pytest]
addopts = ["-p", "harness.plugin", "--import-mode=importlib", "--again=0"]
"""


class Clone:
    def __init__(self, project):
        self.project, self.folder = project, project.folder
        for name in "harness", "envs":
            shutil.copytree(ROOT / name, self.folder / name)
        (self.folder / "durations").mkdir()
        self.suite = self.folder / "suites/integration"
        self.suite.mkdir(parents=True)
        (self.suite / "pyproject.toml").write_text(SUITE)
        project.env |= {"PYTHONPATH": str(self.folder), "OWUI_TEST_DATABASE": "", "OWUI_TEST_REDIS": ""}

    def write(self, **modules):
        for name, source in modules.items():
            (self.suite / f"{name}.py").write_text("import pytest\n" + textwrap.dedent(source))
        return self

    def store(self, name, seconds):
        (self.folder / f"durations/{name}.json").write_text(json.dumps(seconds))

    def stored(self, name):
        return json.loads((self.folder / f"durations/{name}.json").read_text())

    def as_nox(self, *arguments, **options):
        ours = ["-c", "suites/integration/pyproject.toml", "--rootdir=suites", "suites/integration"]
        return self.project.run(*ours, *arguments, **options)

    def bare(self, *arguments, **options):
        return self.project.run("suites/integration", *arguments, **options)

    def invoke(self, *words):
        command = [sys.executable, "-m", "harness.workflows.program", "invoke", *words]
        return subprocess.run(command, cwd=self.folder, env=self.project.env, capture_output=True, text=True)


@pytest.fixture(scope="session")
def new_clone(new_project):
    return lambda: Clone(new_project())


@pytest.fixture
def clone(new_clone):
    return new_clone()
