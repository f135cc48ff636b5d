"""What a run gets beside its target, while it can still download. A suite names these in its pyproject.toml."""

from collections.abc import Collection

from harness.errors import HarnessError
from harness.services import outside, programs
from harness.settings import Settings
from harness.target import local_models
from harness.target.frontend import Frontend
from harness.target.model import Target
from harness.target.resolve import prepare

# Beside these two, a need is a system program, a folder of `envs/`, or `release-<version>`.
BUILT_FRONTEND = "built-frontend"
FRONTEND_WORKSPACE = "frontend-workspace"
_RELEASE = "release-"


def install(needs: Collection[str], settings: Settings) -> None:
    own = {"chromium": settings.chromium, "open-terminal": settings.open_terminal_bin, "oix": settings.oix_python}
    wanted = {need for need in [*needs, *(["redis"] if settings.redis else [])] if not own.get(need)}
    releases = {need for need in wanted if need.startswith(_RELEASE)}
    if unknown := wanted - {*programs.PROGRAMS, *outside.names(), *releases, BUILT_FRONTEND, FRONTEND_WORKSPACE}:
        raise HarnessError(f"The suite needs {', '.join(sorted(unknown))}, which the harness does not know.")
    programs.install(program for name, program in programs.PROGRAMS.items() if name in wanted)
    for tool in sorted(wanted.intersection(outside.names())):
        outside.install(tool, settings)
    for release in sorted(releases):
        prepare(settings.aimed_at(release.removeprefix(_RELEASE)))
    if settings.local_models:
        local_models.download(prepare(settings).python, settings)


def with_frontend(target: Target, settings: Settings, needs: Collection[str], *, may_install: bool) -> Target:
    def provide_node() -> None:
        programs.install([programs.NODE] if may_install else [])
        programs.NODE.path()

    code = target.code
    if FRONTEND_WORKSPACE in needs and programs.NODE.find():
        target = target.model_copy(update={"workspace": Frontend(code, settings, provide_node).workspace()})
    comes_built = settings.build_dir or code.is_release or (code.frontend and not code.source)
    if BUILT_FRONTEND in needs and not comes_built:
        built = Frontend(code, settings, provide_node).current()
        target = target.model_copy(update={"code": code.model_copy(update={"frontend": built})})
    return target
