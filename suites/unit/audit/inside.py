"""Runs on the backend's Python, under a server's environment, and answers the calls of `backend.Backend`."""

import builtins
import functools
import importlib
import sys
import traceback
from multiprocessing.connection import Connection

# The file and line of each import statement that has run.
executed = set()


def _recording_import(*arguments, _real=builtins.__import__, **options):
    caller = sys._getframe(1)
    executed.add((caller.f_code.co_filename, caller.f_lineno))
    return _real(*arguments, **options)


@functools.cache
def start_up():
    """The import statements that loading the app runs, migrations included."""
    real, builtins.__import__ = builtins.__import__, _recording_import
    try:
        importlib.import_module("open_webui.main")
    finally:
        builtins.__import__ = real
    return executed


def import_error(module, name=None):
    """Why `import module`, or `from module import name`, fails: the error, and the module that it misses."""
    try:
        found = __import__(module, fromlist=[name] if name else [])
        if name and name != "*":
            getattr(found, name)
    except Exception as error:
        return f"{type(error).__name__}: {error}", error.name if isinstance(error, ModuleNotFoundError) else None
    return None


def migration_heads(folder):
    from alembic.script import ScriptDirectory

    return ScriptDirectory(folder).get_heads()


def is_callable(module, name):
    return callable(getattr(importlib.import_module(module), name))


def read(module, name):
    return getattr(importlib.import_module(module), name)


def call(module, name, arguments, options):
    return read(module, name)(*arguments, **options)


if __name__ == "__main__":
    channel = Connection(int(sys.argv[1]))
    while True:
        function, arguments = channel.recv()
        try:
            channel.send((globals()[function](*arguments), None))
        except Exception:
            channel.send((None, traceback.format_exc()))
