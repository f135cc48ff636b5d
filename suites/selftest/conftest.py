"""Selftests start whole runs of their own, inside this run's namespace, and look at what those did."""

import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")

# A selftest sets the mode itself. The cache is shared, since nothing can be downloaded from here.
_MODE = ("OWUI_TEST_TARGET", "OWUI_TEST_VERSION", "OWUI_TEST_COVERAGE", "OPEN_WEBUI_", "PYTEST_", "OWUI_TEST_PRELOAD")


@dataclass
class Finished:
    status: int
    output: str
    junit: Path

    def case(self, name):
        return ET.parse(self.junit).find(f".//testcase[@name='{name}']")

    def outcome(self, name):
        return next((child.tag for child in self.case(name) if child.tag != "properties"), "passed")

    def report(self, name):
        return "".join(self.case(name).itertext())

    def section(self, title):
        return self.output.partition(f" {title} ")[2].partition("\n")[2].partition("\n=")[0]


class Project:
    """A pytest project outside the repository that uses the plugin."""

    def __init__(self, folder, release):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_MODE)}
        self.env |= {"OWUI_TEST_TARGET": release, "OWUI_TEST_SLOW": "0", "COLUMNS": "200", "CI": "1"}
        folder.mkdir(exist_ok=True)
        (folder / "pytest.ini").write_text("[pytest]\naddopts = -p harness.plugin --strict-markers --again=0\n")

    def write(self, source):
        (self.folder / "test_inner.py").write_text(textwrap.dedent(source))
        return self

    def start(self, *arguments, env=None, through=()):
        return subprocess.Popen(
            [*through, sys.executable, "-m", "pytest", "--junitxml=junit.xml", *arguments],
            cwd=self.folder,
            env={name: str(value) for name, value in (self.env | (env or {})).items() if value is not None},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A shell's background job ignores Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def finish(self, process):
        output, _ = process.communicate()
        return Finished(process.returncode, output, self.folder / "junit.xml")

    def run(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))


@pytest.fixture(scope="session")
def new_project(tmp_path_factory, pinned):
    return lambda: Project(tmp_path_factory.mktemp("a project"), pinned.version)


@pytest.fixture(scope="session")
def pinned(target):
    assert target.is_pinned_release, "Selftests need the pinned release: set OWUI_TEST_TARGET to it"
    return target


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture
def checkout(tmp_path, pinned):
    """The pinned release's source, as a checkout that a test may edit."""
    copy = tmp_path / "my fork"
    shutil.copytree(pinned.code.source, copy, ignore=shutil.ignore_patterns("locales", "assets"))
    return copy


@pytest.fixture
def in_backend(target):
    """Run a script on the target's Python, which has most vendors' clients, and give what it prints as JSON."""

    def run(script, *arguments):
        command = [target.python, "-I", "-c", textwrap.dedent(script), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env={})
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run
