"""invoke's entry point. The tasks are in harness/workflows/tasks.py, and run in a virtualenv of their own."""

import sys

from harness.workflows import venvs

venvs.run_tasks("invoke", sys.argv[1:])
