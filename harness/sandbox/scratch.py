"""A run's scratch folder, and the processes that are recorded in it."""

import fcntl
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from harness.sandbox import kernel, sweep

# Once a fake has used gRPC, its threads would start again in each child before the exec, and sometimes abort it.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"


@dataclass(frozen=True)
class Scratch:
    root: Path

    @contextmanager
    def folder(self, name: str) -> Iterator[Path]:
        path = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.root))
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def recorded(self, leader: int, stop: signal.Signals = signal.SIGKILL) -> Iterator[None]:
        """Own a process group: it is ended on the way out, or by the sweep if we never get there."""
        record = None
        with suppress(psutil.NoSuchProcess):
            record = self.root / sweep.RECORDS / f"{leader}_{sweep.started_at(leader)}_{stop.name}"
            record.touch()
        try:
            yield
        finally:
            sweep.end_group(leader, stop)
            if record:
                record.unlink(missing_ok=True)

    @contextmanager
    def spawn(
        self,
        command: Sequence[str | Path],
        *,
        env: Mapping[str, str],
        cwd: Path,
        log: Path,
        stop: signal.Signals = signal.SIGKILL,
        user: pwd.struct_passwd | None = None,
        pass_fds: Sequence[int] = (),
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Start a program with exactly this environment, in a group of its own that dies with us."""
        with log.open("ab") as output:
            process = subprocess.Popen(
                command,
                env={**env, sweep.MARK: str(self.root)},
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                pass_fds=pass_fds,
                user=user.pw_uid if user else None,
                group=user.pw_gid if user else None,
                extra_groups=[] if user else None,
                preexec_fn=lambda: kernel.die_with_parent(stop),
            )
        with process, self.recorded(process.pid, stop):
            yield process


@contextmanager
def new_scratch() -> Iterator[Scratch]:
    """Sweep what dead runs left, and make this run's folder, which goes when this process does."""
    sweep.sweep()
    root = Path(tempfile.mkdtemp(prefix=sweep.PREFIX)).resolve()
    root.chmod(0o711)  # Postgres refuses to run as root, and has to reach its folder as another user.
    (root / sweep.RECORDS).mkdir()
    with (root / "unlocked").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (root / "unlocked").rename(root / sweep.OWNER_LOCK)
        with subprocess.Popen(
            [sys.executable, "-m", sweep.__name__, root],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as watchdog:
            try:
                yield Scratch(root)
            finally:
                try:
                    sweep.remove_run(root)
                finally:
                    watchdog.kill()
