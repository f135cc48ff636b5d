"""Measuring which lines of Open WebUI run, in a server that was given a folder for that."""

import atexit
import os
import signal
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

DATA_FILE = "OWUI_TEST_LINES"
# Asks a server to save what it has measured, and then to die as if by `kill -9`.
SAVE_AND_DIE = signal.SIGUSR1

_running: list[Any] = []


def start() -> None:
    if _running or DATA_FILE not in os.environ or not (package := find_spec("open_webui")):
        return
    # anyio kills its worker processes before they could save, and the server gives them only 2 s to start.
    if "anyio.to_process" in sys.orig_argv:
        return
    measurement = import_module("coverage").Coverage(
        data_file=os.environ[DATA_FILE],
        data_suffix=True,
        include=[f"{folder}/*" for folder in package.submodule_search_locations or []],
        concurrency=["thread", "greenlet"],  # SQLAlchemy's asyncio layer switches greenlets.
        config_file=False,
    )
    measurement.set_option("run:disable_warnings", ["no-data-collected"])
    measurement.start()
    _running.append(measurement)
    atexit.register(save)
    # uvicorn handles SIGTERM while it serves, and raises it again once it has shut down.
    for ending in SAVE_AND_DIE, signal.SIGTERM:
        signal.signal(ending, _save_and_die)


def save() -> None:
    while _running:
        measurement = _running.pop()
        measurement.stop()
        measurement.save()


def _save_and_die(*_: object) -> None:
    save()
    signal.raise_signal(signal.SIGKILL)
