"""A process in which the target can be imported.

The tests' own process will not do: it has loaded its own versions of pydantic and other packages that the target pins.
"""

from contextlib import contextmanager
from multiprocessing import Pipe
from pathlib import Path

from harness.errors import SetupError, tail


class Backend:
    def __init__(self, channel, log):
        self._channel, self._log = channel, log

    def ask(self, function, *arguments):
        """Call a function of inside.py."""
        try:
            self._channel.send((function, arguments))
            answer, error = self._channel.recv()
        except EOFError, OSError:
            raise SetupError(f"The backend's process has ended:\n{tail(self._log.read_text())}") from None
        except BaseException:  # After a time-out, the late answer would be taken for that of the next call.
            self._channel.close()
            raise
        if error:
            raise SetupError(error)
        return answer


class Module:
    """A module in that process. Values, arguments and results are copied, by pickle."""

    def __init__(self, backend, name):
        self._backend, self._name = backend, name

    def __getattr__(self, name):
        if self._backend.ask("is_callable", self._name, name):
            return lambda *arguments, **options: self._backend.ask("call", self._name, name, arguments, options)
        return self._backend.ask("read", self._name, name)


@contextmanager
def start_backend(site):
    run, (ours, theirs) = site.run, Pipe()
    command = [run.target.python, "-P", Path(__file__).with_name("inside.py"), str(theirs.fileno())]
    with ours, theirs, run.scratch.folder("backend") as folder:
        for name in "data", "static":
            (folder / name).mkdir()
        env, log = site.around.server_env(folder, {}), folder / "log"
        with run.scratch.spawn(command, env=env, cwd=folder, log=log, pass_fds=[theirs.fileno()]):
            theirs.close()
            yield Backend(ours, log)
