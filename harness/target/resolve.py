"""From the settings to a target that is ready to boot. All downloads happen here."""

from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness.errors import HarnessError
from harness.project import ROOT
from harness.settings import Settings
from harness.target import checkout
from harness.target.archives import Archives
from harness.target.environment import backend_python
from harness.target.model import OLDEST, PINNED, Code, Target
from harness.target.spec import GitSpec, PathSpec, ReleaseSpec, Spec, parse


def choose(settings: Settings) -> tuple[Spec, str]:
    """What to test, and the words that say why."""
    if settings.target:
        spec = parse(settings.target)
        if settings.source_dir and not _is_checkout_at(spec, settings.source_dir):
            raise HarnessError("OWUI_TEST_TARGET and OPEN_WEBUI_SOURCE_DIR name different targets. Unset one.")
        return spec, "from OWUI_TEST_TARGET"
    if settings.source_dir:
        return PathSpec(checkout.find_root(settings.source_dir)), "from OPEN_WEBUI_SOURCE_DIR"
    if (sibling := ROOT.parent / "open-webui").is_dir():
        return PathSpec(sibling), "found beside owui-tests"
    return ReleaseSpec(PINNED), "the pinned release"


def prepare(settings: Settings) -> Target:
    spec, chosen_by = choose(settings)
    archives = Archives(settings)
    code = _code(spec, archives, settings.cache_dir)
    if settings.build_dir:
        if not (settings.build_dir / "index.html").is_file():
            raise HarnessError(
                f"OPEN_WEBUI_BUILD_DIR={settings.build_dir} has no index.html. Name a built frontend, or unset it."
            )
        code = code.model_copy(update={"frontend": settings.build_dir})
    version = _version(code, settings)
    return Target(
        code=code,
        python=backend_python(code, settings),
        version=str(version),
        ahead=version > PINNED or (version == PINNED and not settings.version and _is_changed(code, archives)),
        chosen_by=chosen_by,
    )


def _is_checkout_at(spec: Spec, folder: Path) -> bool:
    if not (isinstance(spec, PathSpec) and spec.path.is_dir()):
        return False
    return checkout.find_root(spec.path) == checkout.find_root(folder)


def _code(spec: Spec, archives: Archives, cache_dir: Path) -> Code:
    match spec:
        case ReleaseSpec(version, from_image):
            code = archives.release(_supported(version or archives.index.releases()[-1]))
            if from_image:
                described = "the published wheel of that image tag; the image itself is not tested"
                return code.model_copy(update={"description": described})
            return code
        case GitSpec():
            tree, commit = checkout.fetch(spec, cache_dir)
            return checkout.snapshot(checkout.find_root(tree), f"{spec} at {commit[:10]}", cache_dir)
        case PathSpec(path) if path.is_dir():
            root = checkout.find_root(path)
            return checkout.snapshot(root, f"the checkout {root}", cache_dir)
        case PathSpec(path) if path.suffix == ".whl":
            return archives.wheel(path)
    return checkout.snapshot(checkout.find_root(archives.sdist(spec.path)), f"the sdist {spec.path}", cache_dir)


def _supported(version: Version, remedy: str = "Choose a later release.") -> Version:
    if version < OLDEST:
        raise HarnessError(f"Open WebUI {version} is older than {OLDEST}, the oldest supported. {remedy}")
    return version


def _version(code: Code, settings: Settings) -> Version:
    if code.is_release and settings.version and Version(settings.version) != Version(code.version):
        raise HarnessError(
            f"OWUI_TEST_VERSION={settings.version} is for forks, but the target is release {code.version}. Unset it."
        )
    remedy = "For a fork, set OWUI_TEST_VERSION to the release that it corresponds to."
    try:
        return _supported(Version(Version(settings.version or code.version).public), remedy)
    except InvalidVersion:
        raise HarnessError(f"The target's version {code.version!r} is no release number. {remedy}") from None


def _is_changed(code: Code, archives: Archives) -> bool:
    """Whether a tree that carries the pinned release's number has moved on from it."""
    if code.is_release or not code.source:
        return False
    return checkout.code_digest(code.source) != checkout.code_digest(archives.release_source(PINNED))
