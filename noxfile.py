"""Sessions. Each has a uv virtualenv, and arguments after `--` go to pytest."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import nox
from nox.command import CommandFailed

sys.path.append(str(Path(__file__).resolve().parent))
from harness.errors import HarnessError
from harness.project import pytest_options
from harness.workflows import venvs
from harness.workflows.arguments import NAMES, by_suite

nox.needs_version = ">=2026.12"
# uv makes the virtualenvs itself, so that it can choose a Python that Open WebUI supports.
nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "typecheck", "selftest", "unit", "frontend", "smoke"]

SQLITE = {"OWUI_TEST_DATABASE": "sqlite", "OWUI_TEST_REDIS": "0"}
POSTGRES_REDIS = {"OWUI_TEST_DATABASE": "postgres", "OWUI_TEST_REDIS": "1"}
UNTHROTTLED = {"OWUI_TEST_SLOW": os.environ.get("OWUI_TEST_SLOW") or "0"}
NO_TESTS = 5


def run(session: nox.Session, *command: str | Path, env: dict[str, str] | None = None) -> int:
    """Run with time to clean up after Ctrl-C, and return the exit status."""
    try:
        with session.chdir(session.invoked_from):
            session.run(*command, env=env, interrupt_timeout=20, terminate_timeout=5)
    except CommandFailed as failure:
        return failure.return_code or 2
    return 0


def finish(session: nox.Session, *statuses: int) -> None:
    """1 is a finding. nox would turn every other failure into 1 too, though it means "could not tell"."""
    for status in statuses:
        if status not in (0, 1):
            raise SystemExit(status)
    if 1 in statuses:
        session.error("see above")


def report(session: nox.Session, name: str = "junit") -> Path:
    junit = Path(session.invoked_from, "reports", session.name, f"{name}.xml")
    junit.unlink(missing_ok=True)  # A run that cannot start must not leave the last one's verdict.
    return junit


def pytest(session: nox.Session, suite: str, junit: Path, *arguments: str, env: dict[str, str] | None = None) -> int:
    ours = [*pytest_options(suite, Path(session.invoked_from)), f"--junitxml={junit}"]
    return run(session, venvs.install(suite) / "pytest", *ours, *arguments, env=env)


def suite(session: nox.Session, name: str, env: dict[str, str] | None = None) -> None:
    finish(session, pytest(session, name, report(session), *session.posargs, env=env))


def chosen_by(session: nox.Session) -> dict[str, list[str]]:
    try:
        with session.chdir(session.invoked_from):
            return by_suite(session.posargs)
    except HarnessError:  # The word may be the value of an option. If it is not, pytest will say so.
        return dict.fromkeys(NAMES, session.posargs)


def several(
    session: nox.Session, parts: dict[str, tuple[str, dict[str, str]]], *options: str, later: Sequence[str] = ()
) -> list[int]:
    """Run suites one after another into one report; all but the first get `later`. Some may be empty, but not all."""
    merged, junits, chosen = report(session), [report(session, part) for part in parts], chosen_by(session)
    statuses: list[int] = []
    for junit, (name, env) in zip(junits, parts.values(), strict=True):
        if name in chosen:
            arguments = [*options, *(later if statuses else ()), *chosen[name]]
            statuses.append(pytest(session, name, junit, *arguments, env=env))
            if statuses[-1] not in (0, 1, NO_TESTS):
                finish(session, *statuses[-1:])
    if statuses:
        session.run(venvs.install("integration") / "junitparser", "merge", *filter(Path.exists, junits), merged)
    else:
        session.warn("This session runs the integration and browser suites. Name a path in one of those.")
    return [status for status in statuses if status != NO_TESTS or not session.posargs] or [NO_TESTS]


def workflow(session: nox.Session) -> None:
    module = f"harness.workflows.{session.name}"
    finish(session, run(session, venvs.for_tasks(), "-Pm", module, *session.posargs, env=UNTHROTTLED))


@nox.session
def integration(session: nox.Session) -> None:
    """Test over HTTP and sockets."""
    suite(session, "integration")


@nox.session(name="integration-postgres-redis")
def integration_postgres_redis(session: nox.Session) -> None:
    """The integration suite, with every server on Postgres and Redis."""
    suite(session, "integration", POSTGRES_REDIS)


@nox.session
def e2e(session: nox.Session) -> None:
    """Test the built frontend in Chromium."""
    suite(session, "e2e")


@nox.session(name="e2e-postgres-redis")
def e2e_postgres_redis(session: nox.Session) -> None:
    """The browser suite, with every server on Postgres and Redis."""
    suite(session, "e2e", POSTGRES_REDIS)


@nox.session(name="local-models")
def local_models(session: nox.Session) -> None:
    """Test the full install, with real embedding, reranking and speech models."""
    folder = [] if any(".py" in argument for argument in session.posargs) else ["local_models"]
    # No workers, since each would load the models again.
    options = ["-n0", "-o", "needs=ffmpeg", "-o", "timeout=600", *folder, *session.posargs]
    finish(session, pytest(session, "integration", report(session), *options, env={"OWUI_TEST_LOCAL_MODELS": "1"}))


@nox.session
def frontend(session: nox.Session) -> None:
    """Run vitest over the target's src/lib."""
    suite(session, "frontend")


@nox.session
def unit(session: nox.Session) -> None:
    """Audit the target's source and dependencies."""
    suite(session, "unit")


@nox.session
def selftest(session: nox.Session) -> None:
    """Test the harness itself."""
    suite(session, "selftest")


@nox.session
def smoke(session: nox.Session) -> None:
    """The tests marked `smoke`, over HTTP and in the browser, on both back ends."""
    parts = {
        f"{name}-{back_end}": (name, env | UNTHROTTLED)
        for name in ("integration", "e2e")
        for back_end, env in {"sqlite": SQLITE, "postgres-redis": POSTGRES_REDIS}.items()
    }
    finish(session, *several(session, parts, "-m", "smoke", "-o", "area_needs="))


@nox.session
def coverage(session: nox.Session) -> None:
    """Run the integration and browser suites with every server measured."""
    measured = {"OWUI_TEST_COVERAGE": "1", **UNTHROTTLED}
    parts = {name: (name, measured) for name in ("integration", "e2e")}
    finish(session, *several(session, parts, later=["--keep-coverage"]))


@nox.session
def prove(session: nox.Session) -> None:
    """Run each regression test on the release that had its bug, and on the one that fixed it."""
    workflow(session)


@nox.session
def mutate(session: nox.Session) -> None:
    """Plant faults in a copy of the target's backend, and count how many the suite catches."""
    workflow(session)


@nox.session
def flakes(session: nox.Session) -> None:
    """Repeat tests in shuffled order under CPU load, and name those whose result varies."""
    workflow(session)


@nox.session
def benchmark(session: nox.Session) -> None:
    """Time each shortcut beside the plain way."""
    finish(session, run(session, venvs.install("e2e") / "python", "-Pm", "harness.workflows.benchmark"))


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on everything, and check the direction of imports."""
    programs = venvs.install("lint", "--only-group", "lint")
    session.run(programs / "ruff", "check")
    session.run(programs / "ruff", "format", "--check")
    session.run(programs / "lint-imports", "--no-cache")


@nox.session
def typecheck(session: nox.Session) -> None:
    """Run mypy --strict on the source."""
    session.run(venvs.install("typecheck", "--group", "typecheck", "--all-packages") / "mypy")
