"""The servers' Python is one that Open WebUI supports, and never the harness's own."""

import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from harness.errors import HarnessError
from harness.target.interpreter import server_python


def test_the_target_runs_on_the_python_that_was_found(this_run, target):
    found = server_python(this_run.settings)

    said = subprocess.check_output([target.python, "-V"], text=True)

    assert (said, target.python.resolve()) == (f"Python {found.version}\n", found.path)
    assert found.series in ("3.11", "3.12")


def test_a_requirements_marker_is_read_for_the_servers_python(this_run):
    markers = ["python_version < '3.13'", "python_full_version >= '3.13.0'", "extra == 'all'", "extra == 'other'"]

    taken = [server_python(this_run.settings).takes(Requirement(f"six; {each}"), "all") for each in markers]

    assert taken == [True, False, True, False]


def test_a_named_python_that_open_webui_does_not_support_is_refused(this_run):
    settings = this_run.settings.model_copy(update={"python": Path(sys.executable)})

    with pytest.raises(HarnessError, match=r"OWUI_TEST_PYTHON is Python 3\..*but Open WebUI needs"):
        server_python(settings)


def test_a_named_file_that_is_no_python_is_refused(this_run):
    settings = this_run.settings.model_copy(update={"python": Path(__file__)})

    with pytest.raises(HarnessError, match="name one in OWUI_TEST_PYTHON"):
        server_python(settings)
