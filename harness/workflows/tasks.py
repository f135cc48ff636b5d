"""The invoke tasks. Exit status: 0 for good, 1 for a finding, 2 for "could not tell"."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import task

from harness.errors import HarnessError, SetupError
from harness.measure.data import Data
from harness.measure.report import write_report
from harness.sandbox.sweep import own_runs, sweep
from harness.services import containers, programs
from harness.settings import read_settings
from harness.target.cache import empty
from harness.target.frontend import Frontend
from harness.target.resolve import prepare
from harness.workflows import bisect as bisecting
from harness.workflows import contract as contracts
from harness.workflows import doctor as doctoring
from harness.workflows import images, manual, rehearse_inputs, rehearse_seed
from harness.workflows import rehearse as rehearsing
from harness.workflows import serve as serving
from harness.workflows.arguments import split
from harness.workflows.compare import command as comparing
from harness.workflows.shards import folding, merge
from harness.workflows.variadic import WithWords


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (HarnessError, SetupError) as error:
        raise Exit(str(error), 2) from None
    except Exit:
        raise
    except Exception:  # Python would exit with 1, which reads as a finding.
        raise Exit(traceback.format_exc(), 2) from None


@task(auto_shortflags=False)
def serve(_: Context, port: str = "8080", postgres: bool = False, redis: bool = False) -> None:
    """Run a standalone instance with two fixed accounts, whose models echo."""
    with _explained():
        chosen = ({"database": "postgres"} if postgres else {}) | ({"redis": True} if redis else {})
        serving.serve(read_settings().model_copy(update=chosen), serving.as_port(port))


@task
def build_frontend(_: Context) -> None:
    """Build the target's frontend in the cache, and print its folder."""
    with _explained():
        settings = read_settings()
        print(Frontend(prepare(settings).code, settings, lambda: programs.install([programs.NODE])).build())


@task(
    auto_shortflags=False,
    iterable=["context"],
    help={
        "full": "Also build the image with Chromium, a desktop with sound, and notebook kernels.",
        "base": "The Debian image to build on.",
        "version": "The release of Open Terminal; the pinned one by default.",
        "context": "NAME=PATH: also build the source in that folder. The orchestrator's name is `terminals`.",
        "engine": "docker or podman; the first that answers by default.",
        "engine-args": "More arguments for the engine's build command.",
        "dry-run": "Only show the commands.",
    },
)
def build_images(
    _: Context,
    full: bool = False,
    base: str = "",
    version: str = "",
    context: list[str] | None = None,
    engine: str = "",
    engine_args: str = "",
    dry_run: bool = False,
) -> None:
    """Build container images for the terminal tests, and print the variables to export."""
    with _explained():
        wanted = images.plan(full=full, base=base, version=version, contexts=context or [])
        images.build(wanted, engine=engine, engine_args=engine_args, dry_run=dry_run)


@task(iterable=["report"])
def merge_coverage(_: Context, report: list[str]) -> None:
    """Add the runs in other coverage folders (--report DIR, repeated) to OWUI_TEST_COVERAGE_DIR's."""
    with _explained():
        if not report:
            raise HarnessError("Name at least one coverage folder with --report DIR.")
        settings = read_settings()
        target, merged = prepare(settings), Data(settings.coverage_dir)
        others = [Data(Path(folder).expanduser().resolve()) for folder in report]
        for other in others:
            other.check(target)
        merged.begin(target, keep=True)
        for other in others:
            merged.absorb(other)
        print(*write_report(merged, target), sep="\n")


@task(
    auto_shortflags=False,
    klass=WithWords,
    help={
        "expect": "The sessions that have to be there, with commas between them.",
        "report-only": "Sessions whose failures are shown, and do not decide the exit status.",
        "partial": "Only some shards are here: do not ask for the others.",
        "output": "The folder for summary.md and junit.xml; reports/merged by default.",
    },
)
def merge_reports(
    _: Context, expect: str = "", report_only: str = "", partial: bool = False, output: str = "", **words: str
) -> None:
    """Merge the shards' reports in these files and folders into one summary. A missing shard is a failure."""
    with _explained():
        if not words:
            raise HarnessError("Name the shards' reports, or a folder that holds them.")
        folder = Path(output.strip() or "reports/merged").expanduser()
        expected, excused = merge.names(expect), merge.names(report_only)
        raise Exit(
            code=merge.merge([*words.values()], folder, expected=expected, report_only=excused, is_partial=partial)
        )


@task(
    auto_shortflags=False,
    klass=WithWords,
    help={"back-end": "sqlite or postgres-redis, for reports that do not say which they ran on."},
)
def durations(_: Context, back_end: str = "", **words: str) -> None:
    """Fold the times in these reports and folders (by default reports/) into durations/, which shards are cut by."""
    with _explained():
        print(*folding.fold([*words.values()] or ["reports"], back_end.strip().lower()), sep="\n")


@task(auto_shortflags=False)
def contract(_: Context, write: bool = False) -> None:
    """Compare the target's API with its release's snapshot; with --write, refresh that snapshot."""
    with _explained():
        if not contracts.contract(read_settings(), write=write):
            raise Exit(code=1)


@task(auto_shortflags=False)
def compare(_: Context, old: str, new: str, tests: str = "", accepted: str = "") -> None:
    """Run the suites (or --tests "pytest options") on two targets, and sort every test. See also --accepted FILE."""
    with _explained():
        file = Path(accepted.strip()).expanduser() if accepted else None
        raise Exit(code=comparing.compare(old, new, split(tests), file))


@task(auto_shortflags=False, positional=["test"])
def bisect(_: Context, test: str, good: str = "", bad: str = "", checkout: str = "") -> None:
    """Find the first release, or the first commit of --checkout DIR, from --good to --bad on which TEST fails."""
    with _explained():
        if not (good and bad):
            raise HarnessError("Name a release or commit on which the test passes with --good, and a later --bad.")
        raise Exit(code=0 if bisecting.bisect(read_settings(), test, good, bad, checkout) else 1)


@task(
    auto_shortflags=False,
    help={
        "scale": "Seed this many more chats.",
        "tests": "Also run the tests that these pytest arguments choose, on NEW.",
        "data": "Rehearse on a copy of this DATA_DIR, which is only read.",
        "dump": "Rehearse on this pg_dump, plain or custom. Add --data for the uploads.",
        "run-plugins": "Load the tools and functions in your data, to see whether they still load.",
    },
)
def rehearse(
    _: Context,
    old: str,
    new: str,
    postgres: bool = False,
    scale: str = "0",
    tests: str = "",
    data: str | None = None,
    dump: str | None = None,
    run_plugins: bool = False,
) -> None:
    """Upgrade seeded data, or a copy of your own, from one target to another, and say what was lost."""
    with _explained():
        paths = rehearse_inputs.as_path(data), rehearse_inputs.as_path(dump)
        inputs = rehearse_inputs.Inputs(old, new, postgres, rehearse_inputs.as_count(scale), *paths, run_plugins)
        raise Exit(code=0 if rehearsing.rehearse(read_settings(), inputs, split(tests)) else 1)


@task(auto_shortflags=False, klass=WithWords)
def seed_upgrade_data(_: Context, postgres: bool = False, **words: str) -> None:
    """Have each of these releases write the data that the upgrade tests open, and keep it in the cache."""
    with _explained():
        if not words:
            raise HarnessError("Name at least one release, such as 0.11.4.")
        chosen = {"database": "postgres"} if postgres else {}
        rehearse_seed.seed(read_settings().model_copy(update=chosen), words.values())


@task
def doctor(_: Context) -> None:
    """Report all that is missing on this machine."""
    with _explained():
        if not doctoring.doctor():
            raise Exit(code=1)


@task(auto_shortflags=False, help={"check": "Write nothing, and exit with 1 if a page is out of date."})
def docs(_: Context, check: bool = False) -> None:
    """Write the parts of the manual that come from the settings and from the markers."""
    with _explained():
        raise Exit(code=0 if manual.generate(check=check) else 1)


@task(auto_shortflags=False, help={"cache": "Also remove every target, environment and result from the cache."})
def clean(_: Context, cache: bool = False) -> None:
    """Remove the processes, folders and containers that killed runs left. Live runs are left alone."""
    with _explained():
        settings = read_settings()
        removed = [*sweep(), *containers.sweep(settings)]
        print("\n".join(f"Removed {each}" for each in removed) or "No run has left anything.")
        if cache:
            if live := next(own_runs(), None):
                raise HarnessError(f"A run may be using the cache, from {live}. Try again once it has ended.")
            empty(settings.cache_dir)
            print(f"Emptied {settings.cache_dir}. uv keeps the packages too, until `uv cache clean`.")
