"""Sessions. Each has a uv virtualenv under .nox/, and arguments after `--` go to pytest."""

from pathlib import Path

import nox
from nox.command import CommandFailed

nox.needs_version = ">=2026.2"
# uv makes the virtualenvs itself, so that it can choose a Python that Open WebUI supports.
nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "typecheck", "selftest", "smoke"]

POSTGRES_REDIS = {"OWUI_TEST_DATABASE": "postgres", "OWUI_TEST_REDIS": "1"}


def install(session: nox.Session, name: str, *selection: str) -> Path:
    """Bring the virtualenv .nox/<name> up to the lock file, and return its folder of programs."""
    venv = Path(".nox", name).resolve()
    env = {"UV_PROJECT_ENVIRONMENT": str(venv), "VIRTUAL_ENV": None}
    options = ["--quiet"] if venv.exists() else ["--compile-bytecode"]
    session.run("uv", "sync", "--frozen", *options, *selection, env=env)
    return venv / "bin"


def run(session: nox.Session, *command: str | Path, env: dict[str, str] | None = None) -> None:
    """Run with time to clean up after Ctrl-C, and keep an exit status that means "could not tell"."""
    try:
        session.run(*command, env=env, interrupt_timeout=20, terminate_timeout=5)
    except CommandFailed as failure:
        if failure.return_code == 1:
            raise
        raise SystemExit(failure.return_code or 2) from None


def pytest(session: nox.Session, suite: str, *arguments: str, env: dict[str, str] | None = None) -> None:
    programs = install(session, suite, "--package", f"owui-tests-{suite}")
    junit = Path("reports", session.name, "junit.xml")
    junit.unlink(missing_ok=True)  # A run that cannot start must not leave the last one's verdict.
    options = ["-c", f"suites/{suite}/pyproject.toml", "--rootdir=suites", f"--junitxml={junit}"]
    run(
        session,
        programs / "pytest",
        *options,
        f"--nox-session={session.name}",
        *arguments,
        *session.posargs,
        env=env,
    )


@nox.session
def integration(session: nox.Session) -> None:
    """Test over HTTP and sockets."""
    pytest(session, "integration")


@nox.session(name="integration-postgres-redis")
def integration_postgres_redis(session: nox.Session) -> None:
    """The integration suite, with every server on Postgres and Redis."""
    pytest(session, "integration", env=POSTGRES_REDIS)


@nox.session
def e2e(session: nox.Session) -> None:
    """Test the built frontend in Chromium."""
    pytest(session, "e2e")


@nox.session(name="e2e-postgres-redis")
def e2e_postgres_redis(session: nox.Session) -> None:
    """The browser suite, with every server on Postgres and Redis."""
    pytest(session, "e2e", env=POSTGRES_REDIS)


@nox.session
def frontend(session: nox.Session) -> None:
    """Run vitest over the target's src/lib."""
    pytest(session, "frontend")


@nox.session
def unit(session: nox.Session) -> None:
    """Audit the target's source and dependencies."""
    pytest(session, "unit")


@nox.session
def selftest(session: nox.Session) -> None:
    """Test the harness itself."""
    pytest(session, "selftest")


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on everything, and check the direction of imports."""
    programs = install(session, "lint", "--only-group", "lint")
    session.run(programs / "ruff", "check")
    session.run(programs / "ruff", "format", "--check")
    session.run(programs / "lint-imports", "--no-cache")


@nox.session
def typecheck(session: nox.Session) -> None:
    """Run mypy --strict on the source."""
    session.run(install(session, "typecheck", "--group", "typecheck") / "mypy")
