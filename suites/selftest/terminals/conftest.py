import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

_VARIABLES = (
    "TERMINALS_SERVICE_IMAGE",
    "OPEN_TERMINAL_IMAGE",
    "OPEN_TERMINAL_FULL_IMAGE",
    "OWUI_TEST_REQUIRE_TERMINALS",
    "OWUI_TEST_REQUIRE_FULL_TERMINAL",
)


class Engines:
    """A folder that is the whole PATH, so that no real engine can be reached."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "calls.jsonl").touch()

    def install(self, *names, images=(), failing=(), address="unix:///scripted/docker.sock"):
        (self.folder / "script.json").write_text(json.dumps({"images": images, "failing": failing, "address": address}))
        # Both sh and Python can read this. A shebang cannot name a Python with a space in its path.
        start = f"#!/bin/sh\n'''exec' {shlex.quote(sys.executable)} \"$0\" \"$@\"\n'''\n"
        for name in names:
            (self.folder / name).write_text(start + Path(__file__).with_name("docker.py").read_text())
            (self.folder / name).chmod(0o755)

    def calls(self, verb=None):
        calls = map(json.loads, (self.folder / "calls.jsonl").read_text().splitlines())
        return [call for call in calls if verb in (None, call[1])]


@pytest.fixture
def engines(tmp_path, monkeypatch):
    engines = Engines(tmp_path / "my engines")
    monkeypatch.setenv("PATH", str(engines.folder))
    for name in _VARIABLES:
        monkeypatch.delenv(name, raising=False)
    return engines


@pytest.fixture
def invoke(engines):
    command = [sys.executable, "-m", "harness.workflows.program", "invoke"]
    return lambda *words: subprocess.run([*command, *words], capture_output=True, text=True)
