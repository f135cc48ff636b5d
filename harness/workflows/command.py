"""The `owui-tests` command: `run` starts a session of the noxfile, and every other word is an invoke task."""

import os
import sys
from importlib.metadata import version
from typing import NoReturn

from harness.errors import HarnessError
from harness.project import IS_INSTALLED, ROOT
from harness.workflows import venvs
lazy from harness.workflows.program import run_tasks

_USAGE = """\
owui-tests run SESSION [pytest arguments]    run a suite; `owui-tests run` lists the sessions
owui-tests TASK [options]                    `owui-tests TASK --help` gives its options
"""
_OF_A_CHECKOUT = ("lint", "typecheck", "selftest")
# These have to work with a full disk or no network, so nothing is installed for them.
_AS_WE_ARE = ("doctor", "clean")
_HELP = ("-h", "--help", "help")


def _run(session: str = "--help", *arguments: str) -> NoReturn:
    if IS_INSTALLED and session in _OF_A_CHECKOUT:
        raise HarnessError(f"{session} checks this project's own source. Run `nox -s {session}` in a clone of it.")
    if session in _HELP:
        chosen = ["--list", "-k", f"not ({' or '.join(_OF_A_CHECKOUT)})"]
    elif session.startswith("-"):
        raise HarnessError(f"Name the session first, as in `owui-tests run integration {session}`.")
    else:
        chosen = ["--session", session, "--", *(arguments[1:] if arguments[:1] == ("--",) else arguments)]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "nox", "--noxfile", str(ROOT / "noxfile.py"), *chosen])


def main() -> None:
    first, *rest = sys.argv[1:] or ["--help"]
    try:
        if first == "run":
            _run(*rest)
        elif first in ("-V", "--version"):
            print(version("owui-tests"))
        elif first in _HELP:
            print(_USAGE)
            _invoke("--list")
        elif first in _AS_WE_ARE or set(rest) & set(_HELP[:2]):
            _invoke(first, *rest)
        else:
            venvs.run_tasks("owui-tests", [first, *rest])
    except HarnessError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


def _invoke(*words: str) -> None:
    run_tasks("owui-tests", words)
