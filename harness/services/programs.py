"""System programs: finding them, and installing them where we may."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from harness.errors import HarnessError
from harness.services import debian
from harness.settings import read_settings
from harness.steps import run_tool, step


class MissingProgram(HarnessError):
    """Under bare pytest, a test that needs the program is not run. Under nox the session fails."""


@dataclass(frozen=True)
class Program:
    name: str
    commands: tuple[str, ...]
    # The package's name for each package manager.
    packages: dict[str, str]
    # apt would start it for good, as a service. So its packages are only unpacked, in the cache.
    is_daemon: bool = False

    @property
    def is_unpacked(self) -> bool:
        return self.is_daemon and bool(shutil.which("apt-get"))

    def find(self) -> Path | None:
        installed = next((Path(found) for command in self.commands if (found := shutil.which(command))), None)
        return installed or (debian.find(self.commands[0]) if self.is_unpacked else None)

    def path(self) -> Path:
        if found := self.find():
            return found
        raise MissingProgram(f"{self.name} is not installed. {remedy([self])}")


REDIS = Program(
    "Redis",
    ("redis-server", "valkey-server"),
    # Debian's redis-server is a link to a program in redis-tools, so that is unpacked even where it is installed.
    {"apt-get": "redis-server redis-tools", "dnf": "redis", "brew": "redis"},
    is_daemon=True,
)
PANDOC = Program("pandoc", ("pandoc",), dict.fromkeys(["apt-get", "dnf", "brew"], "pandoc"))
CHROMIUM = Program(
    "Chromium",
    # The headless shell is what Playwright itself prefers. It draws no window, which saves a fifth of the time.
    ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome-stable", "google-chrome"),
    {"apt-get": "chromium-headless-shell fonts-liberation", "dnf": "chromium"},
)
NODE = Program("Node", ("npm",), {"apt-get": "nodejs npm", "dnf": "nodejs npm", "brew": "node"})
FFMPEG = Program("FFmpeg", ("ffmpeg",), {"apt-get": "ffmpeg", "dnf": "ffmpeg-free", "brew": "ffmpeg"})
NGINX = Program(
    "nginx", ("nginx", "/usr/sbin/nginx"), {"apt-get": "nginx", "dnf": "nginx", "brew": "nginx"}, is_daemon=True
)
SLAPD = Program(
    "slapd",
    ("slapd", "/usr/sbin/slapd", "/opt/homebrew/opt/openldap/libexec/slapd"),
    {"apt-get": "slapd", "dnf": "openldap-servers", "brew": "openldap"},
    is_daemon=True,
)

PROGRAMS = {program.name.lower(): program for program in (REDIS, PANDOC, CHROMIUM, NODE, FFMPEG, NGINX, SLAPD)}


def remedy(missing: Sequence[Program]) -> str:
    if not (missing := [program for program in missing if not program.is_unpacked]):
        return "Run this test once through nox, which unpacks it in the cache."
    if commands := _install_commands(missing):
        return f"Install with: {' && '.join(map(shlex.join, commands))}"
    return f"Put {' and '.join(program.commands[0] for program in missing)} on PATH."


def install(programs: Iterable[Program]) -> None:
    """Install those that are missing, if that needs no password; else fail with the one command that does."""
    missing = []
    for program in programs:
        if program.is_unpacked and not program.find():
            debian.unpack(program.commands[0], program.packages["apt-get"].split())
        if not program.find():
            missing.append(program)
    if not missing:
        return
    names, commands = " and ".join(program.name for program in missing), _install_commands(missing)
    if not commands or (commands[0][0] == "sudo" and not _has_free_sudo()):
        raise MissingProgram(f"This session needs {names}. {remedy(missing)}")
    # apt refuses to run beside another run's apt.
    with step(f"Installing {names}"), FileLock(read_settings().cache_dir / "tools" / "system-packages.lock"):
        for command in commands:
            failure = f"Cannot install {names}. {remedy(missing)}"
            run_tool(command, failure=failure, env={"DEBIAN_FRONTEND": "noninteractive"})


def _install_commands(programs: Sequence[Program]) -> list[list[str]]:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    recipes = {
        "apt-get": [[*sudo, "apt-get", "update"], [*sudo, "apt-get", "install", "-y", "--no-install-recommends"]],
        "dnf": [[*sudo, "dnf", "install", "-y"]],
        "brew": [["brew", "install"]],
    }
    for manager, (*first, last) in recipes.items():
        if shutil.which(manager) and all(manager in program.packages for program in programs):
            return [
                *first,
                last + [word for program in programs for word in program.packages[manager].split()],
            ]
    return []


def _has_free_sudo() -> bool:
    return bool(shutil.which("sudo")) and not subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode
